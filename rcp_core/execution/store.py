"""Results on disk, found by the content of their graph and by their settings."""

import contextlib
import dataclasses
import hashlib
import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.cache import cache_dir, load_arrays, mark_used, save_arrays
from rcp_core.errors import RcpError
from rcp_core.execution import loans
from rcp_core.goals import by_position
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import from_arrays, to_arrays
from rcp_core.graphs.sealing import seal
from rcp_core.graphs.split import Split
from rcp_core.methods import GOAL, METHODS, SPLIT
from rcp_core.own_model import given_run, needs_training, output_arrays, restored
from rcp_core.result import Run, training_mark
from rcp_core.settings import Settings, effective, used_values

FORMAT = 1  # the layout of a result file
# Settings newer than the first stored results. At its default, each leaves a key as it was.
LATER_SETTINGS = ("choose_by", "listening", *SPLIT, *GOAL)
WEIGHT = "weight:"  # the prefix of a weight's array
# The default results of the built-in graphs, under their keys: see scripts/make_shipped.py.
SHIPPED = Path(__file__).parent / "shipped"
SPLIT_FIELDS = [field.name for field in dataclasses.fields(Split)]


def _as_first_released(values: dict[str, Any]) -> dict[str, Any]:
    """So that an earlier release that shares the cache also finds and reads what it knows."""
    return {
        field: value
        for field, value in values.items()
        if field not in LATER_SETTINGS or value != getattr(Settings, field)
    }


def result_key(graph: Graph, settings: Settings) -> str:
    values = _as_first_released(by_position(settings, graph.class_names))
    identity = [METHODS[settings.method].version, graph.fingerprint, values]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]


def result_path(graph: Graph, settings: Settings) -> Path:
    return cache_dir() / "results" / f"{result_key(graph, settings)}.npz"


def all_stored(graph: Graph, wanted: Iterable[Settings]) -> bool:
    """Whether their files exist. It opens none of them."""
    trained = (one for one in wanted if needs_training(graph, one))
    paths = (result_path(graph, settings) for settings in trained)
    return all(path.exists() or (SHIPPED / path.name).exists() for path in paths)


def save_run(graph: Graph, run: Run) -> None:
    save_arrays(result_path(graph, run.settings), arrays_of(run))


def arrays_of(run: Run) -> dict[str, np.ndarray]:
    description = {
        "format": FORMAT,
        "settings": _as_first_released(used_values(run.settings)),
        "chosen_epoch": run.chosen_epoch,
        "device": run.device,
        "measures": list(run.history.columns),
    }
    arrays = {
        "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
        "logits": run.logits,
        "history": run.history.to_numpy(np.float32),
        **{part: getattr(run.split, part).astype(np.int32) for part in SPLIT_FIELDS},
        **{WEIGHT + name: weight for name, weight in run.weights.items()},
    }
    if run.evidence is not None:
        arrays["evidence"] = run.evidence
    return arrays


def load_run(graph: Graph, settings: Settings) -> Run | None:
    """None where there is no whole result, so a damaged one is trained again."""
    if not needs_training(graph, settings):
        return given_run(graph, settings)
    path = result_path(graph, settings)
    run = read_run(path) or _shipped(graph, SHIPPED / path.name)
    # A goal's classes may have had other names where it was stored.
    return run and dataclasses.replace(
        run, settings=effective(settings), trained_on=training_mark(graph, run.split)
    )


def _shipped(graph: Graph, path: Path) -> Run | None:
    """It joins the cache, so that what is trained from it stays with it after an upgrade."""
    if run := read_run(path):
        with contextlib.suppress(RcpError):
            save_run(graph, run)
    return run


def read_run(path: Path) -> Run | None:
    arrays = load_arrays(path)
    if arrays is None or "description" not in arrays:
        return None
    description = json.loads(arrays["description"].tobytes())
    if description["format"] > FORMAT:
        raise RcpError(
            f"{path} was written by a newer RCP Explorer. Upgrade, or set RCP_CACHE_DIR to "
            "another folder."
        )
    return Run(
        Settings(**description["settings"]),
        Split(*(arrays[part].astype(np.int64) for part in SPLIT_FIELDS)),
        arrays["logits"],
        pd.DataFrame(arrays["history"], columns=description["measures"]).rename_axis("epoch"),
        description["chosen_epoch"],
        description["device"],
        arrays.get("evidence"),
        {key.removeprefix(WEIGHT): arrays[key] for key in arrays if key.startswith(WEIGHT)},
    )


@dataclasses.dataclass(frozen=True)
class RunStore:
    """One graph's cached runs, with as much of a dict's interface as training needs.

    A run that the cache cannot take stays in memory, with a warning, unless it `must_save`.
    """

    graph: Graph
    must_save: bool = False
    _unsaved: dict[Settings, Run] = dataclasses.field(default_factory=dict)

    def get(self, settings: Settings) -> Run | None:
        return self._unsaved.get(settings) or load_run(self.graph, settings)

    def __setitem__(self, settings: Settings, run: Run) -> None:
        try:
            save_run(self.graph, run)
        except RcpError as error:
            if self.must_save:
                raise
            if not self._unsaved:
                warnings.warn(f"{error} Going on without it.", stacklevel=1)
            self._unsaved[settings] = run


def share_graph(graph: Graph) -> Path:
    """Put what training reads of a graph where the worker process can find it. No name goes."""
    path = cache_dir() / "graphs" / f"{graph.fingerprint}.npz"
    loans.note(path)
    if not path.exists():
        arrays = to_arrays(graph.adjacency, "adjacency") | to_arrays(graph.features, "features")
        splits = {"given_parts": graph.given_parts, "times": graph.times}
        arrays |= {name: one for name, one in splits.items() if one is not None}
        arrays |= output_arrays(graph)
        save_arrays(path, arrays | {"labels": graph.labels, "classes": graph.num_classes})
    mark_used(path)
    return path


def read_shared_graph(path: Path) -> Graph:
    arrays = load_arrays(path)
    if arrays is None:
        path.unlink(missing_ok=True)
        raise RcpError("The cached copy of the graph was lost or damaged. Try again.")
    graph = Graph(
        path.stem,
        seal(from_arrays(arrays, "adjacency")),
        seal(from_arrays(arrays, "features")),
        arrays["labels"],
        tuple(map(str, range(arrays["classes"]))),
        np.arange(len(arrays["labels"])).astype(str),
        given_parts=arrays.get("given_parts"),
        times=arrays.get("times"),
    )
    return restored(graph, arrays)
