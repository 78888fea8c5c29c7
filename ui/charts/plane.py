"""The plane, coloured by the set that each spot would get. Plain SVG, which is quick to swap."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from rcp_core.data.datasets.plane import CLASSES, COLUMNS, ROWS, in_spots
from rcp_core.data.graph import Graph
from rcp_core.evaluation.reports import palette
from rcp_core.view.chips import chips

MOST_POINTS, MOST_LISTED = 900, 7
STRIPE = 0.9  # spots
LEGEND = (
    "Each dot is a point, coloured by its true class. The background shows the set that a point "
    "would get there: one colour for one class, stripes for several, and blank for none."
)


def regions(graph: Graph, sets: np.ndarray, name: str) -> Markup:
    """Draw one frame of a trace. `name` tells this picture from others on the page."""
    areas = [_area(sets == code, code, f"{name}-{code}") for code in np.unique(sets[sets > 0])]
    return Markup(
        '<svg class="rcp-plane" viewBox="0 0 {} {}" role="img" aria-label="{}">{}{}</svg>'
    ).format(COLUMNS, ROWS, LEGEND, Markup().join(areas), _points(graph))


def commonest_sets(sets: np.ndarray) -> Markup:
    """Return the sets that cover most of one frame's plane, as chips, the smallest first."""
    codes, spots = np.unique(sets[sets > 0], return_counts=True)
    shown = sorted(
        map(_members, codes[np.argsort(-spots)[:MOST_LISTED]]), key=lambda one: (len(one), one)
    )
    listed = Markup(" ").join(chips(tuple(CLASSES), members) for members in shown)
    return Markup('<span class="rcp-sets">{}</span>').format(listed)


def _members(code: int) -> list[int]:
    return [one for one in range(len(CLASSES)) if code >> one & 1]


def _area(inside: np.ndarray, code: int, name: str) -> Markup:
    members = _members(code)
    rows, edges = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    stretches = zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    outline = "".join(f"M{left} {row}H{right}v1H{left}" for row, left, right in stretches)
    path = Markup('<path d="{}" fill="{}" opacity="{}"><title>{{{}}}</title></path>')
    title = ", ".join(CLASSES[one] for one in members)
    if len(members) == 1:
        return path.format(outline, palette.category(members[0]), 0.17, title)
    return _stripes(members, name) + path.format(outline, f"url(#{name})", 0.55, title)


def _stripes(members: list[int], name: str) -> Markup:
    stripe = Markup('<rect x="{:g}" width="{:g}" height="9" fill="{}"/>')
    return Markup(
        '<pattern id="{}" width="{:g}" height="9" patternUnits="userSpaceOnUse" '
        'patternTransform="rotate(45)">{}</pattern>'
    ).format(
        name,
        STRIPE * len(members),
        Markup().join(
            stripe.format(STRIPE * place, STRIPE, palette.category(one))
            for place, one in enumerate(members)
        ),
    )


@lru_cache(maxsize=3)
def _points(graph: Graph) -> Markup:
    places, labels = in_spots(graph)[:MOST_POINTS], graph.labels[:MOST_POINTS]
    own = [places[labels == label] for label in range(len(CLASSES))]
    dots = Markup('<path d="{}" stroke="{}" stroke-width="1" stroke-linecap="round"/>')
    letter = Markup('<text x="{:.1f}" y="{:.1f}">{}</text>')
    return Markup().join(
        [dots.format(_dots(one), palette.category(label)) for label, one in enumerate(own)]
        + [letter.format(*np.median(one, axis=0), CLASSES[label]) for label, one in enumerate(own)]
    )


def _dots(places: Iterable[np.ndarray]) -> str:
    return "".join(f"M{x:.1f} {y:.1f}h0" for x, y in places)
