"""Methods side by side, each paired by seed with the base model."""

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import holm
from rcp_core.data.split import TRAINING_PARTS
from rcp_core.data.splitter import part_ends
from rcp_core.evaluation.conditional import CONDITIONAL
from rcp_core.evaluation.pairing import paired
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings

KEYS = ["dataset", "method", "score", "alpha"]
STATED = ("settings", "never_empty", "class_conditional", "sets")
STANDARD_ERRORS = 3


def against_base(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each dataset, method, score and α, from a tidy table that includes `base`.

    The change in size is from the base model with the same score. Holm's correction is over all
    the changes of one dataset and α. A table without `resplits` has the default number of halvings.
    """
    runs = runs.assign(
        resplits=runs.get("resplits", RESPLITS),
        calibration_nodes=runs.get("calibration_nodes", runs["test_nodes"]),
    )
    base = runs[runs["method"] == "base"]
    changes = paired(runs, base, KEYS, on=["dataset", "score", "alpha"]).set_index(KEYS)
    groups = runs.groupby(KEYS, sort=False)
    table = groups.agg(
        runs=("seed", "size"),
        accuracy=("accuracy", "mean"),
        coverage=("coverage", "mean"),
        coverage_sd=("coverage", "std"),
        size=("size", "mean"),
        size_sd=("size", "std"),
        empty_share=("empty_share", "mean"),
    )
    is_base = table.index.get_level_values("method") == "base"
    table[["change", "change_low", "change_high"]] = changes[["mean", "low", "high"]]
    table["verdict"] = changes["verdict"].reindex(table.index).mask(is_base, "reference")
    sizes = groups[["resplits", "test_nodes", "calibration_nodes"]].first()
    table["under_covers"] = _under_covers(table.join(sizes))
    table["p_value"] = changes["p_value"].reindex(table.index).mask(is_base)
    table["p_holm"] = table.groupby(["dataset", "alpha"])["p_value"].transform(holm)
    for name in runs.columns.intersection([*CONDITIONAL]):
        table[name] = groups[name].mean()
    if "labels" in runs:
        table["labels"] = groups["labels"].mean().round().astype(int)
    table["first_seed"], table["resplits"] = groups["seed"].first(), sizes["resplits"]
    for name in runs.columns.intersection([*STATED]):
        table[name] = groups[name].first()
    return table.reset_index()


def label_share(method: str) -> float:
    """The share of all labels that a method is fitted on, under the default split."""
    ends = np.array([0, *part_ends(Settings.train_share)])
    shares = dict(zip(TRAINING_PARTS, np.diff(ends), strict=True))
    return float(sum(shares[part] for part in METHODS[method].fitted_on))


def _under_covers(table: pd.DataFrame) -> pd.Series:
    """Mark the rows further below 1 − α than a finite number of re-splits can explain."""
    alpha = table.index.get_level_values("alpha").to_numpy()
    nodes = 1 / table["test_nodes"] + 1 / table["calibration_nodes"].clip(lower=1)
    # Runs on one fixed split all test on the same nodes, so together they are one draw.
    draws = (table["resplits"] * table["runs"]).where(table["resplits"] > 1, 1)
    noise = np.sqrt(alpha * (1 - alpha) * nodes / draws)
    return table["coverage"] < 1 - alpha - STANDARD_ERRORS * noise
