"""The canvas on a page. A click on it sets the control `node`, and a dragged box `box`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rcp_core.conformal.threshold import ALPHAS
from rcp_core.data.graph import Graph
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.predict.prediction import Prediction
from rcp_core.training.jobs import specs
from rcp_core.view.drawing import members, packed
from ui.canvas import geometry
from ui.jobs import polling
from ui.live.routes import offer
from ui.shell import controls

BOX = ",".join([r"-?\d+(\.\d+)?"] * 4)


def laid_out(graph: Graph) -> bool:
    """Whether the graph has a layout. If not, ask the worker for one, and draw its progress."""
    try:
        geometry.places(graph)
    except LookupError:
        polling.follow("layout", specs.layout(graph))
        return False
    return True


def box() -> geometry.Box | None:
    """Return the region that the control `box` holds, if it is valid."""
    text = controls.value("box")
    return tuple(map(float, text.split(","))) if re.fullmatch(BOX, text) else None


def place(
    show: Callable[..., None],
    evaluation: Evaluation,
    alpha: float,
    hidden: np.ndarray,
    selected: int | None,
    **more: Any,
) -> None:
    """Place the canvas. `show` comes from a view with the slot "canvas", and `more` is context."""
    alphas = tuple(sorted({*ALPHAS, alpha}))
    payloads = {
        "geometry": offer(geometry.shape, evaluation.graph),
        "members": {evaluation.rule.score: offer(geometry.members, evaluation, alphas)},
    }
    show("canvas", geometry.context(evaluation, hidden, selected) | payloads | more, hear)


def place_sets(
    show: Callable[..., None],
    evaluation: Evaluation,
    prediction: Prediction,
    alpha: float,
    hidden: np.ndarray,
    selected: int | None,
) -> None:
    """Place the canvas with the parts and sets of this prediction, and no box."""
    own = {
        "geometry": offer(geometry.shape, evaluation.graph),
        "members": {evaluation.rule.score: offer(_members_at, prediction, alpha)},
        "parts": packed(prediction.parts, "u1"),
    }
    show("canvas", geometry.context(evaluation, hidden, selected) | own, hear)


def _members_at(prediction: Prediction, alpha: float) -> bytes:
    return members(prediction.p_values, [alpha])


def hear(said: Mapping[str, Any]) -> None:
    """Take the node or the box that was chosen on the canvas."""
    controls.assign({field: str(said[field]) for field in ("node", "box") if field in said})
