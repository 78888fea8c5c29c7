"""Three networks for each of five folds, each trained on the labels of the other four.

The networks are an APPNP, one that reads features alone, and one that reads a node's compressed
features beside its neighbourhood's (SIGN; Frasca et al., 2020). The folds of one network train as
one wide model. Logits are (folds, nodes, classes).
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rcp_core.errors import RcpError
from rcp_core.learning.fit import Fitted, History, Schedule, Weights, fit
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import dropout_mask, generator, glorot_layers, personalised_pagerank
from rcp_core.learning.plus.likeness import compressed_features, similar_labels
from rcp_core.learning.sparse import SparseMatrix
from rcp_core.progress import Progress, portion
from rcp_core.randomness import stream

FOLDS = 5
HALVINGS = 4
EPOCHS_BETWEEN_VALIDATIONS = 3
TELEPORT, HOPS = 0.1, 10
MOST_CELLS = 2_000_000  # nodes × classes; each cell gets some 150 numbers of evidence


def shuffled_known(member: Member) -> np.ndarray:
    """The train and correction nodes. The node at position i is held out of fold i mod 5."""
    return stream(member.settings.seed, "folds").permutation(member.split.known)


@dataclass(frozen=True)
class Shape:
    name: str
    width: int
    schedule: Schedule
    spreads: bool = False  # whether its output is spread over the graph


SHAPES = (
    Shape("APPNP", 32, Schedule(60, 12, 0.03, decay=2e-4), spreads=True),
    Shape("SIGN", 64, Schedule(240, 15, 0.02, decay=2e-4)),
    Shape("feature", 32, Schedule(60, 12, 0.03, decay=2e-4)),
)
Inputs = SparseMatrix | Tensor


class FoldNetwork:
    """A two-layer perceptron for each fold, with dropout before both layers."""

    def __init__(self, structure: Structure, member: Member, shape: Shape, inputs: Inputs):
        self.structure, self.member, self.shape, self.inputs = structure, member, shape, inputs
        self.random = generator(member.settings.seed, f"{shape.name} dropout", structure.device)

    def train(self, progress: Progress) -> tuple[Tensor, History]:
        """Log-probabilities of all nodes, and the history."""
        known = shuffled_known(self.member)
        trains = np.arange(len(known)) % FOLDS != np.arange(FOLDS)[:, None]
        shares = self.structure.tensor((trains / trains.sum(axis=1, keepdims=True)).astype("f4"))
        known_losses = self._losses(known, noisy=True)
        validation_losses = self._losses(self.member.split.validation, noisy=False)

        epochs, validation = itertools.count(), shares.new_zeros(())

        def step(weights: Weights) -> dict[str, Tensor]:
            nonlocal validation  # a repeated value is no gain, so its epoch is never chosen
            if next(epochs) % EPOCHS_BETWEEN_VALIDATIONS == 0:
                with torch.no_grad():
                    validation = validation_losses(weights).mean()
            loss = (known_losses(weights) * shares).sum()
            return {"loss": loss.view(1), "validation": validation.view(1)}

        best, (history,) = fit(
            self._first_weights(),
            lambda _: step,
            self.shape.schedule,
            lambda epoch, share: progress(f"{self.shape.name} folds, epoch {epoch}", share),
        )
        return self._forward(self.inputs, best, noisy=False).log_softmax(dim=2), history

    def _losses(self, nodes: np.ndarray, *, noisy: bool) -> Callable[[Weights], Tensor]:
        """(folds, nodes) log losses. Only a network that spreads needs other nodes' rows."""
        positions, inputs = self.structure.tensor(nodes), self.inputs
        labels = self.structure.tensor(self.member.labels[nodes]).expand(FOLDS, 1, -1)
        if not self.shape.spreads:
            inputs = inputs[positions] if isinstance(inputs, Tensor) else inputs.rows(nodes)
        versions = self._thinned(inputs) if noisy else itertools.repeat(inputs)

        def losses(weights: Weights) -> Tensor:
            logits = self._forward(next(versions), weights, noisy=noisy)
            logits = logits.index_select(1, positions) if self.shape.spreads else logits
            return -logits.mT.log_softmax(dim=1).gather(1, labels).squeeze(1)

        return losses

    def _thinned(self, inputs: Inputs) -> Iterator[Inputs]:
        if isinstance(inputs, Tensor):
            return (inputs * dropout_mask(inputs, self.random) for _ in itertools.count())
        # A few fixed halves of a sparse matrix serve as well as fresh ones, at far less cost.
        random = stream(self.member.settings.seed, f"{self.shape.name} input dropout")
        return itertools.cycle([half for _ in range(HALVINGS) for half in inputs.halves(random)])

    def _forward(self, inputs: Inputs, weights: Weights, *, noisy: bool) -> Tensor:
        first, first_bias, second, second_bias = (weight.squeeze(0) for weight in weights)
        hidden = (inputs @ first).add_(first_bias).relu_()
        if noisy:
            hidden = hidden * dropout_mask(hidden, self.random)
        logits = hidden.view(len(hidden), FOLDS, -1).transpose(0, 1).bmm(second)
        if self.shape.spreads:
            wide = logits.transpose(0, 1).flatten(1)
            wide = personalised_pagerank(self.structure.propagation, wide, TELEPORT, HOPS)
            logits = wide.view(len(wide), FOLDS, -1).transpose(0, 1)
        return logits + second_bias.unsqueeze(1)

    def _first_weights(self) -> Weights:
        inputs = self.inputs if isinstance(self.inputs, Tensor) else self.inputs.source
        random = stream(self.member.settings.seed, f"{self.shape.name} weights")
        sizes = [inputs.shape[1], self.shape.width, self.structure.classes]
        layers = list(zip(*(glorot_layers(sizes, random) for _ in range(FOLDS)), strict=True))
        arrays = [*map(np.hstack, layers[:2]), *map(np.stack, layers[2:])]
        return [self.structure.tensor(array[None]) for array in arrays]


def train_folds(
    structure: Structure, members: Sequence[Member], progress: Progress
) -> list[Fitted]:
    if structure.nodes * structure.classes > MOST_CELLS:
        raise RcpError(
            f"This method is limited to {MOST_CELLS:,} nodes × classes. Choose another, such as "
            "same-labels."
        )
    return [_train(structure, member, progress) for member in members]


def _train(structure: Structure, member: Member, progress: Progress) -> Fitted:
    progress("compressing the features", 0)
    features = structure.features(member.settings.row_norm)
    own, around = compressed_features(structure, features.source)
    inputs: list[Inputs] = [features, torch.cat([own, around], dim=1) / math.sqrt(2), features]
    outputs, histories = [], []
    for index, (shape, matrix) in enumerate(zip(SHAPES, inputs, strict=True)):
        network = FoldNetwork(structure, member, shape, matrix)
        output, history = network.train(portion(progress, index / 3, (index + 1) / 3))
        outputs.append(output)
        histories.append(history)
    progress("finding similar nodes", 1)
    votes = [similar_labels(structure, member, space) for space in (own, own + 2 * around)]
    mean = (outputs[0] + outputs[1]).mean(dim=0) / 2
    measures = histories[0].measures  # the APPNP's, with the folds' summed loss as their mean
    history = History(measures | {"loss": measures["loss"] / FOLDS}, histories[0].chosen_epoch)
    return Fitted(mean.cpu().numpy(), history, torch.cat(outputs + votes).cpu().numpy())
