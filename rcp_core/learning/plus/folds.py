"""Three networks for each of five folds, each trained on the labels of the other four.

The networks are an APPNP, one that reads features alone, and one that reads a node's compressed
features beside its neighbourhood's (SIGN; Frasca et al., 2020). The folds of one network train as
one wide model. Logits are (folds, nodes, classes).
"""

from collections.abc import Callable, Sequence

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
WIDTH = 32
SCHEDULE = Schedule(epochs=120, patience=15, learning_rate=0.02, decay=2e-4)
TELEPORT, HOPS = 0.15, 6
MOST_CELLS = 2_000_000  # nodes × classes; each cell gets some 150 numbers of evidence


def shuffled_known(member: Member) -> np.ndarray:
    """The train and correction nodes. The node at position i is held out of fold i mod 5."""
    return stream(member.settings.seed, "folds").permutation(member.split.known)


class FoldNetwork:
    """A two-layer perceptron for each fold, whose output may then be spread over the graph."""

    def __init__(
        self, structure: Structure, member: Member, name: str, inputs: SparseMatrix | Tensor
    ):
        self.structure, self.member, self.name, self.inputs = structure, member, name, inputs
        self.known = shuffled_known(member)

    def train(self, progress: Progress) -> tuple[Tensor, History]:
        """Log-probabilities of all nodes, and the history."""
        structure, member, count = self.structure, self.member, len(self.known)
        nodes = np.concatenate([self.known, member.split.validation])
        labels = structure.tensor(member.labels[nodes]).expand(FOLDS, 1, -1)
        trains = np.arange(count) % FOLDS != np.arange(FOLDS)[:, None]
        shares = structure.tensor((trains / trains.sum(axis=1, keepdims=True)).astype(np.float32))
        random = generator(member.settings.seed, f"{self.name} dropout", structure.device)
        begin, finish = self._halves(nodes)

        def losses(hidden: Tensor, weights: Weights) -> Tensor:
            return -finish(hidden, weights).mT.log_softmax(dim=1).gather(1, labels).squeeze(1)

        def step(weights: Weights) -> dict[str, Tensor]:
            weights = [weight.squeeze(0) for weight in weights]
            hidden = begin(weights)
            with torch.no_grad():
                validation = losses(hidden, weights)[:, count:].mean()
            noisy = losses(hidden * dropout_mask(hidden, random), weights)[:, :count]
            return {"loss": (noisy * shares).sum().view(1), "validation": validation.view(1)}

        best, (history,) = fit(
            self._first_weights(),
            lambda _: step,
            SCHEDULE,
            lambda epoch, share: progress(f"{self.name} folds, epoch {epoch}", share),
        )
        weights = [weight[0] for weight in best]
        begin, finish = self._halves(np.arange(structure.nodes))
        return finish(begin(weights), weights).log_softmax(dim=2), history

    def _halves(
        self, nodes: np.ndarray
    ) -> tuple[Callable[[Weights], Tensor], Callable[[Tensor, Weights], Tensor]]:
        """The layers before and after dropout. Only an APPNP needs other nodes' rows."""
        spreads, positions, inputs = self.name == "APPNP", self.structure.tensor(nodes), self.inputs
        if not spreads:
            inputs = inputs[positions] if isinstance(inputs, Tensor) else inputs.rows(nodes)

        def begin(weights: Weights) -> Tensor:
            return (inputs @ weights[0]).add_(weights[1]).relu_()

        def finish(hidden: Tensor, weights: Weights) -> Tensor:
            logits = hidden.view(-1, FOLDS, WIDTH).transpose(0, 1).bmm(weights[2])
            if spreads:
                wide = logits.transpose(0, 1).flatten(1)
                wide = personalised_pagerank(self.structure.propagation, wide, TELEPORT, HOPS)
                logits = wide.index_select(0, positions).view(len(nodes), FOLDS, -1).transpose(0, 1)
            return logits + weights[3].unsqueeze(1)

        return begin, finish

    def _first_weights(self) -> Weights:
        inputs = self.inputs if isinstance(self.inputs, Tensor) else self.inputs.source
        random = stream(self.member.settings.seed, f"{self.name} weights")
        sizes = [inputs.shape[1], WIDTH, self.structure.classes]
        layers = list(zip(*(glorot_layers(sizes, random) for _ in range(FOLDS)), strict=True))
        arrays = (
            np.hstack(layers[0]),
            np.hstack(layers[1]),
            np.stack(layers[2]),
            np.stack(layers[3]),
        )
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
    inputs = {"APPNP": features, "SIGN": 0.7 * torch.cat([own, around], dim=1), "feature": features}
    outputs, histories = [], []
    for index, (name, matrix) in enumerate(inputs.items()):
        network = FoldNetwork(structure, member, name, matrix)  # type: ignore[arg-type]
        output, history = network.train(portion(progress, index / 3, (index + 1) / 3))
        outputs.append(output)
        histories.append(history)
    progress("finding similar nodes", 1)
    votes = [similar_labels(structure, member, space) for space in (own, own + 2 * around)]
    mean = (outputs[0] + outputs[1]).mean(dim=0) / 2
    measures = histories[0].measures  # the APPNP's, with the folds' summed loss as their mean
    history = History(measures | {"loss": measures["loss"] / FOLDS}, histories[0].chosen_epoch)
    return Fitted(mean.cpu().numpy(), history, torch.cat(outputs + votes).cpu().numpy())
