"""One model's intervals on every re-split. Their thresholds are found as those of sets are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rcp_core.conformal.estimates import Estimates
from rcp_core.evaluation.resplit_scores import ResplitScores


@dataclass(frozen=True, eq=False, kw_only=True)
class ResplitIntervals(ResplitScores):
    """Its `scores` have one column, for each node's true value, which all its `labels` point to."""

    estimates: Estimates
    values: np.ndarray

    @cached_property
    def set_scores(self) -> np.ndarray:
        """The lowest threshold at which each node's interval holds its value, as (nodes, 1)."""
        return self.estimates.reached_at(self.values)[:, None]

    def plain_sizes(self, alpha: float) -> np.ndarray:
        """Return the width of each pool node's interval, as (re-splits, pool)."""
        return self.estimates.of_nodes(self.resplits.pool).widths(self.thresholds([alpha])[:, 0])

    def summed_sizes(self, thresholds: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Sum the test nodes' widths at (re-splits, alphas, 1) thresholds.

        Each side of an interval is 0 up to some threshold, and from there on grows in a line.
        """
        own = self.estimates.of_nodes(self.resplits.pool)
        slopes = np.concatenate([own.down, own.up])
        starts = np.concatenate([own.low - own.prediction, own.prediction - own.high]) / slopes
        order, sums = np.argsort(starts), []
        slopes, starts, nodes = slopes[order], starts[order], order % len(own.low)
        for tested, cuts in zip(~self.resplits.calibrates, thresholds[:, :, 0], strict=True):
            counted, growing = slopes * tested[nodes], np.searchsorted(starts, cuts)
            slope, offset = (
                np.append(0, one.cumsum())[growing] for one in (counted, counted * starts)
            )
            sums.append(cuts * slope - offset)
        return np.array(sums)

    def strata(self, sizes: np.ndarray) -> np.ndarray:
        """Put the nodes into fifths by the width of their intervals."""
        spread = self.estimates.spread[self.resplits.pool]
        fifths = np.searchsorted(np.quantile(spread, (0.2, 0.4, 0.6, 0.8)), spread)
        return np.broadcast_to(fifths, sizes.shape)
