"""Methods side by side."""

import pandas as pd

from rcp_core.evaluation.presentation import method_title, score_title
from rcp_core.evaluation.reports import palette
from rcp_core.tasks import CLASSIFICATION, Task
from ui.charts.common import SHARES, Figure, axis, error_bars, figure, line, margins, upright
from ui.charts.curves import size_axis, width_axis

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def name_of(method: str, score: str, task: Task = CLASSIFICATION) -> str:
    """Return the label of a method under a score, if the task has scores."""
    return ", ".join(
        task.public({"method": method_title(method), "score": score_title(score)}).values()
    )


def differences(table: pd.DataFrame, task: Task) -> Figure:
    """Each row's change in size from the base model, with its interval and its verdict."""
    names = [name_of(row.method, row.score, task) for row in table.itertuples()]
    verdicts = [
        f"{row.verdict}, covers too little" if row.under_covers else row.verdict
        for row in table.itertuples()
    ]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [row.change],
            "y": [place],
            "error_x": error_bars(pd.DataFrame({"mean": [row.change], "high": [row.change_high]})),
            "marker": {"color": palette.of_method(row.method), "size": 10},
            "hovertemplate": f"{task.amount(row.change, '+')}<extra></extra>",
        }
        for place, row in enumerate(table.itertuples())
    ]
    places = list(range(len(table)))
    on_the_right = {"x": 1, "xref": "paper", "xanchor": "left", "showarrow": False, "xshift": 10}
    notes = [{**on_the_right, "y": place, "text": text} for place, text in enumerate(verdicts)]
    return figure(
        "Size against the base model (95% interval)",
        traces,
        axis(f"Change in the {task.words.size}", rangemode="tozero"),
        axis("", tickvals=places, ticktext=names, range=[len(table) - 0.5, -0.5], automargin=True),
        height=85 + 28 * len(table),
        margin=margins(top=32, right=30 + 6 * max(map(len, verdicts))),
        showlegend=False,
        shapes=[upright(0)],
        annotations=notes,
        narrow={"annotations": [], "margin": margins(top=32)},  # the page says them in words too
    )


def size_curves(curves: pd.DataFrame, base: str, task: Task) -> Figure:
    """Plot size against coverage. `curves` has a row for each method, score and α.

    `base` is the title of the base model.
    """
    scores = curves["score"].unique().tolist()
    traces = [
        line(
            name_of(base if method == "base" else method, score, task),
            rows["coverage"].tolist(),
            rows["size"].tolist(),
            palette.of_method(method),
            DASHES[scores.index(score) % len(DASHES)],
        )
        for (method, score), rows in curves.groupby(["method", "score"], sort=False)
    ]
    return figure(
        "Size for the coverage achieved: lower is better",
        traces,
        axis("Coverage on test nodes", **SHARES),
        size_axis() if task is CLASSIFICATION else width_axis(),
        height=380,
        legend={"font": {"size": 12}},
    )
