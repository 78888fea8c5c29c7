"""The look that all charts share."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from plotly.io.json import to_json_plotly

from rcp_core.evaluation.reports import palette
from ui.text import chart_text

Spec = dict[str, Any]
Look = tuple[str, str]  # a name and a colour
HEIGHT = 270
LONGEST_NAME, PIXELS_A_LETTER = 24, 6.2
SHARES: Spec = {"tickformat": ".0%", "hoverformat": ".1%"}  # for an axis of percentages
SYMBOLS = ("circle", "diamond", "square", "x")
LEFT_OUT = palette.faint(palette.GREY, 0.45)
CLEAR = palette.faint(palette.GREY, 0.1)  # an empty cell of a heat map, on either theme
THEME_TEXT = "rgb(1,2,3)"  # live.css swaps it for the theme's colour of text
MARKS = {"smaller": " ↓", "larger": " ↑"}  # by the verdict of a paired comparison


@dataclass(frozen=True)
class Figure:
    """In pieces of JSON, so that frames can share those that do not change.

    Plotly's own class checks and copies each property, so only tests use it.
    """

    traces: tuple[str, ...]
    layout: str
    marks: str
    narrow: str | None  # the layout for a phone, if that is another
    height: int

    @property
    def json(self) -> str:
        """The whole figure, as Plotly takes it."""
        marks = json.loads(self.marks)
        data = [*map(json.loads, self.traces), *marks.pop("data", [])]
        return json.dumps({"data": data, "layout": json.loads(self.layout) | marks})


def figure(
    title: str,
    traces: Sequence[Spec],
    x: Spec,
    y: Spec,
    *,
    height: int = HEIGHT,
    marks: Spec | None = None,
    narrow: Spec | None = None,
    **layout: Any,
) -> Figure:
    """`marks` move without a redraw, and widen no axis: dots, bars of shares, uprights and labels.

    `narrow` holds what differs in the layout on a phone.
    """
    frame = {
        "title": {
            "text": title,
            "font": {"size": 15},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 6},
        },
        "height": height,
        "margin": margins(),
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 12}},
        "xaxis": x,
        "yaxis": y,
        "dragmode": False,
        "colorway": [palette.BLUE],
    }
    pieces = to_json_plotly(frame | layout), to_json_plotly(marks or {})
    on_phones = to_json_plotly(frame | layout | narrow) if narrow else None
    return Figure(tuple(map(to_json_plotly, traces)), *pieces, on_phones, height)


def margins(top: int = 60, left: int = 66, right: int = 10) -> Spec:
    """Fixed, because Plotly draws a chart twice to fit its margins to the labels."""
    return {"l": left, "r": right, "t": top, "b": 44}


def axis(title: str, **details: Any) -> Spec:
    """Return an axis with this title. `details` are Plotly's properties."""
    label = {"text": title, "font": {"size": 13}, "standoff": 10}
    return {"title": label, "automargin": False, "zeroline": False, **details}


def name_axis(names: Sequence[str], suffixes: Sequence[str] = ()) -> tuple[Spec, int]:
    """An axis with a row for each name, from the top down, and the margin that it needs."""
    short = [
        name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…" for name in names
    ]
    ticks = [name + more for name, more in zip(short, suffixes or [""] * len(short), strict=True)]
    rows = axis(
        "",
        tickvals=list(range(len(ticks))),
        ticktext=list(map(chart_text, ticks)),
        range=[len(ticks) - 0.5, -0.5],
        showgrid=False,
    )
    return rows, int(16 + PIXELS_A_LETTER * max(map(len, ticks)))


def line(
    name: str, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", **more: Any
) -> Spec:
    """Return a trace that draws a line."""
    style = {"color": colour, "width": 2, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": style, **more}


def guide(name: str, x: ArrayLike, y: ArrayLike) -> Spec:
    """A thin reference line."""
    style = {"color": palette.GUIDE, "width": 1, "dash": "dot"}
    return line(name, x, y, palette.GUIDE, hoverinfo="skip") | {"line": style}


def band(x: Sequence[float], low: Sequence[float], high: Sequence[float], colour: str) -> Spec:
    """Return a trace that shades the area between `low` and `high`."""
    return {
        "type": "scatter",
        "mode": "none",
        "x": [*x, *reversed(x)],
        "y": [*low, *reversed(high)],
        "fill": "toself",
        "fillcolor": palette.faint(colour),
        "hoverinfo": "skip",
        "showlegend": False,
    }


def dot(x: float, y: float, colour: str) -> Spec:
    """Return a trace that marks one point."""
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "marker": {"color": colour, "size": 9},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def bars(name: str, x: ArrayLike, y: ArrayLike, colour: str | Sequence[str], **more: Any) -> Spec:
    """Return a trace that draws bars."""
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}, **more}


def upright(x: float) -> Spec:
    """A vertical mark, as a shape."""
    style = {"color": palette.GUIDE, "width": 1.5, "dash": "dash"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": style}


def labelled_upright(x: float, label: str, *, leftwards: bool = False) -> Spec:
    """Return the entries of a layout that draw a vertical mark with a label."""
    note = {
        "x": x,
        "y": 1,
        "yref": "paper",
        "text": label,
        "showarrow": False,
        "xanchor": "right" if leftwards else "left",
        "yanchor": "top",
    }
    return {"shapes": [upright(x)], "annotations": [note]}


def error_bars(summary: pd.DataFrame) -> Spec:
    """Return symmetric error bars from the columns `mean` and `high`."""
    return {"array": (summary["high"] - summary["mean"]).fillna(0).tolist(), "thickness": 1.5}
