"""What the page Scores says."""

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.resplits import Resplits
from ui.text import percent


def how_it_cuts(rule: Rule, alpha: float, resplits: Resplits) -> str:
    """Say how the threshold is cut, in words that hold for every score under this rule."""
    asked = percent(1 - alpha)
    them = "each class's scores" if rule.class_conditional else "them"
    cut = "its own cut" if rule.class_conditional else "that cut"
    said = (
        f"Score each calibration node's true class, and cut where at least {asked} of {them} lie "
        f"at or to the left. A class is in a node's set if its score is at most {cut}"
    )
    said += ", or if it is the top class." if rule.never_empty else "."
    if not rule.calibrated:
        said += (
            f" Uncalibrated sets cut at {1 - alpha:g} whatever the scores, and keep the top class."
        )
    if resplits.count > 1:
        said += " Shown for the first re-split."
    return said
