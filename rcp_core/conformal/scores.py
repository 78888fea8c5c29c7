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

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.similarity import most_similar
from rcp_core.options import Option
from rcp_core.randomness import stream

SUM_TOLERANCE = 1e-3
RAPS_PENALTY, RAPS_FREE_RANKS = 0.1, 2
SAPS_WEIGHT = 0.2
SNAPS_SIMILAR = 20


@dataclass(frozen=True, eq=False)
class Ingredients:
    """What scores are made of. Every array is (nodes, classes), but u, which is (nodes, 1)."""

    p: np.ndarray
    u: np.ndarray
    graph: Graph | None = None

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(-self.p, axis=1, kind="stable")  # ties go to the lower class

    @cached_property
    def rank(self) -> np.ndarray:
        return np.argsort(self._order, axis=1) + 1

    @cached_property
    def mass_above(self) -> np.ndarray:
        above = np.zeros_like(self.p)
        above[:, 1:] = np.take_along_axis(self.p, self._order[:, :-1], axis=1).cumsum(axis=1)
        return np.take_along_axis(above, self.rank - 1, axis=1)


def thr(of: Ingredients) -> np.ndarray:
    return 1 - of.p


def aps(of: Ingredients) -> np.ndarray:
    return of.mass_above + of.u * of.p


def aps_fixed(of: Ingredients) -> np.ndarray:
    return of.mass_above + of.p


def rank(of: Ingredients) -> np.ndarray:
    return of.rank - of.p


def raps(of: Ingredients) -> np.ndarray:
    return aps(of) + RAPS_PENALTY * np.maximum(of.rank - RAPS_FREE_RANKS, 0)


def saps(of: Ingredients) -> np.ndarray:
    top = of.p.max(axis=1, keepdims=True)
    return np.where(of.rank == 1, of.u * top, top + SAPS_WEIGHT * (of.rank - 2 + of.u))


def daps(of: Ingredients) -> np.ndarray:
    own = aps(of)
    return (own + _mean_over(_graph(of).adjacency, own)) / 2


def snaps(of: Ingredients) -> np.ndarray:
    own, graph = aps(of), _graph(of)
    alike = _mean_over(most_similar(graph, SNAPS_SIMILAR), own)
    return (own + _mean_over(graph.adjacency, own) + alike) / 3


def _graph(of: Ingredients) -> Graph:
    if of.graph is None or of.graph.num_nodes != len(of.p):
        raise RcpError("This score reads the graph: give it, and a row for each of its nodes.")
    return of.graph


def _mean_over(weights: sparse.csr_array, scores: np.ndarray) -> np.ndarray:
    """Each node's weighted mean of others' scores. A node with no others keeps its own."""
    totals = weights @ np.ones((len(scores), 1))
    return np.divide(weights @ scores, totals, out=scores.copy(), where=totals > 0)


@dataclass(frozen=True)
class Score:
    title: str
    formula: str
    description: str
    source: str
    compute: Callable[[Ingredients], np.ndarray]
    calibrated: bool = True  # if not: the top class, and all whose score is at most 1 − α


SCORES = {
    "thr": Score(
        "THR",
        "1 − p",
        "Keeps every class whose probability clears one cut.",
        "Sadinle, Lei and Wasserman 2019",
        thr,
    ),
    "aps": Score(
        "APS",
        "mass above + u·p",
        "Adds classes from the top until they reach a total; chance settles the last one.",
        "Romano, Sesia and Candès 2020",
        aps,
    ),
    "aps-fixed": Score(
        "APS, fixed",
        "mass above + p",
        "APS without the random draw, as the paper defines it; its sets are far larger.",
        "Wang, Zhou and Luo 2025, Eq. 9",
        aps_fixed,
    ),
    "rank": Score(
        "RANK",
        "rank − p",
        "Keeps the same number of top classes everywhere, and one more where it is likely enough.",
        "Luo and Zhou 2024",
        rank,
    ),
    "raps": Score(
        "RAPS",
        "APS + 0.1 for each rank past 2",
        "APS with a penalty that keeps the unlikely tail out.",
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
    ),
    "snaps": Score(
        "SNAPS",
        "⅓ each: APS, the neighbours', similar nodes'",
        "APS averaged with the neighbours' scores and those of the 20 most similar nodes.",
        "Song et al. 2024",
        snaps,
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


def score_matrix(
    probabilities: ArrayLike, score: str, *, seed: int = 0, graph: Graph | None = None
) -> np.ndarray:
    """(nodes, classes) float64 scores of every class of every node.

    `seed` fixes the draws of randomised scores. Score calibration and test nodes in one call, or
    with different seeds, so that their draws are independent.
    """
    definition = SCORES[SCORE.check(score)]
    checked = _checked(probabilities)
    draws = stream(seed, "score draws").random((len(checked), 1))
    return definition.compute(Ingredients(checked, draws, graph))


def _checked(probabilities: ArrayLike) -> np.ndarray:
    matrix = np.asarray(probabilities, dtype=np.float64)
    if matrix.ndim != 2:
        raise RcpError(f"Probabilities need the shape (nodes, classes), not {matrix.shape}.")
    valid = (matrix >= 0).all(axis=1) & (np.abs(matrix.sum(axis=1) - 1) <= SUM_TOLERANCE)
    if not valid.all():
        raise RcpError(
            f"Row {np.argmin(valid)} is not a row of probabilities: they must be at least 0 and "
            "sum to 1. If these are logits, apply a softmax first."
        )
    return matrix
