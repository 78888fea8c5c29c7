"""The coverage and width of intervals, on values that were withheld from the input."""

import logging
import os
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from mapie.regression import ConformalizedQuantileRegressor
from sklearn.ensemble import HistGradientBoostingRegressor

from rcp_core import Graph, RcpError, Settings, fit, load_graph, read_graph
from rcp_core.conformal.intervals import over_runs
from rcp_core.data.matrices import scale_rows
from rcp_core.models.applicable import AUTO_FIT

SEEDS, WITHHELD = 10, 0.15
METHODS = ("base", "cf-gnn", "auto")
# CF-GNN's and RR-GNN's widths at α = 0.05, as RR-GNN's authors report them for their own protocol.
QUOTED = {
    "income": (2.53, 1.92),
    "education": (2.44, 1.87),
    "unemployment": (2.50, 2.05),
    "election": (0.90, 0.93),
}


def withheld(graph: Graph, seed: int) -> tuple[Graph, np.ndarray]:
    is_hidden = np.random.default_rng(seed).random(graph.num_nodes) < WITHHELD
    return replace(graph, values=np.where(is_hidden, np.nan, graph.values)), is_hidden


def ours(seen: Graph, method: str, seed: int, alpha: float) -> pd.DataFrame:
    """Every method learns from the same nodes, and is calibrated on the same others."""
    settings = Settings(method=method, seed=seed, train_share=AUTO_FIT["train_share"])
    return fit(seen, settings).predict(seen, alpha)


def mapie(seen: Graph, parts: pd.Series, hops: int, seed: int, alpha: float) -> pd.DataFrame:
    """Conformalised quantile regression on the features, and their means up to `hops` away."""
    columns = [seen.features.toarray()]
    for _ in range(hops):
        columns.append(scale_rows(seen.adjacency, "l1") @ columns[-1])
    rows, trains, calibrates = np.hstack(columns), parts == "train", parts == "calibration"
    trees = HistGradientBoostingRegressor(
        loss="quantile", max_depth=4, learning_rate=0.05, max_iter=300, random_state=seed
    )
    model = ConformalizedQuantileRegressor(trees, confidence_level=1 - alpha)
    model.fit(rows[trains], seen.values[trains]).conformalize(
        rows[calibrates], seen.values[calibrates]
    )
    _, ends = model.predict_interval(rows, symmetric_correction=True)
    return pd.DataFrame({"low": ends[:, 0, 0], "high": ends[:, 1, 0]})


def measured(table: pd.DataFrame, graph: Graph, is_hidden: np.ndarray) -> dict[str, float]:
    rows, values = table[is_hidden], graph.values[is_hidden]
    covered, widths = (rows["low"] <= values) & (values <= rows["high"]), rows["high"] - rows["low"]
    fifths = covered.groupby(pd.qcut(widths.rank(method="first"), 5, labels=False)).mean()
    return {"coverage": covered.mean(), "width": widths.mean(), **fifths.add_prefix("fifth ")}


def report(runs: dict[str, list[dict[str, float]]]) -> None:
    widths = {name: np.array([run["width"] for run in own]) for name, own in runs.items()}
    for name, own in runs.items():
        mean, ratio = pd.DataFrame(own).mean(), over_runs(widths["auto"] / widths[name])
        fifths = " ".join(f"{share:.3f}" for share in mean.filter(like="fifth"))
        print(
            f"    {name:<26} coverage {mean['coverage']:.3f} (fifths {fifths}), width "
            f"{mean['width']:,.5g}; auto has {ratio.mean:.2f} of it ({ratio.low:.2f} to "
            f"{ratio.high:.2f})",
            flush=True,
        )


def race(graph: Graph, alpha: float, peers: dict[str, int]) -> None:
    runs = {name: [] for name in (*METHODS, *peers)}
    for seed in range(SEEDS):
        seen, is_hidden = withheld(graph, seed)
        tables = {method: ours(seen, method, seed, alpha) for method in METHODS}
        for name, hops in peers.items():
            tables[name] = mapie(seen, tables["auto"]["part"], hops, seed, alpha)
        for name, table in tables.items():
            runs[name].append(measured(table, graph, is_hidden))
    report(runs)


def main() -> None:
    warnings.simplefilter("ignore")  # one test for shift in a hundred raises its alarm by chance
    logging.disable(logging.INFO)  # MAPIE reports each crossing of its quantiles
    for alpha in (0.1, 0.05):
        print(f"  counties, α = {alpha}")
        race(load_graph("counties"), alpha, {"MAPIE": 0, "MAPIE with neighbours' means": 2})
    folder = Path(os.environ.get("RCP_DATA_DIR", "")).parent / "cf-gnn-counties"
    if not (folder / "edges.csv").exists():
        raise RcpError("put CF-GNN's four county tasks in cf-gnn-counties, beside RCP_DATA_DIR")
    for name, (cf_gnn, rr_gnn) in QUOTED.items():
        print(f"  {name}, α = 0.05; quoted: CF-GNN {cf_gnn}, RR-GNN {rr_gnn}")
        files = {"nodes": folder / f"{name}.csv", "edges": folder / "edges.csv"}
        race(read_graph(**files, value_column="value"), 0.05, {})
