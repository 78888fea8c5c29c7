"""npz files, in the two layouts that graph benchmarks are published in."""

import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.columns import Column, listing
from rcp_core.errors import RcpError
from rcp_core.graphs.encoding import MatrixEncoder, Scale, anchored
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import from_arrays
from rcp_core.reading.classes import label_notes, later_labels, read_labels
from rcp_core.reading.features import needs_anchor
from rcp_core.reading.files import File, parsing
from rcp_core.reading.tables import Table


def read_arrays(file: File, label_column: str | None, known: tuple[str, ...]) -> Graph:
    with parsing(file.name, "npz"):
        file.check_archive("unpacked")
        with np.load(io.BytesIO(file.data), allow_pickle=False) as arrays:
            return _graph(file, arrays, label_column, known)


def _graph(file: File, arrays: Any, label_column: str | None, known: tuple[str, ...]) -> Graph:
    listed = "edges" in arrays
    key = label_column or ("node_labels" if listed else "labels")
    if key not in arrays or not (listed or "adj_indices" in arrays):
        raise RcpError(
            f"{file.name} needs the arrays edges and {label_column or 'node_labels'}, or adj_* and "
            f"{label_column or 'labels'}. It has {listing(arrays)}."
        )
    pickled = {name for name in arrays if _header(arrays, name)[1].hasobject}
    if needed := pickled & {key, "edges", "node_features"}:
        raise RcpError(
            f"{file.name} holds {listing(needed)} as a pickle, which is never opened. Save plain "
            "arrays of numbers or text."
        )
    nodes = math.prod(_header(arrays, key)[0])
    file.check("nodes", nodes)
    ends = math.prod(_header(arrays, "edges" if listed else "adj_indices")[0])
    file.check("edges", ends // 2)  # a symmetric matrix, too, holds each edge twice
    labels, names = _labels(file, arrays[key], key, known)
    if "class_names" in arrays.keys() - pickled and names == list(map(str, range(len(names)))):
        given = arrays["class_names"].astype(str).tolist()
        names = given if len(set(given)) == len(given) == len(names) else names
    edges = arrays["edges"] if listed else np.column_stack(from_arrays(arrays, "adj").nonzero())
    edges = edges.T if listed and len(edges) == 2 != edges.shape[-1] else edges
    features = _features(file, arrays)
    graph = Graph.from_edges(edges, labels, features, class_names=names, name=file.name)
    if isinstance(features, np.ndarray) and np.count_nonzero(features) >= features.size / 2:
        graph = _scaled(graph, features)
    return replace(
        graph, notes=(*label_notes(labels, names), *graph.notes, "Weights and direction ignored")
    )


def _header(arrays: Any, key: str) -> tuple[tuple[int, ...], np.dtype]:
    """An array's shape and type, without loading it."""
    with arrays.zip.open(f"{key}.npy") as member:
        old = np.lib.format.read_magic(member) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, _, kind = read(member)
    return shape, kind


def _labels(
    file: File, values: np.ndarray, key: str, known: tuple[str, ...]
) -> tuple[np.ndarray, list[str]]:
    """A negative number, or NaN, means "unknown"."""
    if values.squeeze().ndim != 1:
        raise RcpError(f"{file.name} needs one class for each node, not {key} of {values.shape}.")
    values = values.squeeze()
    if values.dtype.kind in "if":
        values = np.where(values >= 0, np.char.mod("%.17g", values), "")
    table = Table(file.name, {key: Column.of(key, values.astype(str))}, np.arange(len(values)))
    if known and len(table.columns[key].values) < 2:
        return later_labels(table.columns[key], known)
    return read_labels(table, key, file.limits)


def _features(file: File, arrays: Any) -> sparse.csr_array | np.ndarray | None:
    if "attr_data" in arrays:
        file.check("cells", 100 * int(arrays["attr_shape"][1]))  # each column gets a row of weights
        return from_arrays(arrays, "attr")
    if not (key := next((one for one in ("node_features", "attr_matrix") if one in arrays), None)):
        return None
    file.check("cells", math.prod(_header(arrays, key)[0]))
    return arrays[key].reshape(len(arrays[key]), -1)


def _scaled(graph: Graph, dense: np.ndarray) -> Graph:
    encoder = MatrixEncoder(dense.shape[1], tuple(map(Scale.fit, dense.T)))
    features = encoder.encode_matrix(dense)
    if needs_anchor(features):
        features, encoder = anchored(features), replace(encoder, anchor=True)
    return replace(graph, features=features, encoder=encoder, raw=dense)
