"""The whole graph on a 2D canvas, which keeps its zoom and selection when its data changes."""

import base64
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import streamlit as st
from scipy import sparse

from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.execution import orders
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.layout import stored_layout
from rcp_core.graphs.measures import neighbours
from rcp_core.graphs.split import PARTS, TRAINING_PARTS
from rcp_core.randomness import stream
from ui import controls, errands
from ui.canvas.colours import Colouring
from ui.memory import by_content, remembered

MOST_EDGES = 25_000
KEY = "canvas"
HIDDEN_LABEL = -2  # as in canvas.js
BOX = ",".join([r"-?\d+(\.\d+)?"] * 4)


def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


_mount_view = st.components.v2.component(
    "rcp_graph",
    html=_source("canvas.html"),
    css=_source("canvas.css"),
    # A component takes one script, and there is no build step to join them.
    js="\n".join(map(_source, ("camera.js", "painting.js", "canvas.js"))),
)
_mount_geometry = st.components.v2.component("rcp_geometry", js=_source("geometry.js"))


@partial(remembered, key=by_content)
def _places(graph: Graph) -> np.ndarray:
    if (places := stored_layout(graph.adjacency)) is None:
        raise LookupError  # unlike None, an exception is not remembered
    return places


def _laid_out(graph: Graph) -> bool:
    """If it is not, the worker is asked, and its progress is drawn."""
    try:
        _places(graph)
    except LookupError:
        errands.follow(orders.layout(graph))
        return False
    return True


@remembered
def _geometry(graph: Graph) -> bytes:
    """Two counts, then positions, edges and ids. The browser keeps it between reruns."""
    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    drawn = stream(0, "drawn edges").permutation(edges)[:MOST_EDGES]
    return b"".join(
        [
            np.array([graph.num_nodes, len(drawn)], "<u4").tobytes(),
            _places(graph).astype("<f4").tobytes(),
            drawn.astype("<u4").tobytes(),
            json.dumps({"key": graph.fingerprint, "ids": graph.node_ids.tolist()}).encode(),
        ]
    )


def _packed(array: np.ndarray, kind: str) -> str:
    return base64.b64encode(array.astype(kind).tobytes()).decode()


def _pick() -> None:
    if (picked := st.session_state[KEY].get("picked")) is not None:
        controls.assign({"node": str(picked["id"])})


def _box() -> None:
    if (boxed := st.session_state[KEY].get("boxed")) is not None:
        controls.assign({"box": str(boxed["corners"])})


def box_corners() -> list[float] | None:
    """Left, top, right and bottom of the dragged box, in the layout's units."""
    text = controls.value("box")
    return list(map(float, text.split(","))) if re.fullmatch(BOX, text) else None


def inside_box(graph: Graph) -> np.ndarray:
    """(nodes,) bool; all of them where there is no box."""
    if not (corners := box_corners()):
        return np.ones(graph.num_nodes, dtype=bool)
    if not _laid_out(graph):
        st.stop()  # nothing can be said of the box yet
    places = _places(graph)
    return np.asarray(((places >= corners[:2]) & (places <= corners[2:])).all(axis=1))


def show(
    nodes: NodeSets, colouring: Colouring, lit: np.ndarray, selected: int | None, hidden: np.ndarray
) -> None:
    """Nodes that are not `lit` fade. A click sets the control `node`, and a dragged box `box`."""
    graph = nodes.after.graph
    if not _laid_out(graph):
        return
    view = {
        "graph": graph.fingerprint,
        "codes": _packed(colouring.codes, "<u2"),
        "lit": _packed(lit, "u1"),
        "legend": colouring.legend(lit),
        "classes": graph.class_names,
        "labels": _packed(np.where(hidden, HIDDEN_LABEL, graph.labels), "<i2"),
        "sets": _packed(np.packbits(nodes.sets), "u1"),
        "partNames": PARTS,
        "trainingParts": len(TRAINING_PARTS),
        "parts": _packed(nodes.after.example.parts, "u1"),
        "selected": selected,
        "neighbours": [] if selected is None else neighbours(graph, selected).tolist(),
        "box": box_corners(),
    }
    _mount_view(key=KEY, data=view, on_picked_change=_pick, on_boxed_change=_box)
    with st.container(key="geometry"):
        _mount_geometry(key="canvas-geometry", data=_geometry(graph))
