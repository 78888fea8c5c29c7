"""One model's sets on every re-split.

A set is defined once, by `Prediction`, which a `SetMaker` calls for each re-split. The paper's
plain sets have a fast path too, which finds the thresholds of all re-splits at once. The tests hold
the two equal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rcp_core.conformal.threshold import threshold_rank
from rcp_core.evaluation.measured_sets import SetMaker
from rcp_core.evaluation.resplits import Resplits
from rcp_core.predict.prediction import of_classes

STRATA = (2, 4, 11)  # sets of 0 to 1, 2 to 3, 4 to 10 and more classes (Angelopoulos et al. 2021)


@dataclass(frozen=True, eq=False)
class ResplitScores:
    """One model's scores with the re-splits that calibrate them."""

    scores: np.ndarray  # (nodes, classes)
    labels: np.ndarray  # (nodes,)
    resplits: Resplits
    always_kept: np.ndarray | None = None  # (nodes,) a class that is in the set whatever its score
    class_conditional: bool = False
    calibrated: bool = True  # if not, the threshold is simply 1 − α
    eligible: np.ndarray | None = None  # (pool,) who may calibrate; a choice breaks the guarantee
    clusters: np.ndarray | None = None  # (classes,) those that share their class-wise threshold
    maker: SetMaker | None = None  # without one, the sets are plain and take the fast path

    def sets(self, alpha: float) -> Iterator[np.ndarray]:
        """Yield the sets of each re-split in turn, as a (pool, classes) mask."""
        if not self.maker:
            scores = self.set_scores[self.resplits.pool]
            return (scores <= cuts for cuts in self.thresholds([alpha])[:, 0])
        each = self.maker.predictions(self.resplits, alpha)
        return (of_classes(one).sets(alpha)[self.resplits.pool] for one in each)

    @cached_property
    def set_scores(self) -> np.ndarray:
        """The scores to compare with a threshold: a class that is always kept has −∞.

        Calibration itself uses `scores`.
        """
        if self.always_kept is None:
            return self.scores
        scores = self.scores.copy()
        scores[np.arange(len(scores)), self.always_kept] = -np.inf
        return scores

    @cached_property
    def true_scores(self) -> np.ndarray:
        """Each pool node's score for its own class, as (pool,)."""
        return np.asarray(self.scores[self.resplits.pool, self.labels[self.resplits.pool]])

    def thresholds(self, alphas: Sequence[float]) -> np.ndarray:
        """Return the thresholds as (re-splits, alphas, 1), or with one for each class last."""
        calibrates = self.resplits.calibrates
        if not self.calibrated:
            return np.tile(1 - np.asarray(alphas)[:, None], (len(calibrates), 1, 1))
        cuts = [_thresholds(self.true_scores, calibrates, group, alphas) for group in self._groups]
        return np.stack(cuts, axis=2)

    @cached_property
    def _groups(self) -> list[np.ndarray]:
        """For each threshold, the positions in the pool that may set it."""
        everyone = np.arange(len(self.true_scores))
        allowed = everyone if self.eligible is None else everyone[self.eligible]
        if not self.class_conditional:
            return [allowed]
        labels = self.labels[self.resplits.pool[allowed]]
        of_class = np.arange(self.scores.shape[1]) if self.clusters is None else self.clusters
        return [allowed[of_class[labels] == one] for one in of_class]

    def own_cuts(self, alpha: float) -> np.ndarray:
        """Return the threshold of each node's true class, to broadcast to (re-splits, pool)."""
        cuts = self.thresholds([alpha])[:, 0]
        return cuts[:, self.labels[self.resplits.pool]] if cuts.shape[1] > 1 else cuts

    def covered(self, alpha: float) -> np.ndarray:
        """Return a (re-splits, pool) mask of the nodes whose set holds their true class."""
        pool = self.resplits.pool
        if self.maker:
            each = self.maker.predictions(self.resplits, alpha)
            return np.array([one.covers(alpha, pool, one.graph.targets[pool]) for one in each])
        return np.asarray(self.set_scores[pool, self.labels[pool]] <= self.own_cuts(alpha))

    def within(self, members: np.ndarray) -> "ResplitScores":
        """Keep only the pool nodes in this mask, so that only they calibrate each other."""
        pool, calibrates = self.resplits.pool[members], self.resplits.calibrates[:, members]
        eligible = None if self.eligible is None else self.eligible[members]
        return replace(self, resplits=Resplits(pool, calibrates), eligible=eligible)

    def sizes(self, alpha: float) -> np.ndarray:
        """Return the size of each pool node's set, as (re-splits, pool)."""
        if not self.maker:
            return self.plain_sizes(alpha)
        each = self.maker.predictions(self.resplits, alpha)
        return np.array([one.sizes(alpha, self.resplits.pool) for one in each])

    def summed_sizes(self, thresholds: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Sum the test nodes' sizes, given how many of their scores are within the thresholds."""
        return members

    def strata(self, sizes: np.ndarray) -> np.ndarray:
        """Number these (re-splits, pool) sizes, so that those alike share a number."""
        return np.digitize(sizes, STRATA)

    def plain_sizes(self, alpha: float) -> np.ndarray:
        """Return the `sizes` by the fast path."""
        pool, classes = self.resplits.pool, self.scores.shape[1]
        cuts = self.thresholds([alpha])[:, 0]
        cuts = np.broadcast_to(cuts, (len(cuts), classes))
        # Most nodes have the same set on every re-split. Only the rest are compared on each.
        scores = self.set_scores[pool]
        surely = (scores <= cuts.min(axis=0)).sum(axis=1, dtype=np.int16)
        sizes = np.tile(surely, (len(cuts), 1))
        for column, cut in zip(scores.T, cuts.T, strict=True):
            unsure = np.flatnonzero((column > cut.min()) & (column <= cut.max()))
            sizes[:, unsure] += column[unsure] <= cut[:, None]
        return sizes


def _thresholds(
    scores: np.ndarray, calibrates: np.ndarray, group: np.ndarray, alphas: Sequence[float]
) -> np.ndarray:
    """Return one group's thresholds, as (re-splits, alphas).

    One sort serves all the re-splits, because each is a mask over the sorted scores.
    """
    order = group[np.argsort(scores[group])]
    masks = calibrates.take(order, axis=1)
    counts = masks.sum(axis=1)
    distinct, which = np.unique(counts, return_inverse=True)
    ranks = np.array([[threshold_rank(int(n), alpha) for alpha in alphas] for n in distinct])[which]
    enough = ranks <= counts[:, None]
    chosen = np.flatnonzero(masks)[((counts.cumsum() - counts)[:, None] + ranks - 1)[enough]]
    cuts = np.full(ranks.shape, np.inf)
    cuts[enough] = scores[order[chosen % max(len(order), 1)]]
    return cuts
