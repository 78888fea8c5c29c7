"""An experiment for one page: its runs are trained by the worker, and shown as they arrive."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHAS
from rcp_core.data.graph import Graph
from rcp_core.evaluation.experiment import Experiment, table_to_choose_by
from rcp_core.models.settings import Settings
from rcp_core.predict.scoring import check_score
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import Job, Priority
from rcp_core.training.store import all_stored, load_run
from ui.jobs import polling, resources
from ui.jobs.memory import by_content, remembered_once_found
from ui.text import literal


def arrived(experiment: Experiment, rule: Rule, alpha: float) -> dict[Settings, pd.DataFrame]:
    """Return the rows of each run that is stored by now, at this α and every slider step."""
    graph = experiment.graph
    check_score(graph, rule.score)
    if resources.needs_search(graph, rule.score):
        polling.follow("similar_nodes", specs.similar_nodes(graph))
        st.stop()
    alphas = tuple(sorted({*ALPHAS, alpha}))
    tables = {run: _rows(graph, run, rule, alphas) for run in experiment.wanted}
    return {run: rows for run, rows in tables.items() if rows is not None}


def follow(experiment: Experiment, count: int, rounds: Sequence[Sequence[Settings]] = ()) -> None:
    """Train what is missing, one round after another, and rerun the page as results arrive.

    `count` is of the runs that the page drew. A fresh count could end the wait too soon.
    """
    graph, wanted = experiment.graph, experiment.wanted
    poller = polling.Poller("batch", experiment, Priority.SWEEP)
    done = f"{count} of {len(wanted)} runs"

    def bar(job: Job) -> None:
        place = f", waiting at place {job.ahead + 1} in the queue" if job.ahead else ""
        st.progress(count / len(wanted), done + place)

    with st.container():
        if count == len(wanted):
            poller.withdraw()
        elif poller.stop:
            poller.show_stop(f"Stopped at {done}.", "Resume")
        else:
            todo = next((one for one in rounds if not all_stored(graph, one)), wanted)
            try:
                job = poller.submit(specs.training(graph, todo))
            except RcpError as error:  # the runs that have arrived are still shown
                st.error(literal(str(error)))
            else:
                poller.watch(job, job.finished + 1, bar)


@partial(remembered_once_found, key=by_content)
def _rows(
    graph: Graph, settings: Settings, rule: Rule, alphas: tuple[float, ...]
) -> pd.DataFrame | None:
    """Only the small table stays in memory, not the run."""
    run = load_run(graph, settings)
    return table_to_choose_by(graph, run, rule, alphas) if run else None
