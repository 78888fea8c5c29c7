"""The graph that everything else works on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from rcp_core.base import notebook
from rcp_core.base.arrays import as_array, is_tensor
from rcp_core.base.errors import RcpError
from rcp_core.data.building import (
    MASKS,
    check_homogeneous,
    checked_values,
    feature_rows,
    masked_parts,
    undirected,
)
from rcp_core.data.columns import Column, listing
from rcp_core.data.encoding import AdjacencyEncoder, ColumnEncoder, Encoder, MatrixEncoder
from rcp_core.data.labels import as_texts, encode_labels
from rcp_core.data.matrices import blocks_of
from rcp_core.data.sealing import is_sealed, seal, sealed_copy
from rcp_core.data.split import UNLABELLED, is_known

if TYPE_CHECKING:
    import networkx as nx

OPTIONAL_ARRAYS = ("given_parts", "times", "own_output", "trained", "values")
OPTIONAL_MATRICES = ("links", "text")
ARRAYS = ("adjacency", "features", "labels", "node_ids", *OPTIONAL_MATRICES, *OPTIONAL_ARRAYS)


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph with a feature row for each node and a class or a number for some or all.

    Make one with `load_graph`, `read_graph` or one of the `from_` methods. Its arrays are
    read-only, and are not shared with those that it was made from.

    Example:
        >>> Graph.from_edges([(0, 1), (1, 2)], ["oak", None, "pine"])
        Graph('graph', 3 nodes, 2 edges, 2 classes)
    """

    name: str
    adjacency: sparse.csr_array  # (nodes, nodes), symmetric, ones, no self-loops
    features: sparse.csr_array  # (nodes, features) float32
    labels: np.ndarray  # (nodes,) positions in class_names, or UNLABELLED; 0 for a known value
    class_names: tuple[str, ...]
    node_ids: np.ndarray  # (nodes,) text
    notes: tuple[str, ...] = ()  # what was cleaned up on the way in
    _: KW_ONLY
    values: np.ndarray | None = None  # (nodes,) the number to predict, NaN where it is unknown
    # The rest is internal.
    given_parts: np.ndarray | None = None  # (nodes,) of Part: the user's own split
    times: np.ndarray | None = None  # (nodes,) float64, NaN where unknown
    is_dated: bool = False  # whether the times were dates, and are years with a fraction
    # Only the method `auto` reads these two. `links` is (nodes, nodes): each edge's weight from its
    # source to its target, if the user asked for weights or direction. `text` is (nodes, words).
    links: sparse.csr_array | None = None
    text: sparse.csr_array | None = None
    typed_ids: pd.Series | None = None  # each id as the caller held it, by its text
    text_encoder: ColumnEncoder | None = None
    suggestions: tuple[str, ...] = ()  # what the files seem to hold, and a flag would put to use
    encoder: Encoder | None = None  # how the features were made
    vocabulary: tuple[str, ...] = ()  # the word that each feature stands for, if that is known
    raw: Mapping[str, Column] | None = None  # the columns of the file that it was read from
    read_with: Mapping[str, Any] = field(default_factory=dict)  # the columns of ids and labels
    # The output of a user's own model, if the graph was read with one.
    own_output: np.ndarray | None = None  # float64 probabilities, or the columns of `Estimates`
    trained: np.ndarray | None = None  # (nodes,) bool: its label went into that model
    as_base: bool = False  # whether some labels are kept back for conformal training on top of it

    def __post_init__(self) -> None:
        if self.values is not None:  # hiding a node's label hides its value, and the reverse
            known = is_known(self.values) & is_known(self.labels)
            vars(self)["values"] = np.where(known, self.values, np.nan)
            vars(self)["labels"] = np.where(known, 0, UNLABELLED)
        for name in ARRAYS:
            vars(self)[name] = sealed_copy(getattr(self, name))

    @property
    def num_nodes(self) -> int:
        """The number of nodes, labelled or not."""
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        """The number of edges, where each undirected edge counts once."""
        return self.adjacency.nnz // 2

    @property
    def num_classes(self) -> int:
        """The number of classes, which is 0 if a number is to be predicted."""
        return len(self.class_names)

    @property
    def targets(self) -> np.ndarray:
        """Internal: what is to be predicted, which is the `values` or else the `labels`."""
        return self.labels if self.values is None else self.values

    def with_targets(self, targets: np.ndarray) -> "Graph":
        """Internal: return the same graph with other `targets` of the same kind."""
        if self.values is None:
            return replace(self, labels=targets)
        return replace(self, values=targets, labels=np.zeros(len(targets), int))

    @property
    def nbytes(self) -> int:
        """About how much memory it keeps alive."""
        raw = sum(column.nbytes for column in (self.raw or {}).values())
        held = self.labels.nbytes + self.node_ids.nbytes + raw
        output = 0 if self.own_output is None else self.own_output.nbytes
        more = sum(matrix.nnz for matrix in self.optional_matrices.values())
        return 12 * (self.adjacency.nnz + self.features.nnz + more) + held + output

    @property
    def own_ids(self) -> pd.Index:
        """The ids in the type that the caller gave them in. Those from a file are text."""
        typed = self.typed_ids
        if typed is None or (rows := typed.index.get_indexer(self.node_ids)).min() < 0:
            return pd.Index(self.node_ids)
        return pd.Index(typed.array[rows], tupleize_cols=False)

    @property
    def optional_matrices(self) -> dict[str, sparse.csr_array]:
        """Those of `links` and `text` that the graph has, by name."""
        return {name: one for name in OPTIONAL_MATRICES if (one := getattr(self, name)) is not None}

    @property
    def is_for_training(self) -> bool:
        """Whether any label is kept back for training. A user's own model may need none."""
        return self.own_output is None or self.as_base

    @property
    def in_own_model(self) -> np.ndarray:
        """(nodes,) bool: those whose labels trained the user's own model, and never calibrate."""
        return np.zeros(self.num_nodes, bool) if self.trained is None else self.trained

    def reordered(self, order: np.ndarray) -> "Graph":
        """Return a graph of only the data that a model reads, with the nodes in another order."""
        adjacency, features = seal(self.adjacency[order][:, order]), seal(self.features[order])
        labels, ids = seal(self.labels[order]), seal(self.node_ids[order])
        links = None if self.links is None else seal(self.links[order][:, order])
        text = None if self.text is None else seal(self.text[order])
        graph = Graph(
            self.name,
            adjacency,
            features,
            labels,
            self.class_names,
            ids,
            values=None if self.values is None else self.values[order],
            links=links,
            text=text,
            typed_ids=self.typed_ids,
        )
        if self.own_output is None:
            return graph
        rows, trained = seal(self.own_output[order]), self.in_own_model[order]
        return replace(graph, own_output=rows, trained=trained, as_base=self.as_base)

    @property
    def fingerprint(self) -> str:
        """A hash of all that training reads. Names and ids are left out: they change no result."""
        self._check_unchanged()
        return self._fingerprints[1]

    @property
    def plain_fingerprint(self) -> str:
        """The fingerprint without `links` and `text`, for the methods that read neither."""
        self._check_unchanged()
        return self._fingerprints[0]

    @cached_property
    def _fingerprints(self) -> tuple[str, str]:
        plain = self.fingerprint_with(self.targets)
        digest = hashlib.sha256(plain.encode())
        for name, matrix in self.optional_matrices.items():
            places = np.concatenate([matrix.shape, matrix.indptr, matrix.indices]).astype("<i8")
            digest.update(name.encode() + places.tobytes() + matrix.data.astype("<f4").tobytes())
        return plain, digest.hexdigest()[:32] if self.optional_matrices else plain

    def _check_unchanged(self) -> None:
        """Refuse a graph whose sparse arrays were swapped for others, as in `features.data = …`."""
        for name in ARRAYS:
            if not is_sealed(getattr(self, name)):
                raise RcpError(
                    f"The graph's `{name}` was changed after the graph was made, so stored results "
                    "could be mistaken for its own. Make a new graph with Graph.from_edges."
                )

    def fingerprint_with(self, targets: np.ndarray) -> str:
        """The plain fingerprint that it would have with these targets."""
        self._check_unchanged()
        digest = self._unlabelled_hash.copy()
        for content in (
            targets.astype(f"<{targets.dtype.kind}8").tobytes(),
            *self._further_content(),
        ):
            digest.update(content)
        return digest.hexdigest()[:32]

    @cached_property
    def _unlabelled_hash(self) -> "hashlib._Hash":
        digest = hashlib.sha256(json.dumps([self.features.shape, self.num_classes]).encode())
        for matrix in (self.adjacency, self.features):
            digest.update(matrix.indptr.astype("<i8").data)
            for entries in blocks_of(matrix.nnz, 1):
                digest.update(matrix.indices[entries].astype("<i8").data)
        digest.update(np.ascontiguousarray(self.features.data, "<f4").data)
        return digest

    def _further_content(self) -> Iterator[bytes]:
        if self.own_output is not None:
            yield self.own_output.astype("<f8").tobytes()
            yield self.in_own_model.tobytes() + bytes([self.as_base])
        if self.given_parts is not None:
            yield b"parts" + self.given_parts.astype("u1").tobytes()
        if self.times is not None:
            yield b"times" + self.times.astype("<f8").tobytes()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the unfinished hash, which Dask and `copy` cannot pickle."""
        self._check_unchanged()
        return {name: value for name, value in vars(self).items() if name != "_unlabelled_hash"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Seal the arrays again: NumPy's copies are writable, and the fingerprint came along."""
        vars(self).update(state)
        for name in ARRAYS:
            seal(state[name])

    def __repr__(self) -> str:
        target = f"{self.num_classes} classes" if self.class_names else "a number to predict"
        return f"Graph({self.name!r}, {self.num_nodes} nodes, {self.num_edges} edges, {target})"

    def _repr_html_(self) -> str:
        labelled = np.count_nonzero(self.labels >= 0)
        facts = {
            "Nodes": f"{self.num_nodes:,}, of which {labelled:,} have a label",
            "Edges": f"{self.num_edges:,}",
            "To predict": listing(self.class_names, 20) or "a number",
        }
        notes = {"How it was read": ". ".join(self.notes)} if self.notes else {}
        return notebook.summary(f"The graph {self.name!r}", facts | notes)

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        labels: ArrayLike | Sequence[Any] | None = None,
        features: Any = None,
        *,
        values: ArrayLike | None = None,
        class_names: Sequence[str] | None = None,
        node_ids: ArrayLike | None = None,
        unknown: str | Sequence[str] | None = None,
        name: str = "graph",
    ) -> "Graph":
        """Build a graph from arrays.

        Args:
            edges: (edges, 2) node positions. Direction, repeats and self-loops are dropped.
            labels: One for each node: any values. None, a mark such as "NA", or a negative whole
                number means "no label", unless the classes are -1 and 1. With `class_names` they
                are positions in it.
            features: (nodes, features), dense or sparse. Without, a node's row of A + I stands in.
            values: In place of `labels`, a number to predict for each node, or NaN.
            class_names: The classes, in order.
            node_ids: An id for each node. A predictor finds its nodes again by these.
            unknown: Further labels that mean "no label". With "" among them, no other does.
            name: What results call the graph.

        Returns:
            The graph.

        Example:
            >>> Graph.from_edges([(0, 1), (1, 0)], [1, 0], class_names=["no", "yes"]).num_edges
            1
        """
        given: tuple[Any, ...] = edges, labels, features, node_ids
        edges, labels, features, node_ids = (
            as_array(one) if is_tensor(one) else one for one in given
        )
        if (labels is None) == (values is None):
            raise RcpError("Give either labels, which are classes, or values, which are numbers.")
        if values is None:
            codes, names, on_labels = encode_labels(labels, class_names, as_texts(unknown))
        else:
            values = checked_values(values)
            codes, names, on_labels = np.zeros(len(values), int), (), []
        adjacency, on_edges = undirected(np.asarray(edges), len(codes))
        ids = seal(np.asarray(np.arange(len(codes)) if node_ids is None else node_ids).astype(str))
        if ids.shape != codes.shape or not pd.Index(ids).is_unique:
            raise RcpError(f"Each of the {len(codes)} nodes needs an id of its own.")
        if features is None:
            rows = feature_rows(adjacency + sparse.eye_array(len(codes)), len(codes))
            encoder: Encoder = AdjacencyEncoder(ids)
        else:
            rows = feature_rows(features, len(codes))
            encoder = MatrixEncoder(rows.shape[1])
        arrays = seal(adjacency), seal(rows), seal(codes.astype(np.int64))
        notes = (*on_edges, *on_labels)
        graph = cls(name, *arrays, tuple(names), ids, notes, values=values, encoder=encoder)
        is_typed = node_ids is not None and np.asarray(node_ids).dtype.kind in "iu"
        return graph._with_ids(node_ids) if is_typed else graph

    def _with_ids(self, ids: Any) -> "Graph":
        typed = pd.Index(ids, tupleize_cols=False, copy=True)
        return replace(self, typed_ids=pd.Series(typed, pd.Index(self.node_ids, dtype=object)))

    @classmethod
    def from_pyg(cls, data: Any, *, name: str = "graph", masks: bool = False) -> "Graph":
        """Read `edge_index`, `x` and `y` of a PyG `Data`.

        Args:
            data: The graph. A negative `y` means "unknown".
            name: What results call the graph.
            masks: Take its `train_mask`, `val_mask`, `calib_mask` and `test_mask` as the split.

        Returns:
            The graph, whose ids are the nodes' positions.

        Example:
            >>> from torch_geometric.datasets import KarateClub
            >>> Graph.from_pyg(KarateClub()[0])
            Graph('graph', 34 nodes, 78 edges, 4 classes)
        """
        check_homogeneous(data)
        if data.y is None or data.edge_index is None:
            raise RcpError("The PyG graph needs both `edge_index` and node classes in `y`.")
        labels = as_array(data.y).squeeze()
        features = None if data.x is None else as_array(data.x)
        if features is not None and labels.size != len(features) and labels.ndim < 2:
            raise RcpError(
                f"`y` has {labels.size:,} classes for the {len(features):,} nodes of `x`. Give one "
                "for each node, with -1 where it is unknown."
            )
        graph = cls.from_edges(as_array(data.edge_index).T, labels, features, name=name)
        notes = list(graph.notes)
        if not masks and any(f"{prefix}_mask" in data for prefix in MASKS):
            notes.append("Masks ignored; masks=True takes them as the split")
        if "edge_weight" in data or "edge_attr" in data:
            notes.append("Edge weights and attributes ignored")
        parts = masked_parts(data, len(labels)) if masks else None
        return replace(graph, given_parts=parts, notes=tuple(notes))._with_ids(range(len(labels)))

    @classmethod
    def from_networkx(
        cls,
        graph: "nx.Graph[Any]",
        label: str,
        *,
        features: Sequence[str] = (),
        unknown: str | Sequence[str] | None = None,
        name: str = "graph",
    ) -> "Graph":
        """Read a networkx graph.

        Args:
            graph: Its nodes become the ids.
            label: The node attribute that holds the class.
            features: Node attributes that hold numbers or vectors.
            unknown: As for `from_edges`.
            name: What results call the graph.

        Returns:
            The graph.

        Example:
            >>> import networkx
            >>> Graph.from_networkx(networkx.karate_club_graph(), "club").class_names
            ('Mr. Hi', 'Officer')
        """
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
            unknown=unknown,
            name=name,
        )._with_ids(list(graph))
