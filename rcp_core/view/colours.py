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
SIZE_SHAPES = ("cross", "dot", "triangle", "square", "diamond")
CHANGE_LOOKS = (
    (MUTED, "dot"),
    (palette.PINK, "diamond"),
    (palette.SKY, "square"),
    (palette.ORANGE, "triangle"),
    (palette.GREEN, "plus"),
    (palette.RED, "cross"),
)


@dataclass(frozen=True, eq=False)
class Colouring:
    """A colour and shape for each node, with what each of them means."""

    codes: np.ndarray  # (nodes,) positions in entries; later entries are drawn on top
    entries: Sequence[Entry]
    classes: range = range(0)  # the positions of the entries that are the graph's classes
    is_by_size: bool = False  # a node that is drawn as its set shows this colouring anyway

    def legend(self, lit: np.ndarray) -> list[dict[str, object]]:
        """Return each entry with the number of `lit` nodes that have it.

        An entry is `beside` if its mark also stands beside a node that is drawn as its set.
        """
        counts = np.bincount(self.codes[lit], minlength=len(self.entries)).tolist()
        return [
            {"label": label, "colour": colour, "shape": shape, "count": counts[code]}
            | {"beside": not (self.is_by_size or code in self.classes)}
            | ({"class": self.classes.index(code)} if code in self.classes else {})
            for code, (label, colour, shape) in enumerate(self.entries)
        ]


def colouring(by: str, nodes: NodeSets, hidden: np.ndarray) -> Colouring:
    """Colour the nodes, without giving away the true class of the `hidden`: (nodes,) bool."""
    full = _colouring(by, nodes)
    if by not in BY_TRUTH or not hidden.any():
        return full
    entries = [*full.entries, (HIDDEN.capitalize(), palette.GREY, "dot")]
    return Colouring(np.where(hidden, len(full.entries), full.codes), entries, full.classes)


def by_size(sizes: np.ndarray) -> Colouring:
    """Colour the nodes by the sizes of their sets."""
    looks = zip(SET_SIZES, palette.SET_SIZES, SIZE_SHAPES, strict=True)
    entries = [(name.capitalize(), hue, shape) for name, hue, shape in looks]
    return Colouring(np.minimum(sizes, len(entries) - 1), entries, is_by_size=True)


def by_part(parts: np.ndarray) -> Colouring:
    """Colour the nodes by their parts of the split."""
    return Colouring(parts, _categories([part.capitalize() for part in PARTS]))


def _colouring(by: str, nodes: NodeSets) -> Colouring:
    evaluation, graph = nodes.after, nodes.after.graph
    if by == "size":
        return by_size(nodes.size_groups)
    if by == "covered":
        entries = [
            ("Not a test node", MUTED, "dot"),
            ("The set holds the true class", palette.BLUE, "dot"),
            ("Missed", palette.RED, "cross"),
        ]
        return Colouring(evaluation.first_split.is_test.astype(int) + nodes.missed, entries)
    if by == "change":
        looks = zip(CHANGES, CHANGE_LOOKS, strict=True)
        return Colouring(nodes.changes, [(name.capitalize(), *look) for name, look in looks])
    if by == "part":
        return by_part(evaluation.first_split.parts)
    classes = graph.labels if by == "label" else evaluation.first_split.top
    unknown = ("Unlabelled", palette.GREY, "dot")
    entries = [unknown, *_categories(graph.class_names)]
    return Colouring(classes + 1, entries, range(1, len(entries)))


def _categories(names: Sequence[str]) -> list[Entry]:
    return [(name, palette.category(index), "dot") for index, name in enumerate(names)]
