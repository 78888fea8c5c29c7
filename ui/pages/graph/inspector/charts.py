"""One node's classes, and its neighbours."""

from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from rcp_core.data.split import TRAINING_PARTS
from rcp_core.evaluation.reports import palette
from ui.charts import common
from ui.charts.common import LEFT_OUT, Figure, Spec, axis, bars, figure, line, margins
from ui.text import chart_text

MOST_CLASSES = 30
MOST_NAMED = 14


def _by_class(
    title: str,
    classes: pd.DataFrame,
    traces: Sequence[Spec],
    x: Spec,
    top: int = 30,
    suffixes: Sequence[str] = (),
    **layout: Any,
) -> Figure:
    names, room = common.name_axis(classes["class"].tolist(), suffixes)
    sizes: Spec = {
        "height": top + 50 + 18 * len(classes),
        "margin": margins(top, room, right=24),
        "showlegend": False,
    }
    return figure(title, traces, x, names, **sizes | layout)


def _class_bars(name: str, values: Any, colour: str | Sequence[str], **more: Any) -> Spec:
    return bars(name, list(values), list(range(len(values))), colour, orientation="h", **more)


def _lit(classes: pd.DataFrame, colour: str) -> list[str]:
    return [colour if kept else LEFT_OUT for kept in classes["in_set"]]


def probabilities(classes: pd.DataFrame, stages: Mapping[tuple[str, str], np.ndarray]) -> Figure:
    """Plot the classes' probabilities under each model, keyed by its name and colour."""
    traces = [_class_bars(name, values, colour) for (name, colour), values in stages.items()]
    x = axis("Probability", range=[0, 1], tickformat=".0%", hoverformat=".1%")
    return _by_class("", classes, traces, x, top=24, showlegend=True)


def alpha_strip(classes: pd.DataFrame, alpha: float, colour: str) -> Figure:
    """Plot the α at which each class leaves the set."""
    shown = classes.head(MOST_CLASSES)
    strip = _class_bars("leaves at α", shown["leaves_at"], _lit(shown, colour))
    x = axis("Miss rate α; dashed is yours", range=[0, 1], hoverformat=".4f")
    title = "A class leaves the set where its bar ends"
    ends = shown["leaves_at"].map(" {:.3f}".format).tolist()
    return _by_class(title, shown, [strip], x, suffixes=ends, shapes=[common.upright(alpha)])


def scores_against_threshold(classes: pd.DataFrame, score: str, colour: str) -> Figure:
    """A bar for each class's score, and a line where its threshold stands."""
    shown = classes.head(MOST_CLASSES)
    ends = [row + side for row in range(len(shown)) for side in (-0.5, 0.5)]
    traces = [
        _class_bars("score", shown["score"], _lit(shown, colour)),
        line("threshold", shown["threshold"].repeat(2).tolist(), ends, palette.RED),
    ]
    x = axis(f"{score} score", hoverformat=".3f")
    return _by_class("Scores up to the threshold are in the set", shown, traces, x)


def neighbourhood(local: "nx.Graph[int]", rows: pd.DataFrame, labels: np.ndarray) -> Figure:
    """Draw a node's neighbours. `rows` and `labels` follow the order of `local`, centre first."""
    places = {node: at.tolist() for node, at in local.nodes(data="at")}
    ends = [point for a, b in local.edges for point in (places[a], places[b], [np.nan] * 2)]
    x, y = ([point[side] for point in ends] for side in (0, 1))
    traces = [line("", x, y, LEFT_OUT, hoverinfo="skip", showlegend=False)]
    for (label, _), members in rows.groupby([labels, rows["label"]]):
        colour = palette.GREY if label < 0 else palette.category(label)
        traces.append(_markers(members, places, colour, rows.index[0], len(rows) <= MOST_NAMED))
        # The legend would take its symbol from the class's first node, which may be a miss.
        name = chart_text(members["label"].iloc[0]) or "unlabelled"
        traces.append(common.dot(np.nan, np.nan, colour) | {"name": name, "showlegend": True})
    hidden = axis("", visible=False, range=[-1.25, 1.35], fixedrange=True)
    below = {"orientation": "h", "y": 0, "yanchor": "top", "itemclick": False, "font": {"size": 12}}
    return figure("", traces, hidden, hidden, height=330, margin=margins(0, 0, 0), legend=below)


def _markers(
    rows: pd.DataFrame, places: Mapping[int, list[float]], colour: str, centre: int, named: bool
) -> Spec:
    symbols = np.select(
        [rows["outcome"] == "missed", rows["part"].isin(TRAINING_PARTS)],
        ["x", "circle-open"],
        "circle",
    )
    ids, sets = (rows[column].map(chart_text) for column in ("node", "set"))
    return {
        "type": "scatter",
        "mode": "markers+text" if named else "markers",
        "showlegend": False,
        "x": [places[node][0] for node in rows.index],
        "y": [places[node][1] for node in rows.index],
        "text": ids.tolist(),
        "textposition": "top center",
        "customdata": [[node] for node in rows.index],
        "hovertext": ("Node " + ids + " (" + rows["part"] + ")<br>Set: " + sets).tolist(),
        "hoverinfo": "text",
        "marker": {
            "color": colour,
            "symbol": symbols.tolist(),
            "size": [24 if node == centre else 15 for node in rows.index],
            "line": {"width": np.where(symbols == "circle-open", 3, 0).tolist()},
            "opacity": 1,
        },
    }
