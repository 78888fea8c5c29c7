"""Three networks for each of five folds, each trained on the labels of the other four.

The networks are an APPNP, one that reads features alone, and one that reads a node's compressed
features beside its neighbourhood's (SIGN; Frasca et al., 2020). The folds of one network train as
one wide model, whose logits are (nodes, folds × classes).
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion
from rcp_core.base.randomness import stream
from rcp_core.models.learning import layers
from rcp_core.models.learning.constant import DenseMatrix, product
from rcp_core.models.learning.inputs import BatchMember, Features, GraphTensors
from rcp_core.models.learning.learner import Output, one_by_one
from rcp_core.models.learning.loop import FitResult, History, Schedule, Weights, by_epoch, fit_one
from rcp_core.models.learning.plus.knn_features import compressed, fit_compression, similar_labels
from rcp_core.models.learning.sparse import PageRank

FOLDS = 5  # the known node at place i is held out of fold i mod 5
HALVINGS, FULL = 4, 0.6
EPOCHS_BETWEEN_VALIDATIONS = 3
# With many labels, a network that does not spread steps on one batch of them at a time, in turn.
LEAST_BATCH, MOST_BATCHES = 1600, 4
TELEPORT, HOPS = 0.1, 10
MOST_HELD_OUT = 2000  # known nodes that stop training, where there are no validation nodes
MOST_CELLS = 10_000_000  # nodes × classes; each cell gets 19 numbers of evidence


@dataclass(frozen=True)
class Shape:
    """The name, width and training schedule of one of the three networks."""

    name: str
    width: int
    schedule: Schedule
    spreads: bool = False  # whether its output is spread over the graph


SHAPES = (
    Shape("APPNP", 32, Schedule(60, 12, 0.03, decay=2e-4), spreads=True),
    Shape("SIGN", 64, Schedule(240, 15, 0.02, decay=2e-4)),
    Shape("feature", 32, Schedule(60, 12, 0.03, decay=2e-4)),
)


class FoldNetwork:
    """A two-layer perceptron for each fold, with dropout before both layers."""

    def __init__(self, tensors: GraphTensors, member: BatchMember, shape: Shape, inputs: Features):
        self.tensors, self.member, self.shape, self.inputs = tensors, member, shape, inputs
        purpose = f"{shape.name} dropout"
        self.random = layers.generator(member.settings.seed, purpose, tensors.device)

    def train(self, progress: Progress, most_epochs: int | None) -> FitResult:
        """Train all the folds at once. They stop at one shared epoch."""
        known, places = self.member.shuffled_known
        count = 1 if self.shape.spreads else min(max(len(known) // LEAST_BATCH, 1), MOST_BATCHES)
        batches = zip(np.array_split(known, count), np.array_split(places, count), strict=True)
        known_losses = itertools.cycle([self._training_loss(*batch) for batch in batches])
        validation_loss = self._validation_loss()

        epochs, validation = itertools.count(), torch.zeros((), device=self.tensors.device)

        def step(weights: Weights) -> dict[str, Tensor]:
            nonlocal validation  # a repeated value is no gain, so its epoch is never chosen
            if next(epochs) % EPOCHS_BETWEEN_VALIDATIONS == 0:
                with torch.no_grad():
                    validation = validation_loss(weights)
            return {"loss": next(known_losses)(weights), "validation": validation}

        report = by_epoch(progress, f"{self.shape.name} folds")
        schedule = self.shape.schedule
        if most_epochs:
            schedule = replace(schedule, epochs=min(schedule.epochs, most_epochs))
        return fit_one(self._first_weights(), step, schedule, report)

    def log_probabilities(self, weights: Weights) -> Tensor:
        """Return (folds, nodes, classes) log-probabilities, without dropout."""
        wide = self._forward(self.inputs, weights, noisy=False)
        return wide.view(len(wide), FOLDS, -1).transpose(0, 1).log_softmax(dim=2)

    def _validation_loss(self) -> Callable[[Weights], Tensor]:
        """The loss on the validation nodes or, with none, on known nodes as they are held out."""
        if len(nodes := self.member.split.validation):
            losses = self._losses(nodes, noisy=False)
            return lambda weights: losses(weights).mean()
        known, places = (one[:MOST_HELD_OUT] for one in self.member.shuffled_known)
        losses, folds = self._losses(known, noisy=False), self.tensors.tensor(places[None] % FOLDS)
        return lambda weights: losses(weights).gather(0, folds).mean()

    def _training_loss(self, nodes: np.ndarray, places: np.ndarray) -> Callable[[Weights], Tensor]:
        """The sum of the folds' mean losses, each on those of the nodes that it trains on."""
        trains = places % FOLDS != np.arange(FOLDS)[:, None]
        shares = self.tensors.tensor((trains / trains.sum(axis=1, keepdims=True)).astype("f4"))
        losses = self._losses(nodes, noisy=True)
        return lambda weights: (losses(weights) * shares).sum()

    def _losses(self, nodes: np.ndarray, *, noisy: bool) -> Callable[[Weights], Tensor]:
        """Return a function from weights to (folds, nodes) log losses.

        Only a network that spreads needs other nodes' rows.
        """
        positions, inputs = self.tensors.tensor(nodes), self.inputs
        labels = self.tensors.tensor(self.member.labels[nodes]).expand(FOLDS, 1, -1)
        if not self.shape.spreads:
            inputs = inputs.rows(nodes)
        versions = self._with_dropout(inputs) if noisy else itertools.repeat(inputs)

        def losses(weights: Weights) -> Tensor:
            wide = self._forward(next(versions), weights, noisy=noisy)
            wide = wide.index_select(0, positions) if self.shape.spreads else wide
            logits = wide.T.reshape(FOLDS, -1, len(nodes))
            return -logits.log_softmax(dim=1).gather(1, labels).squeeze(1)

        return losses

    def _with_dropout(self, inputs: Features) -> Iterator[Features]:
        if isinstance(inputs, DenseMatrix):
            masks = (layers.dropout_mask(inputs.values, self.random) for _ in itertools.count())
            return (DenseMatrix(mask.mul_(inputs.values)) for mask in masks)
        # A few fixed halves of a sparse matrix serve as well as fresh ones, at far less cost.
        random = stream(self.member.settings.seed, f"{self.shape.name} input dropout")
        return itertools.cycle([half for _ in range(HALVINGS) for half in inputs.halves(random)])

    def _forward(self, inputs: Features, weights: Weights, *, noisy: bool) -> Tensor:
        (first, first_bias), (second, second_bias) = layers.layers_of(weights)
        hidden, noise = inputs @ first, None
        if noisy:
            noise = layers.dropout_noise(len(hidden), len(first_bias), self.random, hidden.device)
        hidden, _ = layers.activate(hidden, first_bias, noise)
        # One product with blocks of zeros is faster than a narrow one for each fold.
        wide = product(hidden, torch.block_diag(*second))  # type: ignore[no-untyped-call]
        if self.shape.spreads:
            wide = PageRank(self.tensors.propagation, TELEPORT, HOPS) @ wide
        return wide + second_bias.flatten()

    def _first_weights(self) -> Weights:
        random = stream(self.member.settings.seed, f"{self.shape.name} weights")
        sizes = [self.inputs.shape[1], self.shape.width, self.tensors.classes]
        drawn = [layers.glorot_layers(sizes, random) for _ in range(FOLDS)]
        # The folds' first layers stand side by side, so that one product serves them all.
        join: dict[str, Any] = {"layer1": np.hstack, "layer2": np.stack}
        return self.tensors.weights(
            {name: join[name.split(".")[0]]([one[name] for one in drawn]) for name in drawn[0]}
        )


def _networks(
    tensors: GraphTensors, member: BatchMember, own: Tensor, around: Tensor
) -> list[FoldNetwork]:
    raw = tensors.raw_features
    # Dropout halves the features, and then a sparse product pays unless they are nearly full.
    form = tensors.features if raw.nnz > FULL * np.prod(raw.shape) else tensors.sparse_features
    features = form(member.settings.row_norm)
    inputs = [features, DenseMatrix(torch.cat([own, around], dim=1).div_(math.sqrt(2))), features]
    return [FoldNetwork(tensors, member, *pair) for pair in zip(SHAPES, inputs, strict=True)]


def _check_size(tensors: GraphTensors) -> None:
    if tensors.nodes * tensors.classes > MOST_CELLS:
        raise RcpError(
            f"This method is limited to {MOST_CELLS:,} nodes × classes. Choose another, such as "
            "same-labels."
        )


def _train(tensors: GraphTensors, member: BatchMember, progress: Progress) -> FitResult:
    _check_size(tensors)
    return train(tensors, member, progress, None)


def train(
    tensors: GraphTensors, member: BatchMember, progress: Progress, most_epochs: int | None
) -> FitResult:
    """Train the three networks for every fold."""
    progress("compressing the features", 0)
    features = tensors.features(member.settings.row_norm)
    compression = fit_compression(tensors, features)
    networks = _networks(tensors, member, *compressed(tensors, features, compression))
    weights, histories = layers.prefixed("compression", compression), []
    for index, network in enumerate(networks):
        best, history = network.train(portion(progress, index / 3, (index + 1) / 3), most_epochs)
        weights |= layers.prefixed(network.shape.name, best)
        histories.append(history)
    progress("finding similar nodes", 1)
    measures = histories[0].measures  # the run shows the APPNP's history
    mean_loss = measures["loss"] / FOLDS
    return weights, History(measures | {"loss": mean_loss}, histories[0].chosen_epoch)


def outputs(
    tensors: GraphTensors, member: BatchMember, weights: Weights
) -> tuple[list[Tensor], tuple[Tensor, Tensor]]:
    """Return each network's (folds, nodes, classes) log-probabilities, and `compressed`."""
    features = tensors.features(member.settings.row_norm)
    spaces = compressed(tensors, features, layers.within("compression", weights))
    answers = [
        network.log_probabilities(layers.within(network.shape.name, weights))
        for network in _networks(tensors, member, *spaces)
    ]
    return answers, spaces


def _predict(tensors: GraphTensors, member: BatchMember, weights: Weights) -> Output:
    """The evidence is each network's log-probabilities by fold, then similar nodes' votes."""
    _check_size(tensors)
    answers, (own, around) = outputs(tensors, member, weights)
    votes = [similar_labels(tensors, member, space) for space in (own, own + 2 * around)]
    mean = (answers[0] + answers[1]).mean(dim=0) / 2
    return Output(mean.cpu().numpy(), torch.cat(answers + votes).cpu().numpy())


FOLD_ENSEMBLE = one_by_one(_train, _predict)
