"""Where the threshold comes from."""

from collections.abc import Mapping

import numpy as np

from ui.charts.common import Figure, Spec, axis, bars, figure, margins, upright

BINS = 40


def calibration_histogram(
    title: str, stages: Mapping[tuple[str, str], tuple[np.ndarray, np.ndarray]]
) -> Figure:
    """Plot each model's calibration scores and thresholds, keyed by its name and colour."""
    edges = np.histogram_bin_edges(np.concatenate([scores for scores, _ in stages.values()]), BINS)
    traces: list[Spec] = []
    marks = []
    for (name, colour), (scores, thresholds) in stages.items():
        cuts = np.unique(thresholds)
        label = f"{name}: {_cut_text(cuts)}"
        counts = np.histogram(scores, edges)[0]
        traces.append(bars(label, (edges[1:] + edges[:-1]) / 2, counts, colour, opacity=0.6))
        style = {"color": colour, "width": 2, "dash": "dash"}
        marks += [upright(cut) | {"line": style} for cut in cuts[np.isfinite(cuts)]]
    return figure(
        title,
        traces,
        axis("Score of the true class"),
        axis("Calibration nodes"),
        barmode="overlay",
        bargap=0.05,
        showlegend=True,
        shapes=marks,
        margin=margins(top=72),
    )


def _cut_text(cuts: np.ndarray) -> str:
    if len(cuts) > 1:
        return "a threshold for each class" + (" with enough nodes" if np.isinf(cuts).any() else "")
    return f"threshold {cuts[0]:.3f}" if np.isfinite(cuts[0]) else "too few nodes for a threshold"
