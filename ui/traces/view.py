"""One recorded training at one epoch, as the Playground and the lessons show it."""

from rcp_core.data.graph import Graph
from ui.charts.plane import commonest_sets, regions
from ui.live.blocks import Block, caption, text
from ui.live.frames import Control
from ui.traces import wording
from ui.traces.trace import EPOCHS, KEPT, Step, TrainingTrace

EPOCH = Control(
    "epoch",
    "Epoch",
    (*EPOCHS, KEPT),
    KEPT,
    "One step of training. The last stop, best, is the epoch with the lowest loss on the "
    "validation points.",
    playable=True,
)


def one_side(
    graph: Graph, trace: TrainingTrace, step: Step, name: str, stopped: bool = False
) -> list[Block]:
    """Return the plane at one step, with its setting above and its figures beneath."""
    return [
        text(f"**{wording.setting(trace)}** · {wording.moment(trace, step, stopped)}"),
        regions(graph, trace.sets[trace.frame(step)], name),
        caption("The commonest sets on this map:", commonest_sets(trace.sets[trace.frame(step)])),
        text(wording.figures(trace.at(step))),
    ]
