"""A class for each node: the outputs are logits, and a region is a set of classes."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from rcp_core.base.errors import RcpError
from rcp_core.conformal.scores import SCORE, SCORES, SNAPS_SIMILAR, ScoreInputs
from rcp_core.data import similarity
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of
from rcp_core.tasks.task import Task

if TYPE_CHECKING:
    from torch import Tensor


class Classification(Task):
    """The task of predicting a class. Outputs, scores and regions are all (nodes, classes)."""

    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        """Return the cross-entropy of the logits."""
        from torch.nn.functional import cross_entropy

        return cross_entropy(outputs, targets)

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        """Turn logits into probabilities."""
        probabilities = outputs.astype(np.float64, order="C")  # in float32, sure nodes tie at 1
        for rows in blocks_of(*outputs.shape):
            probabilities[rows] = softmax(probabilities[rows], axis=1)
        return probabilities

    def scores(
        self, predictions: np.ndarray, score: str, draws: np.ndarray, graph: Graph | None
    ) -> np.ndarray:
        """Compute the named score for every node and class."""
        definition = SCORES[SCORE.check(score)]
        if not definition.reads:
            scores = np.empty(predictions.shape)
            for rows in blocks_of(*predictions.shape):
                scores[rows] = definition.compute(ScoreInputs(predictions[rows], draws[rows, None]))
            return scores
        if graph is None or graph.num_nodes != len(predictions):
            raise RcpError("This score reads the graph: give it, and a row for each of its nodes.")
        compares = "similar" in definition.reads
        similar = similarity.most_similar(graph, SNAPS_SIMILAR) if compares else None
        inputs = ScoreInputs(predictions, draws[:, None], graph.adjacency, similar)
        return definition.compute(inputs)

    def true_scores(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Pick the score of each node's true class."""
        return scores[np.arange(len(targets)), targets]

    def regions(self, p_values: np.ndarray, alpha: float) -> np.ndarray:
        """Mark the classes whose p-value exceeds α."""
        return p_values > alpha

    def covered(self, regions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Tell whether each set holds its node's true class."""
        return regions[np.arange(len(targets)), targets]

    def sizes(self, regions: np.ndarray) -> np.ndarray:
        """Count the classes in each set."""
        return regions.sum(axis=1)

    def accuracy(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        """Return the share of nodes whose top class is the true one."""
        return float((outputs.argmax(axis=1) == targets).mean())
