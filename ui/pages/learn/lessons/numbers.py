"""The lesson on intervals for a number."""

import numpy as np

from rcp_core.evaluation.reports import palette
from rcp_core.tasks.regression import spell
from ui.charts.common import Figure, axis, bars, figure, labelled_upright
from ui.intervals import rows
from ui.live.blocks import caption
from ui.live.frames import ALPHA
from ui.pages.learn.lessons.scene import Lesson, Models, Need, Scene, chart
from ui.text import percent

BINS = 40
STATE = {"dataset": "counties", "method": "base", "colour": "covered"}


def intervals(models: Models, alpha: float) -> Scene:
    """Show the calibration counties' scores with their threshold, and what it does to a few."""
    evaluation = models[0].under()
    shown = evaluation.first_intervals
    (threshold,), tested = shown.thresholds(alpha), np.flatnonzero(shown.is_test)
    coverage = shown.covers(alpha, tested, shown.graph.targets[tested]).mean()
    move = "out" if threshold >= 0 else "in"
    takeaway = (
        f"To hold {percent(1 - alpha)} of the calibration counties, both ends must move {move} by "
        f"**{spell(abs(threshold))}** dollars. The intervals then hold the true income of "
        f"**{coverage:.1%}** of the {len(tested):,} test counties."
    )
    examples = rows.interval_rows(shown, rows.examples(shown), alpha, clickable=False)
    picture = chart(_scores(shown.calibration_scores, threshold))
    return Scene(
        [picture], takeaway, "graph", STATE | {"alpha": alpha}, [examples, caption(rows.KEY)]
    )


def _scores(scores: np.ndarray, threshold: float) -> Figure:
    counts, edges = np.histogram(scores, BINS)
    middles = (edges[:-1] + edges[1:]) / 2
    return figure(
        "How far outside its first interval is each county's income?",
        [bars("counties", middles.tolist(), counts.tolist(), palette.BLUE)],
        axis("Score in dollars; below 0 is inside"),
        axis("Calibration counties"),
        height=300,
        showlegend=False,
        marks=labelled_upright(threshold, "threshold"),
    )


INTERVALS = Lesson(intervals, (ALPHA,), lambda _: [Need(dataset="counties")])
