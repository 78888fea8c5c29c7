"""What a bound on the error decides, and how often that is wrong."""

import pandas as pd

from rcp_core.evaluation.reports import palette
from ui.charts.common import SHARES, Figure, Spec, axis, band, dot, figure, guide, line, upright


def _against_bound(title: str, traces: list[Spec], y: Spec, bound: float, now: Spec) -> Figure:
    x = axis("Maximum error E", rangemode="tozero", **SHARES)
    return figure(title, traces, x, y, marks={"data": [now], "shapes": [upright(bound)]})


def share_decided(curve: pd.DataFrame, max_error: float, share: float) -> Figure:
    """Plot the share of nodes that are decided against the maximum error."""
    traces = [line("decided", curve.index.tolist(), curve["share"].tolist(), palette.BLUE)]
    y, now = axis("Nodes", range=[-0.03, 1.03], **SHARES), dot(max_error, share, palette.BLUE)
    return _against_bound("Share decided", traces, y, max_error, now)


def error_seen(curve: pd.DataFrame, max_error: float, error: float) -> Figure:
    """Plot the error among the decided test nodes against the maximum error."""
    seen, ends = curve.dropna(), [0, curve.index[-1]]
    x = seen.index.tolist()
    traces = [
        guide("your maximum error", ends, ends),
        band(x, seen["low"].tolist(), seen["high"].tolist(), palette.RED),
        line("on test nodes", x, seen["error"].tolist(), palette.RED),
    ]
    y, now = axis("Wrong", rangemode="tozero", **SHARES), dot(max_error, error, palette.RED)
    if pd.isna(error):  # a mark with no value would be drawn at zero
        now |= {"marker": {"color": palette.RED, "size": 0}}
    return _against_bound("Error among the decided", traces, y, max_error, now)
