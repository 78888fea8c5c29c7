"""The whole graph on a 2D canvas, which keeps its zoom and selection when its data changes."""

import base64
import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import streamlit as st
from scipy import sparse

from rcp_core.graphs.graph import Graph
from rcp_core.graphs.layout import cached_layout
from rcp_core.randomness import stream
from rcp_core.runs.evaluation import PARTS, Evaluation
from ui import controls
from ui.canvas.colours import Colouring

MOST_EDGES = 25_000
KEY = "canvas"


@lru_cache
def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


@lru_cache(maxsize=6)
def _geometry(graph: Graph) -> bytes:
    """Two counts, then positions, edges and ids. The browser keeps it between reruns."""
    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    drawn = stream(0, "drawn edges").permutation(edges)[:MOST_EDGES]
    return b"".join(
        [
            np.array([graph.num_nodes, len(drawn)], "<u4").tobytes(),
            cached_layout(graph.adjacency).astype("<f4").tobytes(),
            drawn.astype("<u4").tobytes(),
            json.dumps({"key": graph.fingerprint, "ids": graph.node_ids.tolist()}).encode(),
        ]
    )


def _packed(array: np.ndarray, kind: str) -> str:
    return base64.b64encode(array.astype(kind).tobytes()).decode()


def _pick() -> None:
    if (picked := st.session_state[KEY].get("picked")) is not None:
        controls.assign({"node": str(picked["id"])})


def show(evaluation: Evaluation, sets: np.ndarray, colouring: Colouring, node: int | None) -> None:
    """A click sets the control `node`."""
    graph = evaluation.graph
    neighbours = [] if node is None else graph.adjacency[[node]].indices.tolist()
    view = {
        "graph": graph.fingerprint,
        "codes": _packed(colouring.codes, "<u2"),
        "legend": colouring.legend(),
        "classes": graph.class_names,
        "labels": _packed(graph.labels, "<i2"),
        "sets": _packed(np.packbits(sets), "u1"),
        "partNames": PARTS,
        "parts": _packed(evaluation.parts, "u1"),
        "selected": node,
        "neighbours": neighbours,
    }
    mount = st.components.v2.component(
        "rcp_graph", html=_source("canvas.html"), css=_source("canvas.css"), js=_source("canvas.js")
    )
    mount(key=KEY, data=view, on_picked_change=_pick)
    with st.container(key="geometry"), st.spinner("Laying out the graph"):
        geometry = st.components.v2.component("rcp_geometry", js=_source("geometry.js"))
        geometry(key="canvas-geometry", data=_geometry(graph))
