"""Graph: every node's set, on the graph itself."""

import numpy as np
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.diagnosis.groups import SET_SIZES
from rcp_core.diagnosis.nodes import Filter, NodeSets, Region
from rcp_core.graphs.graph import Graph
from ui import canvas, controls, inspector, link, resources
from ui.canvas.colours import colouring
from ui.inspector import digit, node_table
from ui.page import show_result
from ui.result import Result
from ui.text import count, literal

FILTERS = ("only_class", "only_size", "only_part", "only_missed", "only_changed")


@st.fragment  # a click on a node leaves the sidebar alone
def page(result: Result, rule: Rule, alpha: float) -> None:
    graph = result.graph
    nodes = resources.node_sets(result.evaluate(rule)["base"], result.chosen(rule), alpha)
    wanted = _toolbar(graph)
    lit = nodes.matching(wanted)
    listed = lit & canvas.inside_box(graph)
    node = resources.position(graph, controls.value("node"))
    hidden = digit.hidden(result, node)
    picture, details = st.columns([0.58, 0.42])
    with picture, st.container(gap="xsmall"):
        with st.container(key="region"):
            st.markdown(_summary(result, nodes, nodes.region(listed), wanted != Filter()))
        if node is not None and hidden[node]:
            lit[node] = True  # fading would tell whether it matches a filter on true classes
        canvas.show(nodes, colouring(controls.value("colour"), nodes, hidden), lit, node, hidden)
        if not graph.num_edges:
            st.caption("There are no edges, so the nodes stand in their table's order.")
        if graph.num_edges > canvas.MOST_EDGES:
            st.caption(
                f"A random {canvas.MOST_EDGES:,} of {graph.num_edges:,} edges are drawn, and all "
                "of the selected node's."
            )
    with details, st.container(gap="xsmall"):
        pane = controls.draw_tabs("pane")
        if node is not None:
            inspector.heading(result, nodes, node)
        elif controls.value("node"):
            st.warning(f"No node has the id {literal(controls.value('node'))}.")
        if pane == "table":
            node_table.show(nodes, listed, node, hidden)
        elif node is None:
            _invitation(nodes, listed)
        else:
            inspector.PANES[pane](result, nodes, node)
    link.write()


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


def _summary(result: Result, nodes: NodeSets, region: Region, filtered: bool) -> str:
    boxed = canvas.box_corners()
    if controls.value("colour") == "change" and not (boxed or filtered):
        if nodes.before is nodes.after:
            return "This is the base model itself. Choose another method to see what it changes."
        counts = nodes.change_counts()
        return (
            f"Of the test nodes, {result.title} won the true class for "
            f"**{counts['gained the true class']:,}** and lost it for "
            f"**{counts['lost the true class']:,}**; other sets shrank for "
            f"**{counts['shrank']:,}** and grew for **{counts['grew']:,}**."
        )
    which = f"**{count(region.nodes, 'node')}**{' in the box' * bool(boxed)}{' match' * filtered}"
    if not region.test_nodes:
        return f"{which}, and no test node to measure coverage on."
    return (
        f"{which}. On {count(region.test_nodes, 'test node')}: coverage **{region.coverage:.1%}** "
        f"({region.coverage_low:.0%} to {region.coverage_high:.0%}), size **{region.size:.2f}**."
    )


def _invitation(nodes: NodeSets, listed: np.ndarray) -> None:
    st.subheader("Click a node", anchor=False)
    st.markdown(
        "Each dot is a node, with its set from the first run's first re-split. Drag to pan, scroll "
        "to zoom, and move **α** to watch the sets grow and shrink. **Box** measures a region."
    )
    sizes = np.where(listed & nodes.after.example.is_test, nodes.sets.sum(axis=1), -1)
    examples = {"Show the largest set": sizes, "Show a miss": np.where(nodes.missed, sizes, -1)}
    with st.container(horizontal=True):
        for label, merit in examples.items():
            change = {"node": str(nodes.after.graph.node_ids[merit.argmax()])}
            st.button(label, on_click=controls.assign, args=(change,), disabled=merit.max() < 0)


show_result(page)
