"""Scores to p-values. A class is in a node's set when its p-value exceeds α."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from rcp_core.base.arrays import as_array, as_numbers
from rcp_core.base.errors import RcpError
from rcp_core.conformal.threshold import conformal_threshold


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Turns scores into p-values. A class is in a node's set when its p-value exceeds α.

    The p-value of a score s, whose own weight is w, is (w + Σ w_i [s_i ≥ s]) / (w + Σ w_i). It
    works on plain arrays and tensors, for any model and any score.

    Args:
        true_class_scores: Each calibration node's score for its true class. Low means plausible.
        groups: Each one's group, as any values. A score then meets only those of its own group,
            and a group that has none gets p-values of 1.
        weights: Each one's weight, such as how much likelier its kind is among the test nodes.

    Example:
        >>> Calibration([0.1, 0.4, 0.2]).p_values([[0.15, 0.9]]) > 0.25
        array([[ True, False]])
    """

    true_class_scores: np.ndarray
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    _: KW_ONLY
    # Internal: sets then cover 1 − α with this probability on this one calibration set (Vovk 2012).
    confidence: float | None = None

    def __post_init__(self) -> None:
        scores = _numbers(self.true_class_scores, "true_class_scores").copy()
        groups = None if self.groups is None else as_array(self.groups).copy()
        weights = None if self.weights is None else _weights(self.weights).copy()
        if scores.ndim != 1:
            raise RcpError("true_class_scores takes one score for each calibration node.")
        for name, values in (("groups", groups), ("weights", weights)):
            if values is not None and values.shape != scores.shape:
                raise RcpError(f"{name} takes one value for each of the {len(scores):,} scores.")
        vars(self).update(true_class_scores=scores, groups=groups, weights=weights)

    def __repr__(self) -> str:
        more = [name for name in ("groups", "weights") if getattr(self, name) is not None]
        return f"Calibration({', '.join([f'{len(self.true_class_scores)} scores', *more])})"

    def p_values(
        self, scores: ArrayLike, groups: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the p-value of each score.

        Args:
            scores: (nodes, classes), or (nodes,).
            groups: Each node's group, if the calibration has groups. To group by class, give a
                row of the classes, of shape (1, classes).
            weights: Each node's weight, or a row as for `groups`, if the calibration has weights.

        Returns:
            The p-values, in the shape of `scores`.

        Example:
            >>> Calibration([0.1, 0.9], groups=["a", "b"]).p_values([0.5, 0.5], groups=["a", "b"])
            array([0.5, 1. ])
        """
        scores, coded, own = _numbers(scores, "scores"), self, {}
        for name, given in (("groups", groups), ("weights", weights)):
            if (given is None) != (getattr(self, name) is None):
                had, do = ("with", "needs them too") if given is None else ("without", "takes none")
                raise RcpError(f"This was calibrated {had} {name}, so p_values {do}.")
        if groups is not None:
            codes, names = pd.factorize(self.groups, use_na_sentinel=False)
            asked = _beside(as_array(groups), scores, "groups")
            found = pd.Index(names).get_indexer(asked.ravel()).reshape(asked.shape)
            coded, own["groups"] = (
                replace(self, groups=codes),
                np.where(found < 0, len(names), found),
            )
        if weights is not None:
            own["weights"] = _beside(_weights(weights), scores, "weights")
        with np.errstate(invalid="ignore"):  # with no weight at all, nothing is ruled out
            return np.nan_to_num(coded.coded_p_values(scores, **own), nan=1)

    def coded_p_values(
        self, scores: np.ndarray, groups: ArrayLike = 0, weights: ArrayLike = 1
    ) -> np.ndarray:
        """Internal: `p_values` with no checks, where every group is a whole number.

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
        own = (
            self.true_class_scores
            if self.groups is None
            else self.true_class_scores[self.groups == group]
        )
        return conformal_threshold(own, alpha)

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct scores; a rising key of group and score; the weight before each key."""
        distinct, ranks = np.unique(self.true_class_scores, return_inverse=True)
        groups = 0 if self.groups is None else self.groups.astype(np.int64)
        keys = groups * (len(distinct) + 1) + ranks
        order = np.argsort(keys, kind="stable")
        weights = np.ones(len(keys)) if self.weights is None else self.weights[order]
        return distinct, keys[order], np.append(0, weights.cumsum())


def _numbers(given: ArrayLike, argument: str) -> np.ndarray:
    if np.isnan(numbers := as_numbers(given, argument)).any():
        raise RcpError(f"{argument} takes numbers, and holds a NaN.")
    return numbers


def _weights(given: ArrayLike) -> np.ndarray:
    if not (np.isfinite(weights := as_numbers(given, "weights")) & (weights >= 0)).all():
        raise RcpError("weights takes finite numbers that are not negative.")
    return weights


def _beside(values: np.ndarray, scores: np.ndarray, argument: str) -> np.ndarray:
    """Give the values as many axes as the scores have. A plain list has one for each node."""
    values = values.reshape(values.shape + (1,) * (scores.ndim - values.ndim))
    if (
        values.ndim > scores.ndim
        or (np.not_equal(values.shape, 1) & np.not_equal(values.shape, scores.shape)).any()
    ):
        raise RcpError(
            f"{argument} takes one value for each row of the scores, or a row with one for each "
            f"class. The scores have the shape {scores.shape}."
        )
    return values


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

    def coded_p_values(self, scores: np.ndarray, groups: ArrayLike = 0) -> np.ndarray:
        """Return 1 − score, for scores that are a probability mass."""
        # One rounding step, so that a score of exactly 1 − α is in, as at any threshold.
        return np.clip(1 - scores + 2**-53, 0, 1)

    def threshold(self, alpha: float, group: int = 0) -> float:
        """Return 1 − α, the probability mass that a set may reach."""
        return 1 - alpha
