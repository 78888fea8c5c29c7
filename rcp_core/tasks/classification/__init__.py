"""A class for each node: the outputs are logits, and a region is a set of classes."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from rcp_core.base.errors import RcpError
from rcp_core.conformal.scores import SCORE, SCORES, SNAPS_SIMILAR, ScoreInputs
from rcp_core.data import similarity
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of
from rcp_core.tasks.task import Task, Words

if TYPE_CHECKING:
    from torch import Tensor


LEAST_PROBABILITY = 1e-12  # a corrector needs finite logits
ON_PLAIN_SETS = (
    "These figures measure plain sets, as the RCP-GNN paper does, and those can neglect a rare "
    "class. When you predict for your own data, we add two safeguards: every set keeps its top "
    "class, and no class with enough labels is missed more than twice as often as α allows."
)


class Classification(Task):
    """The task of predicting a class. Logits, probabilities and scores are (nodes, classes)."""

    words = Words(
        "class", "class", "set", "mean set size", " classes", "holds every class", ON_PLAIN_SETS
    )
    default_method = "rcp-gnn"

    def network_outputs(self, graph: Graph) -> int:
        """One logit for each class."""
        return graph.num_classes

    def loss(self, outputs: "Tensor", targets: "Tensor") -> "Tensor":
        """Return the cross-entropy of the logits."""
        from torch.nn.functional import cross_entropy

        return cross_entropy(outputs, targets)

    def outputs(self, logits: np.ndarray) -> np.ndarray:
        """Turn logits into probabilities."""
        probabilities = logits.astype(np.float64, order="C")  # in float32, sure nodes tie at 1
        for rows in blocks_of(*logits.shape):
            probabilities[rows] = softmax(probabilities[rows], axis=1)
        return probabilities

    def logits(self, outputs: np.ndarray) -> np.ndarray:
        """Return the logarithms of the probabilities."""
        return np.log(outputs.clip(LEAST_PROBABILITY)).astype(np.float32)

    def are_usable(self, logits: np.ndarray, graph: Graph) -> bool:
        """Whether every node has a logit for each class, and the largest is finite."""
        has_shape = logits.shape == (graph.num_nodes, graph.num_classes)
        return has_shape and bool(np.isfinite(logits.max(axis=1)).all())

    def accuracy(self, logits: np.ndarray, targets: np.ndarray) -> float:
        """Return the share of nodes whose top class is the true one."""
        return float((logits.argmax(axis=1) == targets).mean())

    def signature(self, outputs: np.ndarray) -> np.ndarray:
        """Return the probabilities themselves."""
        return outputs

    def describe(self, graph: Graph) -> str:
        """Count the classes."""
        return f"{graph.num_classes:,} classes"

    def amount(self, size: float, sign: str = "") -> str:
        """Write a mean number of classes."""
        return f"{size:{sign}.3f}"

    def with_size(self, size: float) -> str:
        """Say how many classes a set holds."""
        return f"{size:.2f} classes per node"


def class_scores(
    probabilities: np.ndarray, score: str, draws: np.ndarray, graph: Graph | None
) -> np.ndarray:
    """Compute a score for every node and class. `draws` has a uniform number for each node."""
    definition = SCORES[SCORE.check(score)]
    if not definition.reads:
        scores = np.empty(probabilities.shape)
        for rows in blocks_of(*probabilities.shape):
            scores[rows] = definition.compute(ScoreInputs(probabilities[rows], draws[rows, None]))
        return scores
    if graph is None or graph.num_nodes != len(probabilities):
        raise RcpError("This score reads the graph: give it, and a row for each of its nodes.")
    compares = "similar" in definition.reads
    similar = similarity.most_similar(graph, SNAPS_SIMILAR) if compares else None
    return definition.compute(ScoreInputs(probabilities, draws[:, None], graph.adjacency, similar))
