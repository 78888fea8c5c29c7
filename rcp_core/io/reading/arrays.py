"""NumPy's and MATLAB's files, under the names that graph benchmarks give their arrays."""

import math
import struct
import zlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import Column, listing
from rcp_core.data.labels import unknown_numbers
from rcp_core.data.matrices import from_arrays
from rcp_core.io.reading.files import File, parsing
from rcp_core.io.reading.header import CLASS_NAMES
from rcp_core.io.reading.sources import ROW_NUMBER, Source
from rcp_core.io.reading.tables import Table, typed_column

EDGES = ("edges", "edge_index", "adj_indices", "network", "adjacency", "adj", "a", "w")
LABELS = ("node_labels", "labels", "label", "y", "group", "gnd", "class")
FEATURES = ("attr_data", "node_features", "attr_matrix", "x", "features", "feat", "attributes")
IDS = ("node_ids", "node_id", "ids", "id")
NOT_OF_NODES = ("adj_", "attr_", "edge_")  # prefixes of the arrays that are never columns
MAT_HEADER, MAT_COMPRESSED = 128, 15
Shapes = Mapping[str, tuple[int, ...]]


def read_npz(file: File) -> Source:
    """Read a whole graph from an npz file, without opening any pickle in it."""
    file.check_archive("arrays")
    with file.open() as stream, np.load(stream, allow_pickle=False) as arrays:
        return of_arrays(file, arrays, _shapes(file, arrays))


def _shapes(file: File, arrays: Any) -> Shapes:
    """Return the shapes of the arrays that are not pickles, without loading them."""
    shapes = {}
    for key in arrays:
        with arrays.zip.open(f"{key}.npy") as member:
            shape, kind = _header(member)
        if not kind.hasobject:
            shapes[key] = shape
        elif key in (_key(arrays, names) for names in (EDGES, LABELS, FEATURES)):
            raise RcpError(
                f"{file.name} holds {key!r} as a pickle, which is never opened. Save plain arrays "
                "of numbers or text."
            )
    return shapes


def _header(stream: Any) -> tuple[tuple[int, ...], np.dtype]:
    old = np.lib.format.read_magic(stream) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, kind = read(stream)
    return shape, kind


def read_mat(file: File) -> Source:
    """Read a whole graph from a MATLAB file, in the format that -v7 writes."""
    from scipy.io import loadmat, matlab, whosmat

    with file.open() as stream:
        if matlab.matfile_version(stream)[0] != 1:
            raise RcpError(f"{file.name} is in MATLAB's format 4 or 7.3. Save it with -v7.")
        file.check("arrays", _mat_bytes(stream))
        shapes = {name: shape for name, shape, _ in whosmat(stream)}
        file.check("nodes", max(shapes.get(_key(shapes, LABELS) or "", ()), default=0))
        arrays = loadmat(stream, squeeze_me=True, spmatrix=False)
    if (key := _key(shapes, EDGES[:2])) and arrays[key].min() > 0:
        arrays[key] = arrays[key] - 1  # MATLAB counts from 1
    return of_arrays(file, arrays, {name: np.shape(arrays[name]) for name in shapes})


def _mat_bytes(stream: Any) -> int:
    """Sum the unpacked sizes of the variables.

    Each starts with its type and size, and so does the inside of a compressed one.
    """
    stream.seek(MAT_HEADER - 2)
    tag, total = struct.Struct("<II" if stream.read(2) == b"IM" else ">II"), 0
    while head := stream.read(tag.size):
        kind, size = tag.unpack(head)
        end = stream.tell() + size
        if kind == MAT_COMPRESSED:
            size = tag.unpack(zlib.decompressobj().decompress(stream.read(1000), tag.size))[1]
        total += size
        stream.seek(end)
    return total


def _key(keys: Collection[str], names: tuple[str, ...]) -> str | None:
    return next((key for name in names for key in keys if key.casefold() == name), None)


def of_arrays(file: File, arrays: Mapping[str, Any], shapes: Shapes) -> Source:
    """Make a source from named arrays, in which each array with a value per node is a column.

    Only the feature matrix is used as features, unless the user names others.
    """
    edges, labels, features, ids = (_key(shapes, names) for names in (EDGES, LABELS, FEATURES, IDS))
    sized = [key for key in (labels, features, *shapes) if key and shapes[key] and key != edges]
    if not edges or not sized:
        raise RcpError(
            f"{file.name} needs edges (as edges, edge_index, adj_* or network), and classes (as "
            f"node_labels, labels, y or group). It has {listing(shapes)}."
        )
    shape = shapes[sized[0]]
    nodes = max(shape) if len(shape) == 2 and 1 in shape else shape[0]
    nodes = int(arrays["adj_shape"][0]) if edges == "adj_indices" and not labels else nodes
    file.check("nodes", nodes)
    matrix: Any = features and _features(file, arrays, shapes, features)
    if features and matrix.shape[0] != nodes:
        raise RcpError(
            f"{file.name} has {nodes:,} rows in {sized[0]!r} and {matrix.shape[0]:,} in "
            f"{features!r}. Give a class for each node, with -1 where it is unknown."
        )
    links = _links(file, arrays, shapes, edges, nodes)
    unread = (edges, features, "class_names")
    keys = [key for key in shapes if key not in unread and not key.startswith(NOT_OF_NODES)]
    keys = [key for key in keys if key == labels or math.prod(shapes[key]) == nodes in shapes[key]]
    file.check("numbers", sum(math.prod(shapes[key]) for key in keys))
    columns = [array_column(file, key, arrays[key], nodes, marked=key != ids) for key in keys]
    name = "features" if features == "attr_data" else str(features)
    columns += [Column.of_matrix(name, matrix)] if features else []
    stated = {
        "id_column": ids if ids in keys else ROW_NUMBER,
        "label_column": labels,
        "feature_columns": [name] if features else [],
    }
    names = np.ravel(arrays["class_names"]).astype(str).tolist() if "class_names" in shapes else []
    notes = ["Weights and direction ignored"]
    if ignored := [key for key in shapes if "mask" in key and key not in keys]:
        notes.append(f"Masks ignored, as they hold more than one split: {listing(ignored)}")
    return Source(
        file,
        Table.of(file.name, columns),
        links=links,
        stated=stated,
        class_names={str(at): one.strip() for at, one in enumerate(names)},
        notes=tuple(notes),
    )


def _features(file: File, arrays: Mapping[str, Any], shapes: Shapes, key: str) -> Any:
    if key == "attr_data":
        file.check("cells", 100 * int(arrays["attr_shape"][1]))  # each column gets a row of weights
        matrix = from_arrays(arrays, "attr")
    elif isinstance(arrays, dict) and sparse.issparse(arrays[key]):
        file.check("cells", 100 * int(shapes[key][1]))
        matrix = sparse.csr_array(arrays[key])
    else:
        file.check("numbers", math.prod(shapes[key]))
        matrix = arrays[key].reshape(shapes[key][0], -1)
    if matrix.dtype.kind not in "biuf":
        raise RcpError(f"The features in {key!r} of {file.name} must be numbers.")
    return matrix


def _links(file: File, arrays: Mapping[str, Any], shapes: Shapes, key: str, nodes: int) -> Any:
    """Return the (edges, 2) int32 positions of the edges' ends, from a list or a matrix."""
    if key.casefold() in EDGES[:2]:
        file.check("edges", math.prod(shapes[key]) // 2)
        ends = arrays[key]
        is_wide = len(ends) == 2 and (key == "edge_index" or ends.shape[-1] != 2)
        ends = ends.T if is_wide else ends
    else:
        file.check("edges" if key == "adj_indices" else "nodes", max(shapes[key]))
        matrix = from_arrays(arrays, "adj") if key == "adj_indices" else arrays[key]
        entries = matrix.nnz if sparse.issparse(matrix) else int(np.count_nonzero(matrix))
        file.check("edges", entries)
        if matrix.shape != (nodes, nodes):
            raise RcpError(f"{file.name} has {nodes:,} nodes, and {key!r} is {matrix.shape}.")
        ends = np.column_stack(matrix.nonzero())
    if ends.size and not 0 <= ends.min() <= ends.max() < nodes:
        raise RcpError(f"An edge ends outside the nodes, which run from 0 to {nodes - 1:,}.")
    if ends.dtype.kind == "f" and (ends % 1).any():
        raise RcpError(f"The edges in {key!r} of {file.name} must be whole numbers.")
    return ends.astype(np.int32, copy=False)


def array_column(file: File, key: str, values: Any, rows: int, marked: bool) -> Column:
    """Make a column from an array. If `marked`, a negative code stands for a blank class."""
    values = values.toarray() if sparse.issparse(values) else np.asarray(values)
    if values.size != rows:
        return Column.of_matrix(key, values.reshape(rows, -1).astype(float))
    values = values.ravel()
    if values.dtype.kind not in "iuf":
        return Column.of(key, values.astype(str))
    cells = pd.Series(pd.array(values.astype(values.dtype.kind + "8")))
    column = typed_column(file, key, cells)
    if not (marked and (values[unknown := unknown_numbers(values)] < 0).any()):
        return column
    return replace(typed_column(file, key, cells.mask(unknown)), with_negatives=column)


def read_array_table(file: File, rows_are: str) -> Table:
    """Read a .npy or .npz file as a table.

    A matrix's columns are numbered from 0. In an npz, its name goes before the number.
    """
    with parsing(file.name, file.suffix[1:]), file.open() as stream:
        if file.suffix == ".npz":
            file.check_archive("unpacked")
            arrays = np.load(stream, allow_pickle=False)
            shapes = {key: one for key, one in _shapes(file, arrays).items() if one}
        else:
            shapes = {"": _header(stream)[0]}
        if rows_are == "edges" and len(shapes) > 1:
            raise RcpError(f"{file.name} holds several arrays. Give it alone, as --graph.")
        file.check("cells", sum(map(math.prod, shapes.values())))
        arrays = arrays if "" not in shapes else {"": np.load(file.open(), allow_pickle=False)}
        return table_of_arrays(file, arrays, shapes, rows_are)


def table_of_arrays(file: File, arrays: Mapping[str, Any], shapes: Shapes, rows_are: str) -> Table:
    """Make a table from the longest of these arrays."""
    file.check(rows_are, rows := max(shape[0] for shape in shapes.values()))
    columns = []
    for key in (key for key, shape in shapes.items() if shape[0] == rows):
        matrix = arrays[key].reshape(rows, -1)
        matrix = matrix.T if rows_are == "edges" and rows == 2 else matrix
        file.check("columns", matrix.shape[1])
        for at, values in enumerate(matrix.T):
            name = key if key and matrix.shape[1] == 1 else f"{key}_{at}".lstrip("_")
            columns.append(array_column(file, name, values, len(values), name in CLASS_NAMES))
    table = Table.of(file.name, columns)
    return replace(table, headed=False) if rows_are == "edges" else table


def read_label_file(file: File, model: Table) -> Column:
    """Read the labels of a model's rows from an array, or from a text with one on each line."""
    rows = len(model.rows)
    with parsing(file.name, "a list of classes", file.encoding):
        if file.suffix == ".npy":
            file.check("cells", math.prod(_header(file.open())[0]))
            values = np.load(file.open(), allow_pickle=False)
        else:
            file.check("nodes", file.data.count(b"\n") - 1)
            lines = [line.strip().strip('"') for line in file.text()]
            values = np.array(lines[1:] if len(lines) == rows + 1 else lines, object)  # no header
        if len(values) != rows:
            raise RcpError(
                f"{file.name} has {len(values):,} labels for the {rows:,} rows of {model.name}."
            )
        return array_column(file, file.name, values, rows, marked=True)
