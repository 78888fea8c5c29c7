"""Set size over a grid of τ and λ."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.selection import PAPER_GRID
from ui.charts.common import CLEAR, MARKS, Figure, axis, error_bars, figure, line, margins


def heat_map(
    title: str, cells: pd.DataFrame, base: float, reach: float, marked: tuple[float, float] | None
) -> Figure:
    """Plot set size over τ and λ, from the rows of `paired`. Only a detected change has colour."""
    marks = cells["verdict"].map(MARKS).fillna("")
    text = [f"{base + change:.3f}{mark}" for change, mark in zip(cells["mean"], marks, strict=True)]
    drawn = cells.assign(shade=cells["mean"].where(marks != "", 0), text=text)
    shades, texts = (
        drawn.pivot(index="lambda_", columns="tau", values=name).reindex(
            index=PAPER_GRID["lambda_"], columns=PAPER_GRID["tau"]
        )
        for name in ("shade", "text")
    )
    colours = {
        "type": "heatmap",
        "z": shades.to_numpy().tolist(),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [
            [0, palette.faint(palette.SKY, 0.7)],
            [0.5, CLEAR],
            [1, palette.faint(palette.ORANGE, 0.7)],
        ],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    # Plotly reports no click on a heat map's cell, so an unseen marker lies on each.
    rows, columns = np.indices(shades.shape).reshape(2, -1).tolist()
    targets = {
        "type": "scatter",
        "mode": "markers+text",
        "x": columns,
        "y": rows,
        # Plotly never gives text back to a point that was once drawn with none.
        "text": texts.astype(object).fillna("…").to_numpy().ravel().tolist(),
        "textfont": {"size": 13},
        "customdata": [[tau, weight] for weight in shades.index for tau in shades.columns],
        "marker": {"symbol": "square", "size": 40, "opacity": 0},
        "hovertemplate": "Apply τ = %{customdata[0]}, λ = %{customdata[1]}<extra></extra>",
    }
    frames = []
    if marked and marked[0] in shades.columns and marked[1] in shades.index:
        x, y = shades.columns.get_loc(marked[0]), shades.index.get_loc(marked[1])
        corners = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.46, "y1": y + 0.46}
        frames.append({"type": "rect", "line": {"color": palette.BLUE, "width": 3}, **corners})
    return figure(
        f"{title} (the base model has {base:.3f})",
        [colours, targets],
        _steps("Temperature τ", shades.columns),
        _steps("Size weight λ", shades.index),
        height=240,
        margin=margins(top=30),
        shapes=frames,
        showlegend=False,
        hoverdistance=40,
    )


def _steps(title: str, values: Iterable[float]) -> dict[str, object]:
    labels = [f"{value:g}" for value in values]
    places, span = list(range(len(labels))), [-0.5, len(labels) - 0.5]
    return axis(
        title, tickvals=places, ticktext=labels, range=span, showgrid=False, fixedrange=True
    )


def response(
    name: str, colour: str, summary: pd.DataFrame, base: float, x_title: str, metric: str
) -> Figure:
    """Plot one metric against the setting in the first column of `summary`, from `paired`."""
    steps, means = summary.iloc[:, 0].tolist(), (base + summary["mean"]).tolist()
    ends = [0.007, 14]
    style = {"tickformat": ".2%"} if metric == "coverage" else {"hoverformat": ".3f"}
    y_title = "Coverage" if metric == "coverage" else "Mean set size"
    traces = [
        line("Base model", ends, [base] * 2, palette.GREY, "dash"),
        line(name, steps, means, colour, mode="lines+markers", error_y=error_bars(summary)),
    ]
    x_axis = axis(x_title, type="log", tickvals=steps, tickformat="~g")
    return figure(
        f"{y_title} against {x_title[-1]}", traces, x_axis, axis(y_title, **style), height=240
    )
