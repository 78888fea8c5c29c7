"""How far each lever moves the sets' size."""

from collections.abc import Sequence

import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import Figure, Spec, axis, bars, error_bars, figure, margins


def spans(table: pd.DataFrame, names: Sequence[str]) -> Figure:
    """Plot a table of `levers.ranked`. A bar is grey unless its interval leaves out 0."""
    colours = [palette.BLUE if low > 0 else palette.GREY for low in table["low"]]
    places = list(range(len(table)))
    noise = error_bars(table) | {"color": palette.ORANGE}
    looks: Spec = {"orientation": "h", "error_x": noise, "hovertemplate": "%{x:.3f}<extra></extra>"}
    return figure(
        "How far each setting moves the mean set size",
        [bars("", table["mean"].tolist(), places, colours, **looks)],
        axis("Classes per node, with 95% interval", rangemode="tozero", zeroline=True),
        axis("", tickvals=places, ticktext=names, range=[len(table) - 0.5, -0.5], showgrid=False),
        height=90 + 32 * len(table),
        margin=margins(top=32, left=110),
    )
