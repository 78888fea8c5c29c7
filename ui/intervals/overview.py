"""Overview: what was promised, what came of it, and how wide the intervals had to be."""

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import statements
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.statements import Side
from rcp_core.models.applicable import base_name, title_of, usable_methods
from rcp_core.models.methods import AUTO
from rcp_core.tasks.regression import IN_OWN_UNITS, spell
from ui.charts import curves
from ui.live.blocks import Chart, Row, Slots, caption, figures, heading, notice, text
from ui.shell import controls, link
from ui.shell.ahead import Chosen, following
from ui.shell.page import offer_more_runs
from ui.shell.result import Result

FIGURES = {
    "coverage": (
        "Coverage",
        "{:.1%}".format,
        "The share of test nodes whose interval holds the true value.",
    ),
    "size": (
        "Mean width",
        spell,
        "From an interval's low end to its high end. Narrower is more useful.",
    ),
    "accuracy": ("Mean error", spell, "How far the prediction is from the true value, on average."),
}


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the result's figures and its charts."""
    base, chosen, now = result.evaluate(rule)["base"], result.chosen(rule), link.off_default()
    show = following(result, view, (base, Chosen(rule)), alpha)
    show("overview")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="try-this"):
        if chosen is not base:
            offer_more_runs(result)
        if AUTO in set(usable_methods(result.graph)) - {result.settings.method}:
            st.button("Try the method Auto", on_click=controls.assign, args=[{"method": AUTO}])
        link.page_link("Where do they miss?", "diagnose", now)
    show("overview-charts")


def view(base: Evaluation, chosen: Evaluation, alpha: float) -> Slots:
    """Return the headline, figures and charts of a result beside its base model."""
    now, before, graph = chosen.summary(alpha), base.summary(alpha), chosen.graph
    cards = [
        (
            label,
            tip,
            write(now[metric]),
            f"{title_of(graph, 'base').lower()}: {write(before[metric])}"
            if chosen is not base
            else "",
        )
        for metric, (label, write, tip) in FIGURES.items()
    ]
    by_method = {one.first_run.settings.method: one for one in (base, chosen)}
    series = [
        curves.Series(title_of(graph, name), palette.of_method(name), one.curve, one.summary(alpha))
        for name, one in by_method.items()
    ]
    coverage = Chart(curves.coverage_against_target(series, alpha), "coverage")
    width = Chart(curves.width_against_alpha(series, alpha), "width")
    return {
        "overview": [
            notice(base.caveat(alpha)),
            heading(statements.headline(alpha, now, chosen.task)),
            text(_summary(base, chosen, alpha)),
            figures(cards),
        ],
        "overview-charts": [Row([[coverage], [width]]), caption(_small_print(chosen))],
    }


def _summary(base: Evaluation, chosen: Evaluation, alpha: float) -> str:
    opening = "Each node gets an interval. Coverage is the share of them that hold the true value."
    if chosen is base:
        return f"{opening} These come from {base_name(chosen.graph)}, with no further training."
    sides = Side.of(chosen, alpha), Side.of(base, alpha)
    verdict = statements.verdict(*sides, chosen.size_difference(base, alpha), stress="**")
    return f"{opening} {verdict} {statements.fairness(*sides)}"


def _small_print(chosen: Evaluation) -> str:
    resplits, runs = chosen.first_scored.resplits, len(chosen.runs)
    held = statements.spread(resplits, runs)
    marks = f"The shaded bands hold {held}, and the dots" if held else "The dots"
    return (
        f"{statements.sampling(chosen.rule, resplits, runs)} {marks} mark the current α. "
        f"{statements.promise(chosen.rule, not chosen.is_promised, 'group')} {IN_OWN_UNITS}"
    )
