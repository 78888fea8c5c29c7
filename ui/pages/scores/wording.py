"""What the page Scores says."""

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.resplits import Resplits
from ui.text import percent

FORMULAS = {
    "thr": "A class's score is 1 minus its probability.",
    "aps": (
        "A class's score is the probability of the likelier classes, plus a random part of its own."
    ),
    "rank": (
        "A class's score is its rank minus its probability, so a second choice with 20% scores 1.8."
    ),
}
WHAT_A_SCORE_IS = (
    "A score is the rule that turns a model's probabilities into a set. The model is the same for "
    "THR, APS and RANK, so any difference between them is due to the rule."
)


def how_it_cuts(rule: Rule, alpha: float, resplits: Resplits) -> str:
    """Say how the threshold is cut, in words that hold for every score under this rule."""
    asked = percent(1 - alpha)
    them = "each class's scores" if rule.class_conditional else "them"
    cut = "its own threshold" if rule.class_conditional else "that threshold"
    said = (
        f"We score the true class of each calibration node. The threshold is placed so that at "
        f"least {asked} of {them} lie on it or to its left. A class is in a node's set if its "
        f"score is at most {cut}"
    )
    said += ", or if it is the top class." if rule.never_empty else "."
    if not rule.calibrated:
        said += (
            f" Uncalibrated sets cut at {1 - alpha:g} whatever the scores, and keep the top class."
        )
    if resplits.count > 1:
        said += " The charts show one random choice of calibration nodes."
    return said
