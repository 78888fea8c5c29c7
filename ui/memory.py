"""One store in memory for all visitors, bounded in bytes. The longest unused entry goes first."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import cachetools
import numpy as np
import pandas as pd

from rcp_core.diagnosis.nodes import NodeSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.graphs.graph import Graph
from rcp_core.result import Run

F = TypeVar("F", bound=Callable[..., Any])
MOST_BYTES = 600 * 10**6
LEAST_BYTES = 20_000  # what any entry is charged, so that their number is bounded too


def footprint(value: object) -> int:
    """The bytes that it keeps alive, with room for the arrays that it computes on demand."""
    match value:
        case tuple():
            return sum(map(footprint, value))
        case bytes():
            return len(value)
        case np.ndarray():
            return value.nbytes
        case pd.DataFrame():
            return int(value.memory_usage().sum())
        case Graph(adjacency=edges, features=features):
            own = footprint(value.model.probabilities) if value.model else 0
            return 12 * (edges.nnz + features.nnz) + footprint((value.labels, value.node_ids)) + own
        case Run():
            return 3 * value.logits.nbytes + 8 * len(value.logits) + footprint(value.evidence)
        case Evaluation(runs=runs):
            each = 4 * runs[0].logits.nbytes + 200_000  # two score matrices, and the curves
            return footprint((value.graph, *runs)) + len(runs) * each
        case NodeSets(after=after):
            return 2 * footprint(after) + 200 * after.graph.num_nodes
    return 0


_store: Any = cachetools.LRUCache(
    MOST_BYTES, getsizeof=lambda entry: LEAST_BYTES + footprint(entry)
)
_computing = threading.Condition()  # visitors who ask for the same thing at once wait for one


def remembered(function: F, key: Callable[..., tuple[Hashable, ...]] = lambda *given: given) -> F:
    """Cache by positional arguments, or by a `key` made of them. An exception is not cached."""

    @cachetools.cached(_store, lambda *given: (function, *key(*given)), condition=_computing)
    def entry(*given: Any) -> tuple[Any, ...]:
        return function(*given), key(*given)  # a key keeps its objects alive, so they are charged

    return cast(F, functools.wraps(function)(lambda *given: entry(*given)[0]))


def by_content(graph: Graph, *others: Hashable) -> tuple[Hashable, ...]:
    """A key that does not keep the graph alive, for results that hold no id or class name."""
    return graph.fingerprint, graph.name, *others
