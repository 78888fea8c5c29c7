"""What a fit saw of its nodes, so that a later graph can be held against it."""

from dataclasses import dataclass

import numpy as np

from rcp_core.data.encoding import Encoder
from rcp_core.data.feature_names import blank_cells, features_of
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import blocks_of
from rcp_core.data.split import UNLABELLED, Part
from rcp_core.models.model import FittedNodes
from rcp_core.predict.conformalized import Conformalized
from rcp_core.tasks import task_of

REMEMBERED = 1000  # calibration nodes whose probabilities are kept, evenly spread over the rows
LAST_ROWS = 100  # a row that is dropped or put in renumbers all later ones, so these tell first
FAR = 3  # times a feature's range at the fit, beyond either end of it
MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Baseline:
    """What a fit saw of its nodes and columns. A saved predictor holds these arrays by name."""

    nodes: np.ndarray  # positions among the fitted nodes
    probabilities: np.ndarray  # (those nodes, classes); for a number, the task's `signature`
    ranges: np.ndarray  # (2, features) the least and the largest encoded value
    never_blank: np.ndarray  # (columns,) bool, in the encoder's order

    @classmethod
    def of(
        cls, graph: Graph, encoder: Encoder | None, parts: np.ndarray, outputs: np.ndarray
    ) -> "Baseline":
        """Record the graph that is being fitted, and the model's output on it."""
        calibrating = np.flatnonzero(parts == Part.CALIBRATION)
        nodes = calibrating[np.unique(np.linspace(0, len(calibrating) - 1, REMEMBERED, dtype=int))]
        ranges = _ranges(graph, len(features_of(encoder)))
        blank = dict(blank_cells(graph, encoder))
        never_blank = np.array([name not in blank for name in _columns(encoder)], bool)
        return cls(
            nodes, task_of(graph).signature(outputs)[nodes].astype(np.float16), ranges, never_blank
        )

    def fits(self, nodes: int, classes: int, encoder: Encoder | None) -> bool:
        """Whether it belongs to a predictor of this shape."""
        return bool(
            self.nodes.dtype.kind in "iu"
            and self.nodes.ndim == 1
            and self.probabilities.shape == (self.nodes.size, max(classes, 1))
            and ((self.nodes >= 0) & (self.nodes < nodes)).all()
            and self.ranges.shape == (2, len(features_of(encoder)))
            and self.never_blank.shape == (len(_columns(encoder)),)
        )

    def column_warnings(self, graph: Graph, encoder: Encoder | None) -> list[str]:
        """Warn of columns that are newly blank, or far outside their range at the fit."""
        filled = dict(zip(_columns(encoder), self.never_blank, strict=True))
        said = [
            f"Column {name!r} is blank in {is_blank.sum():,} of the rows, and was in none at "
            "the fit."
            for name, is_blank in blank_cells(graph, encoder)
            if filled[name]
        ]
        features = features_of(encoder)
        ranges = _ranges(graph, len(features))
        for at in np.flatnonzero((ranges[0] < self.ranges[0]) | (ranges[1] > self.ranges[1])):
            low, high = features[at].decode(self.ranges[:, at])
            least, most = features[at].decode(ranges[:, at])
            if low < high and max(low - least, most - high) > FAR * (high - low):
                furthest = least if low - least > most - high else most
                said.append(
                    f"The values of {features[at].name} reach {furthest:.4g}, far outside their "
                    f"range at the fit, {low:.4g} to {high:.4g}. Check their unit."
                )
        if more := len(said[MOST_NAMED:]):
            return [*said[:MOST_NAMED], f"{more:,} more columns are newly blank or out of range."]
        return said


def _columns(encoder: Encoder | None) -> list[str]:
    return list(getattr(encoder, "columns", ()))


def _ranges(graph: Graph, width: int) -> np.ndarray:
    """Return each feature's least and largest value, as (2, width).

    The range always includes 0, which a sparse matrix does not store.
    """
    matrix = graph.features
    ranges = np.zeros((2, matrix.shape[1]), np.float32)
    for entries in blocks_of(matrix.nnz if width else 0, 1):
        np.minimum.at(ranges[0], matrix.indices[entries], matrix.data[entries])
        np.maximum.at(ranges[1], matrix.indices[entries], matrix.data[entries])
    return ranges[:, :width]


def are_other_nodes(now: Conformalized, fitted: FittedNodes, baseline: Baseline | None) -> bool:
    """Whether the nodes that now bear the fit's ids are clearly not the fit's nodes.

    A node's probabilities move as the graph grows, but they still foretell those of the fit. Under
    another node's id they do not. A predictor with no baseline has only its labels to go by.
    """
    if baseline:
        nodes, then = baseline.nodes, baseline.probabilities.astype(float)
    elif not now.graph.num_classes:
        return False
    else:
        nodes = np.flatnonzero(fitted.labels != UNLABELLED)
        nodes = nodes[:: len(nodes) // (10 * REMEMBERED) + 1]
        then = np.eye(now.graph.num_classes)[fitted.labels[nodes]]
    rows = fitted.rows_in(now.graph)[nodes]
    if np.count_nonzero(rows >= 0) < 10:
        return False
    then, current = then[rows >= 0], now.task.signature(now.outputs)[rows[rows >= 0]]
    then, current = then - then.mean(axis=0), current - current.mean(axis=0)
    last = slice(-LAST_ROWS if baseline else 0, None)
    return _is_unrelated(then, current) or _is_unrelated(then[last], current[last])


def _is_unrelated(then: np.ndarray, now: np.ndarray) -> bool:
    """Whether the slope of `then` on `now`, 1 for the same nodes and 0 for others, is near 0."""
    if (spread := (now**2).sum()) < 1e-5 * len(now):  # a model that tells no two nodes apart
        return False
    slope = (then * now).sum() / spread
    error = np.linalg.norm(((then - slope * now) * now).sum(axis=1)) / spread
    return bool(slope < 0.3 and slope + 2.5 * error < 0.6)
