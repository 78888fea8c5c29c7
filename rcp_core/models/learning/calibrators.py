"""Calibrators: a few weights that rescale the base model's logits z.

They are fitted by log loss on the validation nodes and stopped by the train nodes' loss, as in the
GATS paper.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from rcp_core.base.progress import Progress
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.learner import Learner, Output, one_by_one
from rcp_core.models.learning.loop import FitResult, History, Schedule, Weights, by_epoch, fit_one
from rcp_core.models.methods import WARM_UP
from rcp_core.models.settings import Settings

Rescale = Callable[[Weights], Tensor]  # maps weights to the calibrated logits of some nodes
Setup = tuple[dict[str, np.ndarray], Rescale]  # the first weights, and the function that uses them
Calibrator = Callable[[GraphTensors, BatchMember, np.ndarray], Setup]  # the array holds the nodes

PUBLISHED = Schedule(epochs=2000, patience=100, learning_rate=0.01)  # CaGCN's and GATS's


def temperature(tensors: GraphTensors, member: BatchMember, nodes: np.ndarray) -> Setup:
    """Set up temperature scaling, z / T (Guo et al., 2017)."""
    logits = tensors.tensor(member.start[nodes])
    return {"log_t": np.zeros(1)}, lambda weights: logits / weights["log_t"].exp()


def vector(tensors: GraphTensors, member: BatchMember, nodes: np.ndarray) -> Setup:
    """Set up vector scaling, w ∘ z + b (Guo et al., 2017)."""
    logits = tensors.tensor(member.start[nodes])
    first = {"w": np.ones(tensors.classes), "b": np.zeros(tensors.classes)}
    return first, lambda weights: logits * weights["w"] + weights["b"]


def fit_calibrator(
    calibrator: Calibrator,
    schedule: Schedule,
    tensors: GraphTensors,
    member: BatchMember,
    progress: Progress,
) -> FitResult:
    """Fit a calibrator on the validation nodes, and choose its epoch on the train nodes."""
    fitting = len(member.split.validation)
    nodes = np.concatenate([member.split.validation, member.split.train])
    labels = tensors.tensor(member.labels[nodes])
    first, rescale = calibrator(tensors, member, nodes)

    def step(weights: Weights) -> dict[str, Tensor]:
        losses = cross_entropy(rescale(weights), labels, reduction="none")
        return {"loss": losses[:fitting].mean(), "validation": losses[fitting:].mean()}

    schedule = replace(schedule, decayed=first.keys())
    return fit_one(tensors.weights(first), step, schedule, by_epoch(progress, "calibrator"))


def learner_of(calibrator: Calibrator, schedule: Callable[[Settings], Schedule]) -> Learner:
    """Make the learner that fits and applies a calibrator."""

    def train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
        return fit_calibrator(calibrator, schedule(member.settings), tensors, member, progress)

    def predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
        _, rescale = calibrator(tensors, member, np.arange(tensors.nodes))
        return Output(rescale(weights).cpu().numpy())

    return one_by_one(train, predict)


def _scaling(settings: Settings) -> Schedule:
    return Schedule(1000, settings.patience, 0.01, warm_up=WARM_UP)


TS, VS = learner_of(temperature, _scaling), learner_of(vector, _scaling)

# For a method that only changes how the base model's probabilities are scored.
UNCHANGED = one_by_one(
    lambda _, member, __: ({}, History.of_choices({"cost weight": member.settings.lambda_})),
    lambda _, member, __: Output(member.start),
)
