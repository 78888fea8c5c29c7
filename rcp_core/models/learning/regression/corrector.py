"""CF-GNN for a number: a second network corrects the base model's quantiles, for narrow intervals.

Its authors choose among several kinds of layer, and this has GraphSAGE's. It adds to the base
model's output, where theirs replaces it. Both gave narrower intervals on validation nodes.
"""

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.base.randomness import stream
from rcp_core.models.learning import loop
from rcp_core.models.learning.gcn import convolve
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import generator, glorot_layers, layers_of
from rcp_core.models.learning.loop import FitResult, Schedule, Weights
from rcp_core.models.learning.objective import training_of
from rcp_core.models.learning.regression.quantiles import as_quantiles
from rcp_core.models.learning.regression.scaling import in_own_units
from rcp_core.tasks.regression.losses import mean_width, quantile_loss

LEARNING_RATE = 0.01


def _corrected(tensors: GraphTensors, start: Tensor, weights: Weights) -> Tensor:
    """Each layer has weights for a node's own state and for its neighbours', as GraphSAGE does."""
    state = start
    for number, (weight, bias) in enumerate(layers_of(weights)):
        state, (own, others) = state.relu() if number else state, weight.chunk(2, dim=1)
        state = state @ own + convolve(tensors.propagation, state, others) + bias
    return start + state


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    settings, split, training = member.settings, member.split, training_of(member.settings)
    start, values = tensors.tensor(member.start), tensors.tensor(member.labels)
    train, correction, validation = map(
        tensors.tensor, (split.train, split.correction, split.validation)
    )
    random, alpha = generator(settings.seed, "halves", tensors.device), settings.train_alpha
    epochs = iter(range(settings.corrector_epochs + 1))

    def step(weights: Weights) -> dict[str, Tensor]:
        outputs = _corrected(tensors, start, weights)
        order = torch.randperm(len(correction), generator=random, device=tensors.device)
        calibrating = correction[order[: (len(order) + 1) // 2]]
        measured = correction[order[len(order) // 2 :]]
        width = mean_width(
            outputs[calibrating], values[calibrating], outputs[measured], alpha, settings.tau
        )
        loss = fit = quantile_loss(outputs[train], values[train], alpha)
        if next(epochs) >= training.delay * settings.corrector_epochs:
            drift = (outputs - start)[:, 1:].square().mean(dim=0).sum()
            loss = fit + settings.lambda_ * width + drift
        held_out = outputs[validation].detach()
        judged = mean_width(held_out, values[validation], held_out, alpha)
        return {"loss": loss, "quantile_loss": fit, "width": width, "validation": judged}

    draws = stream(settings.seed, "corrector weights")
    sizes = [3, *[settings.corrector_width] * (settings.corrector_layers - 1), 3]
    first, drawn = glorot_layers(sizes, draws), glorot_layers(sizes, draws)
    first |= {name: np.hstack([first[name], drawn[name]]) for name in first if "weight" in name}
    first[f"layer{settings.corrector_layers}.weight"][:] = 0  # it starts as the base model
    most = settings.corrector_epochs
    schedule = Schedule(most, most, LEARNING_RATE, training.weight_decay, first.keys())
    report = loop.by_epoch(progress, "conformal training")
    return loop.fit_one(tensors.weights(first), step, schedule, report)


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> np.ndarray:
    return _corrected(tensors, tensors.tensor(member.start), weights).cpu().numpy()


CORRECTOR = in_own_units(_train, _predict, as_quantiles)
