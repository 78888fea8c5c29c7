"""A saved predictor on a newer graph, with only its model run by the app's worker."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rcp_core.base.cache import cache_dir, load_arrays, save_arrays
from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress
from rcp_core.io.reading.files import File
from rcp_core.io.reading.limits import COMMAND_LINE
from rcp_core.models.goals import by_position
from rcp_core.models.model import Model
from rcp_core.models.settings import Settings
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.predictor import Predictor, from_file
from rcp_core.predict.preparing import Prepared
from rcp_core.training.jobs import loans
from rcp_core.training.jobs.sharing import read_shared_graph, share_graph
from rcp_core.training.memory_estimate import check_memory_to_predict


@dataclass(frozen=True, eq=False)
class Applying:
    """A saved predictor and a graph to apply it to, with the files that the worker needs."""

    predictor: Predictor
    prepared: Prepared

    def probabilities(self) -> np.ndarray | None:
        """Return the probabilities for `prepared.ordered`, or None until the worker stores them."""
        return (load_arrays(self._path("probabilities")) or {}).get("probabilities")

    def share(self) -> dict[str, str]:
        """Put the graph and the model where the worker finds them; return `apply`'s arguments."""
        graph, model = self.prepared.ordered, self._path("model")
        check_memory_to_predict(graph, self.predictor.model)
        loans.note(model)
        if not model.exists():
            save_arrays(model, {"predictor": np.frombuffer(self._nameless, np.uint8)})
        paths = {"graph": share_graph(graph), "model": model, "out": self._path("probabilities")}
        return {name: str(path) for name, path in paths.items()}

    def _path(self, what: str) -> Path:
        return cache_dir() / "graphs" / f"{self._key}-{what}.npz"

    @cached_property
    def _key(self) -> str:
        digest = hashlib.sha256(self._nameless).hexdigest()[:32]
        return f"{self.prepared.ordered.fingerprint}-{digest}"

    @cached_property
    def _nameless(self) -> bytes:
        """The predictor's file, with its nodes and classes numbered as in a shared graph.

        That way no name reaches the disk.
        """
        graph, fitted = self.prepared.ordered, self.predictor.model.nodes
        rows = fitted.rows_in(graph)
        gone = graph.num_nodes + np.arange(len(rows))
        nodes = replace(fitted, ids=np.where(rows >= 0, rows, gone).astype(str))

        def renumbered(model: Model) -> Model:
            settings = Settings(**by_position(model.settings, graph.class_names))
            start = model.start and renumbered(model.start)
            return replace(model, settings=settings, nodes=nodes, start=start)

        classes = tuple(map(str, range(graph.num_classes)))
        model = renumbered(self.predictor.model)
        return to_bytes(Predictor(classes, model, None, self.predictor.rule, {}))


def apply(progress: Progress, graph: str, model: str, out: str) -> None:
    """In the worker: read the shared graph and model, and store the probabilities."""
    progress("running the model", 0)
    if not (stored := load_arrays(Path(model))):
        Path(model).unlink(missing_ok=True)
        raise RcpError("The cached copy of the predictor was lost or damaged. Try again.")
    predictor = from_file(File("The predictor", stored["predictor"].tobytes(), COMMAND_LINE))
    probabilities = predictor.model.predict(read_shared_graph(Path(graph)))
    save_arrays(Path(out), {"probabilities": probabilities})
