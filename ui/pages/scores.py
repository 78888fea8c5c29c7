"""Scores: three ways to turn the same probabilities into sets, before and after training."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation import statements
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.statements import Side
from rcp_core.own_model import base_name, title_of
from ui.charts import curves
from ui.charts.scores import calibration_histogram
from ui.page import show_result, table
from ui.plot import chart
from ui.result import Result
from ui.text import percent
from ui.wording import overview as wording

COMPARED = ("thr", "aps", "rank")


def scores(result: Result, rule: Rule, alpha: float) -> None:
    method = result.settings.method
    names = dict.fromkeys([*COMPARED, rule.score])
    by_score = {name: result.evaluate(replace(rule, score=name)) for name in names}
    sizes = {name: by_score[name][method].summary(alpha)["size"] for name in names}
    listed = ", ".join(
        f"{SCORES[name].title} {sizes[name]:.2f}" for name in sorted(names, key=sizes.__getitem__)
    )
    st.header(f"Classes a node at {percent(1 - alpha)}: {listed}", anchor=False)
    table(_table(by_score, alpha), "by-score")

    series = [
        curves.Series(
            SCORES[name].title + ("" if stage == method else " before"),
            palette.of_score(name),
            evaluation.curve,
            evaluation.summary(alpha),
            dash="solid" if stage == method else "dash",
            banded=stage == method,
        )
        for name, stages in by_score.items()
        for stage, evaluation in stages.items()
    ]
    left, right = st.columns(2)
    with left:
        chart(curves.size_against_alpha(series, alpha), "score-sizes")
    with right:
        chart(curves.coverage_against_target(series, alpha), "score-coverage")
    chosen, base = by_score[rule.score][method], by_score[rule.score]["base"]
    resplits = chosen.lead_trials.resplits
    if method != "base":
        held = statements.spread(resplits, len(chosen.runs))
        st.caption(
            f"Solid: {result.title}. Dashed: {base_name(result.graph)}. "
            + (f"Bands hold {held}. " if held else "")
            + statements.labels_had(Side.of(chosen, alpha), Side.of(base, alpha))
        )

    st.subheader("Where each threshold comes from", anchor=False)
    st.caption(wording.how_it_cuts(rule, alpha, resplits))
    for column, (name, stages) in zip(st.columns(len(names)), by_score.items(), strict=True):
        score = SCORES[name]
        histograms = {
            (
                title_of(result.graph, stage),
                palette.of_score(name) if stage == method else palette.GREY,
            ): (
                evaluation.example.calibration_scores,
                evaluation.example.thresholds(alpha),
            )
            for stage, evaluation in stages.items()
        }
        with column:
            chart(calibration_histogram(score.title, score.formula, histograms), f"cut-{name}")
            st.caption(f"{score.description} ({score.source})")


def _table(by_score: dict[str, dict[str, Evaluation]], alpha: float) -> pd.DataFrame:
    rows = []
    for name, stages in by_score.items():
        summaries = [evaluation.summary(alpha) for evaluation in stages.values()]
        suffix = ", before → after" if len(stages) > 1 else ""
        row = {"Score": SCORES[name].title}
        for metric, label, style in (
            ("coverage", "Coverage", ".1%"),
            ("size", "Mean size", ".3f"),
            ("empty_share", "Empty", ".1%"),
        ):
            row[label + suffix] = " → ".join(format(one[metric], style) for one in summaries)
        if len(stages) > 1:
            before, after = stages.values()
            row["Change in size"] = after.size_difference(before, alpha).describe()
        rows.append(row)
    return pd.DataFrame(rows)


show_result(scores)
