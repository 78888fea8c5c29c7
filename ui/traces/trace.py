"""Conformal training on the plane, kept epoch by epoch: the settings, and the stored traces."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.cache import load_arrays, save_arrays
from rcp_core.data.graph import Graph
from rcp_core.models.settings import Settings, effective
from rcp_core.training.store import result_path

PLANE = Settings.preset("plane")
TRACE_ALPHA, TRACE_SCORE = PLANE.train_alpha, "thr"
FIGURES = ("coverage", "size", "accuracy")
# Closer together at the start, where most happens.
EPOCHS = (*range(0, 20, 2), *range(20, 70, 5), *range(70, 140, 10), *range(140, 201, 20))
KEPT = "best"  # the step after those: the epoch that the validation nodes chose
OPENING_EPOCHS = 10
CAPACITIES = {
    "linear": ("Straight borders only", {}),
    "hidden": ("Curved borders (32 hidden units)", {"layers": 2, "width": 32}),
}

Step = int | str


def config(capacity: str = "linear", **changes: Any) -> Settings:
    """The preset `plane`, with a model of this capacity."""
    settings = Settings.preset("plane", **CAPACITIES[capacity][1], **changes)
    return effective(settings) if settings.lambda_ else control_of(settings)


def control_of(settings: Settings) -> Settings:
    """The same training without the size loss. τ and κ then change nothing, so one serves all."""
    return effective(replace(settings, lambda_=0.0, tau=PLANE.tau, kappa=PLANE.kappa))


def opening_of(settings: Settings) -> Settings:
    """The same training, cut short, so that there is something to see at once."""
    return replace(settings, corrector_epochs=OPENING_EPOCHS)


@dataclass(frozen=True, eq=False)
class TrainingTrace:
    """A frame for some epochs of a run, and then one for the epoch that it kept."""

    settings: Settings
    epochs: np.ndarray  # (frames,)
    sets: np.ndarray  # (frames, rows, columns) of spots in the plane; bit k stands for class k
    figures: pd.DataFrame  # a row for each frame, of FIGURES on the test nodes

    @property
    def is_whole(self) -> bool:
        """Whether training ran to its end, and is not just an opening."""
        return self.settings.corrector_epochs >= EPOCHS[-1]

    def frame(self, step: Step) -> int:
        """Return the index of this step's frame. An opening stays at its last epoch."""
        traced = len(self.epochs) - 1
        if step == KEPT:
            return traced if self.is_whole else traced - 1
        return min(EPOCHS.index(step), traced - 1)

    def at(self, step: Step) -> pd.Series:
        """Return the figures at this step."""
        return self.figures.iloc[self.frame(step)]


def trace_path(graph: Graph, settings: Settings) -> Path:
    """Return a trace's file. Raise the number in it when traces are made in another way."""
    return result_path(graph, settings).with_suffix(".film1.npz")


def save_trace(graph: Graph, trace: TrainingTrace) -> None:
    """Store a trace in the cache."""
    arrays = {"epochs": trace.epochs, "sets": trace.sets, "figures": trace.figures.to_numpy()}
    save_arrays(trace_path(graph, trace.settings), arrays)


def load_trace(graph: Graph, settings: Settings) -> TrainingTrace | None:
    """Return a trace from the cache, or None if it is not there."""
    if (arrays := load_arrays(trace_path(graph, settings))) is None:
        return None
    figures = pd.DataFrame(arrays["figures"], columns=FIGURES)
    return TrainingTrace(settings, arrays["epochs"], arrays["sets"], figures)
