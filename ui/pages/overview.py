"""Overview: what was promised, what came of it, and at what cost."""

import streamlit as st

from rcp_core import palette
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import statements
from rcp_core.evaluation.failures import hidden_failures
from rcp_core.export.recipe import Recipe, changes
from rcp_core.options import options_of
from rcp_core.own_model import title_of
from rcp_core.settings import Settings
from ui.charts import curves
from ui.page import show_result
from ui.plot import chart
from ui.result import Result
from ui.text import literal
from ui.wording import overview as wording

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
    chosen, base = evaluations[method], evaluations["base"]
    st.header(statements.headline(alpha, now), anchor=False)
    with st.container():  # the charts keep their place as warnings come and go
        st.markdown(wording.summary(chosen, base, alpha))
        for warning in hidden_failures(chosen, alpha, literal):
            st.warning(warning)
        asked = Recipe.of(result.origin, chosen, base, alpha).settings
        for note in statements.ignored(result.graph, asked, changes(asked), _label):
            st.caption(note)
    base_title = title_of(result.graph, "base").lower()
    with st.container(horizontal=True):
        for metric, (label, style, explanation) in FIGURES.items():
            beside = (
                None if method == "base" else f"{base_title} {summaries['base'][metric]:{style}}"
            )
            value = format(now[metric], style)
            st.metric(label, value, beside, "off", help=explanation, border=True, delta_arrow="off")

    looks = {name: (title_of(result.graph, name), palette.of_method(name)) for name in evaluations}
    series = [
        curves.Series(*looks[name], evaluation.curve, summaries[name])
        for name, evaluation in evaluations.items()
    ]
    left, right = st.columns(2)
    with left:
        chart(curves.coverage_against_target(series, alpha, rule.calibrated), "coverage")
        chart(curves.size_against_coverage(series), "trade-off")
    with right:
        chart(curves.size_against_alpha(series, alpha, rule.calibrated), "inefficiency")
        shares = {looks[name]: one.size_shares(alpha) for name, one in evaluations.items()}
        chart(curves.size_distribution(shares), "sizes")
    resplits, voided = chosen.lead_trials.resplits, bool(chosen.split_caveat)
    st.caption(wording.small_print(rule, resplits, len(chosen.runs), voided))


def _label(field: str) -> str:
    return f"*{options_of(Settings)[field].label}*"


show_result(overview)
