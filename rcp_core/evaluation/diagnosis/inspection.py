"""One node, class by class."""

import numpy as np
import pandas as pd

from rcp_core.evaluation.measuring import Evaluation


def class_table(evaluation: Evaluation, node: int, alpha: float) -> pd.DataFrame:
    """Return a row for each class of one node on the first re-split, the likeliest first.

    The index is the class's position.
    """
    graph, shown = evaluation.graph, evaluation.first_split
    table = pd.DataFrame(
        {
            "class": graph.class_names,
            "probability": shown.probabilities[node],
            "scored": evaluation.first_run.weighted_probabilities[node],  # divided by any costs
            "score": shown.scores[node],
            "threshold": shown.thresholds(alpha),
            "in_set": shown.p_values[node] > alpha,
            "leaves_at": shown.p_values[node],
            "is_true": np.arange(graph.num_classes) == graph.labels[node],
        }
    ).sort_values("probability", ascending=False, kind="stable")
    ordered = table["scored"].sort_values(ascending=False, kind="stable")
    ranks = pd.Series(np.arange(1, len(table) + 1), ordered.index)
    above = ordered.cumsum().shift(fill_value=0)
    return table.assign(rank=ranks, mass_above=above, is_top=table.index == shown.top[node])


def times_covered(evaluation: Evaluation, node: int, alpha: float) -> tuple[int, int]:
    """Count the re-splits of all runs that covered a node, and those that tested it."""
    covered = tested = 0
    for scored in evaluation.scored:
        for column in np.flatnonzero(scored.resplits.pool == node):
            is_test = ~scored.resplits.calibrates[:, column]
            covered += int((scored.covered(alpha)[:, column] & is_test).sum())
            tested += int(is_test.sum())
    return covered, tested
