"""One node's classes as bars. They are plain HTML, so they need no Plotly."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from rcp_core.evaluation.reports import palette
from rcp_core.view.chips import Names, chip

FEWEST_BARS, MOST_BARS = 5, 30


@dataclass(frozen=True)
class Bar:
    """One class's row. Lengths and places are shares of the full width, and NaN is not drawn."""

    label: int
    length: float
    figure: str
    in_set: bool
    line: float = np.nan  # that the bar must reach for its class to be in the set
    earlier: float = np.nan  # the length of a thin bar beneath it
    note: Markup | str = ""


def how_many(in_set: np.ndarray) -> int:
    """Return how many of these classes to draw, from the likeliest: the set, and a few more."""
    last = int(np.flatnonzero(in_set).max(initial=0))
    return min(max(last + 2, FEWEST_BARS), MOST_BARS)


def bars(names: Names, rows: Sequence[Bar]) -> Markup:
    """Return a row for each class: its chip, its bar, its figure, and whether it is in the set."""
    inner = Markup().join(_row(names, row) for row in rows)
    return Markup('<div class="rcp-bars" role="list">{}</div>').format(inner)


def _row(names: Names, bar: Bar) -> Markup:
    parts = {"now": bar.length, "earlier": bar.earlier, "line": bar.line}
    drawn = Markup().join(
        Markup('<i class="{}" style="--at:{:.1%}"></i>').format(kind, share)
        for kind, share in parts.items()
        if 0 <= share <= 1
    )
    return Markup(
        '<div role="listitem" data-in="{:d}">{} <span class="rcp-bar" style="--hue:{}">{}</span>'
        "<span>{}</span> <b>{}</b> {}</div>"
    ).format(
        bar.in_set,
        chip(names, bar.label),
        palette.category(bar.label),
        drawn,
        bar.figure,
        "in" if bar.in_set else "out",
        bar.note and Markup("<small>{}</small>").format(bar.note),
    )
