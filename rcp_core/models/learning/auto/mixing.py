"""The members' weights, and RCP-Plus's stacker on top of their mix.

Both learn from the known nodes, each as the fold that held it out sees it.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.base.randomness import stream
from rcp_core.models.learning import loop
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import glorot_layers
from rcp_core.models.learning.loop import History, Schedule, Step, Weights
from rcp_core.models.learning.plus import stacker
from rcp_core.models.learning.plus.evidence import Cells, Evidence, plausible_classes
from rcp_core.models.learning.plus.folds import FOLDS

MIXING = Schedule(epochs=100, patience=100, learning_rate=0.03)
CAUTION = 20  # how strongly the weights are held near their start, as a number of nodes
COPIES = 3  # of the stacker. Each holds out another third of the nodes, to know when to stop.
EPOCHS, PATIENCE = 150, 30
MOST_CELLS = 40_000  # nodes × classes that the stacker trains on


def best_mix(held_out: Tensor, labels: Tensor, start: Tensor) -> Tensor:
    """Fit (members,) weights for (members, nodes, classes) log-probabilities."""
    held_out, labels = held_out.mT.contiguous(), labels[None]

    def step(weights: Weights) -> dict[str, Tensor]:
        mixed = torch.tensordot(weights["mix"].abs(), held_out, dims=1).log_softmax(dim=0)
        stray = (weights["mix"].abs() - start).square().sum()
        loss = -mixed.gather(0, labels).mean() + CAUTION / labels.shape[1] * stray
        return {"loss": loss, "validation": loss}

    return loop.fit_one({"mix": start}, step, MIXING, lambda *_: None)[0]["mix"].abs()


def train(
    tensors: GraphTensors, member: BatchMember, evidence: Evidence, progress: Progress
) -> tuple[Weights, History]:
    """Train the stacker's copies. Each starts as the mix, and keeps only what helps held out."""
    plausible = plausible_classes(tensors)
    nodes = evidence.known[: MOST_CELLS // plausible]
    by_fold = (evidence.of_fold(fold, plausible) for fold in range(FOLDS))
    cells = stacker.as_held_out(tensors, by_fold, nodes)
    constants = stacker.constants_of(cells, evidence.mix, plausible, tensors.classes)
    standardised, labels = stacker.standardised(cells, constants), member.labels[nodes]
    stops = (np.arange(len(nodes)) % COPIES == np.arange(COPIES)[:, None]).astype("f4")

    def step_for(live: Sequence[int]) -> Step:
        trains, judges = (
            tensors.tensor(one / one.sum(axis=1, keepdims=True).clip(min=1))
            for one in (1 - stops[list(live)], stops[list(live)])
        )
        truth = tensors.tensor(labels).expand(len(live), 1, -1)

        def step(weights: Weights) -> dict[str, Tensor]:
            answers = stacker.weigh(cells, standardised, weights | _fixed(evidence.mix, len(live)))
            losses = -answers.gather(1, truth).squeeze(1)
            return {
                "loss": (losses * trains).sum(1),
                "validation": (losses.detach() * judges).sum(1),
            }

        return step

    epochs, decay = min(EPOCHS, member.settings.epochs), stacker.PRIOR / len(nodes)
    schedule = Schedule(epochs, PATIENCE, stacker.LEARNING_RATE, decay, stacker.DECAYED)
    first = _first_weights(tensors, cells, member.settings.seed)
    best, histories = loop.fit(first, step_for, schedule, loop.by_epoch(progress, "mixing"))
    return best | constants, histories[0]


def _first_weights(tensors: GraphTensors, cells: Cells, seed: int) -> Weights:
    random = stream(seed, "stacker")
    drawn = [glorot_layers([len(cells.features), stacker.WIDTH], random) for _ in range(COPIES)]
    arrays = {name: np.stack([one[name] for one in drawn]) for name in drawn[0]}
    return tensors.weights(arrays | {"output": np.zeros((COPIES, stacker.WIDTH, 1))})


def _fixed(mix: Tensor, copies: int) -> Weights:
    return {"mix": mix.expand(copies, -1)}


def logits(tensors: GraphTensors, evidence: Evidence, weights: Weights) -> np.ndarray:
    """Return (nodes, classes) logits: the mean probabilities of all the folds and copies."""
    plausible = int(weights.get("evidence.plausible", tensors.classes))
    weights, total = weights | _fixed(evidence.mix, COPIES), None
    for fold in range(FOLDS):
        cells = evidence.of_fold(fold, plausible)
        answer = stacker.weigh(cells, stacker.standardised(cells, weights), weights).logsumexp(
            dim=0
        )
        total = answer if total is None else torch.logaddexp(total, answer)
    assert total is not None
    return total.log_softmax(dim=0).T.cpu().numpy()
