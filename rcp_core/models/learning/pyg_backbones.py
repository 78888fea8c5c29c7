"""GAT, GraphSAGE, SGC and APPNP, from PyG's layers.

PyG's layers take dense features, and most would carry every feature along every edge. The first
layer's linear map commutes with its aggregation, so we apply that map ourselves, sparsely, and
give the layer an identity in its place. The network computes the same function.
"""

import itertools
import math

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import APPNP, GATConv, SAGEConv, SGConv

from rcp_core.base.randomness import stream
from rcp_core.models.learning.inputs import GraphTensors
from rcp_core.models.learning.layers import dropout, generator, glorot_layers
from rcp_core.models.learning.loop import Weights
from rcp_core.models.settings import Settings

GAT_HEADS = 8


class _Layers(nn.Module):
    def __init__(self, settings: Settings, classes: int):
        super().__init__()
        self.backbone = settings.backbone
        hidden = [] if self.backbone == "sgc" else [settings.width] * (settings.layers - 1)
        self.width = width = [*hidden, classes][0]
        later = {"gat": GATConv, "sage": SAGEConv}.get(self.backbone, nn.Linear)
        self.later = nn.ModuleList(itertools.starmap(later, itertools.pairwise([*hidden, classes])))
        if self.backbone == "appnp":
            self.spread = APPNP(K=10, alpha=0.1, cached=True)
        elif self.backbone == "sage":
            self.first = SAGEConv(width, width)
            self.first.lin_l = self.first.lin_r = nn.Identity()
        elif self.backbone == "gat":
            heads = math.gcd(width, GAT_HEADS) if hidden else 1
            self.first = GATConv(width, width // heads, heads, bias=False)
            self.first.lin = nn.Identity()
        else:
            self.first = SGConv(width, width, K=settings.layers)
            self.first.lin = nn.Identity()

    def forward(
        self, mapped: Tensor, bias: Tensor, edges: Tensor, random: torch.Generator | None
    ) -> Tensor:
        is_appnp = self.backbone == "appnp"
        # GraphSAGE maps the features twice: for the neighbours, and for the node itself.
        inputs = tuple(mapped.chunk(2, dim=1)) if self.backbone == "sage" else mapped
        state: Tensor = bias + (mapped if is_appnp else self.first(inputs, edges))
        for layer in self.later:
            state = dropout(state.relu(), random)
            state = layer(state) if is_appnp else layer(state, edges)
        return self.spread(state, edges) if is_appnp else state


class PygBackbone:
    """The backbones `gat`, `sage`, `sgc` and `appnp`."""

    def __init__(
        self, tensors: GraphTensors, settings: Settings, train: np.ndarray, validation: np.ndarray
    ):
        self.features = tensors.features(settings.row_norm)
        self.edges = tensors.tensor(np.stack(tensors.adjacency.nonzero()).astype(np.int64))
        self.train, self.validation = tensors.tensor(train), tensors.tensor(validation)
        # PyG draws first weights from torch's global generator, which belongs to the caller.
        with torch.random.fork_rng(devices=[]):
            torch.set_rng_state(generator(settings.seed, "pyg", torch.device("cpu")).get_state())
            self.layers = _Layers(settings, tensors.outputs).to(tensors.device)
        width = self.layers.width
        sizes = [self.features.shape[1], width * (2 if settings.backbone == "sage" else 1)]
        first = glorot_layers(sizes, stream(settings.seed, "base weights"))
        self.first_weights = tensors.weights(first | {"layer1.bias": np.zeros(width)})
        self.first_weights |= {name: one.detach() for name, one in self.layers.named_parameters()}

    def logits(self, weights: Weights) -> Tensor:
        """Return (nodes, classes) logits, without dropout."""
        return self._apply(self.features @ weights["layer1.weight"], weights, None)

    def train_and_validation(
        self, weights: Weights, random: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Return the train nodes' logits with dropout, and the validation nodes' without."""
        mapped = self.features @ weights["layer1.weight"]
        with torch.no_grad():
            validation = self._apply(mapped, weights, None)[self.validation]
        return self._apply(mapped, weights, random)[self.train], validation

    def _apply(self, mapped: Tensor, weights: Weights, random: torch.Generator | None) -> Tensor:
        named = {name: weights[name] for name, _ in self.layers.named_parameters()}
        inputs = (mapped, weights["layer1.bias"], self.edges, random)
        return torch.func.functional_call(self.layers, named, inputs)
