"""One recorded training at one epoch, as the Playground and the lessons show it."""

from rcp_core.data.graph import Graph
from ui.charts.plane import regions
from ui.live.blocks import Block, text
from ui.live.frames import Control
from ui.traces import wording
from ui.traces.trace import EPOCHS, KEPT, Step, TrainingTrace

EPOCH = Control(
    "epoch",
    "Epoch",
    (*EPOCHS, KEPT),
    KEPT,
    "The last step is the epoch that each run kept.",
    playable=True,
)


def one_side(graph: Graph, trace: TrainingTrace, step: Step, name: str) -> list[Block]:
    """Return the plane at one step, with its setting above and its figures beneath."""
    return [
        text(f"**{wording.setting(trace)}** · {wording.moment(trace, step)}"),
        regions(graph, trace.sets[trace.frame(step)], name),
        text(wording.figures(trace.at(step))),
    ]
