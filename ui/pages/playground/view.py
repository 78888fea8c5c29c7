"""Playground: the plane with and without the size loss, at one epoch."""

from rcp_core.data.graph import Graph
from ui.live.blocks import Block, Row, Slots, caption, heading, text
from ui.live.frames import Control
from ui.pages.playground import wording
from ui.pages.playground.charts import LEGEND, regions
from ui.traces.trace import EPOCHS, KEPT, Step, TrainingTrace, config

EPOCH = Control(
    "epoch",
    "Epoch",
    (*EPOCHS, KEPT),
    KEPT,
    "The last step is the epoch that each run kept.",
    playable=True,
)
# What the static site offers in place of the sliders: a title, a layout and a take.
EXPERIMENTS = {
    "strong": ("A strong size loss", "strays", config(lambda_=10)),
    "sharp": ("τ too small to have a slope", "strays", config(lambda_=10, tau=0.01)),
    "blurred": ("τ too large to count", "strays", config(lambda_=10, tau=10)),
    "lenient": ("κ leaves two classes free", "strays", config(lambda_=10, kappa=2)),
    "mild": ("Tight and wide clouds, a mild λ", "uneven", config(lambda_=1)),
    "costly": ("Tight and wide clouds, a strong λ", "uneven", config(lambda_=10)),
    "hidden": ("A model with hidden units", "strays", config("hidden", lambda_=10)),
    "listening": ("A model that listens to neighbours", "strays", config(lambda_=10, listening=2)),
}
EXPERIMENT = Control(
    "experiment",
    "Experiment",
    tuple(EXPERIMENTS),
    "strong",
    names=tuple(title for title, _, _ in EXPERIMENTS.values()),
)


def one_side(graph: Graph, trace: TrainingTrace, step: Step, name: str) -> list[Block]:
    return [
        text(f"**{wording.setting(trace)}** · {wording.moment(trace, step)}"),
        regions(graph, trace.sets[trace.frame(step)], name),
        text(wording.figures(trace.at(step))),
    ]


def playground(graph: Graph, control: TrainingTrace, chosen: TrainingTrace, epoch: Step) -> Slots:
    sides = [one_side(graph, control, epoch, "control"), one_side(graph, chosen, epoch, "chosen")]
    return {
        "headline": [heading(wording.headline(chosen, control, epoch)), text(wording.INVITATION)],
        "planes": [Row(sides), caption(f"{LEGEND} {wording.SMALL_PRINT}")],
    }


def experiments(
    traced: tuple[tuple[str, tuple[Graph, TrainingTrace, TrainingTrace]], ...],
    experiment: str,
    epoch: Step,
) -> Slots:
    return playground(*dict(traced)[experiment], epoch)
