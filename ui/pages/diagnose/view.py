"""Diagnose's views on chance, confusion and bias. Findings go above the controls."""

import pandas as pd

from rcp_core.evaluation.diagnosis import chance, confusion
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.models.methods import METHODS
from ui.charts import coverages
from ui.charts.common import Look
from ui.jobs import resources
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, text
from ui.pages.diagnose import charts, wording
from ui.pages.diagnose.goals_view import can_aim
from ui.shell.pin_view import GHOST


def luck(base: Evaluation, evaluation: Evaluation, size: int, alpha: float) -> Slots:
    """Show how far coverage varies by chance, with `size` calibration nodes."""
    shuffles = resources.shuffles(evaluation, alpha, size)
    title, words = wording.luck(shuffles, alpha, evaluation.first_scored.resplits.calibration_size)
    if base.split_caveat:
        words += " These draws mix your calibration and test nodes, so they are not your split."
    figure = coverages.against_the_law(shuffles.histogram(), 1 - alpha, law=shuffles.follows_law)
    small_print = (
        f"We made {chance.SHUFFLES} random re-splits, each with {shuffles.test_size:,} test nodes"
    )
    small_print += ", with one threshold and empty sets allowed." if shuffles.calibrated else "."
    if shuffles.follows_law:
        small_print += " The line is what theory expects."
    finding = [notice(base.caveat(alpha)), heading(title), text(words)]
    return {"finding": finding, "evidence": [Chart(figure, "law"), caption(small_print)]}


def confused(
    base: Evaluation, chosen: Evaluation, pinned: Evaluation | None, alpha: float
) -> Slots:
    """Show which classes share sets, and whether the probabilities can be believed."""
    shares = confusion.classes_in_sets(chosen, alpha)
    tables: dict[Look, pd.DataFrame] = {}
    for one in (base, chosen):
        name = one.first_run.settings.method
        tables[METHODS[name].title, palette.of_method(name)] = resources.reliability(one)
    tables |= {GHOST: resources.reliability(pinned)} if pinned else {}
    errors = ", ".join(
        f"{title} {confusion.calibration_error(one):.1%}" for (title, _), one in tables.items()
    )
    on_pairs = (
        "A row is the test nodes of one true class. A cell is the share of their sets that hold "
        "the class of its column, so the diagonal is each class's coverage."
    )
    if can_aim(chosen.graph):
        on_pairs += (
            " Click a cell to train the model to lower it, or a diagonal one to make that class's "
            "sets small."
        )
    on_confidence = (
        "Below the dotted line, the model is right less often than its probability says. The mean "
        f"distance from that line is: {errors}."
    )
    if chosen.rule.calibrated and not base.split_caveat:
        on_confidence += " The promise does not depend on that."
    left: list[Block] = [Chart(charts.confusions(shares), "sharing"), caption(on_pairs)]
    right: list[Block] = [Chart(charts.reliability(tables), "reliability"), caption(on_confidence)]
    finding = [notice(base.caveat(alpha)), heading(wording.most_confused(shares))]
    return {"finding": finding, "evidence": [Row([left, right])]}


def biased(base: Evaluation, chosen: Evaluation, bias: str, share: float, alpha: float) -> Slots:
    """Show what a biased choice of calibration nodes does to coverage."""
    outcome = chance.try_bias(chosen, bias, share, alpha)
    title, words = wording.bias(outcome, chosen.rule, alpha)
    broken = outcome.breaks_guarantee
    verdict = notice(words, "warning" if broken else "info")
    figure = coverages.fair_and_biased(outcome.fair, outcome.skewed, 1 - alpha, broken)
    finding = [notice(base.caveat(alpha)), heading(title), verdict]
    return {"finding": finding, "evidence": [Chart(figure, "biased")]}
