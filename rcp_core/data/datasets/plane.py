"""Made-up points in a plane, joined to their nearest neighbours.

The layouts are made to show what conformal training can do for a model that cannot fit its data.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from rcp_core.base.randomness import stream
from rcp_core.data.graph import Graph
from rcp_core.data.split import UNLABELLED

POINTS, NEIGHBOURS, CLASSES = 3000, 10, "ABCD"
COLUMNS, ROWS = 120, 80  # of the grid of spots on which sets are drawn
OUT_OF_SIGHT = 0.002  # the share of points beyond each side of that grid, at most
CENTRES = np.array([(-2, 0), (0, 0), (2, 0), (0, 2)])
STRAY_CENTRES, STRAY_SPREAD = -3.5 * CENTRES, 1.0


@dataclass(frozen=True)
class Layout:
    """One way to scatter the points of the four classes over the plane."""

    title: str
    description: str
    spreads: tuple[float, ...]  # of each class around its centre
    strays: float = 0  # the share of points that lie far off, on the other side


LAYOUTS = {
    "strays": Layout(
        "Strays",
        "A few points lie far from their class. Training for accuracy tilts the borders towards "
        "them, which makes the sets large. The size loss ignores them.",
        (0.55,) * 4,
        strays=0.04,
    ),
    "uneven": Layout(
        "Tight and wide",
        "One wide class lies around three tighter ones. Smaller sets cost accuracy here.",
        (0.3, 1.6, 0.3, 0.8),
    ),
    "even": Layout(
        "Even",
        "Four clouds of one spread. Straight borders are the best ones, so nothing is to gain.",
        (0.7,) * 4,
    ),
}


def plane(name: str) -> Graph:
    """Generate the graph of the layout with this name. It is the same every time."""
    layout, random = LAYOUTS[name], stream(0, "plane")
    labels = np.arange(POINTS) % len(CENTRES)
    scatter, is_stray = random.normal(size=(POINTS, 2)), random.random((POINTS, 1)) < layout.strays
    usual = CENTRES[labels] + np.array(layout.spreads)[labels, None] * scatter
    points = np.where(is_stray, STRAY_CENTRES[labels] + STRAY_SPREAD * scatter, usual)
    _, nearest = KDTree(points).query(points, k=range(2, NEIGHBOURS + 2))
    edges = np.column_stack([np.arange(POINTS).repeat(NEIGHBOURS), nearest.ravel()])
    return Graph.from_edges(edges, labels, points, class_names=list(CLASSES), name="plane")


def _window(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The grid's top left corner, and the step to the next column and row."""
    low, high = np.quantile(points, [OUT_OF_SIGHT, 1 - OUT_OF_SIGHT], axis=0)
    step = ((high - low) / (COLUMNS, ROWS)).max() * np.array([1, -1])
    return (low + high - step * (COLUMNS, ROWS)) / 2, step


def in_spots(graph: Graph) -> np.ndarray:
    """(nodes, 2) how many columns and rows each point lies from the grid's top left corner."""
    corner, step = _window(points := graph.features.toarray())
    return np.asarray((points - corner) / step)


def spots(graph: Graph) -> np.ndarray:
    """(rows × columns, 2) the middle of each spot, row by row from the top."""
    corner, step = _window(graph.features.toarray())
    return np.asarray(corner + step * (np.indices((ROWS, COLUMNS))[::-1].reshape(2, -1).T + 0.5))


def with_spots(graph: Graph) -> Graph:
    """Return the graph with an unlabelled node for each spot, joined to its nearest points."""
    points, added = graph.features.toarray(), spots(graph)
    _, nearest = KDTree(points).query(added, k=NEIGHBOURS)
    joins = np.column_stack(
        [np.arange(len(added)).repeat(NEIGHBOURS) + len(points), nearest.ravel()]
    )
    edges = np.vstack([np.column_stack(sparse.triu(graph.adjacency).coords), joins])
    labels = np.append(graph.labels, np.full(len(added), UNLABELLED))
    return Graph.from_edges(edges, labels, np.vstack([points, added]), class_names=list(CLASSES))
