"""The graph that everything else works on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from rcp_core.errors import RcpError

if TYPE_CHECKING:
    import networkx as nx

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Model:
    """The output of a user's own model, which takes the base model's place."""

    probabilities: np.ndarray  # (nodes, classes) float64
    trained: np.ndarray  # (nodes,) bool: its label went into the model, so it never calibrates
    as_base: bool  # whether some labels are kept back for conformal training


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph with a feature row for each node and a class for some or all.

    Make one with `load_graph`, `read_graph` or one of the `from_` methods.
    """

    name: str
    adjacency: sparse.csr_array  # (nodes, nodes), symmetric, ones, no self-loops
    features: sparse.csr_array  # (nodes, features) float32
    labels: np.ndarray  # (nodes,) positions in class_names, or UNLABELLED
    class_names: tuple[str, ...]
    node_ids: np.ndarray  # (nodes,) text
    notes: tuple[str, ...] = ()  # what was cleaned up on the way in
    model: Model | None = None  # internal

    @property
    def num_nodes(self) -> int:
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        """Each undirected edge counts once."""
        return self.adjacency.nnz // 2

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that training reads. Names and ids are left out: they change no result."""
        digest = hashlib.sha256(json.dumps([self.features.shape, self.num_classes]).encode())
        for matrix in (self.adjacency, self.features):
            digest.update(matrix.indptr.astype("<i8"))
            digest.update(matrix.indices.astype("<i8"))
        digest.update(self.features.data.astype("<f4"))
        digest.update(self.labels.astype("<i8").data)
        if self.model:
            digest.update(self.model.probabilities.astype("<f8").tobytes())
            digest.update(self.model.trained.tobytes() + bytes([self.model.as_base]))
        return digest.hexdigest()[:32]

    def __repr__(self) -> str:
        return (
            f"Graph({self.name!r}, {self.num_nodes} nodes, {self.num_edges} edges, "
            f"{self.num_classes} classes)"
        )

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        labels: ArrayLike | Sequence[Any],
        features: Any = None,
        *,
        class_names: Sequence[str] | None = None,
        node_ids: ArrayLike | None = None,
        name: str = "graph",
    ) -> "Graph":
        """Build a graph from (edges, 2) node positions and one label for each node.

        Labels are any values, with None for "unknown". With `class_names` they are positions in
        it, with -1 for "unknown". Without features, a node's row of A + I stands in.
        """
        codes, names = _encode(labels, class_names)
        adjacency, notes = _undirected(np.asarray(edges), len(codes))
        if features is None:
            features = adjacency + sparse.eye_array(len(codes))
        ids = np.asarray(np.arange(len(codes)) if node_ids is None else node_ids).astype(str)
        if ids.shape != codes.shape or not pd.Index(ids).is_unique:
            raise RcpError(f"Each of the {len(codes)} nodes needs an id of its own.")
        return cls(name, adjacency, _feature_rows(features, len(codes)), codes, names, ids, notes)

    @classmethod
    def from_pyg(cls, data: Any, *, name: str = "graph") -> "Graph":
        """Read `edge_index`, `x` and `y` of a PyG `Data`. A negative `y` means "unknown"."""
        if data.y is None or data.edge_index is None:
            raise RcpError("The PyG graph needs both `edge_index` and node classes in `y`.")
        classes = data.y.detach().cpu().numpy().squeeze()
        features = None if data.x is None else data.x.detach().cpu().to_dense().numpy()
        labels = np.where(classes >= 0, classes, np.array(None))
        return cls.from_edges(data.edge_index.cpu().numpy().T, labels, features, name=name)

    @classmethod
    def from_networkx(
        cls,
        graph: "nx.Graph[Any]",
        label: str,
        *,
        features: Sequence[str] = (),
        name: str = "graph",
    ) -> "Graph":
        """Read classes from the node attribute `label`, and numbers or vectors from `features`."""
        attributes = [values for _, values in graph.nodes(data=True)]
        known = sorted({str(key) for values in attributes for key in values})
        if label not in known:
            raise RcpError(f"No node has the attribute {label!r}. They have: {', '.join(known)}.")
        try:
            rows = [np.hstack([node[key] for key in features]) for node in attributes if features]
            matrix = np.array(rows, dtype=np.float32) if features else None
        except (KeyError, ValueError) as error:
            raise RcpError(f"Every node needs numbers in each of {list(features)}.") from error
        position = {node: index for index, node in enumerate(graph)}
        return cls.from_edges(
            [(position[source], position[target]) for source, target in graph.edges()],
            [values.get(label) for values in attributes],
            matrix,
            node_ids=[str(node) for node in graph],
            name=name,
        )


def _encode(labels: Any, names: Sequence[str] | None) -> tuple[np.ndarray, tuple[str, ...]]:
    if np.ndim(labels) != 1:
        raise RcpError(f"Give one class for each node, not an array of shape {np.shape(labels)}.")
    if names is None:
        codes, values = pd.factorize(np.asarray(labels, dtype=object), sort=True)
        names = [str(value) for value in values]
    else:
        codes = np.asarray(labels)
        if not np.isin(codes, np.arange(UNLABELLED, len(names))).all():
            raise RcpError(f"With {len(names)} class names, labels run from 0 to {len(names) - 1}.")
    if len(names) < 2:
        raise RcpError(f"Classification needs at least two classes; this graph has {len(names)}.")
    return codes.astype(np.int64), tuple(names)


def _undirected(edges: np.ndarray, nodes: int) -> tuple[sparse.csr_array, tuple[str, ...]]:
    if edges.size == 0:
        edges = np.empty((0, 2), dtype=np.int64)
    if edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu":
        raise RcpError(f"Edges are pairs of whole numbers, of shape (edges, 2), not {edges.shape}.")
    if edges.size and not 0 <= edges.min() <= edges.max() < nodes:
        raise RcpError(f"An edge ends outside the nodes, which run from 0 to {nodes - 1}.")
    links = edges[edges[:, 0] != edges[:, 1]].astype(np.int32)
    directed = sparse.csr_array((np.ones(len(links), bool), tuple(links.T)), shape=(nodes, nodes))
    adjacency = sparse.csr_array(directed + directed.T, dtype=np.float32)
    adjacency.sort_indices()
    counts = {
        "Self-loops dropped": len(edges) - len(links),
        "Repeated or reversed edges merged": len(links) - adjacency.nnz // 2,
    }
    return adjacency, tuple(f"{what}: {count:,}" for what, count in counts.items() if count)


def _feature_rows(features: Any, nodes: int) -> sparse.csr_array:
    matrix = sparse.csr_array(features, dtype=np.float32, copy=True)
    if matrix.ndim != 2 or matrix.shape[0] != nodes or matrix.shape[1] == 0:
        raise RcpError(f"Features need the shape ({nodes}, features), not {matrix.shape}.")
    if not np.isfinite(matrix.data).all():
        raise RcpError("Features must be finite numbers; some are infinite or missing.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
