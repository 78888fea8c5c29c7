"""Methods side by side, each paired by seed with the base model."""

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import over_runs
from rcp_core.evaluation.resplits import RESPLITS

KEYS = ["dataset", "method", "score", "alpha"]
STANDARD_ERRORS = 3


def compare(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each dataset, method, score and α, from a tidy table that includes `base`.

    The change in size is from the base model with the same score.
    """
    pairing = ["dataset", "score", "alpha", "seed"]
    base = runs.loc[runs["method"] == "base", [*pairing, "size"]]
    paired = runs.merge(base, on=pairing, suffixes=("", "_base"))
    paired["change"] = paired["size"] - paired["size_base"]
    groups = paired.groupby(KEYS, sort=False)
    table = groups.agg(
        runs=("seed", "size"),
        test_nodes=("test_nodes", "first"),
        accuracy=("accuracy", "mean"),
        coverage=("coverage", "mean"),
        coverage_sd=("coverage", "std"),
        size=("size", "mean"),
        size_sd=("size", "std"),
        empty_share=("empty_share", "mean"),
    ).reset_index()
    intervals = [over_runs(changes) for _, changes in groups["change"]]
    table[["change", "change_low", "change_high"]] = [list(vars(one).values()) for one in intervals]
    table["verdict"] = [one.verdict for one in intervals]
    table.loc[table["method"] == "base", "verdict"] = "reference"
    table["under_covers"] = _under_covers(table)
    return table.drop(columns="test_nodes")


def _under_covers(table: pd.DataFrame) -> pd.Series:
    """Further below 1 − α than a finite number of re-splits can explain."""
    alpha = table["alpha"]
    variance = 2 * alpha * (1 - alpha) / table["test_nodes"] / (RESPLITS * table["runs"])
    return table["coverage"] < 1 - alpha - STANDARD_ERRORS * np.sqrt(variance)
