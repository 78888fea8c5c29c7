"""What the canvas needs beside a frame: where the nodes stand, and what it can say of each."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.base.randomness import stream
from rcp_core.data.graph import Graph
from rcp_core.data.layout import stored_layout
from rcp_core.data.measures import neighbours
from rcp_core.data.names import node_names
from rcp_core.data.split import PARTS, TRAINING_PARTS
from rcp_core.evaluation.diagnosis.nodes import steps_in_set
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from ui.jobs.memory import by_content, remembered
from ui.live import chips
from ui.live.blocks import packed
from ui.live.frames import payload

Box = tuple[float, ...]  # left, top, right and bottom, in the layout's units
MOST_EDGES = 25_000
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
    return outline(graph, places(graph))


def outline(graph: Graph, positions: np.ndarray) -> bytes:
    """Return a payload of positions, edges, ids and names."""
    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    drawn = stream(0, "drawn edges").permutation(edges)[:MOST_EDGES]
    arrays = {"positions": packed(positions, "<f4"), "edges": packed(drawn, "<u4")}
    ids, names = graph.node_ids.tolist(), node_names(graph).tolist()
    return payload(arrays | {"ids": ids, "names": None if names == ids else names})


@remembered
def members(evaluation: Evaluation, alphas: tuple[float, ...]) -> bytes:
    """Return a payload of every node's set at each of these rising α."""
    return payload({"alphas": alphas, "stays": packed(steps_in_set(evaluation, alphas), "u1")})


def context(evaluation: Evaluation, hidden: np.ndarray, selected: int | None) -> dict[str, Any]:
    """Return what `canvas.js` needs, except the addresses of `geometry` and `members`."""
    graph = evaluation.graph
    return {
        "graph": graph.fingerprint,
        "classes": [_look(graph.class_names, label) for label in range(graph.num_classes)],
        "labels": packed(np.where(hidden, HIDDEN_LABEL, graph.labels), "<i2"),
        "partNames": PARTS,
        "trainingParts": len(TRAINING_PARTS),
        "parts": packed(evaluation.first_split.parts, "u1"),
        "selected": selected,
        "neighbours": [] if selected is None else neighbours(graph, selected).tolist(),
    }


def _look(names: chips.Names, label: int) -> dict[str, str]:
    colour, mark = palette.category(label), chips.marks(names)[label]
    chip = chips.chip(names, label)
    return {"chip": chip, "mark": mark, "colour": colour, "ink": palette.ink_on(colour)}
