"""Gets a request trained, and shows how that is going. It never waits for training."""

import contextlib
import dataclasses

import streamlit as st

from rcp_core.errors import RcpError
from rcp_core.execution import orders
from rcp_core.execution.appetite import check_memory
from rcp_core.execution.jobs import Job, Priority
from rcp_core.execution.plan import beside_base, stages
from rcp_core.execution.store import all_stored
from rcp_core.graphs.graph import Graph
from rcp_core.scoring import check_score
from rcp_core.settings import changed, over_seeds
from ui import errands, memory, resources
from ui.options import MAIN_TRAINING, SLIDER_STEPS
from ui.result import Request, Result
from ui.text import literal


def current() -> Result | None:
    """The result that the sidebar asks for or, while that trains, the one before."""
    request, stale = Request.from_controls(), st.session_state.get("shown")
    if stale and resources.needs_search(stale.graph, request.score):
        stale = None  # to show it under this score, the server would have to search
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
    try:
        outcome = _advance(request)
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


def _advance(request: Request) -> Result | Job | str:
    """The result asked for, or the job that will bring it, or why there is neither."""
    queue, ticket = resources.job_queue(), resources.ticket("sidebar")
    halted_at, reason = st.session_state.get("halted", (None, ""))
    if halted_at == request:
        return str(reason)
    if download := resources.download_for(request.dataset):
        return queue.submit(ticket, download)
    graph, origin = request.graph()
    wanted, base = beside_base(request.settings, request.runs)
    check_score(graph, request.score)
    memory.check_room(graph, len({base[0], wanted[0]}), request.runs)
    base_runs, runs = resources.runs(graph, base), resources.runs(graph, wanted)
    if base_runs and runs:
        if resources.needs_search(graph, request.score):
            return queue.submit(ticket, orders.similar_nodes(graph))
        return Result(graph, runs, base_runs, origin)
    st.session_state.pop("halted", None)
    queue.withdraw(resources.ticket("prefetch"))
    # Each stage is a job of its own, so that moving τ does not restart the one before.
    rounds = stages(graph, base + wanted, lambda one: resources.run(graph, one) is not None)
    check_memory(graph, base + wanted)  # before the first stage is trained in vain
    return queue.request(ticket, graph, rounds[0] if rounds else wanted)


def _stale_mark(stale: Result | None) -> None:
    if stale:
        with st.container(key="stale"):
            st.caption(f":orange-badge[Stale] Below is still {stale.describe()}.")


@st.fragment(run_every=errands.POLL_SECONDS)
def _watch(job: Job, request: Request, stale: Result | None) -> None:
    if job.state == "failed":
        st.session_state["halted"] = (request, job.error)
    if job.over:
        st.rerun()
    job.keep_alive()
    _stale_mark(stale)
    with st.container(horizontal=True, vertical_alignment="center"):
        errands.progress_bar(job)
        if st.button("Cancel", icon=":material/stop:"):
            st.session_state["halted"] = (request, "")
            st.session_state["cancelled"] = job.order.title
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
            st.text(f"{st.session_state['cancelled']} was cancelled.", width="stretch")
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
        with contextlib.suppress(RcpError):  # no room for it, and nobody asked for it
            resources.job_queue().request(ticket, graph, nearby, Priority.PREFETCH)
