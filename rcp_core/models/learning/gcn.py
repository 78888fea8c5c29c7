"""The graph convolutional network, H' = Â H W + b (Kipf and Welling, 2017).

Training computes only the rows that its losses read. With no input dropout, the first layer of
dense features is (ÂX)W, whose left factor is constant.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.randomness import stream
from rcp_core.models.learning.constant import NARROWEST, Constant, DenseMatrix, product
from rcp_core.models.learning.dense_layer import DenseLayer
from rcp_core.models.learning.inputs import GraphTensors
from rcp_core.models.learning.layers import Layer, activate, dropout_noise, glorot_layers, layers_of
from rcp_core.models.learning.loop import Weights
from rcp_core.models.learning.sparse import SparseMatrix
from rcp_core.models.settings import Settings

NEARLY_ALL = 0.9  # of the rows: to leave out fewer is not worth a copy of the matrices
COLUMN_COST = 2  # a wider sparse product finds its entries no more often, so it adds little


def convolve(hop: SparseMatrix, state: Tensor, weight: Tensor) -> Tensor:
    """Compute Â H W, in the order that takes fewer operations."""
    (targets, sources), (inputs, outputs) = hop.shape, weight.shape
    sparse, dense = COLUMN_COST * hop.source.nnz, inputs * max(outputs, NARROWEST)
    if sparse * inputs + targets * dense < sparse * outputs + sources * dense:
        return product(hop @ state, weight)
    return hop @ product(state, weight)


@dataclass(frozen=True, eq=False)
class _Route:
    """The matrices that lead from the features to the nodes that the losses read.

    Where `rows` holds None, that layer is computed for all nodes.
    """

    features: Constant
    hops: list[SparseMatrix | None]  # into each hidden layer; None if the features have taken it
    rows: list[Tensor | None]  # of each hidden layer
    to_train: SparseMatrix
    to_validation: SparseMatrix


class Gcn:
    """The backbones `gcn` and `mlp`."""

    def __init__(
        self, tensors: GraphTensors, settings: Settings, train: np.ndarray, validation: np.ndarray
    ):
        self.tensors, self.train, self.validation = tensors, train, validation
        self.row_norm, self.layers, self.width = settings.row_norm, settings.layers, settings.width
        # With no edges to pass messages along, it is a perceptron.
        self.step = tensors.identity if settings.backbone == "mlp" else tensors.propagation
        hidden = [settings.width] * (settings.layers - 1)
        sizes = [tensors.raw_features.shape[1], *hidden, tensors.outputs]
        arrays = glorot_layers(sizes, stream(settings.seed, "base weights"))
        self.first_weights = tensors.weights(arrays)

    @torch.no_grad()
    def logits(self, weights: Weights) -> Tensor:
        """Return (nodes, classes) logits, without dropout."""
        first, *later = layers = layers_of(weights)
        state = self.step @ (self.tensors.features(self.row_norm) @ first.weight)
        for earlier, layer in zip(layers, later, strict=False):
            state = convolve(self.step, activate(state, earlier.bias, None)[1], layer.weight)
        return state.add_(layers[-1].bias)

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Train logits with dropout and validation logits without.

        The input has no dropout, so the first layer, which is most of the work, serves both.
        """
        route, layers = self._route, layers_of(weights)
        if self._dense_layer:
            first, last = layers
            noisy, clean = self._dense_layer(first, lambda: self._noise(0, first, random))
            train, validation = (product(one, last.weight) + last.bias for one in (noisy, clean))
            return train, validation.detach()
        state = route.features @ layers[0].weight
        if len(layers) == 1:
            bias = layers[0].bias
            return route.to_train @ state + bias, (route.to_validation @ state + bias).detach()
        state = route.hops[0] @ state if route.hops[0] else state
        noisy, clean = activate(state, layers[0].bias, self._noise(0, layers[0], random))
        with torch.no_grad():
            validation = self._finish(clean, layers, route.to_validation, None)
        return self._finish(noisy, layers, route.to_train, random), validation

    def _finish(
        self, state: Tensor, layers: list[Layer], last: SparseMatrix, random: torch.Generator | None
    ) -> Tensor:
        for number, hop in enumerate(filter(None, self._route.hops[1:]), start=1):
            state = convolve(hop, state, layers[number].weight)
            noise = self._noise(number, layers[number], random) if random else None
            state, _ = activate(state, layers[number].bias, noise)
        return convolve(last, state, layers[-1].weight) + layers[-1].bias

    def _noise(self, number: int, layer: Layer, random: torch.Generator) -> Tensor:
        """Draw a hidden layer's dropout noise.

        It is drawn for every node, so that a node's draw does not depend on which are computed.
        """
        noise = dropout_noise(self.tensors.nodes, len(layer.bias), random, layer.bias.device)
        rows = self._route.rows[number]
        return noise if rows is None else noise.index_select(0, rows)

    @cached_property
    def _dense_layer(self) -> DenseLayer | None:
        route = self._route
        if not isinstance(route.features, DenseMatrix) or self.layers != 2:
            return None
        return DenseLayer(route.features.values, self.width, route.to_train, route.to_validation)

    @cached_property
    def _route(self) -> _Route:
        read = [self._read_by(np.concatenate([self.train, self.validation]))]
        while len(read) < self.layers:
            read.insert(0, self._read_by(read[0]))
        ends = [self._hop(nodes, read[-1]) for nodes in (self.train, self.validation)]
        hops: list[SparseMatrix | None]
        features = self.tensors.patterns(self.row_norm) or self.tensors.features(self.row_norm)
        if isinstance(features, DenseMatrix) and self.layers > 1:
            features = DenseMatrix(self._hop(read[1], None).multiply(features.values))
            hops = [None, *map(self._hop, read[2:], read[1:])]
        else:
            features = features if read[0] is None else features.rows(read[0])
            hops = list(map(self._hop, read[1:], read))
        rows = [None if nodes is None else self.tensors.tensor(nodes) for nodes in read[1:]]
        return _Route(features, hops, rows, *ends)

    def _read_by(self, nodes: np.ndarray | None) -> np.ndarray | None:
        """Return the nodes one step away from these. None stands for all nodes."""
        if nodes is None:
            return None
        chosen = np.zeros(self.tensors.nodes, np.float32)
        chosen[nodes] = 1
        read = np.flatnonzero(self.step.source @ chosen)
        return read if len(read) < NEARLY_ALL * len(chosen) else None

    def _hop(self, targets: np.ndarray | None, sources: np.ndarray | None) -> SparseMatrix:
        hop = self.step if targets is None else self.step.rows(targets)
        return hop if sources is None else hop.columns(sources)
