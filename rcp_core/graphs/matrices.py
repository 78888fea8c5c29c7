"""Sparse matrices derived from a graph, and sparse matrices as plain arrays."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse


def scale_rows(matrix: sparse.csr_array, norm: str) -> sparse.csr_array:
    """Give each row unit "l1" or "l2" length. Rows of zeros stay zero."""
    if norm == "none":
        return matrix
    wide = matrix.astype(np.float64)
    lengths = abs(wide).sum(axis=1) if norm == "l1" else np.sqrt(wide.power(2).sum(axis=1))
    wide.data /= np.repeat(lengths, np.diff(wide.indptr))
    return wide.astype(matrix.dtype)


def with_self_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(adjacency + sparse.eye_array(adjacency.shape[0], dtype=np.float32))


def gcn_propagation(adjacency: sparse.csr_array) -> sparse.csr_array:
    """D^-1/2 (A + I) D^-1/2 (Kipf and Welling, 2017)."""
    looped = with_self_loops(adjacency)
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    return sparse.csr_array(scale @ looped @ scale)


def to_arrays(matrix: sparse.csr_array, prefix: str) -> dict[str, np.ndarray]:
    parts = ("data", "indices", "indptr", "shape")
    return {f"{prefix}_{part}": np.asarray(getattr(matrix, part)) for part in parts}


def from_arrays(arrays: Mapping[str, np.ndarray], prefix: str) -> sparse.csr_array:
    data, indices, indptr = (arrays[f"{prefix}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sparse.csr_array((data, indices, indptr), shape=tuple(arrays[f"{prefix}_shape"]))
    matrix.check_format()
    return matrix
