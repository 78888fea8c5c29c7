"""Trains ahead of a class all that the lessons and the sliders will ask for."""

from rcp_core.base.progress import Progress, portion
from rcp_core.data.datasets.catalogue import load_graph
from rcp_core.data.graph import Graph
from rcp_core.data.layout import cached_layout
from rcp_core.evaluation.diagnosis import drift
from rcp_core.evaluation.experiment import Experiment
from rcp_core.evaluation.selection import FEWEST_SEEDS, PAPER_GRID, SLIDER_GRID, grid
from rcp_core.models.settings import Settings
from rcp_core.training.runs import stream_runs
from rcp_core.training.store import RunStore
from ui.pages.learn import experiments
from ui.traces.recording import stream_traces
from ui.traces.trace import config


def warm(name: str, progress: Progress) -> None:
    """Fill the cache for the lessons, and for the sliders and the Tune page on this dataset."""
    graph = load_graph(name, progress=progress)
    tuned = Experiment(graph, tuple(grid(Settings(), PAPER_GRID)), FEWEST_SEEDS).wanted
    work: list[tuple[Graph, list[Settings]]] = [
        (graph, grid(Settings(), SLIDER_GRID) + tuned),
        *experiments.models(),
    ]
    shown = [of for of, _ in work]
    work.append((drift.opening(), [experiments.BASE, Settings()]))
    for done, (of, wanted) in enumerate(work):
        step = portion(progress, done / len(work), (done + 1) / len(work), f"{of.name}: ")
        for _ in stream_runs(of, wanted, step, RunStore(of, must_save=True)):
            pass
        if of in shown:  # Shift draws no graph
            cached_layout(of.adjacency)
    for layout, configs in experiments.CONFIGS.items():
        list(stream_traces(load_graph("plane", layout=layout), [*configs, config()], progress))
