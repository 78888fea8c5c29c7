"""What Overview and Scores say. Pure functions, so that tests can try every rule."""

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import statements
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import Resplits
from rcp_core.evaluation.statements import Side
from rcp_core.models.applicable import base_name
from ui.text import percent

WELCOME = (
    "A graph neural network gives each node one guess. Conformal prediction turns that into a "
    "**set** of classes that holds the truth as often as you ask."
)


def summary(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    opening = (
        "Each node gets a set of classes that should hold its true one."
        if chosen.rule.calibrated
        else "Each node gets a set of classes, from its probabilities taken at face value."
    )
    if chosen.first_run.settings.method == "base":
        source = base_name(chosen.graph)
        return f"{opening} These come from {source}, with no further training."
    sides = Side.of(chosen, alpha), Side.of(base, alpha)
    verdict = statements.verdict(*sides, chosen.size_difference(base, alpha), stress="**")
    return f"{opening} {verdict} {statements.fairness(*sides)}"


def small_print(rule: Rule, resplits: Resplits, runs: int, voided: bool = False) -> str:
    held = statements.spread(resplits, runs)
    marks = f"Bands hold {held}, and dots" if held else "Dots"
    return (
        f"{statements.sampling(rule, resplits, runs)} {marks} mark the current α. "
        f"{statements.promise(rule, voided)} "
        "Mean size can never be below coverage, which is the floor."
    )


def how_it_cuts(rule: Rule, alpha: float, resplits: Resplits) -> str:
    """For THR, APS and RANK under this rule, and for the rule's own score."""
    asked = percent(1 - alpha)
    them = "each class's scores" if rule.class_conditional else "them"
    cut = "its own cut" if rule.class_conditional else "that cut"
    parts = [
        f"Score each calibration node's true class, and cut where at least {asked} of {them} lie "
        f"at or to the left. A class is in a node's set if its score is at most {cut}"
        + (", or if it is the top class." if rule.never_empty else "."),
        None
        if rule.calibrated
        else f"Uncalibrated sets cut at {1 - alpha:g} whatever the scores, and keep the top class.",
        "Shown for the first re-split." if resplits.count > 1 else None,
    ]
    return " ".join(filter(None, parts))
