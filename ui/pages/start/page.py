"""Start: what a prediction set is, shown on a few nodes that anyone can judge."""

from dataclasses import replace

import numpy as np
import streamlit as st

from rcp_core.conformal.rule import Rule
from ui.canvas import placing
from ui.intervals import start as intervals
from ui.jobs import resources
from ui.pages.start.view import COMPARED, start
from ui.shell import controls, link
from ui.shell.ahead import Chosen, following
from ui.shell.page import show_result
from ui.shell.result import Result
from ui.wording import nouns_of


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the words, α and the score, the examples, and the graph beside them."""
    graph, chosen, nouns = result.graph, result.chosen(rule), nouns_of(result.origin)
    first = replace(rule, score=COMPARED[0])
    examples = resources.examples(result.chosen(first))
    node = resources.position(graph, controls.value("node"))
    show = following(result, start, (Chosen(rule), Chosen(first, resources.examples), nouns), alpha)
    show("lead")
    left, right = st.columns([0.54, 0.46], gap="medium")
    with left, st.container(gap="xsmall"):
        with st.container(key="start-controls", horizontal=True, vertical_alignment="center"):
            controls.draw("alpha")
            among = list(dict.fromkeys([*COMPARED, rule.score]))
            controls.draw_tabs("score", among, label_visibility="visible")
        show("examples")
        with st.container(horizontal=True, gap="xsmall"):
            edited = str(graph.node_ids[examples[-1] if node is None else node])
            now = link.off_default()
            what_if = now | {"node": edited, "pane": "edit"}
            link.page_link(f"Change one {nouns.node}", "graph", what_if)
            link.page_link("See the curves", "overview", now)
            link.page_link("Learn how it works", "learn", {"lesson": 1})
    with right, st.container(key="start-graph"):
        if placing.laid_out(graph):
            looks = {"examples": examples, "bare": True, "describes": True}
            placing.place(show, chosen, alpha, np.zeros(graph.num_nodes, bool), node, **looks)


with st.container(key="start"):
    show_result(page, for_number=intervals.page, caveat=False, small_print=False)
