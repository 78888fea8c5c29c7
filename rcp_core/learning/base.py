"""The first stage: a graph network trained for accuracy."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from rcp_core.learning.fit import Fitted, Schedule, Step, Weights, fit
from rcp_core.learning.gcn import Gcn
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import generator
from rcp_core.progress import Progress


class Backbone(Protocol):
    first_weights: Weights

    def logits(self, weights: Weights) -> Tensor: ...

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]: ...


def train_base(structure: Structure, members: Sequence[Member], progress: Progress) -> list[Fitted]:
    return [_train(structure, member, member.split.train, progress) for member in members]


def train_on_all_labels(
    structure: Structure, members: Sequence[Member], progress: Progress
) -> list[Fitted]:
    """The base model, given the correction nodes' labels too."""
    return [_train(structure, member, member.split.known, progress) for member in members]


def prepare(structure: Structure, member: Member, train: np.ndarray) -> tuple[Backbone, Step]:
    """The network, and its step as a batch of one."""
    settings, validation = member.settings, member.split.validation
    network: Backbone
    if settings.backbone == "gcn":
        network = Gcn(structure, settings, train, validation)
    else:
        from rcp_core.learning.pyg_backbones import PygBackbone  # PyG takes seconds to import

        network = PygBackbone(structure, settings, train, validation)
    train_labels = structure.tensor(member.labels[train])
    validation_labels = structure.tensor(member.labels[validation])
    random = generator(settings.seed, "dropout", structure.device)

    def step(weights: Weights) -> dict[str, Tensor]:
        noisy, clean = network.train_and_validation([w.squeeze(0) for w in weights], random)
        return {
            "loss": cross_entropy(noisy, train_labels).unsqueeze(0),
            "validation": cross_entropy(clean, validation_labels).unsqueeze(0),
        }

    return network, step


def _train(structure: Structure, member: Member, train: np.ndarray, progress: Progress) -> Fitted:
    settings = member.settings
    network, step = prepare(structure, member, train)
    best, (history,) = fit(
        [weight.unsqueeze(0) for weight in network.first_weights],
        lambda _: step,
        Schedule(settings.epochs, settings.patience, settings.learning_rate, settings.weight_decay),
        lambda epoch, share: progress(f"base model, epoch {epoch}", share),
    )
    return Fitted(network.logits([weight[0] for weight in best]).cpu().numpy(), history)
