"""Set size over a grid of τ and λ."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rcp_core import palette
from rcp_core.conformal.intervals import Interval
from ui.charts.common import Figure, axis, band, error_bars, figure, line, margins


def heat_map(
    title: str,
    sizes: pd.DataFrame,
    base: Interval,
    reach: float,
    marked: tuple[float, float] | None,
) -> Figure:
    """`sizes` has a row for each λ and a column for each τ. Colour spans base ± `reach`."""
    taus, lambdas = ([f"{value:g}" for value in values] for values in (sizes.columns, sizes.index))
    cells = {
        "type": "heatmap",
        "z": sizes.to_numpy().tolist(),
        "zmin": base.mean - reach,
        "zmax": base.mean + reach,
        "colorscale": [[0, palette.SKY], [0.5, palette.NEUTRAL], [1, palette.ORANGE]],
        "colorbar": {
            "thickness": 10,
            "tickvals": [base.low, base.mean, base.high],
            "ticktext": ["− noise", f"base {base.mean:.3f}", "+ noise"],
        },
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    # Plotly reports no click on a heat map's cell, so an unseen marker lies on each.
    rows, columns = np.indices(sizes.shape).reshape(2, -1).tolist()
    targets = {
        "type": "scatter",
        "mode": "markers+text",
        "x": columns,
        "y": rows,
        "text": ["" if np.isnan(size) else f"{size:.3f}" for size in sizes.to_numpy().ravel()],
        "textfont": {"color": palette.INK, "size": 13},
        "customdata": [[tau, weight] for weight in sizes.index for tau in sizes.columns],
        "marker": {"symbol": "square", "size": 40, "opacity": 0},
        "hovertemplate": "Apply τ = %{customdata[0]}, λ = %{customdata[1]}<extra></extra>",
    }
    frames = []
    if marked and marked[0] in sizes.columns and marked[1] in sizes.index:
        x, y = sizes.columns.get_loc(marked[0]), sizes.index.get_loc(marked[1])
        corners = {"x0": x - 0.48, "x1": x + 0.48, "y0": y - 0.46, "y1": y + 0.46}
        frames.append({"type": "rect", "line": {"color": palette.BLUE, "width": 3}, **corners})
    return figure(
        title,
        [cells, targets],
        _steps("Temperature τ", taus),
        _steps("Size weight λ", lambdas),
        height=240,
        margin=margins(top=30),
        shapes=frames,
        showlegend=False,
        hoverdistance=40,
    )


def _steps(title: str, labels: Sequence[str]) -> dict[str, object]:
    places, span = list(range(len(labels))), [-0.5, len(labels) - 0.5]
    return axis(
        title, tickvals=places, ticktext=labels, range=span, showgrid=False, fixedrange=True
    )


def response(
    name: str, colour: str, summary: pd.DataFrame, base: Interval, x_title: str, metric: str
) -> Figure:
    """One metric against the setting in `summary`'s first column, over the base model's noise."""
    steps = summary.iloc[:, 0].tolist()
    ends = [0.007, 14]
    style = {"tickformat": ".1%"} if metric == "coverage" else {"hoverformat": ".3f"}
    y_title = "Coverage" if metric == "coverage" else "Mean set size"
    traces = [
        band(ends, [base.low] * 2, [base.high] * 2, palette.GREY),
        line("Base model", ends, [base.mean] * 2, palette.GREY, "dash"),
        line(
            name,
            steps,
            summary["mean"].tolist(),
            colour,
            mode="lines+markers",
            error_y=error_bars(summary),
        ),
    ]
    x_axis = axis(x_title, type="log", tickvals=steps, tickformat="~g")
    return figure(
        f"{y_title} against {x_title[-1]}", traces, x_axis, axis(y_title, **style), height=240
    )
