"""Coverage and set size within groups of nodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import normal_quantile, wilson
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.trials import Trials
from rcp_core.graphs import measures
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.split import Split

Groups = tuple[np.ndarray, Sequence[str]]  # each node's position in a list of names, and the list
SET_SIZES = ("empty", "1 class", "2 classes", "3 classes", "4 or more")
FEWEST_JUDGED = 10


def _binned(values: np.ndarray, bins: dict[str, float]) -> Groups:
    """`bins` maps each name to the least value that it takes. NaN falls into the last."""
    return np.searchsorted(list(bins.values()), values, side="right") - 1, list(bins)


def _by_degree(graph: Graph, _: Split) -> Groups:
    bins = {"0": 0, "1": 1, "2": 2, "3–4": 3, "5–8": 5, "9–16": 9, "17–32": 17, "33 or more": 33}
    return _binned(measures.degrees(graph), {name: float(low) for name, low in bins.items()})


def _by_company(graph: Graph, _: Split) -> Groups:
    bins = {"under 25%": 0, "25–49%": 0.25, "50–74%": 0.5, "75–99%": 0.75, "all": 1}
    return _binned(measures.same_class_share(graph, graph.labels), bins | {"no neighbour": np.inf})


def _by_distance(graph: Graph, split: Split) -> Groups:
    bins = {"1 hop": 0, "2 hops": 2, "3 hops": 3, "4 or more": 4, "no path": np.inf}
    return _binned(measures.hops_from(graph, split.train), bins)


@dataclass(frozen=True)
class Grouping:
    title: str
    # None groups by the size of the set, which changes from one re-split to the next.
    assign: Callable[[Graph, Split], Groups] | None


GROUPINGS = {
    "class": Grouping("True class", lambda graph, _: (graph.labels, graph.class_names)),
    "degree": Grouping("Degree", _by_degree),
    "company": Grouping("Same-class neighbours", _by_company),
    "distance": Grouping("Distance to a train node", _by_distance),
    "size": Grouping("Set size", None),
}


def group_table(evaluation: Evaluation, alpha: float, by: str) -> pd.DataFrame:
    """A row for each group that has pool nodes, averaged over runs and re-splits."""
    assign, tallies = GROUPINGS[by].assign, []
    for run, trials in zip(evaluation.runs, evaluation.trials, strict=True):
        groups = assign(evaluation.graph, run.split) if assign else None
        tallies.append(tally(trials, alpha, groups))
    return summarise(np.mean(tallies, axis=0), groups[1] if groups else SET_SIZES)


def tally(trials: Trials, alpha: float, groups: Groups | None) -> np.ndarray:
    """(4, groups): nodes, covered nodes, set sizes and their squares, scaled to the pool."""
    resplits, sizes = trials.resplits, trials.sizes(alpha)
    tested = ~resplits.calibrates
    if groups is None:
        codes, count = np.minimum(sizes, len(SET_SIZES) - 1), len(SET_SIZES)
    else:
        codes, count = np.broadcast_to(groups[0][resplits.pool], sizes.shape), len(groups[1])
    codes, members = codes[tested], sizes[tested].astype(float)
    measured = (None, trials.covered(alpha)[tested], members, members**2)
    sums = np.stack([np.bincount(codes, values, count) for values in measured])
    return np.asarray(sums * len(resplits.pool) / len(codes))


def summarise(tallies: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """95% intervals that count each node once: more re-splits of it are no new evidence."""
    present = tallies[0] > 0
    nodes, covered, members, squares = tallies[:, present]
    coverage, size = covered / nodes, members / nodes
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
    group: str
    nodes: int
    coverage: float
    beyond_chance: bool  # whether it lies below 1 − α by more than the luck of many groups explains


def worst_group(table: pd.DataFrame, alpha: float) -> Worst | None:
    """The least covered of the groups that surely fall short, else of all that can be judged."""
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
