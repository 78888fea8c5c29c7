"""Boosted trees for each fold. scikit-learn grows them, and they are kept as plain arrays.

Every tree is stored as a full one of `DEPTH` levels, in which the children of node i are 2i + 1 and
2i + 2. A saved predictor therefore holds no pickle, and no file can make a walk endless.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from rcp_core.base.progress import Progress
from rcp_core.models.learning.devices import CPU
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Weights
from rcp_core.models.learning.parallel import each
from rcp_core.models.learning.plus.folds import FOLDS

DEPTH = 4
INNER = 2**DEPTH - 1
ROUNDS, PATIENCE, LEARNING_RATE = 120, 6, 0.1
MOST_TREES = 300  # in a fold. A round has one for each class, so many classes take larger steps.
MOST_ROWS = 20_000
ABSENT = -10.0  # the logit of a class that a fold never saw
CELLS_AT_ONCE = 2**18  # trees × nodes


def train(tensors: GraphTensors, member: BatchMember, table: Tensor, progress: Progress) -> Weights:
    """Grow each fold's trees. They stop when the fold's held-out nodes gain no more."""
    known, places = (one[:MOST_ROWS] for one in member.shuffled_known)
    rows, labels = table[tensors.tensor(known)].cpu().numpy(), member.labels[known]

    def grow(fold: int) -> dict[str, np.ndarray]:
        progress(f"boosted trees, fold {fold + 1} of {FOLDS}", fold / FOLDS)
        grown = _grow(rows, labels, places % FOLDS == fold, tensors.classes, member)
        return {f"{fold}.{name}": array for name, array in grown.items()}

    return tensors.weights(ChainMap(*each(grow, range(FOLDS), CPU)))


def _grow(
    rows: np.ndarray, labels: np.ndarray, held_out: np.ndarray, classes: int, member: BatchMember
) -> dict[str, np.ndarray]:
    from sklearn.ensemble import HistGradientBoostingClassifier

    seen = np.unique(labels[~held_out])
    judging = held_out & np.isin(labels, seen)
    if len(seen) < 2 or not judging.any():
        return as_arrays(None, classes)
    rounds = min(ROUNDS, MOST_TREES // len(seen))
    model = HistGradientBoostingClassifier(
        learning_rate=LEARNING_RATE * (ROUNDS / rounds) ** 0.5,
        max_iter=min(rounds, member.settings.epochs),
        n_iter_no_change=PATIENCE,
        **shared_settings(len(rows), member.settings.seed),
    )
    with threadpool_limits(1, "openmp"):  # the number of threads must not change the result
        model.fit(rows[~held_out], labels[~held_out], X_val=rows[judging], y_val=labels[judging])
    return as_arrays(model, classes)


def shared_settings(rows: int, seed: int) -> dict[str, Any]:
    """Return scikit-learn's settings for the trees of either task, on so many rows."""
    return {
        "max_depth": DEPTH,
        "min_samples_leaf": int(np.clip(rows // 50, 5, 30)),
        "l2_regularization": 5,
        "max_features": 0.3,
        "max_bins": 63,
        "early_stopping": True,
        "random_state": seed,
    }


def as_arrays(model: Any, classes: int) -> dict[str, np.ndarray]:
    """Return a fitted `HistGradientBoostingClassifier` as arrays. None gives equal probabilities.

    scikit-learn shows its trees only through private names, so a test holds the two equal.
    """
    trees = list(_trees_of(model)) if model else []
    start = np.full(classes, ABSENT)
    if model:
        own = model._baseline_prediction.ravel()
        start[model.classes_] = own if len(own) > 1 else [0, own[0]]
    outputs = np.eye(classes)[[label for label, _ in trees]]
    return full_trees([nodes for _, nodes in trees]) | {"classes": outputs, "start": start}


def full_trees(trees: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Turn scikit-learn's nodes of each tree into the arrays of full trees."""
    arrays = {
        "columns": np.zeros((len(trees), INNER)),
        "thresholds": np.zeros((len(trees), INNER), np.float32),
        "leaves": np.zeros((len(trees), INNER + 1)),
    }
    for tree, nodes in enumerate(trees):
        level = nodes[:1]
        for depth in range(DEPTH):
            places = slice(2**depth - 1, 2 ** (depth + 1) - 1)
            arrays["columns"][tree, places] = level["feature_idx"]
            arrays["thresholds"][tree, places] = _rounded_down(level["num_threshold"])
            children = nodes[np.column_stack([level["left"], level["right"]])]
            level = np.where(level["is_leaf"][:, None], level[:, None], children).ravel()
        arrays["leaves"][tree] = level["value"]
    return arrays


def _trees_of(model: Any) -> Iterator[tuple[int, np.ndarray]]:
    """Each tree's class and nodes. With two classes, only the second has trees."""
    for trees in model._predictors:
        labels = model.classes_[-len(trees) :]
        yield from zip(labels, (tree.nodes for tree in trees), strict=True)


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """In float32, so that a float32 value falls on the same side as before."""
    near = thresholds.astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


def log_probabilities(trees: Weights, table: Tensor) -> Tensor:
    """Return (nodes, classes) log-probabilities by one fold's trees."""
    return sums(trees, table).log_softmax(dim=1)


def sums(trees: Weights, table: Tensor) -> Tensor:
    """Return (nodes, outputs): the `start`, plus each tree's leaf in its class's column."""
    count, columns = len(trees["leaves"]), trees["columns"].long()
    if not count:
        return trees["start"].expand(len(table), -1)

    def logits(rows: Tensor) -> Tensor:
        values, at = rows.T.contiguous(), columns.new_zeros(count, len(rows))
        for _ in range(DEPTH):
            goes_right = values.gather(0, columns.gather(1, at)) > trees["thresholds"].gather(1, at)
            at.mul_(2).add_(goes_right).add_(1)
        return trees["leaves"].gather(1, at.sub_(INNER)).T @ trees["classes"] + trees["start"]

    pieces = torch.split(table, CELLS_AT_ONCE // count + 1)
    return torch.cat(each(logits, pieces, table.device))
