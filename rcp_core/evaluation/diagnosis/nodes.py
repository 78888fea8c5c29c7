"""Every node's set on the first re-split, before and after correction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import wilson
from rcp_core.data.split import PARTS, UNLABELLED
from rcp_core.evaluation.diagnosis.groups import SET_SIZES
from rcp_core.evaluation.measuring import Evaluation

CHANGES = ("unchanged", "swapped", "shrank", "grew", "gained the true class", "lost the true class")
HIDDEN = "not revealed"


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Conditions on nodes. A node must meet every condition that is set."""

    label: str = ""
    size: str = ""
    part: str = ""
    missed: bool = False
    changed: bool = False


@dataclass(frozen=True)
class Region:
    """The figures of some nodes, measured on the test nodes among them. NaN if there are none."""

    nodes: int
    test_nodes: int
    coverage: float
    coverage_low: float
    coverage_high: float
    size: float


@dataclass(frozen=True, eq=False)
class NodeSets:
    """Every node's set on the first re-split, under an earlier result and a later one."""

    before: Evaluation
    after: Evaluation
    alpha: float

    @cached_property
    def sets(self) -> np.ndarray:
        """A (nodes, classes) mask of the sets after correction."""
        return self.after.first_split.sets(self.alpha)

    @cached_property
    def size_groups(self) -> np.ndarray:
        """Each node's set size, as a position in `SET_SIZES`."""
        return np.minimum(self.sets.sum(axis=1), len(SET_SIZES) - 1)

    @cached_property
    def missed(self) -> np.ndarray:
        """A (nodes,) mask of the test nodes whose set misses their true class.

        Only a test node can be missed: the others' labels were used, or are unknown.
        """
        return self._is_test & ~self._holds_truth(self.sets)

    @cached_property
    def changes(self) -> np.ndarray:
        """How each node's set changed, as a position in `CHANGES`.

        Only test nodes can gain or lose the true class.
        """
        earlier = self.before.first_split.sets(self.alpha)
        growth = self.sets.sum(axis=1) - earlier.sum(axis=1)
        had, has = (self._holds_truth(sets) & self._is_test for sets in (earlier, self.sets))
        conditions = {
            "lost the true class": had & ~has,
            "gained the true class": has & ~had,
            "grew": growth > 0,
            "shrank": growth < 0,
            "swapped": (earlier != self.sets).any(axis=1),
        }
        return np.select(list(conditions.values()), list(map(CHANGES.index, conditions)))

    def change_counts(self) -> dict[str, int]:
        """Count the test nodes with each kind of change."""
        counts = np.bincount(self.changes[self._is_test], minlength=len(CHANGES))
        return dict(zip(CHANGES, counts.tolist(), strict=True))

    def grew_and_shrank(self) -> tuple[int, int]:
        """Count the test nodes whose set grew, and those whose set shrank."""
        growth = self.sets.sum(axis=1) - self.before.first_split.sets(self.alpha).sum(axis=1)
        tested = growth[self._is_test]
        return int((tested > 0).sum()), int((tested < 0).sum())

    def matching(self, wanted: Filter) -> np.ndarray:
        """Return a (nodes,) mask of the nodes that pass the filter."""
        graph = self.after.graph
        keep = np.ones(graph.num_nodes, dtype=bool)
        for name, names, codes in (
            (wanted.label, graph.class_names, graph.labels),
            (wanted.size, SET_SIZES, self.size_groups),
            (wanted.part, PARTS, self.after.first_split.parts),
        ):
            if name:
                keep &= codes == names.index(name)
        if wanted.missed:
            keep &= self.missed
        if wanted.changed:
            keep &= self.changes > 0
        return keep

    def region(self, nodes: np.ndarray) -> Region:
        """Measure the nodes in this (nodes,) mask."""
        tested = nodes & self._is_test
        count = int(tested.sum())
        if not count:
            return Region(int(nodes.sum()), 0, *[np.nan] * 4)
        coverage = 1 - float(self.missed[tested].mean())
        low, high = map(float, wilson(coverage, count))
        return Region(int(nodes.sum()), count, coverage, low, high, self.sets[tested].sum() / count)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each node, with its set, whether it is covered, and how it changed."""
        outcomes = np.select([self.missed, self._is_test], ["missed", "covered"], "")
        changes = np.array(CHANGES)[self.changes]
        return self.after.first_split.table(self.alpha).assign(outcome=outcomes, change=changes)

    def table_hiding(self, hidden: np.ndarray) -> pd.DataFrame:
        """Return `table` without what gives away the true class of the nodes in this mask."""
        if not hidden.any():
            return self.table
        telling = ("label", "outcome", "change")
        return self.table.assign(**{one: self.table[one].mask(hidden, HIDDEN) for one in telling})

    @property
    def _is_test(self) -> np.ndarray:
        return self.after.first_split.is_test

    def _holds_truth(self, sets: np.ndarray) -> np.ndarray:
        labels = self.after.graph.labels
        return np.asarray(sets[np.arange(len(labels)), labels] & (labels != UNLABELLED))
