"""Gets a request trained, and shows how that is going. It never waits for training."""

import dataclasses

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.scores import SCORES
from rcp_core.predict.scoring import check_score
from rcp_core.tasks import task_of
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import Job
from rcp_core.training.memory_estimate import check_memory
from rcp_core.training.plan import beside_base, stages
from ui.jobs import memory, resources
from ui.jobs.polling import Poller
from ui.shell import ahead, controls
from ui.shell.result import Request, Result

PURPOSE = "sidebar"


def current() -> Result | None:
    """The result that the sidebar asks for or, while that trains, the one before."""
    request, stale = Request.from_controls(), st.session_state.get("shown")
    if stale and task_of(stale.graph) is not controls.task():
        stale = None  # the page's controls are already the other task's
    if stale and resources.needs_search(stale.graph, request.score):
        stale = None  # to show it under this score, the server would have to search
    with st.container(key="status"):
        if not (result := obtain(request, stale)):
            return dataclasses.replace(stale, stale=True) if stale else None
        graph, task = result.graph, task_of(result.graph)
        score = task.public({"score": SCORES[controls.value("score")].title}).values()
        sizes = f"{graph.num_nodes:,} nodes, {graph.num_edges:,} edges, {task.describe(graph)}"
        st.caption(" · ".join([result.describe(), *score, sizes]))
    Poller(PURPOSE).withdraw()
    Poller(PURPOSE).forget_stop()
    if result != stale:
        ahead.prefetch(graph, request.settings, request.runs)
    st.session_state["shown"] = result
    return result


def obtain(request: Request, stale: Result | None = None) -> Result | None:
    """The result, or None after drawing its progress or why there is none."""
    line, poller, outcome = st.empty(), Poller(PURPOSE, request), None
    try:
        outcome = None if poller.stop else _advance(request, poller)
    except RcpError as error:
        poller.give_up("Training", str(error))
    if isinstance(outcome, Result):
        line.empty()
        return outcome
    with line.container():
        if stale:
            mark = f":orange-badge[Earlier result] The page still shows {stale.describe()}."
            st.container(key="stale").caption(mark)
        if outcome:
            poller.watch(outcome)
        else:
            poller.show_stop()
    return None


def _advance(request: Request, poller: Poller) -> Result | Job:
    """The result asked for, or the job that will bring it."""
    if download := resources.download_for(request.dataset):
        return poller.submit(download)
    graph, origin = request.graph()
    wanted, base = beside_base(request.settings, request.runs)
    check_score(graph, request.score)
    memory.check_room(graph, len({base[0], wanted[0]}), request.runs)
    base_runs, runs = resources.runs(graph, base), resources.runs(graph, wanted)
    if base_runs and runs:
        if resources.needs_search(graph, request.score):
            return poller.submit(specs.similar_nodes(graph))
        return Result(graph, runs, base_runs, origin)
    poller.forget_stop()
    ahead.PREFETCH.withdraw()
    # Each stage is a job of its own, so that moving τ does not restart the one before.
    rounds = stages(graph, base + wanted, lambda one: resources.run(graph, one) is not None)
    check_memory(graph, base + wanted)  # before the first stage is trained in vain
    return poller.submit(specs.training(graph, rounds[0] if rounds else wanted))
