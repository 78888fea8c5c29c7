"""Histograms of the coverage over re-splits, for Diagnose and the lessons."""

import numpy as np
import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import Figure, Spec, axis, bars, figure, labelled_upright, line

LONE_BAR = 0.005


def against_the_law(
    histogram: pd.DataFrame, promise: float, height: int = 330, *, law: bool = True
) -> Figure:
    """Plot the re-splits' coverages, and with `law` the counts that theory expects."""
    x = histogram["coverage"].tolist()
    traces = [bars("re-splits", x, histogram["seen"].tolist(), palette.BLUE)]
    if law:
        traces.append(
            line("what theory expects", x, histogram["expected"].tolist(), palette.ORANGE)
        )
    return _coverages(traces, promise, height)


def fair_and_biased(fair: np.ndarray, biased: np.ndarray, promise: float, broken: bool) -> Figure:
    """Plot the coverages under random calibration sets beside those under biased ones."""
    both = np.concatenate([fair, biased])
    edges = np.histogram_bin_edges(both, 40, (min(both.min(), both.max() - 0.02), both.max()))
    centres = ((edges[1:] + edges[:-1]) / 2).tolist()
    traces = [
        bars(name, centres, np.histogram(values, edges)[0].tolist(), colour, opacity=0.75)
        for name, values, colour in (
            ("random calibration nodes", fair, palette.BLUE),
            ("your choice: no promise" if broken else "your choice", biased, palette.RED),
        )
    ]
    traces[1]["marker"]["pattern"] = {"shape": "/"}
    return _coverages(traces, promise, 300)


def _coverages(traces: list[Spec], promise: float, height: int) -> Figure:
    headroom = 1.15 * max(max(trace["y"]) for trace in traces)  # for the label of the promise
    # Left to itself, Plotly makes a lone bar 100% wide.
    x = traces[0]["x"]
    width = x[1] - x[0] if len(x) > 1 else LONE_BAR
    ends = [min(x[0], promise) - 0.6 * width, max(x[-1], promise) + 0.6 * width]
    traces = [one | {"width": 0.95 * width} if one["type"] == "bar" else one for one in traces]
    return figure(
        "Coverage, re-split by re-split",
        traces,
        axis("Coverage on test nodes", tickformat=".1~%", hoverformat=".1%", range=ends),
        axis("Re-splits", hoverformat=".1~f", range=[0, headroom]),
        height=height,
        barmode="overlay",
        **labelled_upright(promise, "asked for", leftwards=promise > sum(ends) / 2),
    )
