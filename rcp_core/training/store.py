"""Results on disk, found by the content of their graph and by their settings."""

import contextlib
import dataclasses
import hashlib
import json
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rcp_core.base.cache import cache_dir, load_arrays, save_arrays
from rcp_core.base.errors import RcpError
from rcp_core.base.npz import under
from rcp_core.data.graph import Graph
from rcp_core.data.split import Split, split_of_parts
from rcp_core.data.splitter import Splitter
from rcp_core.models.applicable import is_given
from rcp_core.models.goals import by_position
from rcp_core.models.methods import METHODS
from rcp_core.models.model import FittedNodes, GivenModel, Model
from rcp_core.models.run import Run, given_run, training_mark
from rcp_core.models.setting_groups import IMPLIED
from rcp_core.models.settings import Settings, effective, used_values
from rcp_core.training.plan import starting_point

FORMAT = 1  # the layout of a result file
WEIGHT = "weight:"  # the prefix of a weight's array
# The default results of the built-in graphs, under their keys: see scripts/make_shipped.py.
SHIPPED = Path(__file__).parent / "shipped"
SPLIT_FIELDS = [field.name for field in dataclasses.fields(Split)]


def result_key(graph: Graph, settings: Settings) -> str:
    """The name of a stored result: a hash of all that decides it."""
    used = by_position(settings, graph.class_names)
    values = {field: one for field, one in used.items() if (field, one) not in IMPLIED.items()}
    method = METHODS[settings.method]
    content = graph.fingerprint if method.reads_all else graph.plain_fingerprint
    identity = [method.version, content, values]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]


def result_path(graph: Graph, settings: Settings) -> Path:
    """Return where the cache keeps the result of these settings on this graph."""
    return cache_dir() / "results" / f"{result_key(graph, settings)}.npz"


def all_stored(graph: Graph, wanted: Iterable[Settings]) -> bool:
    """Whether each of these runs has a result file or needs none. No file is opened."""
    trained = (one for one in wanted if not is_given(graph, one.method))
    paths = (result_path(graph, settings) for settings in trained)
    return all(path.exists() or (SHIPPED / path.name).exists() for path in paths)


def save_run(graph: Graph, run: Run) -> None:
    """Write a run to the cache."""
    save_arrays(result_path(graph, run.settings), arrays_of(run))


def arrays_of(run: Run) -> dict[str, np.ndarray]:
    """Return the named arrays that make up a run's result file."""
    description = {
        "format": FORMAT,
        "settings": used_values(run.settings),
        "chosen_epoch": run.chosen_epoch,
        "device": run.device,
        "measures": list(run.history.columns),
    }
    arrays = {
        "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
        "logits": run.logits,
        "history": run.history.to_numpy(np.float32),
        **{part: getattr(run.split, part).astype(np.int32) for part in SPLIT_FIELDS},
        **{WEIGHT + name: weight for name, weight in run.model.weights.items()},
    }
    if run.evidence is not None:
        arrays["evidence"] = run.evidence
    return arrays


def load_run(graph: Graph, settings: Settings) -> Run | None:
    """The stored run of these settings. None if there is none, or if it is damaged."""
    settings = effective(settings)
    if is_given(graph, settings.method):
        return given_run(graph, settings, split_of_parts(Splitter(graph, settings).split()))
    path = result_path(graph, settings)
    if not (run := read_run(graph, path) or _shipped(graph, SHIPPED / path.name)):
        return None
    first = starting_point(graph, settings)
    start = _stored_model(graph, first, run.model.nodes) if first else None
    # A goal's classes may have had other names where it was stored.
    model = dataclasses.replace(run.model, settings=settings, start=start)
    return dataclasses.replace(run, model=model, trained_on=training_mark(graph, run.split))


def _shipped(graph: Graph, path: Path) -> Run | None:
    """Read a result that ships with the package, and copy it into the cache.

    The copy keeps it together with what is trained from it, also after an upgrade.
    """
    if run := read_run(graph, path):
        with contextlib.suppress(RcpError):
            save_run(graph, run)
    return run


def _stored_model(graph: Graph, settings: Settings, nodes: FittedNodes) -> Model:
    """A first stage, without its large outputs. It has no weights if its result is gone."""
    if is_given(graph, settings.method):
        return GivenModel(settings, nodes)
    path = result_path(graph, settings)
    arrays = load_arrays(path, WEIGHT) or load_arrays(SHIPPED / path.name, WEIGHT) or {}
    return Model(settings, nodes, under(WEIGHT, arrays))


def read_run(graph: Graph, path: Path) -> Run | None:
    """The run in one result file, without its earlier stage."""
    arrays = load_arrays(path)
    if arrays is None or "description" not in arrays:
        return None
    description = json.loads(arrays["description"].tobytes())
    if description["format"] > FORMAT:
        raise RcpError(
            f"{path} was written by a newer RCP Explorer. Upgrade, or set RCP_CACHE_DIR to "
            "another folder."
        )
    settings = Settings(**IMPLIED | description["settings"])
    split = Split(*(arrays[part].astype(np.int64) for part in SPLIT_FIELDS))
    return Run(
        Model(settings, FittedNodes.of_split(graph, split), under(WEIGHT, arrays)),
        split,
        arrays["logits"],
        pd.DataFrame(arrays["history"], columns=description["measures"]).rename_axis("epoch"),
        description["chosen_epoch"],
        description["device"],
        arrays.get("evidence"),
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
        """Return the run of these settings, or None if it is not stored."""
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
