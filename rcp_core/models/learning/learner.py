"""What every method supplies: a way to train weights, and a way to apply them to a graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core.base.progress import Progress
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import FitResult, History, Weights


@dataclass(frozen=True, eq=False)
class Output:
    """What a model computes for every node of a graph."""

    logits: np.ndarray  # (nodes, classes)
    evidence: np.ndarray | None = None  # the fold ensemble's, for RCP-Plus; see `plus.evidence`


@dataclass(frozen=True, eq=False)
class Trained:
    """One trained model: its output on its own graph, its history and its weights."""

    output: Output
    history: History
    weights: dict[str, np.ndarray]


@dataclass(frozen=True)
class Learner:
    """A method's two functions: one trains a batch, and the other applies trained weights."""

    train: Callable[[GraphTensors, Sequence[BatchMember], Progress], list[Trained]]
    predict: Callable[[GraphTensors, BatchMember, Weights], Output]


def to_host(weights: Weights) -> dict[str, np.ndarray]:
    """Copy weights from their device into NumPy arrays."""
    return {name: weight.detach().cpu().numpy().copy() for name, weight in weights.items()}


def one_by_one(
    train: Callable[[GraphTensors, BatchMember, Progress], FitResult],
    predict: Callable[[GraphTensors, BatchMember, Weights], Output],
) -> Learner:
    """The learner of a method that trains one model at a time."""

    def fitted(tensors: GraphTensors, member: BatchMember, progress: Progress) -> Trained:
        weights, history = train(tensors, member, progress)
        return Trained(predict(tensors, member, weights), history, to_host(weights))

    return Learner(
        lambda tensors, members, progress: [fitted(tensors, one, progress) for one in members],
        predict,
    )
