"""Nonconformity scores, and their table. A low score means a plausible class.

In the formulas p is a node's probabilities, r(k) the rank of class k from 1, m(k) the mass of the
classes ranked above k, and u one uniform draw for the node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from rcp_core.base.arrays import as_numbers
from rcp_core.base.errors import RcpError
from rcp_core.base.options import Option

RAPS_PENALTY, RAPS_FREE_RANKS = 0.1, 2
SAPS_WEIGHT = 0.2
SNAPS_SIMILAR = 20
SUM_TOLERANCE = 1e-3  # of a row of probabilities


def checked_probabilities(probabilities: ArrayLike) -> np.ndarray:
    """A user's (nodes, classes) probabilities in float64, or an error that names a bad row."""
    matrix = as_numbers(probabilities, "probabilities")
    if matrix.ndim != 2:
        raise RcpError(f"Probabilities need the shape (nodes, classes), not {matrix.shape}.")
    valid = (matrix >= 0).all(axis=1) & (np.abs(matrix.sum(axis=1) - 1) <= SUM_TOLERANCE)
    if not valid.all():
        raise RcpError(
            f"Row {np.argmin(valid)} is not a row of probabilities: they must be at least 0 and "
            "sum to 1. If these are logits, apply a softmax first."
        )
    return matrix


@dataclass(frozen=True, eq=False)
class ScoreInputs:
    """The arrays that scores are computed from. p is (nodes, classes), and u is (nodes, 1)."""

    p: np.ndarray
    u: np.ndarray
    adjacency: sparse.csr_array | None = None  # (nodes, nodes), for a score that reads it
    similar: sparse.csr_array | None = None  # (nodes, nodes) cosines to the most similar nodes

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(-self.p, axis=1, kind="stable")  # ties go to the lower class

    @cached_property
    def rank(self) -> np.ndarray:
        """(nodes, classes) r(k): the rank of each class, where the likeliest has 1."""
        return np.argsort(self._order, axis=1) + 1

    @cached_property
    def mass_above(self) -> np.ndarray:
        """(nodes, classes) m(k): the total probability of the classes ranked above each class."""
        above = np.zeros_like(self.p)
        above[:, 1:] = np.take_along_axis(self.p, self._order[:, :-1], axis=1).cumsum(axis=1)
        return np.take_along_axis(above, self.rank - 1, axis=1)


def thr(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by 1 − p(k)."""
    return 1 - inputs.p


def aps(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by m(k) + u·p(k): the mass above it, and a random share of its own."""
    return inputs.mass_above + inputs.u * inputs.p


def aps_fixed(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by m(k) + p(k), which is APS without the random draw."""
    return inputs.mass_above + inputs.p


def rank(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by r(k) − p(k): its rank, with the probability to break ties."""
    return inputs.rank - inputs.p


def raps(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by APS, plus a penalty for each rank past the free ones."""
    return aps(inputs) + RAPS_PENALTY * np.maximum(inputs.rank - RAPS_FREE_RANKS, 0)


def saps(inputs: ScoreInputs) -> np.ndarray:
    """Score each class by the node's top probability, plus a fixed weight for each lower rank."""
    top, ranks = inputs.p.max(axis=1, keepdims=True), inputs.rank
    return np.where(ranks == 1, inputs.u * top, top + SAPS_WEIGHT * (ranks - 2 + inputs.u))


def daps(inputs: ScoreInputs) -> np.ndarray:
    """Average a node's APS scores with the mean of its neighbours' scores."""
    own = aps(inputs)
    return (own + _mean_over(inputs.adjacency, own)) / 2


def snaps(inputs: ScoreInputs) -> np.ndarray:
    """Average a node's APS scores with those of its neighbours and of its most similar nodes."""
    own = aps(inputs)
    return (own + _mean_over(inputs.adjacency, own) + _mean_over(inputs.similar, own)) / 3


def _mean_over(weights: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """Each node's weighted mean of others' scores. A node with no others keeps its own."""
    totals = weights @ np.ones((len(scores), 1))
    return np.divide(weights @ scores, totals, out=scores.copy(), where=totals > 0)


@dataclass(frozen=True)
class Score:
    """One row of the table of scores: how it is described to users, and how it is computed."""

    title: str
    formula: str
    description: str
    source: str
    compute: Callable[[ScoreInputs], np.ndarray]
    calibrated: bool = True  # if not: the top class, and all whose score is at most 1 − α
    reads: tuple[str, ...] = ()  # the fields of ScoreInputs that it needs from the graph


SCORES = {
    "thr": Score(
        "THR",
        "1 − p",
        "Keeps every class whose probability reaches one threshold.",
        "Sadinle, Lei and Wasserman 2019",
        thr,
    ),
    "aps": Score(
        "APS",
        "mass above + u·p",
        "Adds classes from the top until their probabilities reach a total. The class that "
        "crosses it gets in by a random draw, with the odds of the part of it that fits.",
        "Romano, Sesia and Candès 2020",
        aps,
    ),
    "aps-fixed": Score(
        "APS, fixed",
        "mass above + p",
        "APS without the random draw, as the paper defines it. Its sets are far larger.",
        "Wang, Zhou and Luo 2025, Eq. 9",
        aps_fixed,
    ),
    "rank": Score(
        "RANK",
        "rank − p",
        "Keeps the same number of top classes in every set, and one more where it is likely "
        "enough.",
        "Luo and Zhou 2024",
        rank,
    ),
    "raps": Score(
        "RAPS",
        "APS + 0.1 for each rank past 2",
        "APS with a penalty that keeps unlikely classes out.",
        "Angelopoulos et al. 2021",
        raps,
    ),
    "saps": Score(
        "SAPS",
        "top probability + 0.2 for each rank",
        "APS that trusts only the top probability, and beyond it only the order.",
        "Huang et al. 2024",
        saps,
    ),
    "daps": Score(
        "DAPS",
        "½ APS + ½ the neighbours' APS",
        "APS averaged with the neighbours' scores.",
        "Zargarbashi, Antonelli and Bojchevski 2023",
        daps,
        reads=("adjacency",),
    ),
    "snaps": Score(
        "SNAPS",
        "⅓ each: APS, the neighbours', similar nodes'",
        "APS averaged with the neighbours' scores and those of the 20 most similar nodes.",
        "Song et al. 2024",
        snaps,
        reads=("adjacency", "similar"),
    ),
    "uncalibrated": Score(
        "Uncalibrated (no guarantee)",
        "mass above + p",
        "Trusts the probabilities as they are, and uses no calibration node: no guarantee.",
        "the baselines in CF-GNN's code, Huang et al. 2023",
        aps_fixed,
        calibrated=False,
    ),
}

SCORE = Option("rank", SCORES, "Score", "The rule that turns probabilities into a set.", "score")
