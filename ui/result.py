"""The result that a page shows: the one asked for or, while that trains, the one before."""

from dataclasses import dataclass

import streamlit as st

from rcp_core.conformal.sets import Rule
from rcp_core.errors import RcpError
from rcp_core.graphs.catalogue import DATASETS
from rcp_core.graphs.embedded import Dials
from rcp_core.graphs.graph import Graph
from rcp_core.methods import METHODS
from rcp_core.progress import Progress
from rcp_core.runs.evaluation import Evaluation
from rcp_core.runs.jobs import Job, Priority
from rcp_core.runs.result import Run
from rcp_core.runs.store import all_stored
from rcp_core.runs.training import starting_point
from rcp_core.settings import Settings, changed, over_seeds, with_method
from ui import controls, resources
from ui.sidebar import MAIN_TRAINING
from ui.text import count, literal

POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Result:
    graph: Graph
    runs: tuple[Run, ...]
    base_runs: tuple[Run, ...]

    @property
    def settings(self) -> Settings:
        return self.runs[0].settings

    @property
    def title(self) -> str:
        return METHODS[self.settings.method].title

    def evaluate(self, rule: Rule) -> dict[str, Evaluation]:
        """By method: the base model first, then the chosen method if that is another."""
        runs = {"base": self.base_runs, self.settings.method: self.runs}
        return {name: resources.evaluation(self.graph, runs[name], rule) for name in runs}

    def describe(self) -> str:
        method, name = METHODS[self.settings.method], self.graph.name
        symbols = [
            f"{controls.CONTROLS[field].label[-1]} = {getattr(self.settings, field):g}"
            for field in MAIN_TRAINING
            if field in method.uses
        ]
        title = DATASETS[name].title if name in DATASETS else literal(name)
        return " · ".join([title, method.title, *symbols, count(len(self.runs), "run")])


def current() -> Result | None:
    """Draw the status line and return what to show. It never waits for training."""
    line = st.container(key="status").empty()

    def show_download(activity: str, share: float) -> None:
        line.progress(share, activity)

    try:
        outcome = _advance(show_download)
    except RcpError as error:
        outcome = str(error)
    with line.container():
        if isinstance(outcome, Result):
            st.session_state["shown"] = outcome
            graph = outcome.graph
            st.caption(
                f"{outcome.describe()} · {graph.num_nodes:,} nodes, {graph.num_edges:,} edges, "
                f"{graph.num_classes} classes"
            )
        elif isinstance(outcome, Job):
            _watch(outcome)
        else:
            _halt(outcome)
    shown: Result | None = st.session_state.get("shown")
    return shown


def _advance(progress: Progress) -> Result | Job | str:
    """The result asked for, or the job that will bring it, or why there is neither."""
    queue, ticket = resources.job_queue(), resources.ticket("sidebar")
    halted_at, reason = st.session_state.get("halted", (None, ""))
    if halted_at == _request():
        return str(reason)
    st.session_state.pop("halted", None)
    graph = resources.graph(controls.value("dataset"), controls.chosen(Dials), progress)
    wanted = over_seeds(controls.chosen(Settings), controls.value("runs"))
    base = [with_method(settings, "base") for settings in wanted]
    starts = list(filter(None, map(starting_point, wanted)))
    base_runs, runs = resources.runs(graph, base), resources.runs(graph, wanted)
    if base_runs and runs:
        queue.withdraw(ticket)
        _prefetch(graph)
        return Result(graph, runs, base_runs)
    queue.withdraw(resources.ticket("prefetch"))
    # Each stage is a job of its own, so that moving τ does not restart the one before.
    if not base_runs:
        return queue.request(ticket, graph, base)
    return queue.request(ticket, graph, wanted if all_stored(graph, starts) else starts)


def _request() -> tuple[object, ...]:
    """Everything that retrains."""
    graph = (controls.value("dataset"), controls.chosen(Dials))
    return *graph, controls.chosen(Settings), controls.value("runs")


def _stale_mark() -> None:
    if shown := st.session_state.get("shown"):
        with st.container(key="stale", width="content"):
            st.badge("Stale", color="orange", help=f"Below is still {shown.describe()}.")


@st.fragment(run_every=POLL_SECONDS)
def _watch(job: Job) -> None:
    if job.state == "failed":
        st.session_state["halted"] = (_request(), job.error)
    if job.over:
        st.rerun()
    job.keep_alive()
    with st.container(horizontal=True, vertical_alignment="center"):
        _stale_mark()
        activity = job.activity if job.state == "running" else "waiting for its turn"
        st.progress(min(job.share, 1.0), f"Training: {activity}")
        if st.button("Cancel", icon=":material/stop:"):
            st.session_state["halted"] = (_request(), "")
            st.rerun()


def _halt(reason: str) -> None:
    """Leave this request alone until a control changes or the user asks again."""
    st.session_state["halted"] = (_request(), reason)
    resources.job_queue().withdraw(resources.ticket("sidebar"))
    with st.container(horizontal=True, vertical_alignment="center"):
        _stale_mark()
        if reason:
            st.error(literal(reason))
        else:
            st.text("Training was cancelled.", width="stretch")
        st.button("Try again", on_click=st.session_state.pop, args=("halted", None))


def _prefetch(graph: Graph) -> None:
    """Have the idle worker train what is one slider step away."""
    settings = controls.chosen(Settings)
    nearby = []
    for field in MAIN_TRAINING:
        now, steps = getattr(settings, field), controls.SLIDER_STEPS[field]
        beside = [step for step in steps if step < now][-1:] + [s for s in steps if s > now][:1]
        for step in beside:
            nearby += over_seeds(changed(settings, {field: step}), controls.value("runs"))
    if not all_stored(graph, nearby):
        ticket = resources.ticket("prefetch")
        resources.job_queue().request(ticket, graph, nearby, Priority.PREFETCH)
