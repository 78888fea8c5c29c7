"""Which nodes have the most alike features."""

import contextlib
from pathlib import Path

import numpy as np
from scipy import sparse

from rcp_core.cache import cache_dir, load_arrays, save_arrays
from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import from_arrays, scale_rows, to_arrays
from rcp_core.progress import Progress, silent

MOST_NODES = 100_000  # every pair is compared
PAIRS_AT_ONCE = 2**23
DENSE_ABOVE = 0.05


def check_size(graph: Graph) -> None:
    if graph.num_nodes > MOST_NODES:
        raise RcpError(
            f"SNAPS compares all pairs, of at most {MOST_NODES:,} nodes. Choose another score."
        )


def similar_path(graph: Graph, count: int) -> Path:
    return cache_dir() / "graphs" / f"{graph.fingerprint}-similar-{count}.npz"


def most_similar(graph: Graph, count: int) -> sparse.csr_array:
    """(nodes, nodes): a row has the positive cosines of its `count` most similar others."""
    check_size(graph)
    if arrays := load_arrays(similar_path(graph, count)):
        return from_arrays(arrays, "cosine")
    cosines = _search(graph, count, silent)
    with contextlib.suppress(RcpError):  # without a cache it is only searched again
        save_arrays(similar_path(graph, count), to_arrays(cosines, "cosine"))
    return cosines


def store_similar(graph: Graph, count: int, progress: Progress) -> None:
    """Search on behalf of another process, whose `most_similar` then only reads."""
    check_size(graph)
    save_arrays(similar_path(graph, count), to_arrays(_search(graph, count, progress), "cosine"))


def _search(graph: Graph, count: int, progress: Progress) -> sparse.csr_array:
    rows, count = scale_rows(graph.features, "l2"), min(count, graph.num_nodes - 1)
    nodes, is_full = rows.shape[0], rows.nnz > DENSE_ABOVE * np.prod(rows.shape)
    everyone, step = rows.toarray() if is_full else rows, max(1, PAIRS_AT_ONCE // nodes)
    columns, values = [], []
    for start in range(0, nodes, step):
        progress(f"node {start:,} of {nodes:,}", start / nodes)
        cosines = np.ascontiguousarray((everyone @ rows[start : start + step].T.toarray()).T)
        np.fill_diagonal(cosines[:, start:], -np.inf)
        columns.append(np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
        values.append(np.take_along_axis(cosines, columns[-1], axis=1).clip(min=0))
    parts = np.vstack(values).ravel(), np.vstack(columns).ravel(), np.arange(nodes + 1) * count
    return sparse.csr_array(parts, shape=(nodes, nodes))
