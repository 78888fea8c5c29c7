"""Runs as tidy tables: a row for each run, rule and α."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from rcp_core.conformal.intervals import over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.measuring import METRICS, accuracy, trials_of
from rcp_core.graphs.graph import Graph
from rcp_core.methods import METHODS
from rcp_core.options import options_of
from rcp_core.own_model import labels_used, settings_read
from rcp_core.result import Run
from rcp_core.settings import Settings


def run_table(
    graph: Graph, run: Run, rule: Rule, alphas: Sequence[float], *, validation: bool = False
) -> pd.DataFrame:
    """Means over the re-splits. `validation` adds the size from re-splits of those nodes alone."""
    trials = trials_of(graph, run, rule)
    measured = curves(trials, alphas)
    columns = {name: getattr(measured, name).mean(axis=0) for name in METRICS}
    if validation and run.split.validation.size:  # a model taken as it is has none
        held_out = trials_of(graph, run, rule, run.split.validation)
        columns["validation_size"] = curves(held_out, alphas).size.mean(axis=0)
    return pd.DataFrame(
        {
            "dataset": graph.name,
            "method": run.settings.method,
            "seed": run.settings.seed,
            "score": rule.score,
            "alpha": alphas,
            "test_nodes": trials.resplits.test_size,
            "accuracy": accuracy(graph, run),
            **columns,
        }
    )


def run_facts(graph: Graph, run: Run) -> dict[str, Any]:
    """What a comparison states of a run beside its figures."""
    resplits = trials_of(graph, run, Rule(score="thr")).resplits
    return {
        "labels": labels_used(graph, run),
        "resplits": resplits.count,
        "calibration_nodes": resplits.calibration_size,
        "settings": _spell(graph, run.settings),
    }


def _spell(graph: Graph, settings: Settings) -> str:
    """The settings that had an effect and are not at their defaults."""
    options, unsaid = options_of(Settings), {"method", "seed", *METHODS[settings.method].fixed}
    read = {f: value for f, value in settings_read(graph, settings).items() if f not in unsaid}
    changes = [
        f"{options[field].name}={options[field].spell(value)}"
        for field, value in read.items()
        if value != options[field].default
    ]
    return " ".join(changes) or ("defaults" if read else "not trained here")


def summarise(table: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """For each group, the column's mean over seeds with its 95% interval: mean, low, high, runs."""
    by_seed = table.groupby([*by, "seed"], sort=False)[column].mean()
    rows = [
        dict(zip(by, key, strict=True)) | vars(over_runs(values)) | {"runs": len(values)}
        for key, values in by_seed.groupby(list(by), sort=False)
    ]
    return pd.DataFrame(rows, columns=[*by, "mean", "low", "high", "runs"])
