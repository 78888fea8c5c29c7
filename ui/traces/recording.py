"""Trains on the plane, and keeps the sets of a grid of spots and the figures of many epochs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.progress import Progress, portion, silent
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.data.datasets.plane import COLUMNS, ROWS, with_spots
from rcp_core.data.graph import Graph
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.measuring import accuracy, score_resplits
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings
from rcp_core.training.jobs.sharing import read_shared_graph
from rcp_core.training.jobs.specs import JobSpec, training
from rcp_core.training.watching import watch_training
from ui.traces.trace import (
    EPOCHS,
    FIGURES,
    TRACE_ALPHA,
    TRACE_SCORE,
    TrainingTrace,
    load_trace,
    save_trace,
)


def recording(graph: Graph, wanted: Sequence[Settings]) -> JobSpec:
    """The worker's job that records these traces."""
    return JobSpec.calling(_record, "Training on the plane", **training(graph, wanted).arguments)


def _record(progress: Progress, graph: str, settings: list[dict[str, Any]]) -> Iterator[object]:
    wanted = [Settings(**values) for values in settings]
    return stream_traces(read_shared_graph(Path(graph)), wanted, progress)


def stream_traces(
    graph: Graph, wanted: Sequence[Settings], progress: Progress = silent
) -> Iterator[TrainingTrace]:
    """Yield each trace once it is in the cache, with its run. `wanted` come from `config`."""
    wider = None
    for done, settings in enumerate(wanted):
        if not (trace := load_trace(graph, settings)):
            wider = wider or with_spots(graph)
            share = portion(progress, done / len(wanted), (done + 1) / len(wanted))
            save_trace(graph, trace := _trace(graph, wider, settings, share))
        yield trace


def _trace(graph: Graph, wider: Graph, settings: Settings, progress: Progress) -> TrainingTrace:
    epochs = [epoch for epoch in EPOCHS if epoch <= settings.corrector_epochs]
    run, logits = watch_training(graph, wider, settings, epochs, progress)
    sets, figures = zip(*(_frame(graph, run, one) for one in logits), strict=True)
    table = pd.DataFrame(figures, columns=FIGURES)
    return TrainingTrace(settings, np.array([*epochs, run.chosen_epoch]), np.stack(sets), table)


def _frame(graph: Graph, run: Run, logits: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The figures are means over the re-splits. For the spots, every held-out label calibrates."""
    points, spots = (replace(run, logits=one) for one in np.split(logits, [graph.num_nodes]))
    scored = score_resplits(graph, points, Rule(score=TRACE_SCORE))
    measured = curves(scored, [TRACE_ALPHA])
    inside = 1 - spots.probabilities <= conformal_threshold(scored.true_scores, TRACE_ALPHA)
    sets = np.packbits(inside, axis=1, bitorder="little").reshape(ROWS, COLUMNS)
    return sets, [measured.coverage.mean(), measured.size.mean(), accuracy(graph, points)]
