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


def backbone(structure: Structure, member: Member, train: np.ndarray) -> Backbone:
    if member.settings.backbone == "gcn":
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


def _train(
    part: str, structure: Structure, member: Member, progress: Progress
) -> tuple[Weights, History]:
    settings = member.settings
    return fit_one(
        *prepare(structure, member, getattr(member.split, part)),
        Schedule(settings.epochs, settings.patience, settings.learning_rate, settings.weight_decay),
        lambda epoch, share: progress(f"base model, epoch {epoch}", share),
    )


def _predict(structure: Structure, member: Member, weights: Weights) -> Output:
    network = backbone(structure, member, member.split.validation)
    return Output(network.logits(weights).cpu().numpy())


BASE = one_by_one(partial(_train, "train"), _predict)
SAME_LABELS = one_by_one(partial(_train, "known"), _predict)
