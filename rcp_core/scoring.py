"""Scores of a graph's nodes: this gathers what a score reads, and `conformal` computes it."""

import numpy as np
from numpy.typing import ArrayLike

from rcp_core.conformal.scores import SCORE, SCORES, SNAPS_SIMILAR, Ingredients
from rcp_core.errors import RcpError
from rcp_core.graphs import similarity
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import blocks_of
from rcp_core.randomness import stream
from rcp_core.result import Run

SUM_TOLERANCE = 1e-3


def score_matrix(
    probabilities: ArrayLike | Run, score: str, *, seed: int = 0, graph: Graph | None = None
) -> np.ndarray:
    """Score every class of every node. Low means plausible.

    Args:
        probabilities: (nodes, classes), with rows that sum to 1. Or a `Run`, which gives the
            scores of its method: `cost-weighted` divides the probabilities by its costs first.
        score: The score's name, such as "thr", "aps" or "rank".
        seed: Fixes the draws of randomised scores. Score calibration and test nodes in one call,
            or with different seeds, so that their draws are independent.
        graph: The nodes' graph, which "daps" and "snaps" read.

    Returns:
        (nodes, classes) float64 scores.

    Example:
        >>> score_matrix([[0.75, 0.25]], "rank")
        array([[0.25, 1.75]])
    """
    if isinstance(probabilities, Run):
        return seeded_scores(probabilities.scored, score, seed, graph)
    return seeded_scores(checked_probabilities(probabilities), score, seed, graph)


def seeded_scores(
    probabilities: np.ndarray, score: str, seed: int, graph: Graph | None
) -> np.ndarray:
    draws = stream(seed, "score draws").random(len(probabilities))
    return scores_of(probabilities, score, draws, graph)


def scores_of(
    probabilities: np.ndarray, score: str, draws: np.ndarray, graph: Graph | None
) -> np.ndarray:
    """`draws` holds one uniform number for each node."""
    definition = SCORES[SCORE.check(score)]
    if not definition.reads:
        scores = np.empty(probabilities.shape)
        for rows in blocks_of(*probabilities.shape):
            scores[rows] = definition.compute(Ingredients(probabilities[rows], draws[rows, None]))
        return scores
    if graph is None or graph.num_nodes != len(probabilities):
        raise RcpError("This score reads the graph: give it, and a row for each of its nodes.")
    compares = "similar" in definition.reads
    similar = similarity.most_similar(graph, SNAPS_SIMILAR) if compares else None
    return definition.compute(Ingredients(probabilities, draws[:, None], graph.adjacency, similar))


def check_score(graph: Graph, score: str) -> None:
    """Refuse a score that this graph is too large for, before anything is trained for it."""
    if "similar" in SCORES[SCORE.check(score)].reads:
        similarity.check_size(graph)


def checked_probabilities(probabilities: ArrayLike) -> np.ndarray:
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
