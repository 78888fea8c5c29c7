"""Diagnose's charts: coverage by group, confused classes, reliability, and the cost of a goal."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts import common
from ui.charts.common import SHARES, Figure, Look, Spec, axis, figure, line, margins, name_axis
from ui.charts.curves import SIZE_TITLE

MOST_CLASSES = 15


def _intervals(table: pd.DataFrame, column: str) -> Spec:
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
        marker = {"color": colour, "size": 9, "symbol": common.SYMBOLS[index]}
        looks: Spec = {"mode": "markers", "marker": marker, "error_x": _intervals(table, metric)}
        traces.append(line(name, table[metric].tolist(), rows.tolist(), colour, **looks))
    if metric == "coverage":
        y, room = name_axis(first["group"].tolist(), [f" ({n:,})" for n in first["nodes"]])
        x = axis("Coverage (dashed: asked)", **SHARES)
    else:
        (y, room), x = name_axis(first["group"].tolist()), axis(SIZE_TITLE, hoverformat=".2f")
    return figure(
        "Coverage (nodes in the group)" if metric == "coverage" else "Set size",
        traces,
        x,
        y,
        height=max(110 + 12 * max(len(tables), 2) * len(first), 250),
        margin=margins(left=room, right=20),
        shapes=[common.upright(promise)] if metric == "coverage" else [],
    )


def sharing(together: pd.DataFrame) -> Figure:
    """Plot how often each two classes share a set. Of many classes, the busiest are drawn."""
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
    """Plot how often the top class is right against its probability."""
    traces = [common.guide("ideal", [0, 1], [0, 1])]
    for (name, colour), table in tables.items():
        x, y = table["confidence"].tolist(), table["accuracy"].tolist()
        counts = [f"{nodes:,} nodes" for nodes in table["nodes"]]
        errors = _intervals(table, "accuracy")
        traces.append(line(name, x, y, colour, mode="lines+markers", error_y=errors, text=counts))
    share = {"range": [0, 1.02], **SHARES}
    x_axis, y_axis = axis("Top probability", **share), axis("How often it is right", **share)
    return figure("Can its confidence be believed?", traces, x_axis, y_axis, height=400)


def goal_against_size(paths: Mapping[Look, pd.DataFrame], is_share: bool) -> Figure:
    """Plot a goal against the mean size. The tables come from `GoalEvaluation.trade_off`."""
    traces = []
    places = ("bottom left", "top right")
    for ((name, colour), path), place in zip(paths.items(), places, strict=False):
        looks: Spec = {"mode": "lines+markers+text", "textposition": place, "cliponaxis": False}
        looks |= {"text": [f"{one:g}" for one in path["lambda_"]], "textfont": {"color": colour}}
        traces.append(line(name, path["size"].tolist(), path["value"].tolist(), colour, **looks))
    style = ".1~%" if is_share else ".2f"
    return figure(
        "The goal against overall size; labels are λ",
        traces,
        axis("Mean set size, all classes", hoverformat=".3f"),
        axis("Share that hold it" if is_share else "Size for the class", tickformat=style),
        height=340,
        margin=margins(right=24),
        showlegend=True,
    )
