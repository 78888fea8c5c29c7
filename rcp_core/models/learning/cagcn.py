"""CaGCN (Wang et al., 2021): each node's logits times log(1.1 + exp(t)), where t is the output of a
small GCN over all the logits.

As in its authors' code, it is fitted on the validation nodes by log loss plus a term that rewards a
wide margin where the top class is right and a narrow one where it is wrong. They stop it too.
"""

import math
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from rcp_core.base.progress import Progress
from rcp_core.base.randomness import stream
from rcp_core.models.learning.calibrators import PUBLISHED
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import dropout, generator, glorot_layers, layers_of
from rcp_core.models.learning.learner import Output, one_by_one
from rcp_core.models.learning.loop import FitResult, Weights, by_epoch, fit_one

WIDTH, MARGIN_WEIGHT, WEIGHT_DECAY = 16, 0.5, 5e-3


class Scaler:
    """The small GCN that scales the logits of the given nodes."""

    def __init__(self, tensors: GraphTensors, member: BatchMember, nodes: np.ndarray):
        # Only the nodes beside these have a hidden state that counts.
        near = np.unique(tensors.propagation.source[nodes].indices)
        self.first_hop = tensors.propagation.rows(near)
        self.second_hop = tensors.propagation.rows(nodes).columns(near)
        self.logits = tensors.tensor(member.start)
        self.own = tensors.tensor(member.start[nodes])
        self.spread = self.first_hop @ self.logits

    def rescale(self, weights: Weights, random: torch.Generator | None = None) -> Tensor:
        """Return the nodes' calibrated logits. With `random`, each layer's input has dropout."""
        (first, second), spread = layers_of(weights), self.spread
        if random is not None:
            spread = self.first_hop @ dropout(self.logits, random)
        hidden = dropout((spread @ first.weight + first.bias).relu(), random)
        output = self.second_hop @ (hidden @ second.weight) + second.bias
        return self.own * output.logaddexp(torch.full_like(output, math.log(1.1)))


def margin_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Reward a wide gap between the top two classes if the first is right, else a narrow one."""
    top = logits.softmax(dim=1).topk(2, dim=1)
    margin = top.values[:, 0] - top.values[:, 1]
    return torch.where(top.indices[:, 0] == labels, 1 - margin, margin).mean()


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    nodes, seed = member.split.validation, member.settings.seed
    scaler, labels = Scaler(tensors, member, nodes), tensors.tensor(member.labels[nodes])
    random = generator(seed, "cagcn dropout", tensors.device)
    first = glorot_layers([tensors.classes, WIDTH, 1], stream(seed, "cagcn"))

    def step(weights: Weights) -> dict[str, Tensor]:
        noisy = scaler.rescale(weights, random)
        with torch.no_grad():
            validation = cross_entropy(scaler.rescale(weights), labels)
        loss = cross_entropy(noisy, labels) + MARGIN_WEIGHT * margin_loss(noisy, labels)
        return {"loss": loss, "validation": validation}

    schedule = replace(PUBLISHED, decay=WEIGHT_DECAY, decayed=first.keys())
    return fit_one(tensors.weights(first), step, schedule, by_epoch(progress, "calibrator"))


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    scaler = Scaler(tensors, member, np.arange(tensors.nodes))
    return Output(scaler.rescale(weights).cpu().numpy())


CAGCN = one_by_one(_train, _predict)
