"""Start: what a prediction interval is, shown on a few nodes."""

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from ui.intervals import canvas, colours, rows, wording
from ui.jobs import resources
from ui.live.blocks import Slots, caption, heading, notice, text
from ui.shell import controls, link
from ui.shell.ahead import Chosen, following
from ui.shell.result import Result

LESSON = 9


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the words, α and the examples, and the graph beside them."""
    chosen, now = result.chosen(rule), link.off_default()
    show = following(result, view, (Chosen(rule),), alpha)
    show("lead")
    left, right = st.columns([0.44, 0.56], gap="medium")
    with left, st.container(gap="xsmall"):
        controls.draw("alpha")
        show("examples")
        with st.container(horizontal=True, gap="xsmall"):
            link.page_link("See the curves", "overview", now)
            link.page_link("Learn how it works", "learn", {"lesson": LESSON})
    with right, st.container(key="start-graph"):
        node = resources.position(result.graph, controls.value("node"))
        examples = rows.examples(chosen.first_intervals)
        canvas.place(show, chosen, alpha, node, examples=examples, describes=True)


def view(evaluation: Evaluation, alpha: float) -> Slots:
    """Return the opening words, the examples with the figures above them, and the canvas."""
    shown, nouns = evaluation.first_intervals, wording.nouns_of(evaluation.graph)
    lead = (
        f"A neural network predicts the {nouns.label} of each {nouns.described or nouns.node}, and "
        "is never exactly right. So we give an **interval** around the prediction. **Drag α**, the "
        "share of intervals that may miss. Fewer misses need wider intervals."
    )
    return {
        "lead": [heading("How much is it? Get a range of answers"), text(lead)],
        "examples": [
            notice(evaluation.caveat(alpha)),
            text(wording.outcome(evaluation, alpha)),
            rows.interval_rows(shown, rows.examples(shown), alpha),
            caption(rows.KEY),
        ],
        "canvas": [
            colours.dots(colours.colouring("size", shown, alpha), alpha),
            caption(
                f"The colour is the width of each {nouns.node}'s interval. Click one to see it."
            ),
        ],
    }
