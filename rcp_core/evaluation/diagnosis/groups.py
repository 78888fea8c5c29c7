"""Coverage and set size within groups of nodes, as they are and with a threshold for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from rcp_core.base.randomness import stream
from rcp_core.conformal.clusters import RARE, cluster_classes
from rcp_core.conformal.intervals import normal_quantile, wilson
from rcp_core.conformal.threshold import fewest_calibration_nodes
from rcp_core.data import measures
from rcp_core.data.split import Part
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.predict import groupings
from rcp_core.predict.conformalized import Conformalized
from rcp_core.predict.groupings import Groups

SET_SIZES = ("empty", "1 class", "2 classes", "3 classes", "4 or more")
FEWEST_JUDGED = 10
MANY_CLASSES = 10


def _by_distance(plain: Conformalized) -> Groups:
    bins = {"1 hop": 0, "2 hops": 2, "3 hops": 3, "4 or more": 4, "no path": np.inf}
    hops = measures.hops_from(plain.graph, np.flatnonzero(plain.parts == Part.TRAIN))
    return groupings.binned(hops, bins)


@dataclass(frozen=True)
class Grouping:
    """A way to put nodes into groups."""

    title: str
    # None groups by the size of the set, which changes from one re-split to the next.
    assign: Callable[[Conformalized], Groups] | None
    obstacle: str = ""  # why its groups cannot have a threshold each


def _built_in(*names: str) -> dict[str, Grouping]:
    return {name: Grouping(name.capitalize(), partial(_named, name)) for name in names}


def _named(name: str, plain: Conformalized) -> Groups:
    return plain.groupings[name]()


GROUPINGS = {
    "class": Grouping("True class", lambda plain: (plain.graph.labels, plain.graph.class_names)),
    **_built_in("degree", "community", "agreement"),
    "company": Grouping(
        "Same-class neighbours",
        lambda plain: groupings.by_agreement(plain.graph, plain.graph.labels),
        "It reads the true classes of a node and its neighbours, which a node to predict lacks.",
    ),
    "distance": Grouping("Distance to a train node", _by_distance),
    "size": Grouping(
        "Set size", None, "It reads the sets, so a new threshold would move nodes between groups."
    ),
}
OF_INTERVALS = {
    **_built_in("width", "prediction"),
    **{name: GROUPINGS[name] for name in ("degree", "community")},
}


def by_column(name: str) -> Grouping:
    """Return the grouping by one of the user's columns."""
    return Grouping(
        "Your column", lambda plain: groupings.groups_of(plain.graph, plain.groupings, name)
    )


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
        assign = self.grouping.assign
        return [assign(plain) if assign else None for plain in self.evaluation.plain]

    @property
    def first_groups(self) -> Groups:
        """The groups of the first run, which must not be those by the size of the set."""
        assert self._groups[0]
        return self._groups[0]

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
        scored = self.evaluation.first_scored
        if repair == "cluster":
            return int(np.count_nonzero(_clustered(scored, alpha).clusters == RARE))
        _, codes = np.unique(self.first_groups[0][scored.resplits.pool], return_inverse=True)
        calibrating = np.bincount(codes, scored.resplits.calibrates[0])
        return int(np.count_nonzero(calibrating < fewest_calibration_nodes(alpha)))


def group_table(evaluation: Evaluation, alpha: float, by: str) -> pd.DataFrame:
    """Return the coverage and size in each group of a built-in grouping."""
    return Grouped(evaluation, (GROUPINGS | OF_INTERVALS)[by]).table(alpha)


def _clustered(scored: ResplitScores, alpha: float) -> ResplitScores:
    """Cluster the classes once. The nodes that choose the clusters leave every re-split."""
    pool, first = scored.resplits.pool, np.flatnonzero(scored.resplits.calibrates[0])
    labels, draws = scored.labels[pool[first]], stream(0, "clusters").random(len(first))
    classes = scored.scores.shape[1]
    clusters, stay = cluster_classes(scored.true_scores[first], labels, classes, alpha, draws)
    return replace(scored.within(~np.isin(pool, pool[first[~stay]])), clusters=clusters)


def tally(scored: ResplitScores, alpha: float, groups: Groups | None) -> np.ndarray:
    """Sum by group: nodes, covered nodes, finite sizes, their squares, and infinite sizes."""
    return _tally(scored, scored.covered(alpha), scored.sizes(alpha), groups)


def _tally_apart(scored: ResplitScores, alpha: float, groups: Groups) -> np.ndarray:
    codes, shape = groups[0][scored.resplits.pool], scored.resplits.calibrates.shape
    covered, sizes = np.empty(shape, bool), np.empty(shape)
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
    members[infinite := np.isinf(members)] = 0
    measured = (None, covered[tested], members, members**2, infinite)
    sums = np.stack([np.bincount(codes, values, count) for values in measured])
    return np.asarray(sums * np.count_nonzero(tested.any(axis=0)) / len(codes))


def summarise(tallies: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """Turn tallies into a row for each group, with its coverage, size and 95% intervals.

    The intervals count each node once: more re-splits of it are no new evidence.
    A size is the mean of the finite ones, and `infinite_share` counts any others.
    """
    present = tallies[0] > 0
    nodes, covered, sizes, squares, infinite = tallies[:, present]
    finite = np.where(nodes > infinite, nodes - infinite, np.nan)
    coverage, size = covered / nodes, sizes / finite
    low, high = wilson(coverage, nodes)
    margin = normal_quantile() * np.sqrt(np.maximum(squares / finite - size**2, 0) / finite)
    return pd.DataFrame(
        {
            "group": np.array(names, dtype=object)[present],
            "nodes": np.maximum(nodes.round(), 1).astype(int),
            **{"coverage": coverage, "coverage_low": low, "coverage_high": high},
            **{"size": size, "size_low": np.maximum(size - margin, 0), "size_high": size + margin},
            **({"infinite_share": infinite / nodes} if infinite.any() else {}),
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
    """The mean of the finite sizes over the nodes of all the groups, or infinity with none."""
    finite = table["nodes"] * (1 - table.get("infinite_share", 0))
    return float((table["size"] * finite).sum() / finite.sum()) if finite.any() else np.inf
