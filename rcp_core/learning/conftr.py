"""Conformal training of the base model's own weights (Stutz et al., 2022).

It starts from the cross-entropy solution, and both terms of the loss read all the known nodes.
"""

from collections.abc import Callable
from functools import partial

from torch import Tensor

from rcp_core.learning import base
from rcp_core.learning.fit import History, Schedule, Weights, fit_one, member_of
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import generator, log_loss
from rcp_core.learning.learner import one_by_one
from rcp_core.learning.objective import ConformalObjective, Halves
from rcp_core.methods import METHODS
from rcp_core.progress import Progress


def train(
    structure: Structure,
    member: Member,
    progress: Progress,
    watch: Callable[[Weights], None] = lambda _: None,
) -> tuple[Weights, History]:
    """`watch` sees the weights at every epoch, from 0."""
    settings, known = member.settings, member.split.known
    network = base.backbone(structure, member, known)
    # Results that were stored before weights were kept have none to start from.
    start = structure.weights(member.start_weights)
    start = start or base.train_on("known", structure, member, progress)[0]
    objective = ConformalObjective(structure, [member], Halves(structure, [member], len(known)))
    labels, validation_labels = (
        structure.tensor(member.labels[None, nodes]) for nodes in (known, member.split.validation)
    )
    random = generator(settings.seed, "conftr dropout", structure.device)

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
    return fit_one(
        start,
        step,
        Schedule(epochs, epochs, rate, settings.weight_decay, warm_up=warm_up),
        lambda epoch, share: progress(f"conformal training, epoch {epoch}", share),
    )


CONFTR = one_by_one(train, partial(base.predict_from, "known"))
