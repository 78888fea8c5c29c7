"""Scores of a graph's nodes: this gathers what a score reads, and `conformal` computes it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rcp_core.base.randomness import stream
from rcp_core.conformal.scores import SCORE, SCORES, checked_probabilities
from rcp_core.data import similarity
from rcp_core.data.graph import Graph
from rcp_core.io.reading import as_graph
from rcp_core.models.run import Run
from rcp_core.tasks.classification import class_scores


def score_matrix(
    probabilities: ArrayLike | Run, score: str, *, seed: int = 0, graph: Any = None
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
    if graph is not None:
        graph = as_graph(graph)
    if isinstance(probabilities, Run):
        return seeded_scores(probabilities.weighted_probabilities, score, seed, graph)
    return seeded_scores(checked_probabilities(probabilities), score, seed, graph)


def seeded_scores(
    probabilities: np.ndarray, score: str, seed: int, graph: Graph | None
) -> np.ndarray:
    """Score probabilities that are already checked, with random draws that the seed fixes."""
    draws = stream(seed, "score draws").random(len(probabilities))
    return class_scores(probabilities, score, draws, graph)


def check_score(graph: Graph, score: str) -> None:
    """Refuse a score that this graph is too large for, before anything is trained for it."""
    if "similar" in SCORES[SCORE.check(score)].reads:
        similarity.check_size(graph)
