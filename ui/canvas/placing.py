"""The canvas on a page. A click on it sets the control `node`, and a dragged box `box`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.evaluation.measuring import ALPHAS
from rcp_core.execution import orders
from rcp_core.graphs.graph import Graph
from ui import controls, errands
from ui.canvas import geometry
from ui.live.routes import offer

BOX = ",".join([r"-?\d+(\.\d+)?"] * 4)


def laid_out(graph: Graph) -> bool:
    """If it is not, the worker is asked, and its progress is drawn."""
    try:
        geometry.places(graph)
    except LookupError:
        errands.follow(orders.layout(graph))
        return False
    return True


def box() -> geometry.Box | None:
    text = controls.value("box")
    return tuple(map(float, text.split(","))) if re.fullmatch(BOX, text) else None


def place(
    show: Callable[..., None], nodes: NodeSets, hidden: np.ndarray, selected: int | None
) -> None:
    """`show` is of a view with the slot "canvas"."""
    evaluation, graph = nodes.after, nodes.after.graph
    alphas = tuple(sorted({*ALPHAS, nodes.alpha}))
    parcels = {
        "geometry": offer(geometry.shape, graph),
        "members": offer(geometry.members, evaluation, alphas),
    }
    context = geometry.context(evaluation, hidden, selected) | {"box": box(), "measures": True}
    show("canvas", context | parcels, _hear)


def _hear(said: Mapping[str, Any]) -> None:
    controls.assign({field: str(said[field]) for field in ("node", "box") if field in said})
