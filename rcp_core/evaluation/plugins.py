"""Calling a user's trainer or score: what it may see, and what it must return."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.conformal.estimates import Estimates
from rcp_core.conformal.scores import checked_probabilities
from rcp_core.data.graph import Graph
from rcp_core.data.split import Split

Plugin = Callable[..., Any]
TRAINER, SCORER = ("graph", "split", "seed"), ("probabilities", "graph", "seed")


def without_pool(graph: Graph, split: Split) -> Graph:
    """Hide the labels of the calibration and test nodes, which a user's code may not see."""
    return replace(graph, labels=split.without_pool(graph.labels))


def arguments_taken(name: str, function: Plugin, offered: tuple[str, ...]) -> int:
    """Count the offered arguments that it needs: those with no default, and at least one."""
    signature = inspect.signature(function)
    for count in range(1, len(offered) + 1):
        try:
            signature.bind(*offered[:count])
        except TypeError:
            continue
        return count
    forms = [f"({', '.join(offered[:count])})" for count in range(1, len(offered) + 1)]
    raise RcpError(f"{name!r} must take {' or '.join(forms)}, not {signature}.")


def call_trainer(name: str, trainer: Plugin, seen: Graph, split: Split, seed: int) -> np.ndarray:
    """Call a user's trainer, and return its probabilities or its estimates, checked."""
    returned, who = _call(name, trainer, TRAINER, seen, split, seed), f"The trainer {name!r}"
    if not seen.class_names:
        return _estimates(who, returned, seen.num_nodes)
    matrix = _matrix(who, "probabilities", returned, (seen.num_nodes, seen.num_classes))
    try:
        return checked_probabilities(matrix)
    except RcpError as error:
        raise RcpError(f"The trainer {name!r} must return probabilities. {error}") from None


def call_score(
    name: str, score: Plugin, probabilities: np.ndarray, seen: Graph, seed: int
) -> np.ndarray:
    """Call a user's score, and return its (nodes, classes) scores, checked."""
    returned = _call(name, score, SCORER, probabilities, seen, seed)
    return _matrix(f"The score {name!r}", "scores", returned, (seen.num_nodes, seen.num_classes))


def _call(name: str, function: Plugin, offered: tuple[str, ...], *values: Any) -> Any:
    """Call the function on copies, so that what it changes in place reaches no other."""
    return function(*copy.deepcopy(values[: arguments_taken(name, function, offered)]))


def _estimates(who: str, returned: Any, nodes: int) -> np.ndarray:
    """Read a prediction for each node, or rows of the prediction and a low and a high quantile."""
    shape = (nodes, 3) if getattr(returned, "ndim", 1) == 2 else (nodes,)
    columns = np.broadcast_to(_matrix(who, "predictions", returned, shape).T, (3, nodes))
    if np.isinf(columns).any():
        raise RcpError(f"{who} returned an infinite number.")
    return Estimates.of_quantiles(*columns).outputs


def _matrix(who: str, what: str, returned: Any, shape: tuple[int, ...]) -> np.ndarray:
    need = f"{who} must return {what} of shape {shape}, a row for every node"
    if hasattr(returned, "detach"):  # a torch tensor, on any device
        returned = returned.detach().cpu().double()
    try:
        matrix = np.asarray(returned, dtype=np.float64).copy()
    except (TypeError, ValueError, RuntimeError):
        matrix = np.empty(())
    if matrix.shape != shape:
        found = f"the shape {matrix.shape}" if matrix.ndim else f"a {type(returned).__name__}"
        raise RcpError(f"{need}, not {'None' if returned is None else found}.")
    if np.isnan(matrix).any():
        raise RcpError(f"{who} returned NaN, first in row {np.argwhere(np.isnan(matrix))[0, 0]}.")
    return matrix
