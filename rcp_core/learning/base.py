"""The first stage: a graph network trained for accuracy."""

from functools import partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from rcp_core.learning.fit import History, Schedule, Step, Weights, fit_one
from rcp_core.learning.gcn import Gcn
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import generator
from rcp_core.learning.learner import Output, one_by_one
from rcp_core.progress import Progress


class Backbone(Protocol):
    first_weights: Weights

    def logits(self, weights: Weights) -> Tensor: ...

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]: ...


class Listening:
    """A network whose logits also count the known labels among each node's neighbours."""

    def __init__(self, network: Backbone, structure: Structure, member: Member, train: np.ndarray):
        self.network, self.first_weights = network, network.first_weights
        votes = structure.adjacency[:, train] @ np.eye(structure.classes)[member.labels[train]]
        heard = (member.settings.listening * np.log1p(votes)).astype(np.float32)
        self.everyone = structure.tensor(heard)
        self.train = structure.tensor(heard[train])
        self.validation = structure.tensor(heard[member.split.validation])

    def logits(self, weights: Weights) -> Tensor:
        return self.network.logits(weights) + self.everyone

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        train, validation = self.network.train_and_validation(weights, random)
        return train + self.train, validation + self.validation


def backbone(structure: Structure, member: Member, train: np.ndarray) -> Backbone:
    network = _network(structure, member, train)
    return Listening(network, structure, member, train) if member.settings.listening else network


def _network(structure: Structure, member: Member, train: np.ndarray) -> Backbone:
    if member.settings.backbone in ("gcn", "mlp"):
        return Gcn(structure, member.settings, train, member.split.validation)
    from rcp_core.learning.pyg_backbones import PygBackbone  # PyG takes seconds to import

    return PygBackbone(structure, member.settings, train, member.split.validation)


def prepare(structure: Structure, member: Member, train: np.ndarray) -> tuple[Weights, Step]:
    """The first weights, and the step that trains them on the nodes `train`."""
    network = backbone(structure, member, train)
    train_labels = structure.tensor(member.labels[train])
    validation_labels = structure.tensor(member.labels[member.split.validation])
    random = generator(member.settings.seed, "dropout", structure.device)

    def step(weights: Weights) -> dict[str, Tensor]:
        noisy, clean = network.train_and_validation(weights, random)
        return {
            "loss": cross_entropy(noisy, train_labels),
            "validation": cross_entropy(clean, validation_labels),
        }

    return network.first_weights, step


def train_on(
    part: str, structure: Structure, member: Member, progress: Progress
) -> tuple[Weights, History]:
    settings = member.settings
    return fit_one(
        *prepare(structure, member, getattr(member.split, part)),
        Schedule(settings.epochs, settings.patience, settings.learning_rate, settings.weight_decay),
        lambda epoch, share: progress(f"base model, epoch {epoch}", share),
    )


def predict_from(part: str, structure: Structure, member: Member, weights: Weights) -> Output:
    network = backbone(structure, member, getattr(member.split, part))
    return Output(network.logits(weights).cpu().numpy())


BASE = one_by_one(partial(train_on, "train"), partial(predict_from, "train"))
SAME_LABELS = one_by_one(partial(train_on, "known"), partial(predict_from, "known"))
