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
    """Outputs, predictions, scores and regions are all (nodes, classes)."""

    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        from torch.nn.functional import cross_entropy

        return cross_entropy(outputs, targets)

    def predictions(self, outputs: np.ndarray) -> np.ndarray:
        probabilities = outputs.astype(np.float64, order="C")  # in float32, sure nodes tie at 1
        for rows in blocks_of(*outputs.shape):
            probabilities[rows] = softmax(probabilities[rows], axis=1)
        return probabilities

    def scores(
        self, predictions: np.ndarray, score: str, draws: np.ndarray, graph: Graph | None
    ) -> np.ndarray:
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
        return scores[np.arange(len(targets)), targets]

    def regions(self, p_values: np.ndarray, alpha: float) -> np.ndarray:
        return p_values > alpha

    def covered(self, regions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return regions[np.arange(len(targets)), targets]

    def sizes(self, regions: np.ndarray) -> np.ndarray:
        return regions.sum(axis=1)

    def accuracy(self, outputs: np.ndarray, targets: np.ndarray) -> float:
        return float((outputs.argmax(axis=1) == targets).mean())
