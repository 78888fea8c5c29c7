"""Graph: every node's set, on the graph itself."""

from typing import Any

import numpy as np
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis.groups import SET_SIZES
from rcp_core.evaluation.diagnosis.nodes import Filter, NodeSets
from rcp_core.view import drawing
from ui.canvas import digit, geometry, placing, search
from ui.intervals import graph as intervals
from ui.jobs import resources
from ui.live import parts
from ui.live.blocks import heading, text
from ui.live.routes import offer
from ui.pages.graph import inspector, view, what_if
from ui.pages.graph.inspector import node_table
from ui.pages.graph.what_if.history import history_of
from ui.shell import controls, link, top
from ui.shell.ahead import Chosen, following
from ui.shell.page import show_result
from ui.shell.result import Result
from ui.wording import nouns_of

FILTERS = ("only_class", "only_size", "only_part", "only_missed", "only_changed")


@st.fragment  # a click on a node leaves the sidebar alone
def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the toolbar, the canvas, and the inspector beside it."""
    graph = result.graph
    before = result.pinned or result.evaluate(rule)["base"]
    nodes = resources.node_sets(before, result.chosen(rule), alpha)
    wanted, box = _toolbar(graph), placing.box()
    node = resources.position(graph, controls.value("node"))
    with st.container(key="graph-page"):  # app.css arranges its three parts
        title, picture, details = (st.container(gap="xsmall") for _ in range(3))
    with picture:
        if laid_out := placing.laid_out(graph):
            _picture(result, nodes, wanted, node)
    if laid_out or not box:  # nothing can be said of a box before the layout
        listed = nodes.matching(wanted) & geometry.inside(graph, box)
        with title:
            _title(result, nodes, listed, node)
        with details:
            _pane(result, nodes, listed, node)
    link.write()


def _edited(result: Result, node: int | None) -> int | None:
    return what_if.subject(result, node) if controls.value("pane") == "edit" else None


def _picture(result: Result, nodes: NodeSets, wanted: Filter, node: int | None) -> None:
    edges, hidden, box = result.graph.num_edges, digit.hidden(result, node), placing.box()
    guessed = node if node is not None and hidden[node] else None
    unseen = hidden.tobytes() if hidden.any() else b""
    focus = view.Focus(wanted, box, unseen, guessed, bool(result.pinned))
    inputs = nodes.before, Chosen(nodes.after.rule), focus, controls.value("colour")
    show = following(result, view.graph, inputs, nodes.alpha)
    show("region")
    more: dict[str, Any] = {"box": box, "measures": True}
    more["likeliest"] = offer(geometry.likeliest, nodes.after)
    if node is not None and _edited(result, node) == node:
        more["neighbours"] = history_of(result.graph, node).now.links
    placing.place(show, nodes.after, nodes.alpha, hidden, node, **more)
    if not edges:
        st.caption("There are no edges, so the nodes stand in their table's order.")
    if edges > drawing.MOST_EDGES:
        st.caption(
            f"We draw a random {drawing.MOST_EDGES:,} of the {edges:,} edges, and all those of "
            "the selected node."
        )


def _title(result: Result, nodes: NodeSets, listed: np.ndarray, node: int | None) -> None:
    if _edited(result, node) == result.graph.num_nodes:
        st.subheader(f"A new {nouns_of(result.origin).node}", anchor=False)
    elif node is not None:
        inspector.heading(result, nodes, node)
    else:
        _invitation(nodes, listed)


def _pane(result: Result, nodes: NodeSets, listed: np.ndarray, node: int | None) -> None:
    pane = controls.draw_tabs("pane")
    if pane == "table":
        node_table.show(nodes, listed, node, digit.hidden(result, node))
    elif pane == "edit":
        what_if.show(result, nodes, node)
    else:
        blocks = [] if node is None else inspector.PANES[pane](result, nodes, node)
        parts.place("node-pane", *blocks, preview=("bars" if pane == "why" else "nothing", node))


def _toolbar(graph: Graph) -> Filter:
    if controls.value("only_class") not in graph.class_names:
        controls.reset("only_class")
    with st.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        controls.draw_tabs("colour")
        search.box()
        with st.popover("Filter", icon=":material/filter_list:"):
            controls.draw("only_class", among=["", *graph.class_names])
            for field in FILTERS[1:]:
                controls.draw(field)
    with st.container():
        top.changed("Showing only:", (*FILTERS, "box"), "filters")
        search.other_matches(graph)
    label, size, part, missed, changed = map(controls.value, FILTERS)
    size = size and SET_SIZES[int(size)]
    return Filter(label=label, size=size, part=part, missed=missed, changed=changed)


def _invitation(nodes: NodeSets, listed: np.ndarray) -> None:
    how = text(
        "Each dot is a node. Drag to pan and scroll to zoom: from close up, each node shows its "
        "name and its set. Move **α** to watch the sets grow and shrink. To measure one region, "
        "press **Box** and drag around it."
    )
    parts.place("node-set", heading("Click a node", 3), how, preview=("title", None))
    sizes = np.where(listed & nodes.after.first_split.is_test, nodes.sets.sum(axis=1), -1)
    examples = {"Show the largest set": sizes, "Show a miss": np.where(nodes.missed, sizes, -1)}
    with st.container(horizontal=True):
        for label, merit in examples.items():
            change = {"node": str(nodes.after.graph.node_ids[merit.argmax()])}
            st.button(label, on_click=controls.assign, args=(change,), disabled=merit.max() < 0)


show_result(page, for_number=intervals.page, caveat=False, pins=True)
