"""Overview: what was promised, what came of it, and at what cost."""

from rcp_core.evaluation import statements
from rcp_core.evaluation.failures import hidden_failures
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.models.applicable import title_of
from ui.charts import curves
from ui.live.blocks import Block, Chart, Row, Slots, caption, figures, heading, notice, text
from ui.pages.overview import wording
from ui.shell import goal_view
from ui.shell.pin_view import GHOST, ghost
from ui.text import literal

FIGURES = {
    "coverage": ("Coverage", ".1%", "The share of test nodes whose set holds the true class."),
    "size": ("Mean set size", ".3f", "Classes in a set, on average. Smaller is more useful."),
    "empty_share": (
        "Empty sets",
        ".1%",
        "Sets with no class. They lower the mean size, and always miss.",
    ),
    "accuracy": ("Accuracy", ".1%", "How often the single most likely class is the true one."),
}


def overview(
    base: Evaluation,
    chosen: Evaluation,
    notes: tuple[str, ...],
    pinned: Evaluation | None = None,
    *,
    alpha: float,
) -> Slots:
    """Return the headline, figures and charts of a result beside its base model."""
    now, before = chosen.summary(alpha), base.summary(alpha)
    base_title = title_of(base.graph, "base").lower()
    cards = [
        (
            label,
            explanation,
            format(now[metric], style),
            f"{base_title}: {before[metric]:{style}}" if chosen is not base else "",
        )
        for metric, (label, style, explanation) in FIGURES.items()
    ]
    resplits, voided = chosen.first_scored.resplits, not chosen.is_promised
    blocks: list[Block] = [
        notice(base.caveat(alpha)),
        heading(statements.headline(alpha, now)),
        text(wording.summary(chosen, base, alpha)),
        *goal_view.outcome(chosen, base, alpha),
        *map(notice, hidden_failures(chosen, alpha, literal)),
        *map(caption, notes),
        figures(cards),
    ]
    beneath: list[Block] = [
        _charts(base, chosen, pinned, alpha),
        caption(wording.small_print(chosen.rule, resplits, len(chosen.runs), voided)),
    ]
    return {"overview": blocks, "overview-charts": beneath}


def _charts(base: Evaluation, chosen: Evaluation, pinned: Evaluation | None, alpha: float) -> Row:
    by_method = {one.first_run.settings.method: one for one in (base, chosen)}
    looks = {
        (title_of(one.graph, name), palette.of_method(name)): one for name, one in by_method.items()
    }
    series = [curves.Series(*look, one.curve, one.summary(alpha)) for look, one in looks.items()]
    shares = {look: one.size_shares(alpha) for look, one in looks.items()}
    series += ghost(pinned, alpha)
    shares |= {GHOST: pinned.size_shares(alpha)} if pinned else {}
    promised = chosen.rule.calibrated
    left = [
        Chart(curves.coverage_against_target(series, alpha, promised), "coverage"),
        Chart(curves.size_against_coverage(series), "trade-off"),
    ]
    right = [
        Chart(curves.size_against_alpha(series, alpha, promised), "inefficiency"),
        Chart(curves.size_distribution(shares), "sizes"),
    ]
    return Row([left, right])
