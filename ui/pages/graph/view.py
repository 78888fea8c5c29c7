"""Graph: the nodes' colours, and a sentence on those that are in sight."""

from typing import NamedTuple

import numpy as np

from rcp_core.evaluation.diagnosis.nodes import Filter, NodeSets, Region
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.applicable import base_name
from rcp_core.view.colours import colouring
from ui.canvas import geometry
from ui.live.blocks import Dots, Slots, notice, text
from ui.text import count


class Focus(NamedTuple):
    """Which nodes are asked about, and whose true class must not show."""

    wanted: Filter = Filter()
    box: geometry.Box | None = None
    hidden: bytes = b""  # (nodes,) bool, if any is
    guessed: int | None = None  # a selected one of those; fading would tell if it matches a filter
    pinned: bool = False  # whether "before" is a pinned result, and not the base model


def graph(base: Evaluation, chosen: Evaluation, focus: Focus, colour: str, alpha: float) -> Slots:
    """Return the nodes' colours, and a sentence on the nodes in focus."""
    nodes = NodeSets(base, chosen, alpha)
    lit = nodes.matching(focus.wanted)
    region = nodes.region(lit & geometry.inside(chosen.graph, focus.box))
    if focus.guessed is not None:
        lit[focus.guessed] = True
    hidden = np.frombuffer(focus.hidden or bytes(len(lit)), bool)
    colours = colouring(colour, nodes, hidden)
    caveat = (chosen if focus.pinned else base).caveat(alpha)
    return {
        "region": [notice(caveat), text(_summary(nodes, region, focus, colour))],
        "canvas": [Dots(alpha, colours.codes, lit, colours.legend(lit), chosen.rule.score)],
    }


def _summary(nodes: NodeSets, region: Region, focus: Focus, colour: str) -> str:
    boxed, filtered = bool(focus.box), focus.wanted != Filter()
    if colour == "change" and not (boxed or filtered):
        if nodes.before is nodes.after:
            return "This is the base model itself. Choose another method to see what it changes."
        counts = nodes.change_counts()
        title = "the pinned result" if focus.pinned else base_name(nodes.after.graph)
        return (
            f"Compared with {title}, the true class entered the sets of "
            f"**{counts['gained the true class']:,}** test nodes and left those of "
            f"**{counts['lost the true class']:,}**. Of the other sets, "
            f"**{counts['shrank']:,}** shrank and **{counts['grew']:,}** grew."
        )
    which = f"**{count(region.nodes, 'node')}**"
    if boxed:
        which += " in the box"
    if filtered:
        which += " match"
    if not region.test_nodes:
        return f"{which}, and no test node to measure coverage on."
    choice = "one random choice of " if nodes.after.first_scored.resplits.count > 1 else ""
    return (
        f"{which}. On {choice}{count(region.test_nodes, 'test node')}, coverage is "
        f"**{region.coverage:.1%}** (95% interval {region.coverage_low:.0%} to "
        f"{region.coverage_high:.0%}), with **{region.size:.2f}** classes per node."
    )
