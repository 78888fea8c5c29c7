"""What conformal training minimises (Eq. 19): cross-entropy + λ · size loss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import generator, log_loss
from rcp_core.models.methods import METHODS, ConformalTraining
from rcp_core.models.settings import Settings
from rcp_core.tasks.classification.losses import SizeLoss

# The soft rank compares every pair of classes. Past this many pairs a step samples its nodes.
MOST_PAIRS = 2**24


def training_of(settings: Settings) -> ConformalTraining:
    """Return how the method's size loss is set up. The method must have one."""
    training = METHODS[settings.method].conformal
    assert training, f"{settings.method} has no size loss"
    return training


class CalibrationSampler:
    """Splits the nodes into random halves at each step, to calibrate and to measure.

    A member's draws depend on its seed alone, whatever else the batch holds.
    """

    def __init__(self, tensors: GraphTensors, members: Sequence[BatchMember], count: int):
        self.count, self.device = count, tensors.device
        self.drawn = 0
        self.most = max(MOST_PAIRS // tensors.classes**2, 200)
        seeds = {member.settings.seed for member in members}
        self.generators = {seed: generator(seed, "halves", self.device) for seed in seeds}

    def draw(self, seeds: Sequence[int]) -> Tensor:
        """Return (members, nodes) positions; the first half calibrates, the second is measured."""
        self.drawn += 1
        orders = {
            seed: torch.randperm(self.count, generator=self.generators[seed], device=self.device)
            for seed in set(seeds)
        }
        return torch.stack([orders[seed][: self.most] for seed in seeds])


class _GoalLoss:
    """The size loss of members that have a goal: it counts some classes in some nodes' sets."""

    def __init__(self, tensors: GraphTensors, members: Sequence[BatchMember]):
        goals = [member.goal for member in members if member.goal]
        self.own = tensors.tensor(np.array([[goal.own] for goal in goals]))
        self.others = None
        if goals[0].other is not None:
            self.others = tensors.tensor(np.array([[[goal.other]] for goal in goals]))

    def penalty(self, soft_sets: Tensor, labels: Tensor, kappa: Tensor) -> Tensor:
        """Return each member's mean penalty over the nodes of its goal's class."""
        if self.others is None:
            counted = (soft_sets.sum(dim=1) - kappa).relu()
        else:
            counted = soft_sets.gather(1, self.others.expand(-1, -1, labels.shape[1])).squeeze(1)
        is_own = labels == self.own
        return (counted * is_own).sum(dim=1) / is_own.sum(dim=1).clamp(min=1)


class ConformalObjective:
    """The training and validation losses of a batch, each member with its own τ, λ and κ."""

    def __init__(
        self, tensors: GraphTensors, members: Sequence[BatchMember], sampler: CalibrationSampler
    ):
        def column(field: str) -> Tensor:
            return tensors.stack(members, lambda m: np.array(getattr(m.settings, field), "f4"))

        shared = members[0].settings
        training = training_of(shared)
        self.sampler, self.by_size = sampler, shared.choose_by == "size"
        self.divisor = tensors.classes if training.over_classes else 1
        self.delay = int(training.delay * shared.corrector_epochs)
        self.seeds = [member.settings.seed for member in members]
        self.weight = column("lambda_")
        score = training.score or shared.train_score
        if members[0].goal and score == "thr":
            score = "log"  # the same sets; on 1 − p, a class that is to leave them barely moves
        self.size = SizeLoss(
            score,
            shared.train_alpha,
            column("tau").view(-1, 1, 1),
            column("kappa").view(-1, 1),
            printed=shared.size_loss == "printed",
            window=training.window,
        )
        self.measured = replace(self.size, score=training.measured_by or self.size.score)
        self.goal_loss = _GoalLoss(tensors, members) if members[0].goal else None

    def measures(
        self, cross_entropy: Tensor, probabilities: Tensor, labels: Tensor
    ) -> dict[str, Tensor]:
        """Return the loss and the set sizes, given the cross-entropy and the size loss's nodes."""
        classes = probabilities.shape[1]
        order = self.sampler.draw(self.seeds)
        half = order.shape[1] // 2
        shuffled = probabilities.gather(2, order.unsqueeze(1).expand(-1, classes, -1))
        calibration, test = shuffled.split_with_sizes([half, order.shape[1] - half], dim=2)
        calibration_labels = labels.gather(1, order[:, :half])
        soft_sets = self.size.soft_sets(calibration, calibration_labels, test)
        penalty = self._penalty(soft_sets, labels.gather(1, order[:, half:]))
        return {
            "loss": cross_entropy + penalty if self.sampler.drawn > self.delay else cross_entropy,
            "cross_entropy": cross_entropy,
            "soft_size": soft_sets.detach().sum(dim=1).mean(dim=1),
            "hard_size": self.size.hard_size(calibration, calibration_labels, test),
        }

    @torch.inference_mode()
    def validation(self, log_probabilities: Tensor, labels: Tensor) -> Tensor:
        """Return the loss, or the sets' size, on the validation nodes, with no random halving."""
        step = -(-labels.shape[1] // self.sampler.most)
        sample = log_probabilities[..., ::step].exp()
        if self.by_size:
            return self.measured.hard_size(sample, labels[:, ::step], sample)
        soft_sets = self.size.soft_sets(sample, labels[:, ::step], sample)
        return log_loss(log_probabilities, labels) + self._penalty(soft_sets, labels[:, ::step])

    def _penalty(self, soft_sets: Tensor, labels: Tensor) -> Tensor:
        if self.goal_loss:
            return self.weight * self.goal_loss.penalty(soft_sets, labels, self.size.kappa)
        return self.weight * self.size.penalty(soft_sets.sum(dim=1), self.divisor)
