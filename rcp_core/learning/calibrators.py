"""Calibrators: a few weights that rescale the base model's logits z.

Each is fitted by log loss on the validation nodes and stopped by the train nodes' loss, as in the
GATS paper. Each starts at, or next to, the base model's own probabilities.
"""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, softplus

from rcp_core.learning.fit import SECOND_STAGE_WARM_UP, Fitted, Schedule, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import glorot_layers
from rcp_core.progress import Progress
from rcp_core.randomness import stream

EPOCHS, LEARNING_RATE = 1000, 0.01
CAGCN_WIDTH = 16

# Weights in; the calibrated logits of some nodes out.
Rescale = Callable[[Weights], Tensor]


class Calibrator(Protocol):
    """Returns its first weights, and the function that rescales the logits of `nodes`."""

    def __call__(
        self, structure: Structure, member: Member, nodes: np.ndarray
    ) -> tuple[Sequence[np.ndarray], Rescale]: ...


def temperature(
    structure: Structure, member: Member, nodes: np.ndarray
) -> tuple[list[np.ndarray], Rescale]:
    """z / T (Guo et al., 2017). The weight is log T."""
    logits = structure.tensor(member.start[nodes])
    return [np.zeros(1)], lambda weights: logits / weights[0].exp()


def vector(
    structure: Structure, member: Member, nodes: np.ndarray
) -> tuple[list[np.ndarray], Rescale]:
    """w ∘ z + b (Guo et al., 2017)."""
    logits = structure.tensor(member.start[nodes])
    first = [np.ones(structure.classes), np.zeros(structure.classes)]
    return first, lambda weights: logits * weights[0] + weights[1]


def ensemble(
    structure: Structure, member: Member, nodes: np.ndarray
) -> tuple[list[np.ndarray], Rescale]:
    """A convex mix of softmax(z / T), softmax(z) and the uniform law (Zhang et al., 2020)."""
    logits = structure.tensor(member.start[nodes])
    fixed = logits.log_softmax(dim=1), torch.full_like(logits, -math.log(structure.classes))

    def rescale(weights: Weights) -> Tensor:
        parts = torch.stack([(logits / weights[0].exp()).log_softmax(dim=1), *fixed])
        return (parts + weights[1].log_softmax(dim=0).view(3, 1, 1)).logsumexp(dim=0)

    return [np.zeros(1), np.log([0.9, 0.095, 0.005])], rescale


def cagcn(
    structure: Structure, member: Member, nodes: np.ndarray
) -> tuple[list[np.ndarray], Rescale]:
    """Each node's z times the softplus of a small GCN over all the logits (Wang et al., 2021)."""
    logits = structure.tensor(member.start[nodes])
    spread = structure.propagation @ structure.tensor(member.start)
    rows = structure.propagation.rows(nodes)
    first = glorot_layers(
        [structure.classes, CAGCN_WIDTH, 1], stream(member.settings.seed, "cagcn")
    )
    first[2][:], first[3][:] = 0, math.log(math.e - 1)  # a factor of 1

    def rescale(weights: Weights) -> Tensor:
        hidden = (spread @ weights[0] + weights[1]).relu()
        return logits * softplus(rows @ (hidden @ weights[2]) + weights[3])

    return first, rescale


def trainer_of(
    calibrator: Calibrator,
) -> Callable[[Structure, Sequence[Member], Progress], list[Fitted]]:
    return lambda structure, members, progress: [
        _fit(calibrator, structure, member, progress) for member in members
    ]


def _fit(
    calibrator: Calibrator, structure: Structure, member: Member, progress: Progress
) -> Fitted:
    fitting = len(member.split.validation)
    nodes = np.concatenate([member.split.validation, member.split.train])
    labels = structure.tensor(member.labels[nodes])
    first, rescale = calibrator(structure, member, nodes)

    def step(weights: Weights) -> dict[str, Tensor]:
        losses = cross_entropy(rescale([w.squeeze(0) for w in weights]), labels, reduction="none")
        return {
            "loss": losses[None, :fitting].mean(1),
            "validation": losses[None, fitting:].mean(1),
        }

    best, (history,) = fit(
        [structure.tensor(array.astype(np.float32)[None]) for array in first],
        lambda _: step,
        Schedule(EPOCHS, member.settings.patience, LEARNING_RATE, warm_up=SECOND_STAGE_WARM_UP),
        lambda epoch, share: progress(f"calibrator, epoch {epoch}", share),
    )
    _, rescale_all = calibrator(structure, member, np.arange(structure.nodes))
    return Fitted(rescale_all([weight[0] for weight in best]).cpu().numpy(), history)


train_ts, train_vs, train_ets, train_cagcn = map(trainer_of, (temperature, vector, ensemble, cagcn))
