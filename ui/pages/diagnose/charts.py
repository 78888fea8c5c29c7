"""Coverage beneath the average."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import (
    Figure,
    Spec,
    axis,
    bars,
    figure,
    guide,
    labelled_upright,
    line,
    margins,
    name_axis,
    upright,
)
from ui.charts.curves import SIZE_TITLE

Look = tuple[str, str]  # a name and a colour
SYMBOLS = ("circle", "diamond", "square", "x")
MOST_CLASSES = 15
LONE_BAR = 0.005


def _reach(table: pd.DataFrame, column: str) -> Spec:
    return {
        "array": (table[f"{column}_high"] - table[column]).tolist(),
        "arrayminus": (table[column] - table[f"{column}_low"]).tolist(),
        "thickness": 1.5,
        "width": 0,
    }


def by_group(tables: Mapping[Look, pd.DataFrame], metric: str, promise: float) -> Figure:
    """A dot with its interval for each group. The tables have the same groups, in one order."""
    first, traces = next(iter(tables.values())), []
    for index, ((name, colour), table) in enumerate(tables.items()):
        rows = np.arange(len(table)) + min(0.3, 0.9 / len(tables)) * (index - (len(tables) - 1) / 2)
        marker = {"color": colour, "size": 9, "symbol": SYMBOLS[index]}
        looks: Spec = {"mode": "markers", "marker": marker, "error_x": _reach(table, metric)}
        traces.append(line(name, table[metric].tolist(), rows.tolist(), colour, **looks))
    if metric == "coverage":
        y, room = name_axis(first["group"].tolist(), [f" ({n:,})" for n in first["nodes"]])
        x = axis("Coverage (dashed: asked)", tickformat=".0%", hoverformat=".1%")
    else:
        (y, room), x = name_axis(first["group"].tolist()), axis(SIZE_TITLE, hoverformat=".2f")
    return figure(
        "Coverage (nodes in the group)" if metric == "coverage" else "Set size",
        traces,
        x,
        y,
        height=max(110 + 12 * max(len(tables), 2) * len(first), 250),
        margin=margins(left=room, right=20),
        shapes=[upright(promise)] if metric == "coverage" else [],
    )


def against_the_law(
    histogram: pd.DataFrame, promise: float, height: int = 330, *, law: bool = True
) -> Figure:
    x = histogram["coverage"].tolist()
    traces = [bars("re-splits", x, histogram["seen"].tolist(), palette.BLUE)]
    if law:
        traces.append(line("the exact law", x, histogram["expected"].tolist(), palette.ORANGE))
    return _coverages(traces, promise, height)


def fair_and_biased(fair: np.ndarray, biased: np.ndarray, promise: float, broken: bool) -> Figure:
    both = np.concatenate([fair, biased])
    edges = np.histogram_bin_edges(both, 40, (min(both.min(), both.max() - 0.02), both.max()))
    centres = ((edges[1:] + edges[:-1]) / 2).tolist()
    traces = [
        bars(name, centres, np.histogram(values, edges)[0].tolist(), colour, opacity=0.75)
        for name, values, colour in (
            ("any node may calibrate", fair, palette.BLUE),
            ("biased: no guarantee" if broken else "your choice", biased, palette.RED),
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


def sharing(together: pd.DataFrame) -> Figure:
    """Of many classes, those that share sets most."""
    busiest = np.sort(np.argsort(-together.sum().to_numpy(), kind="stable")[:MOST_CLASSES])
    counts = together.iloc[busiest, busiest]
    y, room = name_axis(counts.index.tolist())
    cells = {
        "type": "heatmap",
        "z": counts.to_numpy().tolist(),
        "customdata": [[[own, other] for other in busiest.tolist()] for own in busiest.tolist()],
        "zmin": 0,
        "zmax": max(int(counts.to_numpy().max()), 1),
        "text": counts.map(lambda count: str(count or "")).to_numpy().tolist(),
        "texttemplate": "%{text}",
        "textfont": {"color": palette.INK},
        "colorscale": [[0, palette.NEUTRAL], [1, palette.SKY]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{y} and %{x}: %{z}<extra></extra>",
    }
    x = y | {"range": y["range"][::-1], "tickangle": -45}
    margin = margins(30, room) | {"b": int(0.75 * room) + 10}
    return figure("Test nodes whose set holds both", [cells], x, y, height=400, margin=margin)


def reliability(tables: Mapping[Look, pd.DataFrame]) -> Figure:
    traces = [guide("ideal", [0, 1], [0, 1])]
    for (name, colour), table in tables.items():
        x, y = table["confidence"].tolist(), table["accuracy"].tolist()
        counts = [f"{nodes:,} nodes" for nodes in table["nodes"]]
        looks: Spec = {
            "mode": "lines+markers",
            "error_y": _reach(table, "accuracy"),
            "text": counts,
        }
        traces.append(line(name, x, y, colour, **looks))
    share = {"range": [0, 1.02], "tickformat": ".0%", "hoverformat": ".1%"}
    x_axis, y_axis = axis("Top probability", **share), axis("How often it is right", **share)
    return figure("Can its confidence be believed?", traces, x_axis, y_axis, height=400)
