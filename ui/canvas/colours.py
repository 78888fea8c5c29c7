"""What the nodes' colours mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rcp_core import palette
from rcp_core.runs.evaluation import PARTS, Evaluation

Entry = tuple[str, str, str]  # label, colour, shape


@dataclass(frozen=True, eq=False)
class Colouring:
    codes: np.ndarray  # (nodes,) positions in entries; later entries are drawn on top
    entries: Sequence[Entry]

    def legend(self) -> list[dict[str, object]]:
        counts = np.bincount(self.codes, minlength=len(self.entries)).tolist()
        return [
            {"label": label, "colour": colour, "shape": shape, "count": count}
            for (label, colour, shape), count in zip(self.entries, counts, strict=True)
        ]


def colouring(by: str, evaluation: Evaluation, sets: np.ndarray) -> Colouring:
    graph = evaluation.graph
    if by == "size":
        labels = ("Empty set", "1 class", "2 classes", "3 classes", "4 or more")
        sizes = np.minimum(sets.sum(axis=1), len(labels) - 1)
        entries = [(*pair, "dot") for pair in zip(labels, palette.SET_SIZES, strict=True)]
        return Colouring(sizes, entries)
    if by == "covered":
        tested = evaluation.parts == PARTS.index("test")
        covered = sets[np.arange(graph.num_nodes), graph.labels]
        entries = [
            ("Not a test node", palette.faint(palette.GREY, 0.4), "dot"),
            ("Covered", palette.BLUE, "dot"),
            ("Missed", palette.RED, "cross"),
        ]
        return Colouring(np.where(tested, 2 - covered, 0), entries)
    if by == "part":
        return Colouring(evaluation.parts, _categories([part.capitalize() for part in PARTS]))
    classes = graph.labels if by == "label" else evaluation.runs[0].logits.argmax(axis=1)
    unknown = ("Unlabelled", palette.GREY, "dot")
    return Colouring(classes + 1, [unknown, *_categories(graph.class_names)])


def _categories(names: Sequence[str]) -> list[Entry]:
    return [(name, palette.category(index), "dot") for index, name in enumerate(names)]
