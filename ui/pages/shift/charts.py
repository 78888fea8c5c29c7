"""Coverage and set size over time."""

from collections.abc import Mapping

import pandas as pd

from ui.charts.common import SHARES, SYMBOLS, Figure, Look, Spec, axis, band, figure, guide, line
from ui.charts.curves import SIZE_TITLE


def over_time(tables: Mapping[Look, pd.DataFrame], metric: str, promise: float) -> Figure:
    """Plot coverage or size by period. The tables have the same periods."""
    periods, traces = next(iter(tables.values())), list[Spec]()
    x, spans = periods["time"].tolist(), periods[["first", "last", "nodes"]].to_numpy()
    notes = [f"{first:.8g} to {last:.8g}: {nodes:,.0f} nodes" for first, last, nodes in spans]
    if metric == "coverage":
        traces.append(guide("asked for", [spans[0, 0], spans[-1, 1]], [promise] * 2))
    for symbol, ((name, colour), table) in zip(SYMBOLS, tables.items(), strict=False):
        if metric == "coverage":
            traces.append(band(x, table["low"].tolist(), table["high"].tolist(), colour))
        looks: Spec = {"mode": "lines+markers", "marker": {"symbol": symbol}, "text": notes}
        traces.append(line(name, x, table[metric].tolist(), colour, **looks))
    if metric == "coverage":
        title, y = "Coverage of the later nodes", axis("Coverage", **SHARES)
    else:
        title, y = "What it costs", axis(SIZE_TITLE, rangemode="tozero", hoverformat=".2f")
    times = axis("Time", tickformat="~f", hoverformat=".1~f")
    return figure(title, traces, times, y, showlegend=True)
