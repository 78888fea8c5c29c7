"""A user's own model in the base model's place."""

from typing import Any

import numpy as np
import pandas as pd

from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import split_nodes
from rcp_core.methods import METHODS, NETWORK
from rcp_core.result import Run
from rcp_core.settings import Settings, effective, used_values

LEAST_PROBABILITY = 1e-12  # a corrector needs finite logits


def given_run(graph: Graph, settings: Settings) -> Run | None:
    """The run that needs no training, if these settings ask for it."""
    if graph.model is None or settings.method != "base":
        return None
    probabilities = graph.model.probabilities
    logits = np.log(probabilities.clip(LEAST_PROBABILITY)).astype(np.float32)
    split = split_nodes(graph.labels, settings.seed, graph.model)
    return Run(effective(settings), split, logits, pd.DataFrame(), 0, "cpu", given=probabilities)


def is_trained_on(graph: Graph) -> bool:
    """Whether any of its labels are kept back for training."""
    return graph.model is None or graph.model.as_base


def default_settings(graph: Graph) -> Settings:
    return Settings() if is_trained_on(graph) else Settings(method="base")


def settings_read(graph: Graph, settings: Settings) -> dict[str, Any]:
    """The settings that have an effect on this graph's run, by field."""
    used = used_values(settings)
    if graph.model is None:
        return used
    read = {"method", "seed"} if settings.method == "base" else used.keys() - set(NETWORK)
    return {field: value for field, value in used.items() if field in read}


def labels_used(graph: Graph, run: Run) -> int:
    """How many labels were fitted on the way to this run's probabilities.

    Labels that only stopped training or chose a setting do not count. For a user's own model, the
    rows that are marked as having trained it do.
    """
    method = METHODS[run.settings.method]
    nodes = np.concatenate([getattr(run.split, part) for part in method.fitted_on])
    if graph.model and not method.conformal:  # only conformal training reads further train nodes
        further = np.setdiff1d(nodes, run.split.train)
        return int(graph.model.trained.sum()) + len(further)
    return len(nodes)


def usable_methods(graph: Graph) -> list[str]:
    if graph.model is None:
        return list(METHODS)
    correcting = [name for name, method in METHODS.items() if method.starts_from == "base"]
    return ["base", *correcting] if graph.model.as_base else ["base"]


def check_method(graph: Graph, method: str) -> None:
    if method not in (usable := usable_methods(graph)):
        raise RcpError(
            f"The method {method} cannot start from your model's output. "
            + (
                f"These can: {', '.join(usable[1:])}."
                if usable[1:]
                else "To train on top of it, give the edges and read it as the base model."
            )
        )
