"""A few test nodes that show what sets look like, chosen by a rule and not by hand."""

import numpy as np

from rcp_core.conformal.threshold import ALPHA
from rcp_core.data.measures import degrees
from rcp_core.evaluation.measuring import Evaluation

SIZES = (1, 2, 3)


def example_nodes(evaluation: Evaluation) -> tuple[int, ...]:
    """Choose test nodes whose sets, at the default α, hold one, two and three classes, and a miss.

    Each is the best-linked node of its kind, since people are likeliest to know those, among the
    classes that have no example yet. If a kind does not occur, any test node stands in.
    """
    graph, prediction = evaluation.graph, evaluation.first_split
    nodes = np.flatnonzero(prediction.is_test)
    nodes = nodes[np.argsort(-degrees(graph)[nodes], kind="stable")]
    sets, labels = prediction.sets(ALPHA.default)[nodes], graph.labels[nodes]
    covered, sizes = sets[np.arange(len(nodes)), labels], sets.sum(axis=1)
    kinds = [*(covered & (sizes == size) for size in SIZES), ~covered]
    chosen: list[int] = []
    for kind in kinds[: len(nodes)]:
        is_taken = np.isin(np.arange(len(nodes)), chosen)
        repeats_class = np.isin(labels, labels[chosen])
        chosen.append(int(np.lexsort((repeats_class, ~kind, is_taken))[0]))
    return tuple(nodes[chosen].tolist())
