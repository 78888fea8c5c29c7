"""Tables, arrays and graphs that the caller holds in memory. They become what a file would."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rcp_core.base.arrays import as_array, is_tensor
from rcp_core.base.errors import RcpError
from rcp_core.data.building import check_homogeneous
from rcp_core.data.columns import Column, plain
from rcp_core.data.graph import Graph
from rcp_core.io.reading import arrays, markup
from rcp_core.io.reading.files import File
from rcp_core.io.reading.header import ID_NAMES
from rcp_core.io.reading.layouts import Links
from rcp_core.io.reading.limits import COMMAND_LINE
from rcp_core.io.reading.sources import ROW_NUMBERS, Source
from rcp_core.io.reading.tables import Table, of_frame, typed_column

TRAINED = "trained"
PYG_TRAINED = ("train_mask", "val_mask")


@dataclass(frozen=True, eq=False)
class Held(File):
    """Stands where a file would. Its name is that of the argument."""

    value: Any = None

    @classmethod
    def of(cls, argument: str, value: Any) -> "Held":
        """Wrap a caller's value."""
        return cls(argument, argument.encode(), COMMAND_LINE, value=value)


def is_pyg(value: object) -> bool:
    """Whether this is one of PyG's graphs."""
    return any(
        one.__module__.startswith("torch_geometric.data.data") for one in type(value).__mro__
    )


def is_networkx(value: object) -> bool:
    """Whether this is one of networkx's graphs."""
    return any(one.__module__ == "networkx.classes.graph" for one in type(value).__mro__)


def table_of(held: Held, rows_are: str) -> Table:
    """Read a DataFrame as a Parquet file is read, and an array or a tensor as a .npy file is."""
    value = held.value.to_frame() if isinstance(held.value, pd.Series) else held.value
    if isinstance(value, pd.DataFrame):
        held.check(rows_are, len(value))
        held.check("columns", value.shape[1])
        held.check("cells", value.size)
        return of_frame(held, _without_tensors(_with_its_ids(value, rows_are)))
    if not (is_tensor(value) or sparse.issparse(value) or isinstance(value, np.ndarray | list)):
        raise RcpError(
            f"{held.name} takes a path, a DataFrame, an array, a sparse matrix or a tensor, not "
            f"{type(value).__name__}."
        )
    held.check("cells", len(value) if isinstance(value, list) else np.prod(value.shape, dtype=int))
    array = _array(held, value)
    if array.ndim not in (1, 2) or not array.size:
        raise RcpError(f"{held.name} takes rows and columns, not the shape {array.shape}.")
    return arrays.table_of_arrays(held, {"": array}, {"": array.shape}, rows_are)


def _array(held: Held, value: Any) -> np.ndarray:
    try:
        return as_array(value)
    except ValueError as error:
        raise RcpError(f"The rows of {held.name} must all have the same length.") from error


def _with_its_ids(frame: pd.DataFrame, rows_are: str) -> pd.DataFrame:
    """An index may hold the ids. Beside a column of ids, numbers in it are what a filter left."""
    index, names = frame.index, [plain(str(name)) for name in frame.columns]
    has_ids = rows_are == "edges" or any(one in ID_NAMES or one.endswith("_id") for one in names)
    counts_rows = index.equals(pd.RangeIndex(len(index))) or (has_ids and index.dtype.kind in "iu")
    is_idle = index.name in frame.columns or (counts_rows and not index.name)
    return frame.reset_index(drop=is_idle, allow_duplicates=True)


def _without_tensors(frame: pd.DataFrame) -> pd.DataFrame:
    """A tensor in a cell is a vector, as an array is."""
    for at, (_, column) in enumerate(frame.items()):
        if column.dtype == object and column.dropna().head(1).map(is_tensor).any():
            frame.isetitem(at, column.map(lambda one: as_array(one) if is_tensor(one) else one))
    return frame


def links_of(held: Held) -> Links | None:
    """Read a PyG graph's edges or a sparse adjacency matrix. Anything else is a table."""
    value = held.value
    if is_pyg(value):
        if value.edge_index is None:
            raise RcpError(f"The PyG graph in {held.name} has no edge_index.")
        held.check("edges", value.edge_index.shape[1])
        pairs = as_array(value.edge_index).T
        if pairs.size and not 0 <= pairs.min() <= pairs.max() < value.num_nodes:
            raise RcpError(f"An edge of {held.name} ends outside its {value.num_nodes:,} nodes.")
        return Links(held.name, pairs, value.num_nodes)
    if is_tensor(value) and str(value.layout) != "torch.strided":
        entries = value.detach().cpu().to_sparse_coo().coalesce()
        value = sparse.coo_array(
            (as_array(entries.values()), as_array(entries.indices())), value.shape
        )
    if not sparse.issparse(value):
        return None
    held.check("edges", value.nnz)
    if value.ndim != 2 or value.shape[0] != value.shape[1]:
        raise RcpError(f"As a sparse matrix, {held.name} must be square, not {value.shape}.")
    return Links(held.name, np.column_stack(value.nonzero()), value.shape[0])


def column_of(held: Held, model: Table) -> Column:
    """Read one value for each of a model's rows, such as its label. A PyG graph gives its `y`."""
    value = held.value.y if is_pyg(held.value) else held.value
    is_typed = isinstance(value, pd.Series | pd.Categorical | list)
    values = pd.Series(value).reset_index(drop=True) if is_typed else _array(held, value)
    if values.ndim not in (1, 2) or len(values) != len(model.rows):
        raise RcpError(
            f"{held.name} takes one value for each of the {len(model.rows):,} rows of "
            f"{model.name}, not the shape {values.shape}."
        )
    if not isinstance(values.dtype, np.dtype) or values.dtype == object:
        return typed_column(held, held.name, np.ravel(values) if values.ndim > 1 else values)
    return arrays.array_column(held, held.name, np.asarray(values), len(values), marked=True)


def trained_by_masks(*given: object) -> np.ndarray | None:
    """Return the rows that the masks of any PyG graph among these say trained a model."""
    found = (getattr(one, name, None) for one in given if is_pyg(one) for name in PYG_TRAINED)
    masks = [as_array(mask).astype(bool).squeeze() for mask in found if mask is not None]
    if any(mask.ndim > 1 for mask in masks):
        raise RcpError("The PyG graph's masks hold several splits. Give your model's as trained=.")
    return np.logical_or.reduce(masks) if masks else None


def graph_source(held: Held) -> Source:
    """Read a whole graph: PyG's as its npz file would be read, or one of networkx."""
    if is_networkx(graph := held.value):
        return _networkx_source(held)
    if not is_pyg(graph):
        raise RcpError(
            f"graph takes a path, PyG's Data or a networkx graph, not {type(graph).__name__}. Give "
            "tables as nodes= and edges=."
        )
    check_homogeneous(graph)
    named = {
        key: as_array(one).copy()
        for key, one in graph.items()
        if is_tensor(one) and "mask" not in key
    }
    source = arrays.of_arrays(held, named, {key: one.shape for key, one in named.items()})
    has_masks = any("mask" in key for key in graph.to_dict())
    return replace(source, notes=source.notes + ("Masks ignored",) * has_masks)


def _networkx_source(held: Held) -> Source:
    """Read a networkx graph as its GraphML file would be read."""

    def record(values: dict[Any, Any]) -> dict[str, Any]:
        arrays = {key: as_array(one).tolist() for key, one in values.items() if _is_array(one)}
        return {str(key): one for key, one in (values | arrays).items()}

    graph = held.value
    held.check("nodes", len(graph))
    held.check("edges", graph.number_of_edges())
    nodes = [(node, record(values)) for node, values in graph.nodes(data=True)]
    edges = [record(more) | {"source": a, "target": b} for a, b, more in graph.edges(data=True)]
    return markup.source_of(held, nodes, edges)


def _is_array(value: object) -> bool:
    return is_tensor(value) or isinstance(value, np.ndarray | np.generic | tuple)


def _ids_as_held(graph: Graph, nodes: Any) -> pd.Series | None:
    name = graph.read_with.get("id_column")
    if is_networkx(nodes):
        return pd.Series(pd.Index(list(nodes), tupleize_cols=False)) if name == "id" else None
    if name in ROW_NUMBERS and not isinstance(nodes, str | os.PathLike):
        return pd.Series(graph.node_ids.astype(np.int64))
    if isinstance(nodes, pd.DataFrame):
        columns = _with_its_ids(nodes, "nodes").items()
        return next((one for key, one in columns if str(key).strip() == name), None)
    return None


def with_typed_ids(graph: Graph, nodes: Any) -> Graph:
    """Remember each id as the caller holds it in `nodes`, unless that is a path."""
    if (ids := _ids_as_held(graph, nodes)) is None:
        return graph
    ids = ids.dropna()
    ids = ids.astype(ids.cat.categories.dtype) if ids.dtype == "category" else ids
    texts = typed_column(Held.of("ids", None), "", ids.reset_index(drop=True)).texts()
    typed = pd.Series(ids.array.copy(), pd.Index(texts, dtype=object))
    typed = typed[~typed.index.duplicated()]
    if len(unlisted := graph.node_ids[~np.isin(graph.node_ids, typed.index.to_numpy(str))]):
        more = pd.Series(unlisted, unlisted, object)
        if ids.dtype.kind in "iuf":  # nodes that only the edges name
            more = pd.to_numeric(more, errors="coerce", downcast="integer").fillna(more)
        typed = pd.concat([typed, more])
    return replace(graph, typed_ids=typed)
