"""What every method supplies: a way to train weights, and a way to apply them to a graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core.learning.fit import History, Weights
from rcp_core.learning.inputs import Member, Structure
from rcp_core.progress import Progress


@dataclass(frozen=True, eq=False)
class Output:
    logits: np.ndarray  # (nodes, classes)
    evidence: np.ndarray | None = None  # the fold ensemble's, for RCP-Plus; see `plus.evidence`


@dataclass(frozen=True, eq=False)
class Fitted:
    output: Output
    history: History
    weights: dict[str, np.ndarray]


@dataclass(frozen=True)
class Learner:
    train: Callable[[Structure, Sequence[Member], Progress], list[Fitted]]
    predict: Callable[[Structure, Member, Weights], Output]


def to_host(weights: Weights) -> dict[str, np.ndarray]:
    return {name: weight.detach().cpu().numpy().copy() for name, weight in weights.items()}


def one_by_one(
    train: Callable[[Structure, Member, Progress], tuple[Weights, History]],
    predict: Callable[[Structure, Member, Weights], Output],
) -> Learner:
    """The learner of a method that trains one model at a time."""

    def fitted(structure: Structure, member: Member, progress: Progress) -> Fitted:
        weights, history = train(structure, member, progress)
        return Fitted(predict(structure, member, weights), history, to_host(weights))

    return Learner(
        lambda structure, members, progress: [fitted(structure, one, progress) for one in members],
        predict,
    )
