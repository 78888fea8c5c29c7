"""The split-conformal threshold: the ⌈(n + 1)(1 − α)⌉-th smallest of n calibration scores."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rcp_core.base.arrays import as_numbers
from rcp_core.base.errors import RcpError
from rcp_core.base.options import Number, Option

ALPHAS = tuple(step / 100 for step in range(1, 51))  # the steps of its slider
ALPHA = Option(
    0.1,
    Number(0, 1, exclusive=True),
    "Miss rate α",
    "The share of nodes whose set, or interval, may miss the truth. At 0.1, you ask that nine in "
    "ten hold it.",
    "alpha",
    steps=ALPHAS,
)
BEYOND_ANY_GRAPH = 10**9  # nodes


@lru_cache(maxsize=1024, typed=True)
def _as_typed(alpha: float) -> Fraction:
    """Return 0.18 as exactly 18/100. The float's tiny error could change a rounded-up rank."""
    ALPHA.check(alpha)
    return Fraction(str(alpha))


def threshold_rank(count: int, alpha: float) -> int:
    """Return which of `count` sorted scores is the threshold, from 1. Above `count`, none is."""
    exact = _as_typed(alpha)
    return count + 1 - (count + 1) * exact.numerator // exact.denominator


def fewest_calibration_nodes(alpha: float) -> int:
    """The smallest calibration set that gives a finite threshold."""
    return math.ceil(1 / _as_typed(alpha)) - 1


def spelled(count: int) -> str:
    """Format a count of nodes. A tiny α can need hundreds of digits, so those get an exponent."""
    return f"{count:,}" if count <= BEYOND_ANY_GRAPH else f"{Decimal(count):.2g}"


def shortage(count: int, alpha: float, outcome: str = "set holds every class") -> str | None:
    """What to tell the user when `count` calibration nodes are too few for α."""
    needed = fewest_calibration_nodes(alpha)
    if count >= needed:
        return None
    return (
        f"α = {alpha:g} needs at least {spelled(needed)} calibration nodes and there are "
        f"{count:,}, so every {outcome}."
    )


def conformal_threshold(true_class_scores: ArrayLike, alpha: float) -> float:
    """The cut q for which {k : score(k) ≤ q} holds the true class with probability ≥ 1 − α.

    Args:
        true_class_scores: Each calibration node's score for its true class.
        alpha: The share of nodes whose set may miss the true class.

    Returns:
        The cut. It is infinite where the scores are too few for α.

    Example:
        >>> conformal_threshold([0.1, 0.4, 0.2, 0.3], alpha=0.4)
        0.3
    """
    scores = as_numbers(true_class_scores, "true_class_scores")
    if scores.ndim != 1 or np.isnan(scores).any():
        raise RcpError("Give one score for each calibration node, that of its true class; no NaN.")
    rank = threshold_rank(len(scores), alpha)
    return math.inf if rank > len(scores) else float(np.partition(scores, rank - 1)[rank - 1])
