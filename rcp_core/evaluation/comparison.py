"""Methods side by side, each paired by seed with the base model."""

import numpy as np
import pandas as pd

from rcp_core.conformal.intervals import holm, over_runs, paired_p_value
from rcp_core.evaluation.conditional import CONDITIONAL
from rcp_core.evaluation.resplits import RESPLITS
from rcp_core.graphs.dealing import part_ends
from rcp_core.graphs.split import TRAINING_PARTS
from rcp_core.methods import METHODS
from rcp_core.settings import Settings

KEYS = ["dataset", "method", "score", "alpha"]
STATED = ("settings", "never_empty", "class_conditional")
STANDARD_ERRORS = 3


def against_base(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each dataset, method, score and α, from a tidy table that includes `base`.

    The change in size is from the base model with the same score. Holm's correction is over all
    the changes of one dataset and α. A table without `resplits` has the default number of halvings.
    """
    pairing = ["dataset", "score", "alpha", "seed"]
    base = runs.loc[runs["method"] == "base", [*pairing, "size"]]
    paired = runs.merge(base, on=pairing, suffixes=("", "_base")).assign(
        change=lambda rows: rows["size"] - rows["size_base"],
        resplits=lambda rows: rows.get("resplits", RESPLITS),
        calibration_nodes=lambda rows: rows.get("calibration_nodes", rows["test_nodes"]),
    )
    groups = paired.groupby(KEYS, sort=False)
    table = groups.agg(
        runs=("seed", "size"),
        accuracy=("accuracy", "mean"),
        coverage=("coverage", "mean"),
        coverage_sd=("coverage", "std"),
        size=("size", "mean"),
        size_sd=("size", "std"),
        empty_share=("empty_share", "mean"),
    )
    intervals = [over_runs(changes) for _, changes in groups["change"]]
    is_base = table.index.get_level_values("method") == "base"
    table[["change", "change_low", "change_high"]] = [list(vars(one).values()) for one in intervals]
    table["verdict"] = np.where(is_base, "reference", [one.verdict for one in intervals])
    sizes = groups[["resplits", "test_nodes", "calibration_nodes"]].first()
    table["under_covers"] = _under_covers(table.join(sizes))
    table["p_value"] = groups["change"].agg(paired_p_value).mask(is_base)
    table["p_holm"] = table.groupby(["dataset", "alpha"])["p_value"].transform(holm)
    for name in paired.columns.intersection([*CONDITIONAL]):
        table[name] = groups[name].mean()
    if "labels" in paired:
        table["labels"] = groups["labels"].mean().round().astype(int)
    table["first_seed"], table["resplits"] = groups["seed"].first(), sizes["resplits"]
    for name in paired.columns.intersection([*STATED]):
        table[name] = groups[name].first()
    return table.reset_index()


def label_share(method: str) -> float:
    """The share of all labels that a method is fitted on, under the default split."""
    ends = np.array([0, *part_ends(Settings.train_share)])
    shares = dict(zip(TRAINING_PARTS, np.diff(ends), strict=True))
    return float(sum(shares[part] for part in METHODS[method].fitted_on))


def _under_covers(table: pd.DataFrame) -> pd.Series:
    """Further below 1 − α than a finite number of re-splits can explain."""
    alpha = table.index.get_level_values("alpha").to_numpy()
    nodes = 1 / table["test_nodes"] + 1 / table["calibration_nodes"].clip(lower=1)
    # Runs on one fixed split all test on the same nodes, so together they are one draw.
    draws = (table["resplits"] * table["runs"]).where(table["resplits"] > 1, 1)
    noise = np.sqrt(alpha * (1 - alpha) * nodes / draws)
    return table["coverage"] < 1 - alpha - STANDARD_ERRORS * noise
