"""Graph: every node's set, on the graph itself."""

import numpy as np
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis.groups import SET_SIZES
from rcp_core.evaluation.diagnosis.nodes import Filter, NodeSets
from ui.canvas import digit, geometry, placing
from ui.jobs import resources
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.pages.graph import inspector, view
from ui.pages.graph.inspector import node_table
from ui.shell import controls, link
from ui.shell.page import show_result
from ui.shell.result import Result
from ui.text import literal

FILTERS = ("only_class", "only_size", "only_part", "only_missed", "only_changed")


@st.fragment  # a click on a node leaves the sidebar alone
def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the toolbar, the canvas, and the inspector beside it."""
    graph = result.graph
    before = result.pinned or result.evaluate(rule)["base"]
    nodes = resources.node_sets(before, result.chosen(rule), alpha)
    wanted, box = _toolbar(graph), placing.box()
    node = resources.position(graph, controls.value("node"))
    hidden = digit.hidden(result, node)
    picture, details = st.columns([0.58, 0.42])
    with picture, st.container(gap="xsmall"):
        if laid_out := placing.laid_out(graph):
            guessed = node if node is not None and hidden[node] else None
            unseen = hidden.tobytes() if hidden.any() else b""
            focus = view.Focus(wanted, box, unseen, guessed, bool(result.pinned))
            _picture(nodes, focus, hidden, node)
    if laid_out or not box:  # nothing can be said of a box before the layout
        with details, st.container(gap="xsmall"):
            _details(result, nodes, nodes.matching(wanted) & geometry.inside(graph, box), node)
    link.write()


def _picture(nodes: NodeSets, focus: view.Focus, hidden: np.ndarray, node: int | None) -> None:
    edges = nodes.after.graph.num_edges
    inputs = nodes.before, nodes.after, focus, controls.value("colour")
    show = following(View(view.graph, inputs, (ALPHA,)), alpha=nodes.alpha)
    show("region")
    placing.place(show, nodes, hidden, node)
    if not edges:
        st.caption("There are no edges, so the nodes stand in their table's order.")
    if edges > geometry.MOST_EDGES:
        st.caption(
            f"A random {geometry.MOST_EDGES:,} of {edges:,} edges are drawn, and all of the "
            "selected node's."
        )


def _details(result: Result, nodes: NodeSets, listed: np.ndarray, node: int | None) -> None:
    pane = controls.draw_tabs("pane")
    if node is not None:
        inspector.heading(result, nodes, node)
    elif controls.value("node"):
        st.warning(f"No node has the id {literal(controls.value('node'))}.")
    if pane == "table":
        node_table.show(nodes, listed, node, digit.hidden(result, node))
    elif node is None:
        _invitation(nodes, listed)
    else:
        inspector.PANES[pane](result, nodes, node)


def _toolbar(graph: Graph) -> Filter:
    if controls.value("only_class") not in graph.class_names:
        controls.reset("only_class")
    active = [field for field in (*FILTERS, "box") if controls.value(field)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        controls.draw_tabs("colour")
        controls.draw(
            "node",
            label_visibility="collapsed",
            placeholder="Node id",
            icon=":material/search:",
            width=150,
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            controls.draw("only_class", among=["", *graph.class_names])
            for field in FILTERS[1:]:
                controls.draw(field)
        if active:
            st.button("Show all", on_click=controls.reset, args=active, type="primary")
    label, size, part, missed, changed = map(controls.value, FILTERS)
    size = size and SET_SIZES[int(size)]
    return Filter(label=label, size=size, part=part, missed=missed, changed=changed)


def _invitation(nodes: NodeSets, listed: np.ndarray) -> None:
    st.subheader("Click a node", anchor=False)
    split = "your split" if nodes.after.split_caveat else "the first run's first re-split"
    st.markdown(
        f"Each dot is a node, with its set from {split}. Drag to pan, scroll "
        "to zoom, and move **α** to watch the sets grow and shrink. **Box** measures a region."
    )
    sizes = np.where(listed & nodes.after.first_split.is_test, nodes.sets.sum(axis=1), -1)
    examples = {"Show the largest set": sizes, "Show a miss": np.where(nodes.missed, sizes, -1)}
    with st.container(horizontal=True):
        for label, merit in examples.items():
            change = {"node": str(nodes.after.graph.node_ids[merit.argmax()])}
            st.button(label, on_click=controls.assign, args=(change,), disabled=merit.max() < 0)


show_result(page, caveat=False, pins=True)
