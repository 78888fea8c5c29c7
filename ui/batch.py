"""Many runs for one page, shown as they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.errors import RcpError
from rcp_core.evaluation.measuring import ALPHAS
from rcp_core.evaluation.tidy import run_table
from rcp_core.execution import orders
from rcp_core.execution.jobs import Job, Priority
from rcp_core.execution.store import all_stored, load_run
from rcp_core.graphs.graph import Graph
from rcp_core.scoring import check_score
from rcp_core.settings import Settings
from ui import errands, resources
from ui.memory import by_content, remembered
from ui.text import literal

POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Batch:
    graph: Graph
    wanted: tuple[Settings, ...]

    def tables(self, rule: Rule, alpha: float) -> dict[Settings, pd.DataFrame]:
        """For each run that has arrived, a row for every α of the slider."""
        check_score(self.graph, rule.score)
        if resources.needs_search(self.graph, rule.score):
            errands.follow(orders.similar_nodes(self.graph))
            st.stop()
        alphas = ALPHAS if alpha in ALPHAS else tuple(sorted((*ALPHAS, alpha)))
        tables = {}
        for settings in self.wanted:
            try:
                tables[settings] = _table(self.graph, settings, rule, alphas)
            except LookupError:
                continue
        return tables

    def follow(self, arrived: int, rounds: Sequence[Sequence[Settings]] = ()) -> None:
        """Train what is missing, one round after another, and rerun as results arrive.

        `arrived` counts the runs that the page drew. A fresh count could end the wait too soon.
        """
        queue, ticket = resources.job_queue(), resources.ticket("batch")
        stopped_at, reason = st.session_state.get("batch-stopped", (None, ""))
        with st.container(horizontal=True, vertical_alignment="center"):
            if arrived == len(self.wanted):
                queue.withdraw(ticket)
            elif stopped_at == self:
                queue.withdraw(ticket)
                st.markdown(f"Stopped at {arrived} of {len(self.wanted)} runs. {reason}")
                st.button("Resume", on_click=st.session_state.pop, args=("batch-stopped", None))
            else:
                todo = next((one for one in rounds if not all_stored(self.graph, one)), self.wanted)
                try:
                    job = queue.request(ticket, self.graph, todo, Priority.SWEEP)
                except RcpError as error:  # the runs that have arrived are still shown
                    st.error(literal(str(error)))
                else:
                    _watch(self, job, job.finished, arrived)


@partial(remembered, key=by_content)
def _table(graph: Graph, settings: Settings, rule: Rule, alphas: tuple[float, ...]) -> pd.DataFrame:
    """Only the small table stays in memory, not the run."""
    if run := load_run(graph, settings):
        return run_table(graph, run, rule, alphas, validation=True)
    raise LookupError  # unlike None, an exception is not remembered


@st.fragment(run_every=POLL_SECONDS)
def _watch(batch: Batch, job: Job, seen: int, arrived: int) -> None:
    job.keep_alive()
    place = f", waiting at place {job.ahead + 1} in the queue" if job.ahead else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(arrived / len(batch.wanted), f"{arrived} of {len(batch.wanted)} runs{place}")
        stop = st.button("Stop", icon=":material/stop:")
    if stop or job.state == "failed":
        st.session_state["batch-stopped"] = (batch, "" if stop else literal(job.error))
    if stop:
        st.rerun()
    if job.over or job.finished != seen:
        st.rerun()
