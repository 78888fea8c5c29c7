"""Sparse matrices derived from a graph, and sparse matrices as plain arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

BLOCK_ENTRIES = 2**22


def blocks_of(rows: int, width: int) -> list[slice]:
    """Rows in blocks, so that the temporary arrays of a large graph stay small."""
    step = max(BLOCK_ENTRIES // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]


def to_csr(matrix: Any) -> sparse.csr_array:
    """Copy a matrix to float32 CSR. From a dense one, SciPy would take several times the memory."""
    if sparse.issparse(matrix) or np.ndim(matrix) != 2:
        return sparse.csr_array(matrix, dtype=np.float32, copy=True)
    dense = np.asarray(matrix, np.float32)
    kept, kind = dense != 0, sparse.get_index_dtype(maxval=dense.size)
    columns = np.broadcast_to(np.arange(dense.shape[1], dtype=kind), dense.shape)[kept]
    offsets = np.append(0, kept.sum(axis=1).cumsum()).astype(kind)
    return sparse.csr_array((dense[kept], columns, offsets), shape=dense.shape)


def scale_rows(matrix: sparse.csr_array, norm: str) -> sparse.csr_array:
    """Give each row unit "l1" or "l2" length. Rows of zeros stay zero."""
    if norm == "none":
        return matrix
    wide = matrix.astype(np.float64)
    lengths = abs(wide).sum(axis=1) if norm == "l1" else np.sqrt(wide.power(2).sum(axis=1))
    wide.data /= np.repeat(lengths, np.diff(wide.indptr))
    return wide.astype(matrix.dtype)


def with_self_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return A + I, the adjacency matrix with an edge from each node to itself."""
    return sparse.csr_array(adjacency + sparse.eye_array(adjacency.shape[0], dtype=np.float32))


def gcn_propagation(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix of a GCN layer, D^-1/2 (A + I) D^-1/2 (Kipf and Welling, 2017)."""
    looped = with_self_loops(adjacency)
    counts = np.diff(looped.indptr)
    scale = counts.astype(np.float32) ** -0.5
    looped.data = scale.repeat(counts)
    for entries in blocks_of(looped.nnz, 1):
        looped.data[entries] *= scale[looped.indices[entries]]
    return looped


def to_arrays(matrix: sparse.csr_array, prefix: str) -> dict[str, np.ndarray]:
    """Take a CSR matrix apart into plain arrays for an npz file, named after `prefix`."""
    parts = ("data", "indices", "indptr", "shape")
    return {f"{prefix}_{part}": np.asarray(getattr(matrix, part)) for part in parts}


def from_arrays(arrays: Mapping[str, np.ndarray], prefix: str) -> sparse.csr_array:
    """Rebuild the CSR matrix that `to_arrays` took apart, and check its format."""
    data, indices, indptr = (arrays[f"{prefix}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sparse.csr_array((data, indices, indptr), shape=tuple(arrays[f"{prefix}_shape"]))
    matrix.check_format()
    return matrix
