"""What a frame is made of. Words are Markdown, in which a user's text must be `literal`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup

from rcp_core.view.drawing import packed
from ui.charts.common import Figure
from ui.glossary import meanings, terms

_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline"])
# Both can take the focus, so their tips open by tap and by key as well as under the pointer.
_TERM = Markup(
    '<span class="rcp-term" tabindex="0" data-tip="{0}" aria-description="{0}">{1}</span>'
)
_HELP = Markup(
    '<span class="rcp-help" tabindex="0" role="note" data-tip="{0}" aria-label="{0}"></span>'
)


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
    score: str  # that made the sets; the context has an address of their members for each
    kind: str = "graph"  # or "intervals": the view in `stage.js` that draws it


Block = Markup | Chart | Row | Dots
Slots = Mapping[str, Sequence[Block]]


def _inline(words: str) -> Markup:
    return words if isinstance(words, Markup) else Markup(_MARKDOWN.renderInline(words))


def _with_tips(pieces: Sequence[str]) -> Markup:
    """Render a paragraph's pieces. Each term of the glossary gets a tip where it first appears."""
    explained: set[str] = set()

    def tip(found: re.Match[str]) -> str:
        if (term := found[1].lower()) in explained:
            return found[0]
        explained.add(term)
        return str(_TERM.format(meanings()[term], found[0]))

    def rendered(piece: str) -> Markup:
        # Every second part is a code span, which holds a user's text.
        parts = re.split("(<code>.*?</code>)", _inline(piece))
        parts[::2] = [terms().sub(tip, part) for part in parts[::2]]
        return Markup("".join(parts))

    return Markup(" ").join(one if isinstance(one, Markup) else rendered(one) for one in pieces)


def escaped(message: str) -> str:
    """Escape a message that quotes users' text, so that these blocks interpret none of it."""
    return re.sub(r"[\\`*_]", r"\\\g<0>", message)


def heading(words: str, level: int = 2) -> Markup:
    """Return a heading of this level."""
    return Markup("<h{0}>{1}</h{0}>").format(level, _inline(words))


def text(*pieces: str) -> Markup:
    """Return a paragraph. Each piece is Markdown, or finished `Markup` such as a set's chips."""
    return Markup("<p>{}</p>").format(_with_tips(pieces))


def caption(*pieces: str) -> Markup:
    """Return a paragraph in small print."""
    return Markup('<p class="rcp-caption">{}</p>').format(_with_tips(pieces))


def fold(title: str, *inside: Markup) -> Markup:
    """Return blocks that stay hidden until their title is opened."""
    details = Markup('<details class="rcp-fold"><summary>{}</summary><div>{}</div></details>')
    return details.format(_inline(title), Markup().join(inside))


def notice(words: str | None, kind: str = "warning") -> Markup:
    """Return a warning, or an "info" box. Without words it takes no room."""
    if not words:
        return Markup()
    return Markup('<p class="rcp-{}" role="note">{}</p>').format(kind, _with_tips([words]))


def figures(cards: Iterable[tuple[str, str, str, str]]) -> Markup:
    """Return a row of cards, each from a label, its explanation, a value and a footnote."""
    card = Markup('<div><dt class="rcp-label">{}{}</dt><dd>{}</dd><dd>{}</dd></div>')
    return Markup('<dl class="rcp-figures">{}</dl>').format(
        Markup().join(card.format(label, _HELP.format(tip), *rest) for label, tip, *rest in cards)
    )


def table(rows: pd.DataFrame) -> Markup:
    """Return a plain HTML table, without the index."""

    def line(cell: str, values: Iterable[object]) -> Markup:
        cells = Markup().join(Markup("<{0}>{1}</{0}>").format(cell, one) for one in values)
        return Markup("<tr>{}</tr>").format(cells)

    lines = [line("th", rows.columns), *(line("td", row) for row in rows.to_numpy())]
    return Markup('<div class="rcp-table"><table>{}</table></div>').format(Markup().join(lines))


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
        case Dots(alpha, codes, lit, legend, score, kind):
            arrays = {"codes": packed(codes, "<u2"), "lit": packed(lit, "u1")}
            return {
                "kind": kind,
                "alpha": alpha,
                "score": score,
                "legend": json.dumps(legend),
                **arrays,
            }
