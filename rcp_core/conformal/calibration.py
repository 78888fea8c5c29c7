"""Scores to p-values. A class is in a node's set when its p-value exceeds α."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from rcp_core.conformal.threshold import conformal_threshold


@dataclass(frozen=True, eq=False)
class Calibration:
    """The p-value of a score s, whose own weight is w, is (w + Σ w_i [s_i ≥ s]) / (w + Σ w_i).

    With `groups`, a score meets only the calibration scores of its own group. A group that has
    none gets p-values of 1, so nothing is ruled out for it.
    """

    scores: np.ndarray  # (n,) each calibration node's score for its true class
    groups: np.ndarray | None = None  # (n,) whole numbers
    weights: np.ndarray | None = None  # (n,) 1 for all, if None
    # If given, sets cover 1 − α with this probability on this one calibration set (Vovk 2012).
    confidence: float | None = None

    def p_values(
        self, scores: np.ndarray, groups: ArrayLike = 0, weights: ArrayLike = 1
    ) -> np.ndarray:
        """Return the p-value of each score.

        `groups` and `weights` broadcast to `scores`: a row of them is by class, a column by node.
        """
        distinct, keys, before = self._sorted
        first = np.asarray(groups, np.int64) * (len(distinct) + 1)
        start, stop = np.searchsorted(keys, first), np.searchsorted(keys, first + len(distinct) + 1)
        reached = np.searchsorted(keys, first + np.searchsorted(distinct, scores))
        if self.confidence:
            return _pac_p_values(reached - start, stop - start, self.confidence)
        at_least, total = before[stop] - before[reached], before[stop] - before[start]
        return np.asarray((weights + at_least) / (weights + total))

    def threshold(self, alpha: float, group: int = 0) -> float:
        """Return the highest score whose p-value exceeds α, ignoring weights and `confidence`."""
        own = self.scores if self.groups is None else self.scores[self.groups == group]
        return conformal_threshold(own, alpha)

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct scores; a rising key of group and score; the weight before each key."""
        distinct, ranks = np.unique(self.scores, return_inverse=True)
        groups = 0 if self.groups is None else self.groups.astype(np.int64)
        keys = groups * (len(distinct) + 1) + ranks
        order = np.argsort(keys, kind="stable")
        weights = np.ones(len(keys)) if self.weights is None else self.weights[order]
        return distinct, keys[order], np.append(0, weights.cumsum())


def _pac_p_values(below: np.ndarray, count: np.ndarray, confidence: float) -> np.ndarray:
    """Return the p-values of sets that cover 1 − α with probability `confidence`.

    With the j-th of n scores as threshold, coverage follows Beta(j, n + 1 − j). A score may be
    left out at α once the j scores below it are sure enough to cover 1 − α.
    """
    stride = count.max() + 1
    pairs, which = np.unique(count * stride + below, return_inverse=True)  # far fewer than scores
    n, j = np.divmod(pairs, stride)
    covered = np.where(j > 0, betaincinv(j, n + 1 - j, 1 - confidence), 0)
    return np.asarray(1 - covered[which])


class NoCalibration:
    """Stands in for `Calibration` and trusts the probabilities, so it guarantees nothing."""

    def p_values(self, scores: np.ndarray, groups: ArrayLike = 0) -> np.ndarray:
        """Return 1 − score, for scores that are a probability mass."""
        # One rounding step, so that a score of exactly 1 − α is in, as at any threshold.
        return np.clip(1 - scores + 2**-53, 0, 1)

    def threshold(self, alpha: float, group: int = 0) -> float:
        """Return 1 − α, the probability mass that a set may reach."""
        return 1 - alpha
