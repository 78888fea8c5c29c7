"""The graph convolutional network, H' = Â H W + b (Kipf and Welling, 2017), on sparse inputs."""

import numpy as np
import torch
from torch import Tensor

from rcp_core.learning.fit import Weights
from rcp_core.learning.inputs import Structure
from rcp_core.learning.layers import Layer, dropout_mask, glorot_layers, layers_of
from rcp_core.learning.sparse import SparseMatrix
from rcp_core.randomness import stream
from rcp_core.settings import Settings


class Gcn:
    def __init__(
        self, structure: Structure, settings: Settings, train: np.ndarray, validation: np.ndarray
    ):
        self.features = structure.features(settings.row_norm)
        # With no edges to pass messages along, it is a perceptron.
        self.propagation = (
            structure.identity if settings.backbone == "mlp" else structure.propagation
        )
        # The last layer is computed only for the nodes that a loss reads.
        self.train_rows = self.propagation.rows(train)
        self.validation_rows = self.propagation.rows(validation)
        hidden = [settings.width] * (settings.layers - 1)
        sizes = [self.features.source.shape[1], *hidden, structure.classes]
        arrays = glorot_layers(sizes, stream(settings.seed, "base weights"))
        self.first_weights = structure.weights(arrays)

    def logits(self, weights: Weights) -> Tensor:
        """(nodes, classes), without dropout."""
        layers = layers_of(weights)
        return self._finish(self._begin(layers), layers, self.propagation, None)

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Train logits with dropout and validation logits without.

        The input has no dropout, so the first layer, which is most of the work, serves both.
        """
        layers = layers_of(weights)
        begun = self._begin(layers)
        with torch.no_grad():
            validation = self._finish(begun, layers, self.validation_rows, None)
        return self._finish(begun, layers, self.train_rows, random), validation

    def _begin(self, layers: list[Layer]) -> Tensor:
        messages = self.features @ layers[0].weight
        return messages if len(layers) == 1 else self._activate(messages, layers[0].bias)

    def _activate(self, messages: Tensor, bias: Tensor) -> Tensor:
        return (self.propagation @ messages).add_(bias).relu_()

    def _finish(
        self, state: Tensor, layers: list[Layer], rows: SparseMatrix, random: torch.Generator | None
    ) -> Tensor:
        for layer in layers[1:]:
            if random is not None:
                state = state * dropout_mask(state, random)
            state = state @ layer.weight
            if layer is not layers[-1]:
                state = self._activate(state, layer.bias)
        return rows @ state + layers[-1].bias
