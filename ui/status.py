"""Gets a request trained, and shows how that is going. It never waits for training."""

import contextlib
import dataclasses

import streamlit as st

from rcp_core.errors import RcpError
from rcp_core.execution.jobs import Job, Priority
from rcp_core.execution.plan import beside_base, stages
from rcp_core.execution.store import all_stored
from rcp_core.graphs.graph import Graph
from rcp_core.progress import Progress
from rcp_core.settings import changed, over_seeds
from ui import link, resources
from ui.options import MAIN_TRAINING, SLIDER_STEPS
from ui.result import Request, Result
from ui.text import literal

POLL_SECONDS = 0.2


def current() -> Result | None:
    """The result that the sidebar asks for or, while that trains, the one before."""
    request, stale = Request.from_controls(), st.session_state.get("shown")
    with st.container(key="status"):
        if not (result := obtain(request, stale)):
            return dataclasses.replace(stale, stale=True) if stale else None
        graph = result.graph
        st.caption(
            f"{result.describe()} · {graph.num_nodes:,} nodes, {graph.num_edges:,} edges, "
            f"{graph.num_classes} classes"
        )
    resources.job_queue().withdraw(resources.ticket("sidebar"))
    st.session_state.pop("halted", None)
    if result != stale:
        _prefetch(graph, request)
    st.session_state["shown"] = result
    return result


def obtain(request: Request, stale: Result | None = None) -> Result | None:
    """The result, or None after drawing its progress or why there is none."""
    line = st.empty()

    def show_download(activity: str, share: float) -> None:
        line.progress(share, activity)

    try:
        outcome = _advance(request, show_download)
    except RcpError as error:
        outcome = str(error)
    if isinstance(outcome, Result):
        line.empty()
        return outcome
    with line.container():
        if isinstance(outcome, Job):
            _watch(outcome, request, stale)
        else:
            _halt(outcome, request, stale)
    return None


def _advance(request: Request, progress: Progress) -> Result | Job | str:
    """The result asked for, or the job that will bring it, or why there is neither."""
    queue, ticket = resources.job_queue(), resources.ticket("sidebar")
    halted_at, reason = st.session_state.get("halted", (None, ""))
    if halted_at == request:
        return str(reason)
    graph, origin = request.graph(progress)
    wanted, base = beside_base(request.settings, request.runs)
    base_runs, runs = resources.runs(graph, base), resources.runs(graph, wanted)
    if base_runs and runs:
        return Result(graph, runs, base_runs, origin)
    st.session_state.pop("halted", None)
    queue.withdraw(resources.ticket("prefetch"))
    # Each stage is a job of its own, so that moving τ does not restart the one before.
    rounds = stages(graph, base + wanted, lambda one: resources.run(graph, one) is not None)
    return queue.request(ticket, graph, rounds[0] if rounds else wanted)


def _stale_mark(stale: Result | None) -> None:
    if stale:
        with st.container(key="stale"):
            st.caption(f":orange-badge[Stale] Below is still {stale.describe()}.")


@st.fragment(run_every=POLL_SECONDS)
def _watch(job: Job, request: Request, stale: Result | None) -> None:
    if job.state == "failed":
        st.session_state["halted"] = (request, job.error)
    if job.over:
        link.rerun_from_poll()
    job.keep_alive()
    _stale_mark(stale)
    with st.container(horizontal=True, vertical_alignment="center"):
        activity = (
            job.activity if job.state == "running" else f"at place {job.ahead + 1} in the queue"
        )
        st.progress(min(job.share, 1.0), f"Training: {activity}")
        if st.button("Cancel", icon=":material/stop:"):
            st.session_state["halted"] = (request, "")
            st.rerun()


def _halt(reason: str, request: Request, stale: Result | None) -> None:
    """Leave this request alone until a control changes or the user asks again."""
    st.session_state["halted"] = (request, reason)
    resources.job_queue().withdraw(resources.ticket("sidebar"))
    _stale_mark(stale)
    with st.container(horizontal=True, vertical_alignment="center"):
        if reason:
            st.error(literal(reason))
        else:
            st.text("Training was cancelled.", width="stretch")
        st.button("Try again", on_click=st.session_state.pop, args=("halted", None))


def _prefetch(graph: Graph, request: Request) -> None:
    """Have the idle worker train what is one slider step away."""
    nearby = []
    for field in MAIN_TRAINING:
        now, steps = getattr(request.settings, field), SLIDER_STEPS[field]
        beside = [step for step in steps if step < now][-1:] + [s for s in steps if s > now][:1]
        for step in beside:
            nearby += over_seeds(changed(request.settings, {field: step}), request.runs)
    if not all_stored(graph, nearby):
        ticket = resources.ticket("prefetch")
        with contextlib.suppress(RcpError):  # a full queue or disk; nobody asked for this work
            resources.job_queue().request(ticket, graph, nearby, Priority.PREFETCH)
