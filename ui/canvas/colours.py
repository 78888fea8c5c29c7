"""What the nodes' colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core.data.split import PARTS
from rcp_core.evaluation.diagnosis.groups import SET_SIZES
from rcp_core.evaluation.diagnosis.nodes import CHANGES, HIDDEN, NodeSets
from rcp_core.evaluation.reports import palette

Entry = tuple[str, str, str]  # label, colour, shape
MUTED = palette.faint(palette.GREY, 0.4)
BY_TRUTH = ("label", "covered", "change")  # the colourings that read true classes
CHANGE_LOOKS = (
    (MUTED, "dot"),
    (palette.PINK, "dot"),
    (palette.SKY, "dot"),
    (palette.ORANGE, "dot"),
    (palette.GREEN, "plus"),
    (palette.RED, "cross"),
)


@dataclass(frozen=True, eq=False)
class Colouring:
    """A colour and shape for each node, with what each of them means."""

    codes: np.ndarray  # (nodes,) positions in entries; later entries are drawn on top
    entries: Sequence[Entry]

    def legend(self, lit: np.ndarray) -> list[dict[str, object]]:
        """Return each entry with the number of `lit` nodes that have it."""
        counts = np.bincount(self.codes[lit], minlength=len(self.entries)).tolist()
        return [
            {"label": label, "colour": colour, "shape": shape, "count": count}
            for (label, colour, shape), count in zip(self.entries, counts, strict=True)
        ]


def colouring(by: str, nodes: NodeSets, hidden: np.ndarray) -> Colouring:
    """Colour the nodes, without giving away the true class of the `hidden`: (nodes,) bool."""
    full = _colouring(by, nodes)
    if by not in BY_TRUTH or not hidden.any():
        return full
    entries = [*full.entries, (HIDDEN.capitalize(), palette.GREY, "dot")]
    return Colouring(np.where(hidden, len(full.entries), full.codes), entries)


def _colouring(by: str, nodes: NodeSets) -> Colouring:
    evaluation, graph = nodes.after, nodes.after.graph
    if by == "size":
        pairs = zip(SET_SIZES, palette.SET_SIZES, strict=True)
        entries = [(name.capitalize(), hue, "dot") for name, hue in pairs]
        return Colouring(nodes.size_groups, entries)
    if by == "covered":
        entries = [
            ("Not a test node", MUTED, "dot"),
            ("Covered", palette.BLUE, "dot"),
            ("Missed", palette.RED, "cross"),
        ]
        return Colouring(evaluation.first_split.is_test.astype(int) + nodes.missed, entries)
    if by == "change":
        looks = zip(CHANGES, CHANGE_LOOKS, strict=True)
        return Colouring(nodes.changes, [(name.capitalize(), *look) for name, look in looks])
    if by == "part":
        names = [part.capitalize() for part in PARTS]
        return Colouring(evaluation.first_split.parts, _categories(names))
    classes = graph.labels if by == "label" else evaluation.first_split.top
    unknown = ("Unlabelled", palette.GREY, "dot")
    return Colouring(classes + 1, [unknown, *_categories(graph.class_names)])


def _categories(names: Sequence[str]) -> list[Entry]:
    return [(name, palette.category(index), "dot") for index, name in enumerate(names)]
