"""Boosted trees, a ridge regression and a small network for each fold, all on the same table."""

from collections import ChainMap
from collections.abc import Sequence

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from rcp_core.base.progress import Progress, portion
from rcp_core.base.randomness import stream
from rcp_core.models.learning import loop
from rcp_core.models.learning.auto import trees
from rcp_core.models.learning.auto.linear import scaling_of, standardised
from rcp_core.models.learning.devices import CPU
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.layers import glorot_layers, layers_of, prefixed, within
from rcp_core.models.learning.loop import Schedule, Step, Weights
from rcp_core.models.learning.parallel import each
from rcp_core.models.learning.plus.folds import FOLDS
from rcp_core.models.learning.regression.auto import linear

ROUNDS, PATIENCE, LEARNING_RATE = 200, 10, 0.08
WIDTH, EPOCHS = 32, 200
PRIOR = 5  # the network's weight decay times the number of known nodes
MOST_ROWS = 20_000


def train(tensors: GraphTensors, member: BatchMember, table: Tensor, progress: Progress) -> Weights:
    """Fit every member for each fold. The fold's held-out nodes say when to stop."""
    known, places = (one[:MOST_ROWS] for one in member.shuffled_known)
    rows, values = table[tensors.tensor(known)], tensors.tensor(member.labels[known])
    held_out = places % FOLDS == np.arange(FOLDS)[:, None]

    def fit(fold: int) -> Weights:
        progress(f"boosted trees, fold {fold + 1} of {FOLDS}", 0.7 * fold / FOLDS)
        trains = tensors.tensor(~held_out[fold])
        grown = _grow(rows.cpu().numpy(), member.labels[known], held_out[fold], member)
        ridge, _ = linear.ridge(rows[trains], values[trains])
        return prefixed(f"trees.{fold}", tensors.weights(grown)) | prefixed(f"ridge.{fold}", ridge)

    weights = dict(ChainMap(*each(fit, range(FOLDS), CPU)))
    networks = _networks(tensors, member, rows, values, held_out, portion(progress, 0.7, 1))
    return weights | prefixed("networks", networks)


def _grow(
    rows: np.ndarray, values: np.ndarray, held_out: np.ndarray, member: BatchMember
) -> dict[str, np.ndarray]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    grown = []
    if held_out.any() and np.count_nonzero(~held_out) > 1:
        model = HistGradientBoostingRegressor(
            learning_rate=LEARNING_RATE,
            max_iter=min(ROUNDS, member.settings.epochs),
            n_iter_no_change=PATIENCE,
            **trees.shared_settings(len(rows), member.settings.seed),
        )
        with threadpool_limits(1, "openmp"):  # the number of threads must not change the result
            model.fit(
                rows[~held_out], values[~held_out], X_val=rows[held_out], y_val=values[held_out]
            )
        grown = [tree.nodes for (tree,) in model._predictors]
    start = values[~held_out].mean(dtype=float, keepdims=True)
    return trees.full_trees(grown) | {"classes": np.ones((len(grown), 1)), "start": start}


def _networks(
    tensors: GraphTensors,
    member: BatchMember,
    rows: Tensor,
    values: Tensor,
    held_out: np.ndarray,
    progress: Progress,
) -> Weights:
    """Train the folds' networks, of one hidden layer, as one batch."""
    scaling, random = scaling_of(rows), stream(member.settings.seed, "networks")
    columns = standardised(rows, scaling)

    def step_for(live: Sequence[int]) -> Step:
        trains, judges = (
            tensors.tensor((one / one.sum(axis=1, keepdims=True).clip(min=1)).astype("f4"))
            for one in (~held_out[list(live)], held_out[list(live)])
        )

        def step(weights: Weights) -> dict[str, Tensor]:
            losses = (_forward(weights, columns) - values).square()
            return {
                "loss": (losses * trains).sum(1),
                "validation": (losses.detach() * judges).sum(1),
            }

        return step

    drawn = [glorot_layers([rows.shape[1], WIDTH, 1], random) for _ in range(FOLDS)]
    first = tensors.weights({name: np.stack([one[name] for one in drawn]) for name in drawn[0]})
    epochs, decayed = min(EPOCHS, member.settings.epochs), ("layer1.weight", "layer2.weight")
    schedule = Schedule(epochs, 3 * PATIENCE, 0.02, PRIOR / len(rows), decayed)
    return loop.fit(first, step_for, schedule, loop.by_epoch(progress, "networks"))[0] | scaling


def _forward(weights: Weights, columns: Tensor) -> Tensor:
    """Return (folds, nodes) answers."""
    first, last = layers_of(weights)
    hidden = (first.weight.mT @ columns.T + first.bias.unsqueeze(2)).relu_()
    return (last.weight.mT @ hidden)[:, 0] + last.bias


def answers(weights: Weights, table: Tensor, known: Tensor, places: np.ndarray) -> Tensor:
    """Return (nodes, members): the folds' mean or, for a known node, the fold that held it out."""
    networks = within("networks", weights)
    by_fold = torch.stack(
        [
            torch.stack(
                [trees.sums(within(f"trees.{f}", weights), table)[:, 0] for f in range(FOLDS)]
            ),
            torch.stack([linear.apply(within(f"ridge.{f}", weights), table) for f in range(FOLDS)]),
            _forward(networks, standardised(table, networks)),
        ],
        dim=2,
    )
    means = by_fold.mean(dim=0)
    means[known] = by_fold[torch.as_tensor(places % FOLDS, device=table.device), known]
    return means
