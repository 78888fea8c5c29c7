"""Graph: every node's interval, on the graph or its map."""

import numpy as np
import streamlit as st
from markupsafe import Markup

from rcp_core.conformal.rule import Rule
from rcp_core.data.measures import degrees, neighbours
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.tasks.regression import spell
from ui.canvas import search
from ui.intervals import canvas, colours, rows, wording
from ui.jobs import resources
from ui.live import parts
from ui.live.blocks import Slots, caption, heading, notice, text
from ui.shell import controls, link
from ui.shell.ahead import Chosen, following
from ui.shell.result import Result
from ui.text import count

MOST_NEIGHBOURS = 12


@st.fragment  # a click on a node leaves the sidebar alone
def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the toolbar, the canvas, and the selected node beside it."""
    graph, chosen = result.graph, result.chosen(rule)
    if controls.value("colour") not in colours.COLOURINGS:
        controls.reset("colour")
    with st.container(key="toolbar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        by = controls.draw_tabs("colour", [*colours.COLOURINGS], format_func=colours.COLOURINGS.get)
        search.box()
    with st.container():
        search.other_matches(graph)
    node = resources.position(graph, controls.value("node"))
    with st.container(key="graph-page"):  # app.css arranges its three parts
        title, picture, details = (st.container(gap="xsmall") for _ in range(3))
    with picture:
        show = following(result, view, (Chosen(rule), by), alpha)
        show("region")
        canvas.place(show, chosen, alpha, node)
    if node is None:
        with title:
            _invitation(chosen, alpha)
    else:
        show = following(result, inspector, (Chosen(rule), node), alpha)
        with title:
            show("node", {"preview": ("title", node)})
        with details:
            show("neighbours", {"preview": ("nothing", node)})
    link.write()


def view(evaluation: Evaluation, by: str, alpha: float) -> Slots:
    """Return the nodes' colours, and a sentence on the test nodes among them."""
    shown = evaluation.first_intervals
    tested, node = np.flatnonzero(shown.is_test), wording.nouns_of(shown.graph).node
    coverage = shown.covers(alpha, tested, shown.graph.targets[tested]).mean()
    choice = "one random choice of " if evaluation.first_scored.resplits.count > 1 else ""
    said = (
        f"On {choice}{count(len(tested), f'test {node}')}, coverage is **{coverage:.1%}**, with "
        f"**{shown.task.with_size(shown.sizes(alpha, tested).mean())}**."
    )
    return {
        "region": [notice(evaluation.caveat(alpha)), text(said)],
        "canvas": [colours.dots(colours.colouring(by, shown, alpha), alpha)],
    }


def inspector(evaluation: Evaluation, node: int, alpha: float) -> Slots:
    """Return a node's interval, and beneath it those of its neighbours on the same scale."""
    shown, graph = evaluation.first_intervals, evaluation.graph
    others = neighbours(graph, node)
    listed = others[np.argsort(-degrees(graph)[others], kind="stable")][:MOST_NEIGHBOURS]
    (low,), (high,) = shown.intervals(alpha, np.array([node]))
    said = (
        f"The prediction is **{spell(shown.estimates.prediction[node])}**, and the interval goes "
        f"from **{spell(low)}** to **{spell(high)}**."
    )
    around = f"Below it are its {count(len(others), 'neighbour')}." if len(others) else ""
    if len(others) > len(listed):
        around = f"Below it are the {len(listed)} best linked of its {len(others):,} neighbours."
    return {
        "node": [
            heading(Markup.escape(resources.node_title(graph, node)), 3),
            text(said),
            caption(f"{_role(shown.parts[node])} {rows.KEY} {around}"),
        ],
        "neighbours": [rows.interval_rows(shown, [node, *listed.tolist()], alpha)],
    }


def _role(part: int) -> str:
    if part < Part.CALIBRATION:
        return f"This is a {PARTS[part]} node: its value helped to make the model."
    return f"This is a {PARTS[part]} node." if part <= Part.TEST else ""


def _invitation(evaluation: Evaluation, alpha: float) -> None:
    shown, node = evaluation.first_intervals, wording.nouns_of(evaluation.graph).node
    how = text(
        "You will see its interval beside the true value, and beside its neighbours'. Drag to pan "
        "and scroll to zoom. Move **α** to watch the intervals widen and narrow."
    )
    parts.place("invitation", heading(f"Click a {node}", 3), how, preview=("title", None))
    values, tested = shown.graph.targets, np.flatnonzero(shown.is_test)
    scores = shown.estimates.of_nodes(tested).scores(values[tested])
    furthest = tested[[scores.argmax()]]
    examples = {
        "Show the widest interval": (tested[shown.estimates.spread[tested].argmax()], False),
        "Show the worst miss": (furthest[0], shown.covers(alpha, furthest, values[furthest])[0]),
    }
    with st.container(horizontal=True):
        for label, (example, is_absent) in examples.items():
            change = {"node": str(shown.graph.node_ids[example])}
            st.button(label, on_click=controls.assign, args=(change,), disabled=bool(is_absent))
