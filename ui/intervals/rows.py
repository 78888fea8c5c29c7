"""Nodes with their intervals, drawn on one shared scale. They are plain HTML, so need no Plotly."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from rcp_core.data.split import Part
from rcp_core.predict.interval_prediction import IntervalPrediction
from rcp_core.tasks.regression import spell
from rcp_core.view import chips
from ui.jobs import resources

SCALED_AT = 0.02  # the α whose intervals fill the scale, which therefore stays as α moves
KEY = "Each bar is an interval. The line in it is the prediction, and the dot is the true value."


def interval_rows(
    shown: IntervalPrediction, nodes: Sequence[int], alpha: float, *, clickable: bool = True
) -> Markup:
    """Return a row for each node: its name, its interval as a bar, and the figures in words."""
    at, graph = np.array(nodes), shown.graph
    ends = np.array(
        [*shown.intervals(alpha, at), shown.estimates.prediction[at], graph.targets[at]]
    )
    reach = np.concatenate([*shown.intervals(SCALED_AT, at), *ends[2:]])
    left, right = np.min(reach[np.isfinite(reach)]), np.max(reach[np.isfinite(reach)])
    places = (0.02 + 0.96 * (ends - left) / ((right - left) or 1)).clip(0, 1)
    rows = []
    for node, (low, high, _, value), place in zip(nodes, ends.T, places.T, strict=True):
        title = resources.node_title(graph, node)
        name = chips.node_button(node, title) if clickable else Markup("<b>{}</b>").format(title)
        is_missed = shown.parts[node] >= Part.CALIBRATION and not low <= value <= high
        truth = "unknown" if np.isnan(value) else _truth(value, shown.parts[node], is_missed)
        row = Markup('<div role="listitem">{} {}<small>{} to {}. True: {}</small></div>')
        rows.append(row.format(name, _bar(place, is_missed), spell(low), spell(high), truth))
    return Markup('<div class="rcp-intervals" role="list">{}</div>').format(Markup().join(rows))


def _truth(value: float, part: int, is_missed: bool) -> Markup:
    """A node that trained the model is no fair test of its interval."""
    if part < Part.CALIBRATION:
        return Markup("{}, used for training").format(spell(value))
    return Markup("{} {}").format(spell(value), chips.outcome(not is_missed, "inside"))


def _bar(places: np.ndarray, is_missed: bool) -> Markup:
    low, high, prediction, value = places
    dot = Markup('<i class="truth" data-missed="{:d}" style="--at:{:.1%}"></i>')
    return Markup(
        '<span class="rcp-bar"><i class="span" style="--at:{:.1%};--to:{:.1%}"></i>'
        '<i class="line" style="--at:{:.1%}"></i>{}</span>'
    ).format(low, high, prediction, "" if np.isnan(value) else dot.format(is_missed, value))


def examples(shown: IntervalPrediction, alpha: float = 0.1) -> tuple[int, ...]:
    """Choose test nodes with a low, a middle and a high prediction, and one that is missed."""
    tested = np.flatnonzero(shown.is_test)
    rising = tested[np.argsort(shown.estimates.prediction[tested], kind="stable")]
    chosen = rising[(np.array([0.05, 0.5, 0.97]) * len(rising)).astype(int)]
    missed = rising[~shown.covers(alpha, rising, shown.graph.targets[rising])]
    return tuple(dict.fromkeys([*chosen.tolist(), *missed[len(missed) // 2 :][:1].tolist()]))
