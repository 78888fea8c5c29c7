"""t-SNE with a graph's edges as the affinities.

Repulsion between all pairs is a convolution on a coarse grid, so a step is linear in the edges.
That draws 35,000 nodes in seconds, where general t-SNE and spring layouts take minutes.
"""

import numpy as np
from scipy import fft, sparse
from scipy.spatial import KDTree

from rcp_core.base.progress import Progress, silent
from rcp_core.base.randomness import stream
from rcp_core.data.matrices import scale_rows, with_self_loops

STEPS = 300
GATHERING_STEPS = 100  # at first edges pull harder, so that communities form before they spread
GATHERING_PULL, FINAL_PULL = 8.0, 1.0
MOMENTUM = 0.8
LONGEST_MOVE = 2.0
PUSHING_STEPS = 25
ROOM = 0.55  # between neighbours, as a share of what an even grid would give


def embed(adjacency: sparse.csr_array, progress: Progress = silent) -> np.ndarray:
    """Lay out a connected graph, and return each node's position as a complex number."""
    nodes = adjacency.shape[0]
    walk = scale_rows(adjacency, "l1")
    affinity = sparse.csr_array((walk + walk.T) / 2)
    degrees, strength = np.diff(affinity.indptr), affinity.sum(axis=1)
    cells = 96 if nodes < 10_000 else 160
    points = _smoothed_noise(adjacency)
    velocity = np.zeros_like(points)
    for step in range(STEPS):
        progress(f"step {step} of {STEPS}", step / STEPS)
        pull = GATHERING_PULL if step < GATHERING_STEPS else FINAL_PULL
        offsets = points.take(affinity.indices) - points.repeat(degrees)
        offsets *= affinity.data / (1 + offsets.real**2 + offsets.imag**2)
        force = pull * np.add.reduceat(offsets, affinity.indptr[:-1]) + _repulsion(points, cells)
        velocity = MOMENTUM * velocity + force / (pull * strength)
        velocity *= LONGEST_MOVE / np.maximum(np.abs(velocity), LONGEST_MOVE)
        points = (points + velocity).astype(np.complex64)
    return push_apart(points, ROOM * np.ptp(points.real) / np.sqrt(len(points)))


def push_apart(points: np.ndarray, gap: float) -> np.ndarray:
    """Push apart the nodes that would be drawn on top of each other."""
    jitter = stream(0, "layout twins").normal(scale=gap / 20, size=(len(points), 2))
    points = points + jitter @ [1, 1j]
    for _ in range(PUSHING_STEPS):
        plane = np.column_stack([points.real, points.imag])
        distances, nearest = KDTree(plane).query(plane, k=[2, 3, 4])
        overlap = np.maximum(gap - distances, 0) / np.maximum(distances, 1e-12)
        points += ((points[:, None] - points[nearest]) * overlap).sum(axis=1) / 2
    return points


def _smoothed_noise(adjacency: sparse.csr_array) -> np.ndarray:
    """A start that already has the graph's coarse shape."""
    walk = scale_rows(with_self_loops(adjacency), "l1")
    noise = stream(0, "layout").standard_normal((adjacency.shape[0], 32), dtype=np.float32)
    for _ in range(20):
        noise = walk @ noise
    noise -= noise.mean(axis=0)
    noise /= np.linalg.norm(noise, axis=1, keepdims=True) + 1e-12
    plane = noise @ np.linalg.eigh(noise.T @ noise)[1][:, -2:]
    plane += stream(0, "layout jitter").normal(scale=0.01, size=plane.shape)  # separates twins
    return np.asarray(plane[:, 0] + 1j * plane[:, 1], dtype=np.complex64)


def _repulsion(points: np.ndarray, cells: int) -> np.ndarray:
    shifted = points - complex(points.real.min(), points.imag.min())
    spacing = max(shifted.real.max(), shifted.imag.max(), 1e-6) / (cells - 1.001)
    column_share, column = np.modf(shifted.real / spacing)
    row_share, row = np.modf(shifted.imag / spacing)
    side = 2 * cells  # padded, so that the convolution does not wrap around
    corners = (row * side + column).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
    shares = np.stack(
        [y * x for y in (1 - row_share, row_share) for x in (1 - column_share, column_share)]
    )
    mass = np.bincount(corners.ravel(), shares.ravel(), side**2).reshape(side, side)
    steps = (fft.fftfreq(side, 1 / side) * spacing).astype(np.float32)
    closeness = 1 / (1 + steps**2 + steps[:, None] ** 2)
    spectrum = fft.fft2(mass.astype(np.float32))
    push = fft.ifft2(spectrum * fft.fft2((steps + 1j * steps[:, None]) * closeness**2))
    total = float((np.abs(spectrum) ** 2 * fft.fft2(closeness).real).mean())
    return np.asarray((push.take(corners) * shares).sum(axis=0) * (len(points) / total))
