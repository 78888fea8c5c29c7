"""Playground: the plane with and without the size loss, at one epoch."""

from rcp_core.graphs.graph import Graph
from rcp_core.playground import EPOCHS, KEPT, Film, Step, take
from ui.charts.plane import LEGEND, regions
from ui.live.blocks import Block, Row, Slots, caption, heading, text
from ui.live.frames import Control
from ui.wording import playground as wording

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
    "strong": ("A strong size loss", "strays", take(lambda_=10)),
    "sharp": ("τ too small to have a slope", "strays", take(lambda_=10, tau=0.01)),
    "blurred": ("τ too large to count", "strays", take(lambda_=10, tau=10)),
    "lenient": ("κ leaves two classes free", "strays", take(lambda_=10, kappa=2)),
    "mild": ("Tight and wide clouds, a mild λ", "uneven", take(lambda_=1)),
    "costly": ("Tight and wide clouds, a strong λ", "uneven", take(lambda_=10)),
    "hidden": ("A model with hidden units", "strays", take("hidden", lambda_=10)),
    "listening": ("A model that listens to neighbours", "strays", take(lambda_=10, listening=2)),
}
EXPERIMENT = Control(
    "experiment",
    "Experiment",
    tuple(EXPERIMENTS),
    "strong",
    names=tuple(title for title, _, _ in EXPERIMENTS.values()),
)


def one_side(graph: Graph, film: Film, step: Step, name: str) -> list[Block]:
    return [
        text(f"**{wording.setting(film)}** · {wording.moment(film, step)}"),
        regions(graph, film.sets[film.frame(step)], name),
        text(wording.figures(film.at(step))),
    ]


def playground(graph: Graph, control: Film, chosen: Film, epoch: Step) -> Slots:
    sides = [one_side(graph, control, epoch, "control"), one_side(graph, chosen, epoch, "chosen")]
    return {
        "headline": [heading(wording.headline(chosen, control, epoch)), text(wording.INVITATION)],
        "planes": [Row(sides), caption(f"{LEGEND} {wording.SMALL_PRINT}")],
    }


def experiments(
    filmed: tuple[tuple[str, tuple[Graph, Film, Film]], ...], experiment: str, epoch: Step
) -> Slots:
    return playground(*dict(filmed)[experiment], epoch)
