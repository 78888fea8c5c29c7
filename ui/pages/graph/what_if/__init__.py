"""Ask "what if" of one node: edit its links and features, and see the trained model's answer."""

import time

import numpy as np
import streamlit as st

from rcp_core.conformal.scores import SCORES
from rcp_core.data.editing import EditedNode
from rcp_core.data.split import UNLABELLED
from rcp_core.evaluation.diagnosis.inspection import NodeOutput, class_table, explain
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.training.jobs import specs
from ui.canvas import digit
from ui.jobs.polling import Poller
from ui.live import parts
from ui.live.blocks import caption, text
from ui.pages.graph.what_if import editors, view
from ui.pages.graph.what_if.history import History, history_of
from ui.shell.result import Result
from ui.wording import nouns_of

# Most answers come sooner than a poll would ask for them, so the page waits this long first.
WAIT_SECONDS, LOOK_SECONDS = 1.5, 0.003


def subject(result: Result, node: int | None) -> int | None:
    """Return the node that is being edited: a new one if that was asked for, else the selected."""
    is_new = st.session_state.get("new-node") == (result.graph.fingerprint, node)
    return result.graph.num_nodes if is_new else node


def show(result: Result, nodes: NodeSets, selected: int | None) -> None:
    """Draw the editors of a node, and its set and probabilities after the edits."""
    if obstacle := _obstacle(result, nodes):
        st.info(obstacle)
        return
    graph, node = result.graph, subject(result, selected)
    if node is not None:
        history = history_of(graph, node)
        with st.container():
            if graph.vocabulary and node == graph.num_nodes:
                editors.typed_text(graph, history)
        unknown = digit.hidden(result, selected) | (graph.labels == UNLABELLED)
        editors.links(graph, history, np.where(unknown, nodes.after.first_split.top, graph.labels))
        with st.container():
            if history.problem:
                st.warning(history.problem)
        with st.container(gap="xsmall"):
            _answer(result, nodes, history)
        with st.container(gap="xsmall"):
            editors.values(graph, history)
    is_new, noun = node == graph.num_nodes, nouns_of(result.origin).node
    asked = {"new-node": None if is_new else (graph.fingerprint, selected)}
    label = "Back to the graph's own nodes" if is_new else f"Make a new {noun}"
    st.button(label, key="new-node-button", on_click=st.session_state.update, args=[asked])


def _obstacle(result: Result, nodes: NodeSets) -> str | None:
    if result.graph.own_output is not None:
        return (
            "We have only your model's output, and not the model, so we cannot run it on an edit."
        )
    if "similar" in (score := SCORES[nodes.after.rule.score]).reads:
        return f"{score.title} would search the whole graph after each edit. Choose another score."
    return None


def _answer(result: Result, nodes: NodeSets, history: History) -> None:
    evaluation, node, edits = nodes.after, history.now.node, len(history.done)
    if not edits:
        invitation = (
            "Change its links or its features, and the model answers at once. One link among many "
            "moves little, so try all the links to one class."
        )
        parts.place("node-pane", text(invitation))
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Undo", icon=":material/undo:", on_click=history.keep, args=[edits - 1])
        st.button("Reset", icon=":material/restart_alt:", on_click=history.keep, args=[0])
        st.caption(" ".join(history.done[-3:]), width="stretch")
    if output := _output(result, evaluation.rule.score, history.now):
        is_new, names = node == result.graph.num_nodes, result.graph.class_names
        before = None if is_new else class_table(evaluation, node, nodes.alpha)
        said = view.answer(names, before, explain(evaluation, output, nodes.alpha), evaluation.rule)
        parts.place("node-pane", *said, caption(view.NO_PROMISE))


def _output(result: Result, score: str, edited: EditedNode) -> NodeOutput | None:
    """Return the model's output for the edited node, or None after drawing the wait for it."""
    spec = specs.edit(result.graph, result.settings, score, edited)
    poller, job = Poller("what-if", spec), st.session_state.get("what-if-job")
    if poller.stop:
        poller.show_stop()
        return None
    if not (job and job.spec == spec and job.state == "done"):
        job = st.session_state["what-if-job"] = poller.submit(spec)
        until = time.monotonic() + WAIT_SECONDS
        while not job.over and time.monotonic() < until:
            time.sleep(LOOK_SECONDS)
    if job.state != "done":
        poller.watch(job)
        return None
    return NodeOutput(**{name: np.array(row) for name, row in job.result.items()})
