"""Training, epoch by epoch."""

from collections.abc import Mapping

import pandas as pd

from ui.charts.common import Figure, axis, figure, line, upright


def history(
    title: str,
    y_title: str,
    table: pd.DataFrame,
    columns: Mapping[str, tuple[str, str, str]],
    chosen_epoch: int,
) -> Figure:
    """`columns` maps a column of the history to its name, colour and dash."""
    epochs = table.index.tolist()
    traces = [
        line(name, epochs, table[column].tolist(), colour, dash)
        for column, (name, colour, dash) in columns.items()
        if column in table
    ]
    return figure(
        title,
        traces,
        axis(f"Epoch (the dashed one, {chosen_epoch}, is kept)"),
        axis(y_title, hoverformat=".4f"),
        hovermode="x unified",
        shapes=[upright(chosen_epoch)],  # a label would lie on the curves
    )
