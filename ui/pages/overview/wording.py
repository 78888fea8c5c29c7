"""What the page Overview says."""

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import statements
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import Resplits
from rcp_core.evaluation.statements import Side
from rcp_core.models.applicable import base_name


def summary(chosen: Evaluation, base: Evaluation, alpha: float) -> str:
    """Say what the sets are, and how they compare with the base model's."""
    opening = (
        "Each node gets a set of classes. Coverage is the share of sets that hold the true class."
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
    """Say how the curves were measured, and what is promised."""
    held = statements.spread(resplits, runs)
    marks = f"The shaded bands hold {held}, and the dots" if held else "The dots"
    return (
        f"{statements.sampling(rule, resplits, runs)} {marks} mark the current α. "
        f"{statements.promise(rule, voided)} "
        "The mean size can never be below the coverage, as even a perfect set holds one class."
    )
