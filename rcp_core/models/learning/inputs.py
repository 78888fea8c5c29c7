"""All that a trainer is given. No pool label is among it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of, gcn_propagation, scale_rows, with_self_loops
from rcp_core.data.split import Split
from rcp_core.models.goals import Goal
from rcp_core.models.learning.constant import SPARSE_COST, DenseMatrix
from rcp_core.models.learning.patterns import Patterns, factors
from rcp_core.models.learning.sparse import SparseMatrix
from rcp_core.models.settings import Settings
from rcp_core.tasks import task_of

Features = DenseMatrix | SparseMatrix


class GraphTensors:
    """A graph's edges and features on a device, without its labels. Prepared once, on demand."""

    def __init__(self, graph: Graph, device: torch.device):
        self.device, self.task = device, task_of(graph)
        self.nodes = graph.num_nodes
        self.classes, self.outputs = graph.num_classes, self.task.network_outputs(graph)
        self.adjacency = graph.adjacency
        self.raw_features, self.links = graph.features, graph.links
        self.is_text, self._graph = np.zeros(graph.features.shape[1], bool), graph
        self._features: dict[str, SparseMatrix] = {}

    @cached_property
    def with_text(self) -> "GraphTensors":
        """The same graph, whose features are followed by those of the user's text."""
        if (text := self._graph.text) is None:
            return self
        own = self.raw_features
        if (own.data == 1).all():  # many ones would drown the text, whose rows have unit length
            own = scale_rows(own, "l2")
        joined = self.with_features(sparse.hstack([own, text], format="csr"))
        joined.is_text = np.arange(joined.raw_features.shape[1]) >= own.shape[1]
        return joined

    def with_features(self, features: sparse.csr_array) -> "GraphTensors":
        """The same graph, with other features."""
        other = GraphTensors(self._graph, self.device)
        other.raw_features = features
        return other

    @property
    def features_are_links(self) -> bool:
        """Whether the rows of A + I stand in for features, as they do in a graph that has none."""
        own = self._graph.features
        return (
            own.shape == self.adjacency.shape and not (own != with_self_loops(self.adjacency)).nnz
        )

    @cached_property
    def propagation(self) -> SparseMatrix:
        """The GCN's Â: the adjacency matrix with self-loops, normalised symmetrically."""
        return SparseMatrix(gcn_propagation(self.adjacency), self.device, symmetric=True)

    @cached_property
    def identity(self) -> SparseMatrix:
        """The identity matrix, which replaces `propagation` in a network that ignores edges."""
        return SparseMatrix(sparse.eye_array(self.nodes, format="csr"), self.device, symmetric=True)

    def features(self, norm: str) -> Features:
        """Return the scaled features, dense or sparse, whichever takes fewer operations.

        Dense ones are too large to keep, so each call makes them again.
        """
        raw = self.raw_features
        if self._sparse_pays(raw.nnz):
            return self.sparse_features(norm)
        dense = np.empty(raw.shape, np.float32)
        for rows in blocks_of(*raw.shape):
            dense[rows] = scale_rows(raw[rows], norm).toarray()
        return DenseMatrix(torch.as_tensor(dense, device=self.device))

    def patterns(self, norm: str) -> Patterns | None:
        """Return the features as `Patterns` if they are binary and that is faster, else None."""
        raw = self.raw_features
        if self._sparse_pays(raw.nnz) or not (raw.data == 1).all():
            return None
        shown, columns = factors(raw)
        if not self._sparse_pays(shown.nnz + columns.nnz):
            return None
        scales = sparse.diags_array(scale_rows(raw, norm).max(axis=1).toarray())
        return Patterns(scales @ shown, columns, self.device)

    def _sparse_pays(self, entries: int) -> bool:
        return bool(SPARSE_COST * entries < self.nodes * self.raw_features.shape[1])

    def sparse_features(self, norm: str) -> SparseMatrix:
        """Return the scaled features as a sparse matrix, which is kept for later calls."""
        if norm not in self._features:
            self._features[norm] = SparseMatrix(scale_rows(self.raw_features, norm), self.device)
        return self._features[norm]

    def tensor(self, array: np.ndarray) -> Tensor:
        """Copy an array to the device."""
        return torch.tensor(array, device=self.device)

    def weights(self, arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
        """Copy named arrays to the device, as float32."""
        return {name: self.tensor(np.asarray(one, np.float32)) for name, one in arrays.items()}

    def stack(
        self, members: Sequence["BatchMember"], part: Callable[["BatchMember"], np.ndarray]
    ) -> Tensor:
        """Stack one array from each member into a (members, ...) tensor."""
        return self.tensor(np.stack([part(member) for member in members]))


@dataclass(frozen=True, eq=False)
class BatchMember:
    """One of the models that a trainer fits side by side."""

    settings: Settings
    split: Split
    labels: np.ndarray  # or values, with those of the pool removed
    start: np.ndarray  # the logits of the method that this one starts from; empty if none
    evidence: np.ndarray | None = None  # that method's evidence, if it leaves any
    # The known nodes in the order of training, with −1 for one that this graph no longer has.
    order: np.ndarray | None = None
    start_weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    goal: Goal | None = None

    @cached_property
    def shuffled_known(self) -> tuple[np.ndarray, np.ndarray]:
        """The train and correction nodes in the seed's order, and their places in that order."""
        order = self.split.shuffled_known(self.settings.seed) if self.order is None else self.order
        return order[order >= 0], np.flatnonzero(order >= 0)
