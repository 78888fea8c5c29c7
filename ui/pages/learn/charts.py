"""The lessons' pictures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.reports import palette
from ui.charts import common
from ui.charts.common import LEFT_OUT, SHARES, Figure, Spec, axis, bars, dot, guide, line
from ui.pages.learn import experiments
from ui.traces.trace import Step, TrainingTrace

HEIGHT = 290
PANEL_GAP = 0.12
STACKED_HEIGHT, STACKED_GAP = 220, 0.36  # of one panel with its gap, and the share that is gap
WEIGHTS = {0.3: palette.SKY, 1: palette.BLUE, 3: palette.INDIGO}


def _picture(traces: Sequence[Spec], x: Spec, y: Spec, **layout: Any) -> Figure:
    return common.figure("", traces, x, y, height=HEIGHT, margin=common.margins(top=30), **layout)


def _panels(panels: Sequence[tuple[Sequence[Spec], Spec, Spec]], **layout: Any) -> Figure:
    """Each from its traces and its two axes: side by side, or stacked on a phone."""
    traces, count = [], len(panels)
    narrow: Spec = {"height": STACKED_HEIGHT * count + 60}
    for index, (own, x, y) in enumerate(panels):
        n = index + 1 if index else ""
        x, y = x | {"anchor": f"y{n}"}, y | {"anchor": f"x{n}"}
        layout |= {f"xaxis{n}": x | _domain(index, count, PANEL_GAP), f"yaxis{n}": y}
        row = _domain(count - 1 - index, count, STACKED_GAP / count)
        narrow |= {f"xaxis{n}": x, f"yaxis{n}": y | row}
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in own]
    return _picture(traces, layout.pop("xaxis"), layout.pop("yaxis"), narrow=narrow, **layout)


def _domain(index: int, count: int, gap: float) -> Spec:
    length = (1 + gap) / count
    return {"domain": [index * length, min((index + 1) * length - gap, 1)]}


def promises(series: Mapping[tuple[str, str], tuple[Any, float]], alpha: float) -> Figure:
    """Plot coverage against its target. Each series is its value at every α, and at this one."""
    asked, traces = [1 - step for step in ALPHAS], [guide("the promise", [0.5, 1], [0.5, 1])]
    traces += [line(name, asked, list(curve), hue) for (name, hue), (curve, _) in series.items()]
    dots = [dot(1 - alpha, now, hue) for (_, hue), (_, now) in series.items()]
    x, y = axis("Share that you asked for", **SHARES), axis("Sets with the true subject", **SHARES)
    return _picture(traces, x, y, marks={"data": dots, "shapes": [common.upright(1 - alpha)]})


def sorted_scores(cut: experiments.Cut) -> Figure:
    """Plot the calibration scores in order, with the threshold that cuts them."""
    count, scores = len(cut.scores), cut.scores.tolist()
    places = list(range(1, count + 1))
    traces = [
        bars("up to the threshold", places[: cut.rank], scores[: cut.rank], palette.BLUE),
        bars("above it", places[cut.rank :], scores[cut.rank :], LEFT_OUT),
    ]
    if cut.rank <= count:
        traces.append(line("threshold", [0.5, count + 1], [cut.threshold] * 2, palette.RED, "dash"))
    return _picture(
        traces,
        axis("Calibration nodes, least surprising first", range=[0.3, count + 1.3]),
        axis("Score (surprise)", range=[0, 1.03], hoverformat=".3f"),
        barmode="overlay",
        bargap=0.15 if count <= 100 else 0,
        showlegend=True,
    )


def steps_and_slopes(ranks: pd.DataFrame, sizes: pd.DataFrame, size: float, kappa: float) -> Figure:
    """Plot the hard and soft rank, the hard and soft set size, and the size loss."""

    def twins(table: pd.DataFrame, **more: Any) -> list[Spec]:
        looks = (("exact", palette.GREY, "dash"), ("soft", palette.ORANGE, "solid"))
        x = table.index.tolist()
        return [line(kind, x, table[kind].tolist(), *look, **more) for kind, *look in looks]

    counted = np.linspace(0, len(experiments.EXAMPLE), 41)
    losses = [
        line(
            f"λ = {weight}", counted.tolist(), experiments.size_loss(counted, kappa, weight), colour
        )
        for weight, colour in WEIGHTS.items()
    ]
    here = dot(size, float(experiments.size_loss(size, kappa, 1)), palette.ORANGE)
    counting = [*twins(sizes, showlegend=False), dot(experiments.EXAMPLE_CUT, size, palette.ORANGE)]
    return _panels(
        [
            (twins(ranks), axis("Probability"), axis("A class's rank", dtick=1)),
            (counting, axis("Threshold"), axis("Set size", dtick=1)),
            ([*losses, here], axis("Soft size"), axis("Size loss", range=[-0.05, 3], dtick=1)),
        ]
    )


def epochs(chosen: TrainingTrace, control: TrainingTrace, step: Step) -> Figure:
    """Plot size and accuracy by epoch, beside the `control` with λ = 0. Dots mark the step."""
    looks = {control: (palette.GREY, "dot"), chosen: (palette.BLUE, "solid")}

    def panel(metric: str, y: Spec) -> tuple[list[Spec], Spec, Spec]:
        traces = []
        for trace, (colour, dash) in looks.items():
            x, values = trace.epochs.tolist(), trace.figures[metric].tolist()
            name, now = f"λ = {trace.settings.lambda_:g}", trace.frame(step)
            traces += [
                line(name, x[:-1], values[:-1], colour, dash, showlegend=metric == "size"),
                dot(x[now], values[now], colour),
            ]
        return traces, axis("Epoch"), y

    sizes = panel("size", axis("Mean set size", hoverformat=".2f"))
    return _panels([sizes, panel("accuracy", axis("Accuracy", **SHARES))])


def homophily(table: pd.DataFrame, now: float, promise: float) -> Figure:
    """Plot set size, and coverage under each calibration, against homophily."""

    def drawn(column: str, name: str, colour: str, dash: str = "solid") -> list[Spec]:
        curve = line(name, table.index.tolist(), table[column].tolist(), colour, dash)
        return [curve, dot(now, table.loc[now, column], colour)]

    warning = ": no promise" if (table["allowed"] < 1).any() else ""
    coverages = [
        guide("promise", [0, 1], [promise] * 2),
        *drawn("fair", "calibrated at random", palette.BLUE),
        *drawn("biased", f"on the best-linked{warning}", palette.RED, "dash"),
        *drawn("weighted", "repair: weights", palette.PINK, "dot"),
        *drawn("anew", f"repair: {experiments.NEW_LABELS} new labels", palette.GREEN, "dot"),
    ]
    x = axis("Homophily", **SHARES)
    sizes = drawn("size", "set size", palette.ORANGE), x, axis("Mean set size", rangemode="tozero")
    return _panels([sizes, (coverages, x, axis("Coverage", **SHARES))])


def two_cuts(outcomes: Mapping[str, pd.DataFrame], max_error: float) -> Figure:
    """Plot the share decided against its error, with a dot for each calibration set."""
    looks = {
        "naive": ("trusting the sample", palette.RED, "x"),
        "tested": ("Learn then Test", palette.BLUE, "circle"),
    }
    traces = [guide("your maximum error", [0, 1], [max_error] * 2)]
    for kind, (name, colour, symbol) in looks.items():
        x, y = (outcomes[kind][column].round(4).tolist() for column in ("share", "error"))
        marker = {"color": colour, "size": 7, "symbol": symbol, "opacity": 0.6}
        traces.append(line(name, x, y, colour, mode="markers", marker=marker, cliponaxis=False))
    y_axis = axis(
        "Error among the decided", rangemode="tozero", tickformat=".1~%", hoverformat=".1%"
    )
    return _picture(traces, axis("Share decided", range=[-0.02, 1.02], **SHARES), y_axis)
