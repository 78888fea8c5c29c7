"""The table of what the app's worker can be asked to do. Every result goes to a file."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcp_core.conformal.scores import SNAPS_SIMILAR
from rcp_core.execution.appetite import check_memory
from rcp_core.execution.applying import Applying, apply
from rcp_core.execution.filming import stream_films
from rcp_core.execution.store import RunStore, read_shared_graph, share_graph
from rcp_core.execution.training import stream_runs
from rcp_core.goals import by_position
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.layout import store_layout
from rcp_core.graphs.published import PublishedFile
from rcp_core.graphs.similarity import store_similar
from rcp_core.progress import Progress
from rcp_core.settings import Settings


@dataclass(frozen=True)
class Order:
    """Equal orders share one job."""

    kind: str  # a key of KINDS
    arguments: dict[str, Any]  # what JSON can carry

    @property
    def title(self) -> str:
        return KINDS[self.kind].title

    @property
    def watched(self) -> bool:
        return KINDS[self.kind].watched


@dataclass(frozen=True)
class Kind:
    title: str
    # Takes a Progress and the order's arguments. Work in several parts yields after each.
    perform: Callable[..., Iterable[object] | None]
    watched: bool = False  # whether its memory is measured, since no estimate can be trusted


def training(graph: Graph, wanted: Sequence[Settings]) -> Order:
    check_memory(graph, wanted)
    settings = [by_position(one, graph.class_names) for one in wanted]
    return Order("train", {"graph": str(share_graph(graph)), "settings": settings})


def _train(progress: Progress, graph: str, settings: list[dict[str, Any]]) -> Iterable[object]:
    shared, wanted = read_shared_graph(Path(graph)), [Settings(**values) for values in settings]
    return stream_runs(shared, wanted, progress, RunStore(shared, must_save=True))


def films(graph: Graph, wanted: Sequence[Settings]) -> Order:
    return Order("film", training(graph, wanted).arguments)


def _film(progress: Progress, graph: str, settings: list[dict[str, Any]]) -> Iterable[object]:
    wanted = [Settings(**values) for values in settings]
    return stream_films(read_shared_graph(Path(graph)), wanted, progress)


def prediction(applying: Applying) -> Order:
    return Order("predict", applying.share())


def _predict(progress: Progress, **paths: str) -> None:
    progress("running the model", 0)
    apply(**paths)


def layout(graph: Graph) -> Order:
    return Order("layout", {"graph": str(share_graph(graph))})


def _lay_out(progress: Progress, graph: str) -> None:
    store_layout(read_shared_graph(Path(graph)).adjacency, progress)


def similar_nodes(graph: Graph) -> Order:
    return Order("similar", {"graph": str(share_graph(graph))})


def _find_similar(progress: Progress, graph: str) -> None:
    store_similar(read_shared_graph(Path(graph)), SNAPS_SIMILAR, progress)


def download(source: PublishedFile) -> Order:
    return Order("download", dataclasses.asdict(source))


def _download(progress: Progress, **source: Any) -> None:
    PublishedFile(**source).download(progress)


KINDS = {
    "train": Kind("Training", _train),
    "film": Kind("Training on the plane", _film),
    "predict": Kind("Predicting", _predict, watched=True),
    "layout": Kind("Laying out the graph", _lay_out),
    "similar": Kind("Finding similar nodes for SNAPS", _find_similar),
    "download": Kind("Fetching the graph", _download),
}
