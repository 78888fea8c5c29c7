"""Which of its members the method `auto` can afford on a graph, and what a fitted one holds."""

from collections.abc import Mapping

import numpy as np

from rcp_core.base.npz import under
from rcp_core.conformal.intervals import Interval

MOST_CELLS = 10_000_000  # nodes × classes for the cross-fitted members, as for RCP-Plus
MOST_TREE_CELLS, MOST_TREE_CLASSES = 2_000_000, 30  # each class needs trees of its own
ALONE = "alone"  # the prefix of the weights of a lone network


def has_room_to_mix(nodes: int, classes: int) -> bool:
    """Whether the graph is small enough for more than one plain network."""
    return nodes * classes <= MOST_CELLS


def has_room_for_trees(nodes: int, classes: int) -> bool:
    """Whether the graph is small enough for the boosted trees."""
    return nodes * classes <= MOST_TREE_CELLS and classes <= MOST_TREE_CLASSES


def helps(weights: Mapping[str, np.ndarray]) -> dict[str, Interval]:
    """Return, for "graph" and "text", the share of the linear model's held-out loss that it saves.

    A source that the model lacks is left out, and so are both for any other method.
    """
    pairs = {source: one.tolist() for source, one in under("help.", weights).items()}
    return {
        source: Interval(mean, mean - 1.96 * error, mean + 1.96 * error)
        for source, (mean, error) in pairs.items()
    }


def left_out(weights: Mapping[str, np.ndarray]) -> str | None:
    """Say which members a fitted `auto` lacks, if it lacks any."""
    parts = {name.split(".")[0] for name in weights}
    if ALONE in parts:
        return (
            f"The graph has more than {MOST_CELLS:,} nodes × classes, which is too large to mix "
            "several models, so one plain graph network was trained. It reads no direction or "
            "weight."
        )
    if parts.isdisjoint({"trees", "members"}):  # for a number, the members always have trees
        return (
            f"The boosted trees were left out. They take at most {MOST_TREE_CLASSES} classes, and "
            f"{MOST_TREE_CELLS:,} nodes × classes."
        )
    return None
