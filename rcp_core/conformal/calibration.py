"""Scores to p-values. A class is in a node's set when its p-value exceeds α."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rcp_core.conformal.threshold import conformal_threshold


@dataclass(frozen=True, eq=False)
class Calibration:
    """The p-value of a score s is (1 + how many calibration scores are at least s) / (1 + n).

    With `groups`, a score meets only the calibration scores of its own group. A group that has
    none gets p-values of 1, so nothing is ruled out for it.
    """

    scores: np.ndarray  # (n,) each calibration node's score for its true class
    groups: np.ndarray | None = None  # (n,) whole numbers

    def p_values(self, scores: np.ndarray, groups: ArrayLike = 0) -> np.ndarray:
        """`groups` broadcasts to `scores`: a row of them groups classes, and a column nodes."""
        values = np.empty(scores.shape)
        for group in np.unique(groups).tolist():
            rivals, within = self._of(group), np.broadcast_to(np.equal(groups, group), scores.shape)
            at_least = len(rivals) - np.searchsorted(rivals, scores[within])
            values[within] = (1 + at_least) / (1 + len(rivals))
        return values

    def threshold(self, alpha: float, group: int = 0) -> float:
        """The highest score whose p-value exceeds α."""
        return conformal_threshold(self._of(group), alpha)

    def _of(self, group: int) -> np.ndarray:
        scores, groups = self._sorted
        return scores[np.searchsorted(groups, group) : np.searchsorted(groups, group, "right")]

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        groups = np.zeros(len(self.scores), int) if self.groups is None else self.groups
        order = np.lexsort((self.scores, groups))
        return self.scores[order], groups[order]


class NoCalibration:
    """Takes a score for the probability mass that it claims to be, so it guarantees nothing."""

    def p_values(self, scores: np.ndarray, groups: ArrayLike = 0) -> np.ndarray:
        # One rounding step, so that a score of exactly 1 − α is in, as at any threshold.
        return np.clip(1 - scores + 2**-53, 0, 1)

    def threshold(self, alpha: float, group: int = 0) -> float:
        return 1 - alpha
