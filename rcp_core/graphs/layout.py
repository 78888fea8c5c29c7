"""Where each node is drawn. Layouts see edges only, never labels."""

import contextlib
import hashlib

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rcp_core.cache import cache_dir, load_arrays, save_arrays
from rcp_core.errors import RcpError
from rcp_core.graphs.tsne import embed

VERSION = 1  # raise it when the same graph would be drawn differently
LARGEST_RING = 6
LARGEST_SPRING = 200
MINOR_SCALE = 0.85  # how much less room, along each axis, a node of a minor component gets
ASPECT = 1.35


def cached_layout(adjacency: sparse.csr_array) -> np.ndarray:
    content = np.concatenate([[VERSION], adjacency.indptr, adjacency.indices]).astype("<i8")
    path = cache_dir() / "layouts" / f"{hashlib.sha256(content.data).hexdigest()[:32]}.npz"
    if arrays := load_arrays(path):
        return arrays["positions"]
    positions = layout(adjacency)
    with contextlib.suppress(RcpError):  # without a cache it is only drawn again
        save_arrays(path, {"positions": positions})
    return positions


def layout(adjacency: sparse.csr_array) -> np.ndarray:
    """(nodes, 2) float32 from 0 to at most 1: the largest component, and the rest beside it."""
    _, component_of = connected_components(adjacency, directed=False)
    order = np.argsort(component_of, kind="stable")
    components = np.split(order, np.bincount(component_of).cumsum()[:-1])
    components.sort(key=len, reverse=True)
    sizes = np.array([len(nodes) for nodes in components])
    sides = np.sqrt(sizes) * np.where(sizes * 2 >= sizes[0], 1, MINOR_SCALE)
    positions = np.empty(adjacency.shape[0], dtype=np.complex128)
    for nodes, side, corner in zip(components, sides, _pack(sides), strict=True):
        margin = min(0.25 * side, 0.02 * sides[0])
        shape = _draw(adjacency, nodes)
        positions[nodes] = corner + (0.5 + 0.5j) * side + shape * (side - 2 * margin)
    points = np.column_stack([positions.real, positions.imag])
    points -= points.min(axis=0)
    return np.asarray(points / max(points.max(), 1e-9), dtype=np.float32)


def _draw(adjacency: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """One component as complex points, in a unit square around zero."""
    if len(nodes) == 1:
        return np.zeros(1, dtype=complex)
    if len(nodes) <= LARGEST_RING:
        return np.exp(2j * np.pi * np.arange(len(nodes)) / len(nodes)) / 2
    part = adjacency[nodes][:, nodes]
    if len(nodes) <= LARGEST_SPRING:
        springs = nx.spring_layout(nx.from_scipy_sparse_array(part), seed=0)
        points = np.array([complex(*springs[node]) for node in range(len(nodes))])
    else:
        points = embed(part)
    across, down = (
        (axis - axis.min()) / max(np.ptp(axis), 1e-9) for axis in (points.real, points.imag)
    )
    return np.asarray(across - 0.5 + 1j * (down - 0.5))


def _pack(sides: np.ndarray) -> list[complex]:
    """Corners for squares of falling size, in columns from left to right."""
    height = max(sides[0], np.sqrt((sides**2).sum() / ASPECT))
    if height < ASPECT * sides[0]:
        height = sides[0]  # a little more width reads better than a gap under the largest
    corners = []
    left = top = width = 0.0
    for side in sides:
        if top + side > height:
            left, top, width = left + width, 0.0, 0.0
        corners.append(complex(left, top))
        top, width = top + side, max(width, side)
    return corners
