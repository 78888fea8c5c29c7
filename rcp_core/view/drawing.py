"""What `canvas.js` is sent of a graph, in the app, on the site and in a notebook alike."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.base.randomness import stream
from rcp_core.data.graph import Graph
from rcp_core.data.names import node_names
from rcp_core.data.split import PARTS, TRAINING_PARTS
from rcp_core.evaluation.reports import palette
from rcp_core.view import chips

MOST_EDGES = 25_000


def packed(array: np.ndarray, kind: str) -> str:
    """Return the array's bytes in base64, after converting it to the NumPy type `kind`."""
    return base64.b64encode(array.astype(kind).tobytes()).decode()


def payload(content: Mapping[str, Any]) -> bytes:
    """Compress the content into the form that `store.js` receives."""
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 3, mtime=0)


def outline(graph: Graph, positions: np.ndarray) -> bytes:
    """Return a payload of positions, edges, ids and names, and a map if the graph has one."""
    from rcp_core.data.layout import outlines  # networkx would slow every `import rcp_core`

    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    drawn = stream(0, "drawn edges").permutation(edges)[:MOST_EDGES]
    arrays: dict[str, Any] = {"positions": packed(positions, "<f4"), "edges": packed(drawn, "<u4")}
    if areas := outlines(graph.adjacency):
        kinds = {"points": "<u2", "lengths": "<u2", "owners": "<i4"}
        arrays["outlines"] = {name: packed(areas[name], kind) for name, kind in kinds.items()}
        arrays["outlines"]["grid"] = int(areas["grid"])
    ids, names = graph.node_ids.tolist(), node_names(graph).tolist()
    return payload(arrays | {"ids": ids, "names": None if names == ids else names})


def members(p_values: np.ndarray, alphas: Sequence[float]) -> bytes:
    """Return a payload of every node's set at each of these rising α."""
    return payload({"alphas": alphas, "stays": packed(np.searchsorted(alphas, p_values), "u1")})


def context(key: str, names: chips.Names, labels: np.ndarray, parts: np.ndarray) -> dict[str, Any]:
    """Return the classes' looks, and each node's label and part. `key` tells graphs apart."""
    return {
        "graph": key,
        "classes": [_look(names, label) for label in range(len(names))],
        "labels": packed(labels, "<i2"),
        "partNames": PARTS,
        "trainingParts": len(TRAINING_PARTS),
        "parts": packed(parts, "u1"),
    }


def _look(names: chips.Names, label: int) -> dict[str, str]:
    colour, mark = palette.category(label), chips.marks(names)[label]
    chip = chips.chip(names, label)
    return {"chip": chip, "mark": mark, "colour": colour, "ink": palette.ink_on(colour)}
