"""Intervals for a number: its score, and the interval that a threshold on that score gives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

ROUNDING = 4 * np.finfo(float).eps


class Estimates(NamedTuple):
    """What a model says of each node's number. A threshold q turns it into an interval.

    The interval runs from `low − q · down` to `high + q · up`, and always holds the prediction.
    The five arrays are the columns of a model's output, in this order.
    """

    prediction: np.ndarray
    low: np.ndarray
    high: np.ndarray
    down: np.ndarray
    up: np.ndarray

    @classmethod
    def of_quantiles(
        cls, prediction: np.ndarray, one: np.ndarray, other: np.ndarray
    ) -> "Estimates":
        """Widen two quantiles by the same amount everywhere (Romano, Patterson and Candès 2019).

        Where the quantiles cross, they change places.
        """
        ones = np.ones(len(prediction))
        return cls(prediction, np.minimum(one, other), np.maximum(one, other), ones, ones)

    @classmethod
    def of_errors(cls, prediction: np.ndarray, down: np.ndarray, up: np.ndarray) -> "Estimates":
        """Stretch each node's own expected error, below and above (Papadopoulos et al. 2008)."""
        return cls(prediction, prediction, prediction, down, up)

    @property
    def outputs(self) -> np.ndarray:
        """The (nodes, 5) array that `Estimates(*outputs.T)` reads."""
        return np.column_stack(self).astype(np.float64)

    @property
    def spread(self) -> np.ndarray:
        """A number for each node that orders the nodes by the width of their intervals."""
        return self.high - self.low + (self.down + self.up)

    def of_nodes(self, nodes: np.ndarray | slice) -> "Estimates":
        """Return the estimates of these nodes alone."""
        return Estimates(*(column[nodes] for column in self))

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Return how far each value lies outside its node's low and high. Inside, it is below 0."""
        return np.maximum((self.low - values) / self.down, (values - self.high) / self.up)

    def reached_at(self, values: np.ndarray) -> np.ndarray:
        """Return the lowest threshold whose interval holds each value.

        It is the score, except near the prediction, which every interval keeps.
        """
        below, above = (self.low - values) / self.down, (values - self.high) / self.up
        return np.select(
            [values < self.prediction, values > self.prediction], [below, above], -np.inf
        )

    def intervals(self, thresholds: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Return the low and the high ends. The thresholds broadcast to (…, nodes)."""
        down, up = thresholds * self.down, thresholds * self.up
        # Rounded outwards, or a value whose score ties with the threshold could fall just outside.
        low = self.low - down - ROUNDING * (abs(down) + abs(self.low) * (down != 0))
        high = self.high + up + ROUNDING * (abs(up) + abs(self.high) * (up != 0))
        return np.minimum(low, self.prediction), np.maximum(high, self.prediction)

    def widths(self, thresholds: np.ndarray | float) -> np.ndarray:
        """Return the widths of those intervals."""
        low, high = self.intervals(thresholds)
        return high - low


def highest_plausible(
    p_values: Callable[[np.ndarray], np.ndarray], scores: np.ndarray, nodes: int, alpha: float
) -> np.ndarray:
    """Return each node's threshold: the highest score whose p-value exceeds α, or infinity.

    `p_values` maps (nodes, 1) scores to their p-values. Those only fall as a score rises, and only
    just above one of the calibration `scores`, so a bisection among these finds the threshold.
    """
    steps = np.append(np.unique(scores), np.inf)
    plausible, ruled_out = np.zeros(nodes, int), np.full(nodes, len(steps))
    for _ in range(len(steps).bit_length()):
        middle = (plausible + ruled_out) // 2
        holds = p_values(steps[middle, None])[:, 0] > alpha
        plausible, ruled_out = (
            np.where(holds, middle, plausible),
            np.where(holds, ruled_out, middle),
        )
    return steps[plausible]
