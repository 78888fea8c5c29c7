"""Coverage and set size over time."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from rcp_core.data.dates import date_of
from ui.charts.common import SHARES, SYMBOLS, Figure, Look, Spec, axis, band, figure, guide, line
from ui.charts.curves import SIZE_TITLE


def over_time(
    tables: Mapping[Look, pd.DataFrame], metric: str, promise: float, is_dated: bool
) -> Figure:
    """Plot coverage or size by period. The tables have the same periods."""
    periods, traces = next(iter(tables.values())), list[Spec]()
    at: Callable[[float], Any] = date_of if is_dated else lambda time: float(f"{time:.8g}")
    x, firsts, lasts = (list(map(at, periods[name])) for name in ("time", "first", "last"))
    notes = [
        f"{str(first).removesuffix('.0')} to {str(last).removesuffix('.0')}: {nodes:,.0f} nodes"
        for first, last, nodes in zip(firsts, lasts, periods["nodes"], strict=True)
    ]
    if metric == "coverage":
        traces.append(guide("asked for", [firsts[0], lasts[-1]], [promise] * 2))
    for symbol, ((name, colour), table) in zip(SYMBOLS, tables.items(), strict=False):
        if metric == "coverage":
            traces.append(band(x, table["low"].tolist(), table["high"].tolist(), colour))
        looks: Spec = {"mode": "lines+markers", "marker": {"symbol": symbol}, "text": notes}
        traces.append(line(name, x, table[metric].tolist(), colour, **looks))
    if metric == "coverage":
        title, y = "Coverage of the later nodes", axis("Coverage", **SHARES)
    else:
        title, y = "What it costs", axis(SIZE_TITLE, rangemode="tozero", hoverformat=".2f")
    times = (
        axis("Date", type="date") if is_dated else axis("Time", tickformat="~f", hoverformat=".1~f")
    )
    return figure(title, traces, times, y, showlegend=True)
