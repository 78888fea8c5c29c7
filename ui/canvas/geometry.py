"""What the canvas needs beside a frame: where the nodes stand, and what it can say of each."""

from functools import partial
from typing import Any

import numpy as np

from rcp_core.data.graph import Graph
from rcp_core.data.layout import stored_layout
from rcp_core.data.measures import neighbours
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.view import drawing
from ui.jobs.memory import by_content, remembered
from ui.live.bars import FEWEST_BARS

Box = tuple[float, ...]  # left, top, right and bottom, in the layout's units
HIDDEN_LABEL = -2  # as in canvas.js


@partial(remembered, key=by_content)
def places(graph: Graph) -> np.ndarray:
    """Return the nodes' stored positions, or raise LookupError if there is no layout yet."""
    if (found := stored_layout(graph.adjacency)) is None:
        raise LookupError  # unlike None, an exception is not remembered
    return found


def inside(graph: Graph, box: Box | None) -> np.ndarray:
    """Return a (nodes,) mask of the nodes in the box, or of all nodes if there is none."""
    if not box:
        return np.ones(graph.num_nodes, dtype=bool)
    return np.asarray(((places(graph) >= box[:2]) & (places(graph) <= box[2:])).all(axis=1))


@remembered
def shape(graph: Graph) -> bytes:
    """Return the `outline` of a graph whose layout is stored."""
    return drawing.outline(graph, places(graph))


@remembered
def members(evaluation: Evaluation, alphas: tuple[float, ...]) -> bytes:
    """Return a payload of every node's set at each of these rising α."""
    return drawing.members(evaluation.first_split.p_values, alphas)


@remembered
def likeliest(evaluation: Evaluation) -> bytes:
    """Return a payload of each node's likeliest classes, with their probabilities."""
    probabilities = evaluation.first_split.probabilities
    ranking = np.argsort(-probabilities, axis=1, kind="stable")[:, :FEWEST_BARS]
    thousandths = (1000 * np.take_along_axis(probabilities, ranking, axis=1)).round()
    arrays = {"ranking": ranking, "thousandths": thousandths}
    packed = {name: drawing.packed(array, "<u2") for name, array in arrays.items()}
    return drawing.payload(packed | {"count": ranking.shape[1]})


def context(evaluation: Evaluation, hidden: np.ndarray, selected: int | None) -> dict[str, Any]:
    """Return what `canvas.js` needs, except the addresses of `geometry` and `members`."""
    graph = evaluation.graph
    labels, parts = np.where(hidden, HIDDEN_LABEL, graph.labels), evaluation.first_regions.parts
    return drawing.context(graph.fingerprint, graph.class_names, labels, parts) | {
        "selected": selected,
        "neighbours": [] if selected is None else neighbours(graph, selected).tolist(),
    }
