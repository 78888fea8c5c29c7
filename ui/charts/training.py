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
        axis("Epoch"),
        axis(y_title, hoverformat=".4f"),
        hovermode="x unified",
        **upright(chosen_epoch, f"chosen: {chosen_epoch}", leftwards=chosen_epoch > len(table) / 2),
    )
