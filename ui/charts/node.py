"""One node's classes."""

import pandas as pd
import plotly.graph_objects as go

from rcp_core import palette
from ui.charts.common import axis, bars, figure, margins
from ui.text import chart_text

MOST_CLASSES = 10


def scores_against_threshold(classes: pd.DataFrame, score: str, colour: str) -> go.Figure:
    """A bar for each class's score, and a tick where its threshold stands."""
    shown = classes.head(MOST_CLASSES)
    rows = list(range(len(shown)))
    colours = [colour if kept else palette.faint(palette.GREY, 0.45) for kept in shown["in_set"]]
    threshold = {
        "type": "scatter",
        "mode": "lines",
        "name": "threshold",
        "x": shown["threshold"].repeat(2).tolist(),
        "y": [row + side for row in rows for side in (-0.5, 0.5)],
        "line": {"color": palette.RED, "width": 2},
    }
    names = [chart_text(name) for name in shown["class"]]
    return figure(
        "Scores up to the threshold are in the set",
        [bars("score", shown["score"].tolist(), rows, colours, orientation="h"), threshold],
        axis(f"{score} score", hoverformat=".3f"),
        axis(
            "", tickvals=rows, ticktext=names, autorange="reversed", showgrid=False, automargin=True
        ),
        height=90 + 20 * len(shown),
        showlegend=False,
        margin=margins(top=30),
    )
