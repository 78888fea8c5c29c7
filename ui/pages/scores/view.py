"""Scores: three ways to turn the same probabilities into sets, before and after training."""

from typing import Any

import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation import statements
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.statements import Side
from rcp_core.models.applicable import base_name, title_of
from rcp_core.models.methods import METHODS
from ui.charts import curves
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, table, text
from ui.pages.scores import wording
from ui.pages.scores.charts import calibration_histogram
from ui.shell.pin_view import ghost
from ui.text import percent

Stages = tuple[Evaluation, ...]  # of one score: the base model, then the method if it is another


def scores(
    by_score: tuple[Stages, ...], rule: Rule, pinned: Evaluation | None, alpha: float
) -> Slots:
    """Return the table of the scores, their curves, and where each threshold comes from."""
    sizes = {_title(stages): stages[-1].summary(alpha)["size"] for stages in by_score}
    listed = ", ".join(f"{one} {sizes[one]:.2f}" for one in sorted(sizes, key=sizes.__getitem__))
    (own,) = (stages for stages in by_score if stages[0].rule == rule)
    top = [
        notice(own[0].caveat(alpha)),
        heading(f"Classes per node at {percent(1 - alpha)} coverage: {listed}"),
        text(wording.WHAT_A_SCORE_IS),
        table(_readable(by_score, alpha)),
    ]
    beneath: list[Block] = [
        _curves(by_score, pinned, alpha),
        *([caption(_legend(own, alpha))] if own[1:] else []),
        heading("Where each threshold comes from", 3),
        caption(wording.how_it_cuts(rule, alpha, own[-1].first_scored.resplits)),
        Row([_threshold(stages, alpha) for stages in by_score]),
    ]
    return {"scores": top, "score-charts": beneath}


def _title(stages: Stages) -> str:
    return SCORES[stages[0].rule.score].title


def figures(by_score: tuple[Stages, ...], alpha: float) -> pd.DataFrame:
    """Tabulate the figures of each score and method as numbers, for a download."""
    rows = []
    for stages in by_score:
        for one in stages:
            row = {"score": one.rule.score, "method": one.first_run.settings.method, "alpha": alpha}
            if one is not stages[0]:
                change = one.size_difference(stages[0], alpha)
                row |= {"change": change.mean, "change_low": change.low, "change_high": change.high}
            rows.append(row | one.summary(alpha))
    first = ["score", "method", "alpha", "coverage", "size", "empty_share"]
    return pd.DataFrame(rows).reindex(columns=[*first, "change", "change_low", "change_high"])


def _readable(by_score: tuple[Stages, ...], alpha: float) -> pd.DataFrame:
    def change(row: Any) -> str:
        ends = (
            f" ({row.change_low:+.4f} to {row.change_high:+.4f})"
            if pd.notna(row.change_low)
            else ""
        )
        return "" if pd.isna(row.change) else f"{row.change:+z.4f}{ends}"

    return pd.DataFrame(
        {
            "Score": SCORES[row.score].title,
            "Method": title_of(by_score[0][0].graph, row.method),
            "Coverage": f"{row.coverage:.1%}",
            "Mean set size": f"{row.size:.4f}",
            "Empty sets": f"{row.empty_share:.1%}",
        }
        | ({"Change in size": change(row)} if by_score[0][1:] else {})
        for row in figures(by_score, alpha).itertuples()
    )


def _curves(by_score: tuple[Stages, ...], pinned: Evaluation | None, alpha: float) -> Row:
    series = [
        curves.Series(
            _title(stages) if one is stages[-1] else f"{_title(stages)}, base model",
            palette.of_score(one.rule.score),
            one.curve,
            one.summary(alpha),
            dash="solid" if one is stages[-1] else "dash",
            banded=one is stages[-1],
        )
        for stages in by_score
        for one in stages
    ]
    series += ghost(pinned, alpha)
    sizes = Chart(curves.size_against_alpha(series, alpha), "score-sizes")
    return Row([[sizes], [Chart(curves.coverage_against_target(series, alpha), "score-coverage")]])


def _legend(stages: Stages, alpha: float) -> str:
    base, chosen = stages
    method = METHODS[chosen.first_run.settings.method]
    held = statements.spread(chosen.first_scored.resplits, len(chosen.runs))
    return (
        f"Solid lines are {method.title}, and dashed ones {base_name(base.graph)}. "
        + (f"The shaded bands hold {held}. " if held else "")
        + statements.labels_had(Side.of(chosen, alpha), Side.of(base, alpha))
    )


def _threshold(stages: Stages, alpha: float) -> list[Block]:
    name = stages[0].rule.score
    score = SCORES[name]
    histograms = {
        (
            title_of(one.graph, one.first_run.settings.method),
            palette.of_score(name) if one is stages[-1] else palette.GREY,
        ): (one.first_split.calibration_scores, one.first_split.thresholds(alpha))
        for one in stages
    }
    figure = calibration_histogram(score.title, histograms)
    return [
        Chart(figure, f"cut-{name}"),
        caption(f"{score.description} {wording.FORMULAS.get(name, '')} ({score.source})"),
    ]
