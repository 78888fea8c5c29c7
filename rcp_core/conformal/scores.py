"""Nonconformity scores, and their table. A low score means a plausible class.

In the formulas p is a node's probabilities, r(k) the rank of class k from 1, m(k) the mass of the
classes ranked above k, and u one uniform draw for the node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.options import Option
from rcp_core.randomness import stream

SUM_TOLERANCE = 1e-3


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
    return np.asarray(of.mass_above + of.u * of.p)


def aps_fixed(of: Ingredients) -> np.ndarray:
    return np.asarray(of.mass_above + of.p)


def rank(of: Ingredients) -> np.ndarray:
    return np.asarray(of.rank - of.p)


@dataclass(frozen=True)
class Score:
    title: str
    formula: str
    description: str
    source: str
    compute: Callable[[Ingredients], np.ndarray]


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
