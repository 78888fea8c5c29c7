"""Diagnose's questions, but for that on groups. Findings go above the controls."""

import pandas as pd

from rcp_core.evaluation.diagnosis import chance, confusion
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from rcp_core.models.methods import METHODS
from ui.jobs import resources
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, text
from ui.pages.diagnose import charts as diagnosis
from ui.pages.diagnose import wording
from ui.pages.diagnose.goals_view import can_aim
from ui.shell.pin_view import GHOST


def luck(base: Evaluation, evaluation: Evaluation, size: int, alpha: float) -> Slots:
    shuffles = resources.shuffles(evaluation, alpha, size)
    title, words = wording.luck(shuffles, alpha, evaluation.first_scored.resplits.calibration_size)
    if base.split_caveat:
        words += " These draws mix your calibration and test nodes, so they are not your split."
    figure = diagnosis.against_the_law(shuffles.histogram(), 1 - alpha, law=shuffles.follows_law)
    small_print = (
        f"{chance.SHUFFLES} random re-splits of the first run, each testing {shuffles.test_size:,} "
        "nodes"
        + (", with one threshold and empty sets allowed." if shuffles.calibrated else ".")
        + " The law is beta-binomial." * shuffles.follows_law
    )
    finding = [notice(base.caveat(alpha)), heading(title), text(words)]
    return {"finding": finding, "evidence": [Chart(figure, "law"), caption(small_print)]}


def confused(
    base: Evaluation, chosen: Evaluation, pinned: Evaluation | None, alpha: float
) -> Slots:
    together = confusion.shared_sets(chosen, alpha)
    tables: dict[diagnosis.Look, pd.DataFrame] = {}
    for one in (base, chosen):
        name = one.first_run.settings.method
        tables[METHODS[name].title, palette.of_method(name)] = resources.reliability(one)
    tables |= {GHOST: resources.reliability(pinned)} if pinned else {}
    errors = ", ".join(
        f"{title} {confusion.calibration_error(one):.1%}" for (title, _), one in tables.items()
    )
    split = "your split" if base.split_caveat else "the first re-split"
    left: list[Block] = [
        Chart(diagnosis.sharing(together), "sharing"),
        caption(
            f"On {split}. Lower α for larger sets, and more pairs."
            + " Click a cell to keep its column's class out of its row's sets, or the diagonal to "
            "make that class's sets small." * can_aim(chosen.graph)
        ),
    ]
    right: list[Block] = [
        Chart(diagnosis.reliability(tables), "reliability"),
        caption(
            f"Below the diagonal it is too sure. Mean gap: {errors}."
            + " The guarantee does not depend on that."
            * (chosen.rule.calibrated and not base.split_caveat)
        ),
    ]
    finding = [notice(base.caveat(alpha)), heading(wording.most_shared(together))]
    return {"finding": finding, "evidence": [Row([left, right])]}


def biased(base: Evaluation, chosen: Evaluation, bias: str, share: float, alpha: float) -> Slots:
    outcome = chance.try_bias(chosen, bias, share, alpha)
    title, words = wording.bias(outcome, chosen.rule, alpha)
    broken = outcome.breaks_guarantee
    verdict = notice(words, "warning" if broken else "info")
    figure = diagnosis.fair_and_biased(outcome.fair, outcome.skewed, 1 - alpha, broken)
    finding = [notice(base.caveat(alpha)), heading(title), verdict]
    return {"finding": finding, "evidence": [Chart(figure, "biased")]}
