"""Overview: what was promised, what came of it, and at what cost."""

import streamlit as st

from rcp_core import palette
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.methods import METHODS
from ui.charts import curves
from ui.page import show_result
from ui.plot import chart
from ui.result import Result
from ui.text import percent

FIGURES = {
    "coverage": ("Coverage", ".1%", "The share of test nodes whose set holds the true class."),
    "size": ("Mean set size", ".3f", "Classes in a set, on average. Smaller is more useful."),
    "empty_share": ("Empty sets", ".1%", "Sets with no class. They lower the mean size, and miss."),
    "accuracy": ("Accuracy", ".1%", "How often the single most likely class is the true one."),
}


def overview(result: Result, rule: Rule, alpha: float) -> None:
    evaluations = result.evaluate(rule)
    summaries = {name: evaluation.summary(alpha) for name, evaluation in evaluations.items()}
    method = result.settings.method
    now = summaries[method]
    st.header(
        f"Asked for {percent(1 - alpha)}, got {now['coverage']:.1%}, "
        f"with {now['size']:.2f} classes a node",
        anchor=False,
    )
    st.markdown(_verdict(result.title, evaluations[method], evaluations["base"], alpha))
    with st.container(horizontal=True):
        for metric, (label, style, explanation) in FIGURES.items():
            beside = None if method == "base" else f"base model {summaries['base'][metric]:{style}}"
            value = format(now[metric], style)
            st.metric(label, value, beside, "off", help=explanation, border=True, delta_arrow="off")

    looks = {name: (METHODS[name].title, palette.of_method(name)) for name in evaluations}
    series = [
        curves.Series(*looks[name], evaluation.curve, summaries[name])
        for name, evaluation in evaluations.items()
    ]
    left, right = st.columns(2)
    with left:
        chart(curves.coverage_against_target(series, alpha), "coverage")
        chart(curves.size_against_coverage(series), "trade-off")
    with right:
        chart(curves.size_against_alpha(series, alpha), "inefficiency")
        shares = {looks[name]: one.size_shares(alpha) for name, one in evaluations.items()}
        chart(curves.size_distribution(shares), "sizes")
    resplits = evaluations[method].lead_trials.resplits
    st.caption(
        f"Means over {RESPLITS} random re-splits a run, each into {resplits.calibration_size:,} "
        f"calibration and {resplits.test_size:,} test nodes. Bands hold 90% of the re-splits, and "
        "dots mark the current α. The promise is an average over nodes and re-splits: one class or "
        "one node can fare worse. Mean size can never be below coverage, which is the floor."
    )


def _verdict(title: str, chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    opening = "Each node gets a set of classes that should hold its true one."
    if chosen is base:
        return f"{opening} These come from the base model, with no further training."
    change = chosen.size_difference(base, alpha)
    if len(chosen.runs) == 1:
        amount = f"{change.mean:+.3f}" if round(change.mean, 3) else "under 0.001"
        return (
            f"{opening} {title} moves the mean size by **{amount}**; one run cannot tell "
            "that from noise, so raise *Runs* for a verdict."
        )
    return (
        f"{opening} {title} against the base model: **{change.verdict}**, {change.mean:+.3f} "
        f"classes (95% interval {change.low:+.3f} to {change.high:+.3f})."
    )


show_result(overview)
