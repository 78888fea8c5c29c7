"""Coverage and set size within groups of nodes, as they are and with a threshold for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rcp_core.base.randomness import stream
from rcp_core.conformal.clusters import RARE, cluster_classes
from rcp_core.conformal.intervals import normal_quantile, wilson
from rcp_core.conformal.threshold import fewest_calibration_nodes
from rcp_core.data import measures
from rcp_core.data.graph import Graph
from rcp_core.data.split import Split
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.predict import groupings
from rcp_core.predict.groupings import Groups

SET_SIZES = ("empty", "1 class", "2 classes", "3 classes", "4 or more")
FEWEST_JUDGED = 10
MANY_CLASSES = 10


def _by_distance(graph: Graph, split: Split, _: np.ndarray) -> Groups:
    bins = {"1 hop": 0, "2 hops": 2, "3 hops": 3, "4 or more": 4, "no path": np.inf}
    return groupings.binned(measures.hops_from(graph, split.train), bins)


@dataclass(frozen=True)
class Grouping:
    """A way to put nodes into groups."""

    title: str
    # From the graph, a split and the predicted classes. None groups by the size of the set, which
    # changes from one re-split to the next.
    assign: Callable[[Graph, Split, np.ndarray], Groups] | None
    obstacle: str = ""  # why its groups cannot have a threshold each


def _built_in(name: str) -> Grouping:
    return Grouping(name.capitalize(), lambda graph, _, top: groupings.BUILT_IN[name](graph, top))


GROUPINGS = {
    "class": Grouping("True class", lambda graph, *_: (graph.labels, graph.class_names)),
    **{name: _built_in(name) for name in groupings.BUILT_IN},
    "company": Grouping(
        "Same-class neighbours",
        lambda graph, *_: groupings.by_agreement(graph, graph.labels),
        "It reads the true classes of a node and its neighbours, which a node to predict lacks.",
    ),
    "distance": Grouping("Distance to a train node", _by_distance),
    "size": Grouping(
        "Set size", None, "It reads the sets, so a new threshold would move nodes between groups."
    ),
}


def by_column(name: str) -> Grouping:
    """Return the grouping by one of the user's columns."""
    return Grouping("Your column", lambda graph, _, top: groupings.groups_of(graph, top, name))


@dataclass(frozen=True, eq=False)
class Grouped:
    """An evaluation, measured within the groups of one grouping."""

    evaluation: Evaluation
    grouping: Grouping

    @property
    def nbytes(self) -> int:
        """An estimate of the memory that it holds, for caches."""
        return 8 * len(self.evaluation.runs) * self.evaluation.graph.num_nodes

    @property
    def repairs(self) -> tuple[str, ...]:
        """What can get a threshold of its own: each "group", "class" or "cluster"."""
        if self.grouping.obstacle or not self.evaluation.rule.calibrated:
            return ()
        if self.grouping is not GROUPINGS["class"]:
            return ("group",)
        has_many = self.evaluation.graph.num_classes >= MANY_CLASSES
        return ("class", "cluster") if has_many else ("class",)

    @cached_property
    def _groups(self) -> list[Groups | None]:
        graph, assign = self.evaluation.graph, self.grouping.assign
        return [
            assign(graph, run.split, run.probabilities.argmax(axis=1)) if assign else None
            for run in self.evaluation.runs
        ]

    def table(self, alpha: float, repair: str = "") -> pd.DataFrame:
        """Return a row for each group with pool nodes, averaged over runs and re-splits.

        The sets are calibrated as the rule says, or under one of `repairs`.
        """
        tallies = []
        for scored, groups in zip(self.evaluation.scored, self._groups, strict=True):
            if repair == "group" and groups:
                tallies.append(_tally_apart(scored, alpha, groups))
                continue
            scored = _clustered(scored, alpha) if repair == "cluster" else scored
            scored = replace(scored, class_conditional=True) if repair else scored
            tallies.append(tally(scored, alpha, groups))
        return summarise(np.mean(tallies, axis=0), groups[1] if groups else SET_SIZES)

    def too_small(self, alpha: float, repair: str) -> int:
        """Count the groups or classes with no threshold of their own on the first re-split."""
        scored, groups = self.evaluation.first_scored, self._groups[0]
        if repair == "cluster":
            return int(np.count_nonzero(_clustered(scored, alpha).clusters == RARE))
        assert groups  # set sizes have no repair
        _, codes = np.unique(groups[0][scored.resplits.pool], return_inverse=True)
        calibrating = np.bincount(codes, scored.resplits.calibrates[0])
        return int(np.count_nonzero(calibrating < fewest_calibration_nodes(alpha)))


def group_table(evaluation: Evaluation, alpha: float, by: str) -> pd.DataFrame:
    """Return the coverage and size in each group of one of `GROUPINGS`."""
    return Grouped(evaluation, GROUPINGS[by]).table(alpha)


def _clustered(scored: ResplitScores, alpha: float) -> ResplitScores:
    """Cluster the classes once. The nodes that choose the clusters leave every re-split."""
    pool, first = scored.resplits.pool, np.flatnonzero(scored.resplits.calibrates[0])
    labels, draws = scored.labels[pool[first]], stream(0, "clusters").random(len(first))
    classes = scored.scores.shape[1]
    clusters, stay = cluster_classes(scored.true_scores[first], labels, classes, alpha, draws)
    return replace(scored.within(~np.isin(pool, pool[first[~stay]])), clusters=clusters)


def tally(scored: ResplitScores, alpha: float, groups: Groups | None) -> np.ndarray:
    """Sum each group's nodes, covered nodes, set sizes and their squares, as (4, groups)."""
    return _tally(scored, scored.covered(alpha), scored.sizes(alpha), groups)


def _tally_apart(scored: ResplitScores, alpha: float, groups: Groups) -> np.ndarray:
    codes, shape = groups[0][scored.resplits.pool], scored.resplits.calibrates.shape
    covered, sizes = np.empty(shape, bool), np.empty(shape, np.int16)
    for code in np.unique(codes):
        own = scored.within(members := codes == code)
        covered[:, members], sizes[:, members] = own.covered(alpha), own.sizes(alpha)
    return _tally(scored, covered, sizes, groups)


def _tally(
    scored: ResplitScores, covered: np.ndarray, sizes: np.ndarray, groups: Groups | None
) -> np.ndarray:
    """Sum as `tally` does, scaled to the number of nodes that some re-split tests."""
    tested = ~scored.resplits.calibrates
    if groups is None:
        codes, count = np.minimum(sizes, len(SET_SIZES) - 1), len(SET_SIZES)
    else:
        codes, count = np.broadcast_to(groups[0][scored.resplits.pool], sizes.shape), len(groups[1])
    codes, members = codes[tested], sizes[tested].astype(float)
    measured = (None, covered[tested], members, members**2)
    sums = np.stack([np.bincount(codes, values, count) for values in measured])
    return np.asarray(sums * np.count_nonzero(tested.any(axis=0)) / len(codes))


def summarise(tallies: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """Turn tallies into a row for each group, with its coverage, size and 95% intervals.

    The intervals count each node once: more re-splits of it are no new evidence.
    """
    present = tallies[0] > 0
    nodes, covered, sizes, squares = tallies[:, present]
    coverage, size = covered / nodes, sizes / nodes
    low, high = wilson(coverage, nodes)
    margin = normal_quantile() * np.sqrt(np.maximum(squares / nodes - size**2, 0) / nodes)
    return pd.DataFrame(
        {
            "group": np.array(names, dtype=object)[present],
            "nodes": np.maximum(nodes.round(), 1).astype(int),
            **{"coverage": coverage, "coverage_low": low, "coverage_high": high},
            **{"size": size, "size_low": np.maximum(size - margin, 0), "size_high": size + margin},
        }
    )


@dataclass(frozen=True)
class Worst:
    """The group with the lowest coverage."""

    group: str
    nodes: int
    coverage: float
    beyond_chance: bool  # whether it lies below 1 − α by more than the luck of many groups explains


def worst_group(table: pd.DataFrame, alpha: float) -> Worst | None:
    """Find the least covered group that surely falls short, or else the least covered of all.

    Groups that are too small to judge are left out.
    """
    judged = table[table["nodes"] >= FEWEST_JUDGED]
    if judged.empty:
        return None
    # Among many groups one always looks bad, so the intervals widen with their number (Bonferroni).
    _, high = wilson(judged["coverage"], judged["nodes"], 0.05 / len(judged))
    short = high < 1 - alpha
    row = (judged[short] if short.any() else judged).nsmallest(1, "coverage").iloc[0]
    return Worst(row["group"], int(row["nodes"]), float(row["coverage"]), bool(short.any()))


def coverage_gap(table: pd.DataFrame, alpha: float) -> float:
    """The mean distance of the groups' coverage from 1 − α."""
    return float((table["coverage"] - (1 - alpha)).abs().mean())


def mean_size(table: pd.DataFrame) -> float:
    """The mean set size over the nodes of all the groups."""
    return float(np.average(table["size"], weights=table["nodes"]))
