"""What the model is unsure about, and whether its confidence can be believed."""

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import wilson
from rcp_core.evaluation.measuring import Evaluation

CONFIDENCE_BINS = 10


def shared_sets(evaluation: Evaluation, alpha: float) -> pd.DataFrame:
    """Count, for each pair of classes, the first re-split's test nodes whose set holds both."""
    sets = evaluation.first_split.sets(alpha)[evaluation.first_split.is_test].astype(np.float32)
    together = (sets.T @ sets).astype(int)
    np.fill_diagonal(together, 0)
    names = list(evaluation.graph.class_names)
    return pd.DataFrame(together, names, names)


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
