"""One node, class by class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rcp_core.evaluation.measuring import Evaluation


@dataclass(frozen=True, eq=False)
class NodeOutput:
    """What a model and a score make of one node. Each array is (classes,)."""

    probabilities: np.ndarray
    scored: np.ndarray  # the probabilities, divided by the method's costs if it has any
    scores: np.ndarray


def class_table(evaluation: Evaluation, node: int, alpha: float) -> pd.DataFrame:
    """Return `explain` for one of the graph's own nodes."""
    shown, scored = evaluation.first_split, evaluation.first_run.weighted_probabilities
    output = NodeOutput(shown.probabilities[node], scored[node], shown.scores[node])
    return explain(evaluation, output, alpha)


def explain(evaluation: Evaluation, output: NodeOutput, alpha: float) -> pd.DataFrame:
    """Return a row for each class of a node, the likeliest first, on the first re-split.

    The index is the class's position. `needed` is the probability that would just get the class
    into the set, or NaN where no single probability settles that.
    """
    shown, rule = evaluation.first_split, evaluation.rule
    p_values = shown.plain_p_values(output.scores)
    if (kept := rule.always_kept(output.probabilities[None])) is not None:
        p_values[kept] = 1
    table = pd.DataFrame(
        {
            "class": evaluation.graph.class_names,
            "probability": output.probabilities,
            "scored": output.scored,
            "score": output.scores,
            "threshold": shown.thresholds(alpha),
            "in_set": p_values > alpha,
            "leaves_at": p_values,
        }
    ).sort_values("probability", ascending=False, kind="stable")
    ordered = table["scored"].sort_values(ascending=False, kind="stable")
    ranks = pd.Series(np.arange(1, len(table) + 1), ordered.index)
    needed = {"thr": 1, "rank": ranks}.get(rule.score, np.nan) - table["threshold"]
    return table.assign(
        rank=ranks,
        mass_above=ordered.cumsum().shift(fill_value=0),
        is_top=table.index == table.index[0],
        needed=needed * (table["probability"] / table["scored"]).fillna(1),
    )


def times_covered(evaluation: Evaluation, node: int, alpha: float) -> tuple[int, int]:
    """Count the re-splits of all runs that covered a node, and those that tested it."""
    covered = tested = 0
    for scored in evaluation.scored:
        for column in np.flatnonzero(scored.resplits.pool == node):
            is_test = ~scored.resplits.calibrates[:, column]
            covered += int((scored.covered(alpha)[:, column] & is_test).sum())
            tested += int(is_test.sum())
    return covered, tested
