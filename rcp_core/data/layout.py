"""Where each node is drawn. Layouts see edges only, never labels."""

import contextlib
import hashlib
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from rcp_core.base.cache import cache_dir, load_arrays, save_arrays
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, portion, silent
from rcp_core.data.tsne import embed, push_apart

VERSION = 2  # raise it when the same graph would be drawn differently
LARGEST_RING = 6
LARGEST_SPRING = 200
# t-SNE and springs cost much for each component, however small. The rest are sketched.
MOST_EMBEDDED, MOST_SPRUNG = 6, 100
PIVOTS = 24
SKETCH_GAP = 0.3  # between nodes, where an even grid would give 1
MINOR_SCALE = 0.85  # how much less room, along each axis, a node of a minor component gets
ASPECT = 1.35
# The layout of the app's first screen (scripts/make_shipped.py), and the map of the counties.
SHIPPED_LAYOUTS = Path(__file__).parent / "layouts"


def layout_path(adjacency: sparse.csr_array) -> Path:
    """Return where the cache keeps this graph's layout."""
    content = np.concatenate([[VERSION], adjacency.indptr, adjacency.indices]).astype("<i8")
    return cache_dir() / "layouts" / f"{hashlib.sha256(content.data).hexdigest()[:32]}.npz"


def stored_layout(adjacency: sparse.csr_array) -> np.ndarray | None:
    """Return the (nodes, 2) positions that are cached or shipped, or None if there are none."""
    path = layout_path(adjacency)
    return (load_arrays(path) or load_arrays(SHIPPED_LAYOUTS / path.name) or {}).get("positions")


def outlines(adjacency: sparse.csr_array) -> dict[str, np.ndarray] | None:
    """Return the map of a built-in graph whose nodes are areas. See scripts/make_counties.py."""
    arrays = load_arrays(SHIPPED_LAYOUTS / layout_path(adjacency).name) or {}
    return arrays if "owners" in arrays else None


def store_layout(adjacency: sparse.csr_array, progress: Progress) -> None:
    """Compute the layout and write it to the cache, for another process to read."""
    save_arrays(layout_path(adjacency), {"positions": layout(adjacency, progress)})


def cached_layout(adjacency: sparse.csr_array, progress: Progress = silent) -> np.ndarray:
    """Return the (nodes, 2) positions from the cache, and compute them first if need be."""
    if (positions := stored_layout(adjacency)) is None:
        positions = layout(adjacency, progress)
        with contextlib.suppress(RcpError):  # without a cache it is only drawn again
            save_arrays(layout_path(adjacency), {"positions": positions})
    return positions


def layout(adjacency: sparse.csr_array, progress: Progress = silent) -> np.ndarray:
    """(nodes, 2) float32 from 0 to at most 1: the largest component, and the rest beside it."""
    _, component_of = connected_components(adjacency, directed=False)
    counts = np.bincount(component_of)
    order = np.lexsort((component_of, -counts[component_of]))
    sizes = np.sort(counts)[::-1]
    sides = np.sqrt(sizes) * np.where(sizes * 2 >= sizes[0], 1, MINOR_SCALE)
    room = (sides - 2 * np.minimum(0.25 * sides, 0.02 * sides[0])).repeat(sizes)
    centres = (np.array(_pack(sides)) + (0.5 + 0.5j) * sides).repeat(sizes)
    sketched = _to_sketch(sizes)
    shapes = _shapes(adjacency[order][:, order], sizes, sketched, progress)
    positions = centres + shapes * room
    if (crowd := sketched.repeat(sizes)).any():
        offsets = (push_apart(positions[crowd], SKETCH_GAP) - centres[crowd]) / room[crowd]
        inside = offsets.real.clip(-0.5, 0.5) + 1j * offsets.imag.clip(-0.5, 0.5)
        positions[crowd] = centres[crowd] + inside * room[crowd]
    points = np.column_stack([positions.real, positions.imag])[order.argsort()]
    points -= points.min(axis=0)
    return np.asarray(points / max(points.max(), 1e-9), dtype=np.float32)


def _to_sketch(sizes: np.ndarray) -> np.ndarray:
    """Which of the components, of falling size, get the quick drawing."""
    large, middling = sizes > LARGEST_SPRING, (sizes > LARGEST_RING) & (sizes <= LARGEST_SPRING)
    return large & (large.cumsum() > MOST_EMBEDDED) | middling & (middling.cumsum() > MOST_SPRUNG)


def _shapes(
    blocks: sparse.csr_array, sizes: np.ndarray, sketched: np.ndarray, progress: Progress
) -> np.ndarray:
    """Draw each component of a block-diagonal matrix as complex points in a centred unit square."""
    shapes, nodes = [], blocks.shape[0]
    for size, stop, quickly in zip(sizes, sizes.cumsum(), sketched, strict=True):
        if size <= LARGEST_RING:
            radius = 0.5 if size > 1 else 0
            shapes.append(radius * np.exp(2j * np.pi * np.arange(size) / size))
            continue
        start = stop - size
        share = portion(progress, start / nodes, stop / nodes)
        share(f"component {len(shapes) + 1:,} of {len(sizes):,}", 0)
        part = blocks[start:stop, start:stop]
        shapes.append(_sketch(part) if quickly else _draw(part, share))
    return np.concatenate(shapes)


def _draw(part: sparse.csr_array, progress: Progress) -> np.ndarray:
    if part.shape[0] <= LARGEST_SPRING:
        springs = nx.spring_layout(nx.from_scipy_sparse_array(part), seed=0)
        points = np.array([complex(*springs[node]) for node in range(part.shape[0])])
    else:
        points = embed(part, progress)
    across, down = (
        (axis - axis.min()) / max(np.ptp(axis), 1e-9) for axis in (points.real, points.imag)
    )
    return np.asarray(across - 0.5 + 1j * (down - 0.5))


def _sketch(part: sparse.csr_array) -> np.ndarray:
    """Pivot MDS (Brandes and Pich 2006): scaling by the hops to a few of the nodes."""
    pivots = np.unique(np.arange(PIVOTS) * part.shape[0] // PIVOTS)
    squares = dijkstra(part, indices=pivots, unweighted=True).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    plane = squares @ np.linalg.eigh(squares.T @ squares)[1][:, [-1, -2]]
    plane -= (plane.min(axis=0) + plane.max(axis=0)) / 2
    return np.asarray(plane @ [1, 1j] / np.ptp(plane))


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
