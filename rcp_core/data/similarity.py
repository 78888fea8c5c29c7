"""Which nodes have the most alike features."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from rcp_core.base import cores
from rcp_core.base.cache import cache_dir, load_arrays, save_arrays
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, silent
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import from_arrays, scale_rows, to_arrays

EXACT_UP_TO = 100_000  # nodes, of which every pair is compared
MOST_NODES = 1_000_000
PAIRS_AT_ONCE = 2**23
DENSE_ABOVE = 0.05
# The index of a larger graph proposes more candidates than are wanted, and exact cosines choose.
INDEX_DIMENSIONS, CANDIDATE_FACTOR = 256, 3
NODES_AT_ONCE = 2048
Nearest = Iterator[tuple[np.ndarray, np.ndarray]]  # for a block of nodes: others, and their cosines


def check_size(graph: Graph) -> None:
    """Refuse a graph that has too many nodes for the search."""
    if graph.num_nodes > MOST_NODES:
        raise RcpError(
            f"SNAPS finds similar nodes among at most {MOST_NODES:,}. Choose another score."
        )


def similar_path(graph: Graph, count: int) -> Path:
    """Return the cache file for the result of `most_similar`."""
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
    nodes, search = graph.num_nodes, _exact if graph.num_nodes <= EXACT_UP_TO else _approximate
    columns, values = [], []
    for others, cosines in search(rows, count, progress):
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        columns.append(np.take_along_axis(others, best, axis=1))
        values.append(np.take_along_axis(cosines, best, axis=1).clip(min=0))
    parts = np.vstack(values).ravel(), np.vstack(columns).ravel(), np.arange(nodes + 1) * count
    return sparse.csr_array(parts, shape=(nodes, nodes))


def _exact(rows: sparse.csr_array, _: int, progress: Progress) -> Nearest:
    nodes, is_full = rows.shape[0], rows.nnz > DENSE_ABOVE * np.prod(rows.shape)
    everyone, step = rows.toarray() if is_full else rows, max(1, PAIRS_AT_ONCE // nodes)
    for start in range(0, nodes, step):
        progress(f"node {start:,} of {nodes:,}", start / nodes)
        cosines = np.ascontiguousarray((everyone @ rows[start : start + step].T.toarray()).T)
        np.fill_diagonal(cosines[:, start:], -np.inf)
        yield np.arange(nodes)[None], cosines


def _approximate(rows: sparse.csr_array, count: int, progress: Progress) -> Nearest:
    """Search an HNSW index (Malkov and Yashunin, 2020). One thread builds it, so it is stable."""
    from sklearn.decomposition import TruncatedSVD
    from usearch.index import Index

    nodes, width = rows.shape
    reducer = TruncatedSVD(INDEX_DIMENSIONS, n_iter=2, random_state=0)
    points = rows.toarray() if width <= INDEX_DIMENSIONS else reducer.fit_transform(rows)
    index = Index(ndim=points.shape[1], metric="cos", dtype="f32")
    blocks = np.array_split(np.arange(nodes), -(-nodes // NODES_AT_ONCE))
    for block in blocks:
        progress(f"indexing node {block[0]:,} of {nodes:,}", block[0] / nodes / 2)
        index.add(block, points[block], threads=1)
    for block in blocks:
        progress(f"node {block[0]:,} of {nodes:,}", (1 + block[0] / nodes) / 2)
        found = index.search(points[block], CANDIDATE_FACTOR * count, threads=cores.threads())
        is_found = np.arange(found.keys.shape[1]) < found.counts[:, None]
        others = np.where(is_found, found.keys.astype(np.int64), block[:, None])
        cosines = np.column_stack([(rows[block] * rows[one]).sum(axis=1) for one in others.T])
        yield others, np.where(others == block[:, None], -np.inf, cosines)
