"""Conformal training of the base model's own weights (Stutz et al., 2022).

It starts from the cross-entropy solution, and both terms of the loss read all the known nodes.
"""

from collections.abc import Callable
from functools import partial

from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.models.learning import base
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import generator, log_loss
from rcp_core.models.learning.learner import one_by_one
from rcp_core.models.learning.loop import FitResult, Schedule, Weights, by_epoch, fit_one, member_of
from rcp_core.models.learning.objective import CalibrationSampler, ConformalObjective
from rcp_core.models.methods import METHODS


def train(
    tensors: GraphTensors,
    member: BatchMember,
    progress: Progress,
    watch: Callable[[Weights], None] = lambda _: None,
) -> FitResult:
    """Train the start's weights further. `watch` is given the weights at every epoch, from 0."""
    settings, known = member.settings, member.split.known
    network = base.backbone(tensors, member, known)
    start = tensors.weights(member.start_weights)
    sampler = CalibrationSampler(tensors, [member], len(known))
    objective = ConformalObjective(tensors, [member], sampler)
    labels, validation_labels = (
        tensors.tensor(member.labels[None, nodes]) for nodes in (known, member.split.validation)
    )
    random = generator(settings.seed, "conftr dropout", tensors.device)

    def step(weights: Weights) -> dict[str, Tensor]:
        watch(weights)
        noisy, clean = (
            logits.T[None].log_softmax(dim=1)
            for logits in network.train_and_validation(weights, random)
        )
        measures = objective.measures(log_loss(noisy, labels), noisy.exp(), labels)
        measures["validation"] = objective.validation(clean, validation_labels)
        return member_of(measures, 0)

    epochs, rate = settings.corrector_epochs, settings.corrector_learning_rate
    warm_up = METHODS[settings.method].warm_up(settings)
    schedule = Schedule(epochs, epochs, rate, settings.weight_decay, warm_up=warm_up)
    return fit_one(start, step, schedule, by_epoch(progress, "conformal training"))


CONFTR = one_by_one(train, partial(base.predict_from, "known"))
