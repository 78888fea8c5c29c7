"""The first stage: a graph network trained for accuracy."""

from functools import partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.models.learning.gcn import Gcn
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import generator
from rcp_core.models.learning.learner import Output, one_by_one
from rcp_core.models.learning.loop import FitResult, Schedule, Step, Weights, by_epoch, fit_one


class Backbone(Protocol):
    """The network of a base model. Its weights are passed in at each call."""

    first_weights: Weights

    def logits(self, weights: Weights) -> Tensor:
        """Return (nodes, classes) logits, without dropout."""

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Return the train nodes' logits with dropout, and the validation nodes' without."""


class _WithLabelVotes:
    """A network whose logits also count the known labels among each node's neighbours."""

    def __init__(
        self, network: Backbone, tensors: GraphTensors, member: BatchMember, train: np.ndarray
    ):
        self.network, self.first_weights = network, network.first_weights
        votes = tensors.adjacency[:, train] @ np.eye(tensors.classes)[member.labels[train]]
        bonus = (member.settings.listening * np.log1p(votes)).astype(np.float32)
        self.everyone = tensors.tensor(bonus)
        self.train = tensors.tensor(bonus[train])
        self.validation = tensors.tensor(bonus[member.split.validation])

    def logits(self, weights: Weights) -> Tensor:
        return self.network.logits(weights) + self.everyone

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        train, validation = self.network.train_and_validation(weights, random)
        return train + self.train, validation + self.validation


def backbone(tensors: GraphTensors, member: BatchMember, train: np.ndarray) -> Backbone:
    """Build the network that the settings ask for, to be trained on the nodes `train`."""
    network: Backbone
    if member.settings.backbone in ("gcn", "mlp"):
        network = Gcn(tensors, member.settings, train, member.split.validation)
    else:
        from rcp_core.models.learning.pyg_backbones import PygBackbone  # PyG is slow to import

        network = PygBackbone(tensors, member.settings, train, member.split.validation)
    return (
        _WithLabelVotes(network, tensors, member, train) if member.settings.listening else network
    )


def prepare(tensors: GraphTensors, member: BatchMember, train: np.ndarray) -> tuple[Weights, Step]:
    """Return the first weights, and the step that trains them on the nodes `train`."""
    network = backbone(tensors, member, train)
    train_labels = tensors.tensor(member.labels[train])
    validation_labels = tensors.tensor(member.labels[member.split.validation])
    random = generator(member.settings.seed, "dropout", tensors.device)

    def step(weights: Weights) -> dict[str, Tensor]:
        noisy, clean = network.train_and_validation(weights, random)
        return {
            "loss": tensors.task.loss(noisy, train_labels),
            "validation": tensors.task.loss(clean, validation_labels),
        }

    return network.first_weights, step


def train_on(
    part: str, tensors: GraphTensors, member: BatchMember, progress: Progress
) -> FitResult:
    """Train a base model on `part` of the split, "train" or "known"."""
    settings = member.settings
    return fit_one(
        *prepare(tensors, member, getattr(member.split, part)),
        Schedule(settings.epochs, settings.patience, settings.learning_rate, settings.weight_decay),
        by_epoch(progress, "base model"),
    )


def predict_from(part: str, tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    """Apply a base model that was trained on `part` of the split, "train" or "known"."""
    network = backbone(tensors, member, getattr(member.split, part))
    return Output(network.logits(weights).cpu().numpy())


BASE = one_by_one(partial(train_on, "train"), partial(predict_from, "train"))
SAME_LABELS = one_by_one(partial(train_on, "known"), partial(predict_from, "known"))
