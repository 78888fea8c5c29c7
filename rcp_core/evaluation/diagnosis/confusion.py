"""What the model is unsure about, and whether its confidence can be believed."""

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import wilson
from rcp_core.evaluation.measuring import Evaluation

CONFIDENCE_BINS = 10


def classes_in_sets(evaluation: Evaluation, alpha: float) -> pd.DataFrame:
    """For each true class (row), the share of its test nodes whose set holds each class (column).

    It is a mean over runs and re-splits, as a goal's value is. An untested class has NaN.
    """
    names, shares = list(evaluation.graph.class_names), []
    for scored in evaluation.scored:
        pool, is_test = scored.resplits.pool, ~scored.resplits.calibrates
        held = np.zeros((len(pool), len(names)), np.uint16)
        for sets, tested in zip(scored.sets(alpha), is_test, strict=True):
            held += sets & tested[:, None]
        counts = pd.DataFrame(held, dtype=float).groupby(scored.labels[pool]).sum()
        shares.append(
            counts.div(pd.Series(is_test.sum(axis=0)).groupby(scored.labels[pool]).sum(), axis=0)
        )
    mean = pd.concat(shares).groupby(level=0).mean().reindex(range(len(names)))
    return mean.set_axis(names, axis=0).set_axis(names, axis=1)


def reliability(evaluation: Evaluation) -> pd.DataFrame:
    """Bin the first run's pool by top probability, and measure the accuracy in each bin."""
    run = evaluation.first_run
    rows = run.probabilities[run.split.pool]
    right = rows.argmax(axis=1) == evaluation.graph.labels[run.split.pool]
    nodes = pd.DataFrame({"confidence": rows.max(axis=1), "accuracy": right})
    groups = nodes.groupby(np.ceil(nodes["confidence"].clip(upper=1) * CONFIDENCE_BINS).to_numpy())
    table = groups.mean().assign(nodes=groups.size()).reset_index(drop=True)
    table["accuracy_low"], table["accuracy_high"] = wilson(table["accuracy"], table["nodes"])
    return table


def calibration_error(table: pd.DataFrame) -> float:
    """The expected calibration error of a reliability table (Naeini et al. 2015)."""
    gaps = (table["accuracy"] - table["confidence"]).abs()
    return float(np.average(gaps, weights=table["nodes"]))
