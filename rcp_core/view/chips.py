"""A set, as it looks on every page: a chip for each class, with its colour, its mark and its name.

The mark is one or two letters. It tells classes apart without colour, also on the canvas.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from rcp_core.evaluation.reports import palette

MOST_CHIPS = 15
Names = tuple[str, ...]  # of all the graph's classes


@lru_cache(maxsize=32)
def marks(names: Names) -> tuple[str, ...]:
    """Give each class a short mark that no other has. A short name is its own mark."""
    words = [re.findall(r"[^\W_]+", name) or ["?"] for name in names]
    if all(one[1:] and one[0] == words[0][0] for one in words):  # as in "Class A" and "Class B"
        words = [one[1:] for one in words]
    taken = {name for name in names if len(name) <= 2}
    chosen = []
    for name, own in zip(names, words, strict=True):
        is_short = len(name) <= 2
        chosen.append(name if is_short else next(m for m in _candidates(own) if m not in taken))
        taken.add(chosen[-1])
    return tuple(chosen)


def _candidates(words: list[str]) -> Iterator[str]:
    first, capitals = words[0][0].upper(), [word[0] for word in words[1:] if word[0].isupper()]
    yield from (first + letter for letter in [*capitals, *"".join(words)[1:]] or [""])
    yield from map(str, itertools.count(1))


def chip(names: Names, label: int) -> Markup:
    """Return the chip of the class at this position."""
    colour, mark = palette.category(label), marks(names)[label]
    return Markup('<span class="rcp-chip" style="--hue:{};--ink:{}"{}>{}</span>').format(
        colour,
        palette.ink_on(colour),
        "" if mark == names[label] else Markup(' data-mark="{}"').format(mark),
        names[label],
    )


def chips(names: Names, labels: Iterable[int]) -> Markup:
    """Return a set of these classes, in this order."""
    members = list(labels)
    shown = [chip(names, label) for label in members[:MOST_CHIPS]]
    if more := len(members) - len(shown):
        shown.append(Markup("<i>and {:,} more</i>").format(more))
    inner = Markup(" ").join(shown) or Markup("<i>empty set</i>")
    return Markup('<span class="rcp-set">{}</span>').format(inner)


def set_chips(names: Names, is_member: np.ndarray, probabilities: np.ndarray) -> Markup:
    """Return one node's set, the likeliest class first. Both arrays are (classes,)."""
    order = np.argsort(-probabilities, kind="stable")
    return chips(names, order[is_member[order]].tolist())


def outcome(covered: bool, where: str = "in the set") -> Markup:
    """Return the mark that says whether a set or an interval holds the truth."""
    words = f"✓ {where}" if covered else "✕ missed"
    return Markup('<b class="rcp-outcome" data-covered="{:d}">{}</b>').format(covered, words)


def node_rows(titles: Sequence[str], rows: Iterable[Sequence[Markup | str]]) -> Markup:
    """Return a table with a row for each node. On a phone, each row's cells are stacked."""
    head = Markup().join(Markup('<th scope="col">{}</th>').format(title) for title in titles)
    cell = Markup('<td data-title="{}"><div>{}</div></td>')
    lines = (Markup().join(map(cell.format, titles, row)) for row in rows)
    body = Markup().join(Markup("<tr>{}</tr>").format(line) for line in lines)
    table = Markup('<table class="rcp-nodes"><thead><tr>{}</tr></thead><tbody>{}</tbody></table>')
    return table.format(head, body)


def node_button(node: int, title: str) -> Markup:
    """Return a node's name, which selects it on the page's canvas."""
    return Markup('<button class="rcp-node" data-node="{:d}">{}</button>').format(node, title)
