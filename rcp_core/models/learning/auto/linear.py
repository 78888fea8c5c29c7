"""A logistic regression on the table for each fold.

Copies of it that lack the graph's columns, or the text's, train in the same batch. How much worse
they do on held-out nodes is how much the graph and the text helped.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.models.learning import loop
from rcp_core.models.learning.auto.table import Table
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Schedule, Step, Weights
from rcp_core.models.learning.plus.folds import FOLDS

EPOCHS, PATIENCE, LEARNING_RATE = 100, 10, 0.02
PRIOR = 20  # weight decay times the number of known nodes
MOST_ROWS = 10_000
LARGEST = 6  # standard deviations, so that a stray value cannot decide alone


def train(
    tensors: GraphTensors, member: BatchMember, table: Table, progress: Progress
) -> tuple[Weights, Weights]:
    """Return the folds' weights, and by source the help: a share of the loss, and its error."""
    known, places = (one[:MOST_ROWS] for one in member.shuffled_known)
    rows, labels = table.values[tensors.tensor(known)], tensors.tensor(member.labels[known])
    scaling = scaling_of(rows)
    rows, labels = standardised(rows, scaling).T.contiguous(), labels.expand(FOLDS, 1, -1)
    lacking = {"graph": table.reads_graph, "text": table.reads_text}
    sources = [name for name, columns in lacking.items() if columns.any()]
    masks = [np.ones(len(rows), "f4"), *(~lacking[name] for name in sources)]
    read = tensors.tensor(np.array(masks, "f4"))[:, None]
    held_out = tensors.tensor((places % FOLDS == np.arange(FOLDS)[:, None]).astype("f4"))
    trains = (1 - held_out) / (1 - held_out).sum(dim=1, keepdim=True).clamp(min=1)

    def losses(weights: Weights, mask: Tensor) -> Tensor:
        """(copies, folds, nodes)"""
        logits = (weights["weight"] * mask).flatten(0, 1) @ rows + weights["bias"].reshape(-1, 1)
        answers = logits.view(len(mask), FOLDS, tensors.classes, -1).log_softmax(dim=2)
        return -answers.gather(2, labels.expand(len(mask), -1, -1, -1)).squeeze(2)

    def step_for(live: Sequence[int]) -> Step:
        mask = read[tensors.tensor(np.array(live))]

        def step(weights: Weights) -> dict[str, Tensor]:
            each = losses(weights, mask)
            validation = (each.detach() * held_out).sum(dim=1).mean(dim=1)
            return {"loss": (each * trains).sum(dim=(1, 2)), "validation": validation}

        return step

    shares = np.bincount(member.labels[known], minlength=tensors.classes) + 0.5
    bias = tensors.tensor(np.tile(np.log(shares / shares.sum()), (len(masks), FOLDS)).astype("f4"))
    first = {"weight": bias.new_zeros(*bias.shape, len(rows)), "bias": bias}
    epochs = min(EPOCHS, member.settings.epochs)
    schedule = Schedule(epochs, PATIENCE, LEARNING_RATE, PRIOR / len(known), ("weight",))
    best, _ = loop.fit(first, step_for, schedule, loop.by_epoch(progress, "linear model"))
    whole, *without = (losses(best, read) * held_out).sum(dim=1)
    helps = {name: saved_share(whole, one) for name, one in zip(sources, without, strict=True)}
    return loop.member_of(best, 0) | scaling, helps


def saved_share(whole: Tensor, without: Tensor) -> Tensor:
    """Return the share of the nodes' losses that a source saves, and its standard error."""
    gains = (without - whole) / without.mean().clamp(min=1e-6)
    return torch.stack([gains.mean(), gains.std(correction=0) / len(gains) ** 0.5])


def scaling_of(rows: Tensor) -> Weights:
    """Return the mean and the standard deviation of each column."""
    centre = rows.mean(dim=0)
    deviation = rows.std(dim=0, correction=0) if rows.numel() else centre
    return {"centre": centre, "scale": deviation + 1e-4}


def standardised(rows: Tensor, weights: Weights) -> Tensor:
    """Apply the `scaling_of` that is among these weights."""
    return (rows - weights["centre"]).div_(weights["scale"]).clamp_(-LARGEST, LARGEST)


def log_probabilities(weights: Weights, table: Tensor) -> Tensor:
    """Return (folds, nodes, classes) log-probabilities."""
    wide = standardised(table, weights) @ weights["weight"].T + weights["bias"]
    return wide.view(len(wide), FOLDS, -1).transpose(0, 1).log_softmax(dim=2)
