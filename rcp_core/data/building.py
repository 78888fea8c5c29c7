"""Checking the arrays that a `Graph` is built from, and bringing them into its form."""

from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.base.arrays import as_numbers
from rcp_core.base.errors import RcpError
from rcp_core.data.matrices import to_csr
from rcp_core.data.split import Part

MASKS = {"train": Part.TRAIN, "val": Part.VALIDATION, "calib": Part.CALIBRATION, "test": Part.TEST}
LARGEST_VALUE = 1e30  # a model keeps its target's scale in float32


def check_homogeneous(data: Any) -> None:
    """Refuse a PyG graph with several kinds of nodes."""
    if hasattr(data, "node_types"):
        raise RcpError("This PyG graph has several kinds of nodes. Give its to_homogeneous().")


def masked_parts(data: Any, nodes: int) -> np.ndarray:
    """Return each node's `Part`, as the masks of a PyG graph say."""
    parts = np.full(nodes, Part.UNUSED, np.uint8)
    for prefix, part in MASKS.items():
        if (mask := getattr(data, f"{prefix}_mask", None)) is None:
            continue
        chosen = mask.cpu().numpy().squeeze().astype(bool)
        if chosen.shape != parts.shape:
            raise RcpError(f"{prefix}_mask has the shape {chosen.shape}. Choose one split of it.")
        if (parts[chosen] != Part.UNUSED).any():
            raise RcpError(f"{prefix}_mask shares nodes with another mask.")
        parts[chosen] = part
    if Part.TRAIN not in parts:
        raise RcpError("The PyG graph has no train_mask, or it marks no node.")
    return parts


def undirected(edges: np.ndarray, nodes: int) -> tuple[sparse.csr_array, tuple[str, ...]]:
    """Return the symmetric adjacency matrix of these pairs, and notes on what was dropped."""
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


def feature_rows(features: Any, nodes: int) -> sparse.csr_array:
    """Return a checked copy of the features, as a sparse matrix."""
    matrix = to_csr(features)
    if matrix.ndim != 2 or matrix.shape[0] != nodes or matrix.shape[1] == 0:
        raise RcpError(f"Features need the shape ({nodes}, features), not {matrix.shape}.")
    if not np.isfinite(matrix.data).all():
        raise RcpError("Features must be finite numbers; some are infinite or missing.")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def checked_values(given: Any) -> np.ndarray:
    """Return a copy of the numbers to predict, with NaN where one is unknown."""
    values = as_numbers(given, "values").copy()
    values = values[:, 0] if values.shape[1:] == (1,) else values
    if values.ndim != 1:
        raise RcpError(f"Give one value for each node, not an array of shape {values.shape}.")
    if (abs(values) >= LARGEST_VALUE).any():
        raise RcpError(
            f"Values must be finite and below {LARGEST_VALUE:g}, or NaN where they are unknown."
        )
    return values
