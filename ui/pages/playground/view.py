"""Playground: the plane with and without the size loss, at one epoch."""

from rcp_core.data.graph import Graph
from ui.charts.plane import LEGEND
from ui.live.blocks import Row, Slots, caption, heading, text
from ui.live.frames import Control
from ui.pages.playground import wording
from ui.traces.trace import Step, TrainingTrace, config
from ui.traces.view import one_side

# What the static site offers in place of the sliders: a title, a layout and the settings.
EXPERIMENTS = {
    "strong": ("A strong size loss", "strays", config(lambda_=10)),
    "sharp": ("τ too small to have a slope", "strays", config(lambda_=10, tau=0.01)),
    "blurred": ("τ too large to count", "strays", config(lambda_=10, tau=10)),
    "lenient": ("κ leaves two classes free", "strays", config(lambda_=10, kappa=2)),
    "mild": ("Tight and wide clouds, a mild λ", "uneven", config(lambda_=1)),
    "costly": ("Tight and wide clouds, a strong λ", "uneven", config(lambda_=10)),
    "hidden": ("A model with hidden units", "strays", config("hidden", lambda_=10)),
    "listening": (
        "A model that reads its neighbours' labels",
        "strays",
        config(lambda_=10, listening=2),
    ),
}
EXPERIMENT = Control(
    "experiment",
    "Experiment",
    tuple(EXPERIMENTS),
    "strong",
    names=tuple(title for title, _, _ in EXPERIMENTS.values()),
)


def playground(
    graph: Graph,
    control: TrainingTrace,
    chosen: TrainingTrace,
    stopped: bool = False,
    *,
    epoch: Step,
) -> Slots:
    """Return the headline and both planes. `stopped` says that their training was given up."""
    traces = {"control": control, "chosen": chosen}
    sides = [one_side(graph, trace, epoch, name, stopped) for name, trace in traces.items()]
    return {
        "headline": [
            heading(wording.headline(chosen, control, epoch, stopped)),
            text(wording.INVITATION),
        ],
        "planes": [Row(sides), caption(f"{LEGEND} {wording.SMALL_PRINT}")],
    }


def experiments(
    traced: tuple[tuple[str, tuple[Graph, TrainingTrace, TrainingTrace]], ...],
    experiment: str,
    epoch: Step,
) -> Slots:
    """Return the Playground for one of the static site's ready-made experiments."""
    return playground(*dict(traced)[experiment], epoch=epoch)
