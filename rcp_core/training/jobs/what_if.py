"""In the worker: a trained model's answer for a node that a visitor has edited.

The edit and its answer travel through the worker's pipes, so no file ever holds them.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

from rcp_core.base.progress import Progress
from rcp_core.data.editing import EditedNode, edited_graph
from rcp_core.data.graph import Graph
from rcp_core.models.goals import weighted_probabilities
from rcp_core.models.model import Model
from rcp_core.models.settings import Settings
from rcp_core.predict.scoring import seeded_scores
from rcp_core.training.jobs.sharing import read_shared_graph
from rcp_core.training.runs import train, with_weights


def answer(
    progress: Progress,
    graph: str,
    settings: dict[str, Any],
    score: str,
    edited: dict[str, Any],
    links_as_features: bool,
) -> dict[str, list[float]]:
    """Return the edited node's `probabilities`, those that are `scored`, and its `scores`."""
    progress("running the model", 0)
    original, model = _loaded(Path(graph), Settings(**settings))
    changed = edited_graph(original, EditedNode(**edited), links_as_features)
    probabilities = model.predict(changed, progress, model.settings.device)
    scored = weighted_probabilities(probabilities, model.settings, model.weights)
    scores = seeded_scores(scored, score, model.settings.seed, changed)
    rows = {"probabilities": probabilities, "scored": scored, "scores": scores}
    return {name: matrix[edited["node"]].tolist() for name, matrix in rows.items()}


@lru_cache(maxsize=1)  # people make many edits in a row
def _loaded(path: Path, settings: Settings) -> tuple[Graph, Model]:
    graph = read_shared_graph(path)
    return graph, with_weights(graph, train(graph, settings)).model
