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
        x = axis("Coverage; the dashed line was asked for", **SHARES)
    else:
        (y, room), x = name_axis(first["group"].tolist()), axis(SIZE_TITLE, hoverformat=".2f")
    return figure(
        "Coverage of each group (and its nodes)" if metric == "coverage" else "Set size",
        traces,
        x,
        y,
        height=max(110 + 12 * max(len(tables), 2) * len(first), 250),
        margin=margins(left=room, right=20),
        shapes=[common.upright(promise)] if metric == "coverage" else [],
    )


def confusions(shares: pd.DataFrame) -> Figure:
    """Plot a table of `classes_in_sets`. Of many classes, the most confused are drawn."""
    wrong = shares.fillna(0).to_numpy() * (1 - np.eye(len(shares)))
    drawn = np.sort(np.argsort(-(wrong + wrong.T).sum(axis=0), kind="stable")[:MOST_CLASSES])
    shown = shares.iloc[drawn, drawn].fillna(0)
    y, room = name_axis(shown.index.tolist())
    cells = {
        "type": "heatmap",
        "z": wrong[drawn][:, drawn].round(4).tolist(),
        "customdata": [[[own, other] for other in drawn.tolist()] for own in drawn.tolist()],
        "zmin": 0,
        "zmax": max(float(wrong.max()), 0.01),
        "text": shown.map(lambda share: str(round(100 * share) or "")).to_numpy().tolist(),
        "hovertext": shown.map("{:.1%}".format).to_numpy().tolist(),
        "texttemplate": "%{text}",
        "textfont": {"color": common.THEME_TEXT},
        "colorscale": [[0, common.CLEAR], [1, palette.faint(palette.BLUE, 0.7)]],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{hovertext} of %{y} nodes have %{x} in their set<extra></extra>",
    }
    x = y | {"range": y["range"][::-1], "tickangle": -45}
    margin = margins(30, room) | {"b": int(0.75 * room) + 10}
    return figure("Which classes are in the sets (%)", [cells], x, y, height=430, margin=margin)


def reliability(tables: Mapping[Look, pd.DataFrame]) -> Figure:
    """Plot how often the top class is right against its probability."""
    traces = [common.guide("ideal", [0, 1], [0, 1])]
    for (name, colour), table in tables.items():
        x, y = table["confidence"].tolist(), table["accuracy"].tolist()
        counts = [f"{nodes:,} nodes" for nodes in table["nodes"]]
        errors = _intervals(table, "accuracy")
        traces.append(line(name, x, y, colour, mode="lines+markers", error_y=errors, text=counts))
    share = {"range": [0, 1.02], **SHARES}
    x_axis, y_axis = (
        axis("Probability of the best guess", **share),
        axis("How often it is right", **share),
    )
    return figure("Can the probabilities be believed?", traces, x_axis, y_axis, height=400)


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
        "The goal and its cost; each point is one λ",
        traces,
        axis("Mean set size, all classes", hoverformat=".3f"),
        axis(
            "Sets with the unwanted class" if is_share else "Set size of the class",
            tickformat=style,
        ),
        height=340,
        margin=margins(right=24),
        showlegend=True,
    )
