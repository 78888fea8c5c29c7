"""What the app's worker can be asked to do. Every large result goes to a file."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcp_core.base.progress import Progress
from rcp_core.conformal.scores import SNAPS_SIMILAR
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.data.editing import EditedNode
from rcp_core.data.encoding import AdjacencyEncoder
from rcp_core.data.graph import Graph
from rcp_core.data.layout import store_layout
from rcp_core.data.similarity import store_similar
from rcp_core.data.splitter import Splitter
from rcp_core.models.goals import by_position
from rcp_core.models.setting_groups import SPLIT
from rcp_core.models.settings import Settings
from rcp_core.training.jobs import what_if
from rcp_core.training.jobs.applying import Applying, apply
from rcp_core.training.jobs.sharing import read_shared_graph, share_graph
from rcp_core.training.memory_estimate import check_memory
from rcp_core.training.runs import stream_runs
from rcp_core.training.store import RunStore


@dataclass(frozen=True)
class JobSpec:
    """What the worker is to do. Equal specs share one job."""

    title: str
    # "module:name". It takes a Progress and the arguments, and may yield parts or return a dict.
    function: str
    arguments: dict[str, Any]  # what JSON can carry
    watched: bool = False  # whether its memory is measured, since no estimate can be trusted

    @classmethod
    def calling(cls, function: Callable[..., object], title: str, **arguments: Any) -> "JobSpec":
        """The job that calls this function of a module."""
        return cls(title, f"{function.__module__}:{function.__name__}", arguments)


def training(graph: Graph, wanted: Sequence[Settings]) -> JobSpec:
    """Train these runs into the cache. It refuses those that would take too much memory."""
    check_memory(graph, wanted)
    # The worker knows classes by number only, so a split that cannot be made is refused here.
    for one in {tuple(getattr(run, name) for name in SPLIT): run for run in wanted}.values():
        Splitter(graph, one).split()
    settings = [by_position(one, graph.class_names) for one in wanted]
    return JobSpec.calling(_train, "Training", graph=str(share_graph(graph)), settings=settings)


def _train(progress: Progress, graph: str, settings: list[dict[str, Any]]) -> Iterable[object]:
    shared, wanted = read_shared_graph(Path(graph)), [Settings(**values) for values in settings]
    return stream_runs(shared, wanted, progress, RunStore(shared, must_save=True))


def prediction(applying: Applying) -> JobSpec:
    """Run an uploaded predictor's model on its graph."""
    spec = JobSpec.calling(apply, "Predicting", **applying.share())
    return dataclasses.replace(spec, watched=True)


def edit(graph: Graph, settings: Settings, score: str, edited: EditedNode) -> JobSpec:
    """Run a trained model on the graph with one node edited."""
    return JobSpec.calling(
        what_if.answer,
        "Predicting",
        graph=str(share_graph(graph)),
        settings=by_position(settings, graph.class_names),
        score=score,
        edited=vars(edited),
        links_as_features=isinstance(graph.encoder, AdjacencyEncoder),
    )


def layout(graph: Graph) -> JobSpec:
    """Find a place on the canvas for each node."""
    return JobSpec.calling(_lay_out, "Laying out the graph", graph=str(share_graph(graph)))


def _lay_out(progress: Progress, graph: str) -> None:
    store_layout(read_shared_graph(Path(graph)).adjacency, progress)


def similar_nodes(graph: Graph) -> JobSpec:
    """Find each node's most similar nodes, which the score SNAPS reads."""
    title = "Finding similar nodes for SNAPS"
    return JobSpec.calling(_find_similar, title, graph=str(share_graph(graph)))


def _find_similar(progress: Progress, graph: str) -> None:
    store_similar(read_shared_graph(Path(graph)), SNAPS_SIMILAR, progress)


def download(source: PublishedFile) -> JobSpec:
    """Fetch a published graph into the cache."""
    return JobSpec.calling(_download, "Fetching the graph", **dataclasses.asdict(source))


def _download(progress: Progress, **source: Any) -> None:
    PublishedFile(**source).download(progress)
