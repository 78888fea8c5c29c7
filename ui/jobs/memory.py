"""One store in memory for all visitors, bounded in bytes. The longest unused entry goes first."""

import contextlib
import functools
import math
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, cast

import cachetools
import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis.chance import Shuffles
from rcp_core.evaluation.diagnosis.drift import Drift
from rcp_core.evaluation.diagnosis.groups import Grouped
from rcp_core.evaluation.diagnosis.nodes import NodeSets
from rcp_core.evaluation.diagnosis.selective import SelectiveEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.run import Run
from rcp_core.predict.prediction import Prediction
from ui.live.frames import FrameCache
from ui.traces.trace import TrainingTrace

F = TypeVar("F", bound=Callable[..., Any])
MOST_BYTES = 1000 * 10**6
LEAST_BYTES = 20_000  # what any entry is charged, so that their number is bounded too
ONE_RESULT_SHARE = 0.9  # a page needs room beside its result, for tables and other rules


def holdings(value: object) -> dict[int, int]:
    """The bytes of each object that it keeps alive, by identity.

    They include room for the arrays that those objects compute on demand.
    """
    own, others = 0, cast(Sequence[object], ())
    match value:
        case tuple() | list():
            others = value
        case dict():
            others = list(value.values())
        case bytes() | str():
            own = len(value)
        case pd.DataFrame():
            own = int(value.memory_usage().sum())
        case np.ndarray() | Graph() | FrameCache():
            own = value.nbytes
        case Run():
            weights = [list(stage.weights.values()) for stage in value.model.stages]
            own, others = _run_bytes(*value.logits.shape), [value.evidence, *weights]
        case Evaluation(graph=graph, runs=runs):
            own, others = _evaluation_bytes(graph, len(runs), value.rule), (graph, *runs)
        case SelectiveEvaluation() | Grouped() | Drift():
            own, others = value.nbytes, [value.evaluation]
        case Prediction():
            own, others = value.scores.nbytes, [value.graph]
        case TrainingTrace():
            own = value.sets.nbytes
        case Shuffles():
            others = value.coverages, value.law
        case NodeSets(after=after):
            own = (100 + after.graph.num_classes) * after.graph.num_nodes
            others = value.before, after
    held = {id(value): own} if own else {}
    for other in others:
        held |= holdings(other)
    return held


def _run_bytes(nodes: int, classes: int) -> int:
    """Logits, probabilities, the split and the fitted nodes."""
    return nodes * (12 * classes + 17)


def _evaluation_bytes(graph: Graph, runs: int, rule: Rule) -> int:
    """Each run's scores, re-splits and curves, and the first one's p-values."""
    matrix = 8 * graph.num_nodes * graph.num_classes
    copies = 2 if rule.never_empty or not rule.calibrated else 1
    return runs * (copies * matrix + 60 * graph.num_nodes + 200_000) + 2 * matrix


def check_room(graph: Graph, methods: int, runs: int) -> None:
    """Refuse a result whose parts would push each other out, and be computed at every move."""
    trained = runs * _run_bytes(graph.num_nodes, graph.num_classes)
    measured = _evaluation_bytes(graph, runs, Rule(never_empty=True))
    needed = methods * (trained + measured)
    if needed > (room := ONE_RESULT_SHARE * MOST_BYTES):
        raise RcpError(
            f"{runs} runs on this graph would take about {needed / 1e6:,.0f} MB to show, and the "
            f"app allows {room / 1e6:,.0f} MB. Ask for fewer runs, or use the rcp command."
        )


class _Store(cachetools.LRUCache[Hashable, tuple[Any, ...]]):
    """What several entries hold, such as their graph, is charged once, until the last one goes."""

    def __init__(self) -> None:
        super().__init__(math.inf)
        self._holdings: dict[Hashable, dict[int, int]] = {}
        self._holders: Counter[int] = Counter()
        self._bytes = 0

    def __setitem__(self, key: Hashable, entry: tuple[Any, ...]) -> None:
        self.pop(key, None)
        super().__setitem__(key, entry)
        held = self._holdings[key] = holdings(entry) | {id(entry): LEAST_BYTES}
        self._bytes += sum(size for part, size in held.items() if not self._holders[part])
        self._holders.update(held.keys())
        while self._bytes > MOST_BYTES:
            self.popitem()

    def __delitem__(self, key: Hashable) -> None:
        super().__delitem__(key)
        for part, size in self._holdings.pop(key).items():
            self._holders[part] -= 1
            if not self._holders[part]:
                del self._holders[part]
                self._bytes -= size


_store = _Store()
_computing = threading.Condition()  # visitors who ask for the same thing at once wait for one


def remembered(function: F, key: Callable[..., tuple[Hashable, ...]] = lambda *given: given) -> F:
    """Cache by positional arguments, or by a `key` made of them. An exception is not cached."""

    @cachetools.cached(_store, lambda *given: (function, *key(*given)), condition=_computing)
    def entry(*given: Any) -> tuple[Any, ...]:
        return function(*given), key(*given)  # a key keeps its objects alive, so they are charged

    return cast(F, functools.wraps(function)(lambda *given: entry(*given)[0]))


def remembered_once_found(function: F, key: Callable[..., tuple[Hashable, ...]]) -> F:
    """As `remembered`, for a function that gives None until the worker has stored its result."""

    def or_error(*given: Any) -> Any:
        if (found := function(*given)) is None:
            raise LookupError
        return found

    def or_none(*given: Any) -> Any:
        with contextlib.suppress(LookupError):
            return kept(*given)
        return None

    kept = remembered(or_error, key)
    return cast(F, functools.wraps(function)(or_none))


def by_content(graph: Graph, *others: Hashable) -> tuple[Hashable, ...]:
    """Return a key that keeps no graph alive, for results that hold no id or class name."""
    return graph.fingerprint, graph.name, *others
