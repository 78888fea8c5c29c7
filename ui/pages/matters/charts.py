"""What moves the sets: each lever on their size, and λ on a goal."""

from collections.abc import Mapping, Sequence

import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import Figure, Spec, axis, bars, error_bars, figure, line, margins


def spans(table: pd.DataFrame, names: Sequence[str]) -> Figure:
    """`table` is of `levers.ranked`. A bar is grey unless its interval leaves out 0."""
    colours = [palette.BLUE if low > 0 else palette.GREY for low in table["low"]]
    places = list(range(len(table)))
    noise = error_bars(table) | {"color": palette.ORANGE}
    looks: Spec = {"orientation": "h", "error_x": noise, "hovertemplate": "%{x:.3f}<extra></extra>"}
    return figure(
        "From its best level to its worst",
        [bars("", table["mean"].tolist(), places, colours, **looks)],
        axis("Classes a node, with 95% interval", rangemode="tozero", zeroline=True),
        axis("", tickvals=places, ticktext=names, range=[len(table) - 0.5, -0.5], showgrid=False),
        height=90 + 32 * len(table),
        margin=margins(top=32, left=110),
    )


def goal_against_size(paths: Mapping[tuple[str, str], pd.DataFrame], is_share: bool) -> Figure:
    """`paths` maps a name and a colour to a table of `GoalEvaluation.trade_off`."""
    traces = []
    for ((name, colour), path), place in zip(
        paths.items(), ("bottom left", "top right"), strict=False
    ):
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
