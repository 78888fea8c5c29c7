"""Trains on the plane, and keeps the sets of a grid of spots and the figures of many epochs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.measuring import accuracy, trials_of
from rcp_core.execution.plan import starting_point
from rcp_core.execution.store import RunStore
from rcp_core.execution.training import run_of, stream_runs
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.plane import COLUMNS, ROWS, with_spots
from rcp_core.playground import EPOCHS, FIGURES, FILM_ALPHA, FILM_SCORE, Film, load_film, save_film
from rcp_core.progress import Progress, portion, silent
from rcp_core.result import Run
from rcp_core.settings import Settings


def stream_films(
    graph: Graph, wanted: Sequence[Settings], progress: Progress = silent
) -> Iterator[Film]:
    """Each one once it is in the cache, with its run. `wanted` are takes of `playground`."""
    wider = None
    for done, settings in enumerate(wanted):
        if not (film := load_film(graph, settings)):
            wider = wider or with_spots(graph)
            share = portion(progress, done / len(wanted), (done + 1) / len(wanted))
            save_film(graph, film := _film(graph, wider, settings, share))
        yield film


def _film(graph: Graph, wider: Graph, settings: Settings, progress: Progress) -> Film:
    from rcp_core.learning.devices import on_device
    from rcp_core.learning.inputs import Member, Structure
    from rcp_core.learning.watching import train_watched

    store, first = RunStore(graph, must_save=True), starting_point(graph, settings)
    assert first
    (start,) = stream_runs(graph, [first], portion(progress, 0, 0.2), store)
    member = Member.after(start, graph, settings)
    epochs = [epoch for epoch in EPOCHS if epoch <= settings.corrector_epochs]

    def trained(device: Any) -> Iterator[tuple[Run, Sequence[np.ndarray]]]:
        structures = Structure(graph, device), Structure(wider, device)
        fitted, logits = train_watched(*structures, member, epochs, portion(progress, 0.2, 1))
        yield run_of(graph, member, fitted, device.type), logits

    ((run, logits),) = on_device(settings.device, trained)
    store[settings] = run
    sets, figures = zip(*(_frame(graph, run, one) for one in logits), strict=True)
    table = pd.DataFrame(figures, columns=FIGURES)
    return Film(settings, np.array([*epochs, run.chosen_epoch]), np.stack(sets), table)


def _frame(graph: Graph, run: Run, logits: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The figures are means over the re-splits. For the spots, every held-out label calibrates."""
    points, spots = (replace(run, logits=one) for one in np.split(logits, [graph.num_nodes]))
    trials = trials_of(graph, points, Rule(score=FILM_SCORE))
    measured = curves(trials, [FILM_ALPHA])
    inside = 1 - spots.probabilities <= conformal_threshold(trials.true_scores, FILM_ALPHA)
    sets = np.packbits(inside, axis=1, bitorder="little").reshape(ROWS, COLUMNS)
    return sets, [measured.coverage.mean(), measured.size.mean(), accuracy(graph, points)]
