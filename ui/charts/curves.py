"""Coverage and set size as α moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ui.charts import common
from ui.charts.common import SHARES, Figure, Spec, axis, bars, dot, figure, guide, line

SIZE_TITLE = "Mean set size (classes)"


@dataclass(frozen=True, eq=False)
class Series:
    """One result's curves over α, and how they are drawn."""

    name: str
    colour: str
    curve: pd.DataFrame  # a row for each α
    now: Mapping[str, float]  # the metrics at the current α
    dash: str = "solid"
    banded: bool = True  # a series without a band is a reference, and stays out of the legend
    named: bool = False  # unless it has this


def coverage_against_target(
    series: Sequence[Series], alpha: float, promised: bool = True
) -> Figure:
    """Plot the coverage achieved against the coverage asked for."""
    traces = [guide("promise" if promised else "asked for", [0.5, 1], [0.5, 1])]
    for one in series:
        traces += _traces(one, 1 - one.curve["alpha"], "coverage")
    dots = [dot(1 - alpha, one.now["coverage"], one.colour) for one in series]
    return figure(
        "Is the promise kept?" if promised else "Coverage, with no promise",
        traces,
        axis("Coverage asked for, 1 − α", **SHARES),
        axis("Coverage on test nodes", **SHARES),
        hovermode="x unified",
        marks={"data": dots, "shapes": [common.upright(1 - alpha)]},
    )


def size_against_alpha(series: Sequence[Series], alpha: float, promised: bool = True) -> Figure:
    """Plot the mean set size against α."""
    traces = [guide("smallest possible", [0.01, 0.5], [0.99, 0.5])] if promised else []
    return _against_alpha("Fewer misses need larger sets", size_axis(), traces, series, alpha)


def width_against_alpha(series: Sequence[Series], alpha: float) -> Figure:
    """Plot the intervals' mean width against α."""
    return _against_alpha("Fewer misses need wider intervals", width_axis(), [], series, alpha)


def _against_alpha(
    title: str, upright_axis: Spec, guides: list[Spec], series: Sequence[Series], alpha: float
) -> Figure:
    curves = [trace for one in series for trace in _traces(one, one.curve["alpha"], "size")]
    dots = [dot(alpha, one.now["size"], one.colour) for one in series]
    now = common.labelled_upright(alpha, f"α = {alpha:g}", leftwards=alpha > 0.4)
    return figure(
        title,
        guides + curves,
        axis("Miss rate α"),
        upright_axis,
        hovermode="x unified",
        marks={"data": dots, **now},
    )


def width_axis() -> Spec:
    """Return an axis for widths, in any units."""
    return axis("Mean width", rangemode="tozero", hoverformat=",.4r")


def size_against_coverage(series: Sequence[Series]) -> Figure:
    """Plot the mean set size against the coverage achieved."""
    traces = [guide("smallest possible", [0.5, 1], [0.5, 1])]
    for one in series:
        traces += _traces(one, one.curve["coverage"], "size")
    return figure(
        "Size for the coverage achieved: lower is better",
        traces,
        axis("Coverage on test nodes", **SHARES),
        size_axis(),
        marks={"data": [dot(one.now["coverage"], one.now["size"], one.colour) for one in series]},
    )


def size_distribution(shares: Mapping[tuple[str, str], np.ndarray]) -> Figure:
    """Plot how often each set size occurs. `shares` is keyed by a name and a colour."""
    shown = max(3, *(int(np.flatnonzero(values)[-1]) + 1 for values in shares.values()))
    sizes = ["empty", *map(str, range(1, shown))]
    labels = {"texttemplate": "%{y:.1%}", "textposition": "outside", "cliponaxis": False}
    # The bars are marks. Flat ones beneath them give the legend and the axis.
    flat, marks = [], []
    for (name, colour), values in shares.items():
        place = {"offsetgroup": name}
        flat.append(bars(name, sizes, [0] * shown, colour, hoverinfo="skip", **place))
        looks: Spec = place | {"showlegend": False} | (labels if shown <= 5 else {})
        marks.append(bars(name, sizes, values[:shown], colour, **looks))
    return figure(
        "How large are the sets?",
        flat,
        axis("Classes in the set", type="category"),
        axis("Share of test nodes", tickformat=".0%", range=[0, 1.1]),
        showlegend=True,
        marks={"data": marks},
    )


def size_axis() -> Spec:
    """Return a log axis for set sizes, which soar as α nears 0."""
    ticks = [0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 20, 50, 100, 200]
    return axis(
        SIZE_TITLE,
        type="log",
        tickvals=ticks,
        ticktext=[f"{tick:g}" for tick in ticks],
        hoverformat=".3f",
    )


def _traces(series: Series, x: pd.Series, metric: str) -> list[Spec]:
    curve, colour, across = series.curve, series.colour, x.tolist()
    low, high = (curve[f"{metric}_{end}"].tolist() for end in ("low", "high"))
    in_legend = series.banded or series.named
    y = curve[metric].tolist()
    mean = line(series.name, across, y, colour, series.dash, showlegend=in_legend)
    return [common.band(across, low, high, colour), mean] if series.banded else [mean]
