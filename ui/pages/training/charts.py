"""Training, epoch by epoch."""

from collections.abc import Mapping, Sequence

import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import Figure, Spec, axis, figure, line, upright

Columns = Mapping[str, tuple[str, str, str]]  # a name, colour and dash for each column to draw


def history(
    title: str,
    y_title: str,
    table: pd.DataFrame,
    columns: Columns,
    chosen_epoch: int,
    warm_up: int,
    ghosts: Sequence[Spec] = (),
) -> Figure:
    """Plot columns of a run's history by epoch, marking the warm-up and the epoch kept."""
    epochs = table.index.tolist()
    traces = [
        line(name, epochs, table[column].tolist(), colour, dash)
        for column, (name, colour, dash) in columns.items()
        if column in table
    ]
    shapes = [upright(chosen_epoch)]  # a label would lie on the curves
    if barred := min(warm_up, epochs[-1]):
        shade = {"fillcolor": palette.faint(palette.GREY), "line": {"width": 0}, "layer": "below"}
        shapes.append(upright(0) | shade | {"type": "rect", "x1": barred})
    shaded = "; shaded: too early" if barred else ""
    return figure(
        title,
        [*traces, *ghosts],
        axis(f"Epoch (dashed: {chosen_epoch}, the one used{shaded})"),
        axis(y_title, hoverformat=".4f"),
        hovermode="x unified",
        shapes=shapes,
    )
