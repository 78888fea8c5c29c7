"""What a frame is made of. Words are Markdown, in which a user's text must be `literal`."""

import base64
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup

from ui.charts.common import Figure

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline"])


@dataclass(frozen=True)
class Chart:
    """A Plotly figure as a block."""

    figure: Figure
    name: str  # of the file that it is saved to


@dataclass(frozen=True)
class Row:
    """Columns side by side, or one beneath the other on a phone."""

    columns: Sequence[Sequence["Block"]]
    weights: Sequence[float] = ()


@dataclass(frozen=True, eq=False)
class Dots:
    """The graph's nodes. Its slot needs the context of `ui.canvas`."""

    alpha: float
    codes: np.ndarray  # (nodes,) positions in the legend
    lit: np.ndarray  # (nodes,) bool; the others fade
    legend: Sequence[Mapping[str, object]]


Block = Markup | Chart | Row | Dots
Slots = Mapping[str, Sequence[Block]]


def _inline(words: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(words))


def escaped(message: str) -> str:
    """Escape a message that quotes users' text, so that these blocks interpret none of it."""
    return re.sub(r"[\\`*_]", r"\\\g<0>", message)


def heading(words: str, level: int = 2) -> Markup:
    """Return a heading of this level."""
    return Markup("<h{0}>{1}</h{0}>").format(level, _inline(words))


def text(words: str) -> Markup:
    """Return a paragraph."""
    return Markup("<p>{}</p>").format(_inline(words))


def caption(words: str) -> Markup:
    """Return a paragraph in small print."""
    return Markup('<p class="rcp-caption">{}</p>').format(_inline(words))


def notice(words: str | None, kind: str = "warning") -> Markup:
    """Return a warning, or an "info" box. Without words it takes no room."""
    if not words:
        return Markup()
    return Markup('<p class="rcp-{}" role="note">{}</p>').format(kind, _inline(words))


def figures(cards: Iterable[tuple[str, str, str, str]]) -> Markup:
    """Return a row of cards, each from a label, its explanation, a value and a footnote."""
    card = Markup(
        '<div><dt class="rcp-label">{0}<span class="rcp-help" role="img" title="{1}">?</span></dt>'
        "<dd>{2}</dd><dd>{3}</dd></div>"
    )
    return Markup('<dl class="rcp-figures">{}</dl>').format(
        Markup().join(card.format(*one) for one in cards)
    )


def table(rows: pd.DataFrame) -> Markup:
    """Return a plain HTML table, without the index."""

    def line(cell: str, values: Iterable[object]) -> Markup:
        cells = Markup().join(Markup("<{0}>{1}</{0}>").format(cell, one) for one in values)
        return Markup("<tr>{}</tr>").format(cells)

    lines = [line("th", rows.columns), *(line("td", row) for row in rows.to_numpy())]
    return Markup('<div class="rcp-table"><table>{}</table></div>').format(Markup().join(lines))


def packed(array: np.ndarray, kind: str) -> str:
    """Return the array's bytes in base64, after converting it to the NumPy type `kind`."""
    return base64.b64encode(array.astype(kind).tobytes()).decode()


def encoded(blocks: Iterable[Block]) -> list[dict[str, Any]]:
    """Encode blocks for `stage.js`. Adjacent texts merge, so that charts keep their places."""
    listed: list[dict[str, Any]] = []
    for block in blocks:
        if isinstance(block, Markup) and listed and listed[-1]["kind"] == "html":
            listed[-1]["html"] += str(block)
        else:
            listed.append(_encoded(block))
    return listed


def _encoded(block: Block) -> dict[str, Any]:
    match block:
        case Markup():
            return {"kind": "html", "html": str(block)}
        case Chart(figure, name):
            return {"kind": "chart", "name": name, **vars(figure)}
        case Row(columns, weights):
            inner = [{"kind": "column", "blocks": encoded(column)} for column in columns]
            return {"kind": "row", "blocks": inner, "weights": weights or [1] * len(inner)}
        case Dots(alpha, codes, lit, legend):
            arrays = {"codes": packed(codes, "<u2"), "lit": packed(lit, "u1")}
            return {"kind": "graph", "alpha": alpha, "legend": json.dumps(legend), **arrays}
