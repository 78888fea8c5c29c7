"""The canvas on a page, with every node's interval at every step of α."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.view import drawing
from ui.canvas import geometry, placing
from ui.jobs.memory import remembered
from ui.live.routes import offer


def place(
    show: Callable[..., None],
    evaluation: Evaluation,
    alpha: float,
    selected: int | None,
    **more: Any,
) -> None:
    """Place the canvas. `show` comes from a view with the slot "canvas", and `more` is context."""
    graph = evaluation.graph
    if not placing.laid_out(graph):
        return
    payloads = {
        "geometry": offer(geometry.shape, graph),
        "members": {"": offer(_intervals, evaluation, tuple(sorted({*ALPHAS, alpha})))},
    }
    context = geometry.context(evaluation, np.zeros(graph.num_nodes, bool), selected)
    show("canvas", context | payloads | more, placing.hear)


@remembered
def _intervals(evaluation: Evaluation, alphas: tuple[float, ...]) -> bytes:
    """Return what `intervals.js` needs: the estimates, the values, and each α's threshold."""
    shown = evaluation.first_intervals
    arrays = {
        "estimates": shown.outputs,
        "values": shown.graph.targets,
        "thresholds": np.concatenate([shown.thresholds(alpha) for alpha in alphas]),
    }
    packed = {name: drawing.packed(array, "<f8") for name, array in arrays.items()}
    return drawing.payload(packed | {"alphas": alphas})
