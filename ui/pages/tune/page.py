"""Tune: the paper's grid of τ, λ and κ, each setting paired with the base model."""

from functools import partial
from operator import attrgetter

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import selection
from rcp_core.evaluation.experiment import COLUMNS, Experiment
from rcp_core.evaluation.pairing import paired
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.selection import FEWEST_SEEDS, PAPER_GRID, Recommendation
from rcp_core.models.methods import METHODS
from rcp_core.models.run import labels_used
from rcp_core.models.settings import Settings
from ui.jobs import batch
from ui.live.plot import chart
from ui.pages.tune import charts
from ui.shell import controls
from ui.shell.options import CONTROLS
from ui.shell.page import csv_link, show_result
from ui.shell.result import Result

FIELDS = list(PAPER_GRID)


def tune(result: Result, rule: Rule, alpha: float) -> None:
    """Train the grid, and draw its heat maps, a recommendation and the response curves."""
    settings = result.settings
    st.header("Do τ, λ and κ matter?", anchor=False)
    if "tau" not in METHODS[settings.method].uses:
        lacks = "τ or κ" if "lambda_" in METHODS[settings.method].uses else "τ, λ or κ"
        st.info(f"{result.title} has no {lacks}. Choose a method that does, such as RCP-GNN.")
        return
    if settings.goal != "size":
        st.info("This page judges the mean size, and not the goal. Diagnose draws that against λ.")
    seeds = max(len(result.runs), FEWEST_SEEDS)
    points = selection.grid(result.all_settings, PAPER_GRID)
    experiment = Experiment(result.graph, selection.with_base_models(points), seeds)
    tables = batch.arrived(experiment, rule, alpha)
    ours, theirs = (
        labels_used(result.graph, run) for run in (result.first_run, result.base_runs[0])
    )
    st.markdown(
        f"Mean set size on test nodes, over {seeds} seeds, of {result.title} ({ours:,} labels) "
        f"against the base model ({theirs:,} labels). Blue ↓ is smaller and orange ↑ larger, by a "
        "95% interval paired by seed; pale is no detectable difference. Click a cell to apply it."
    )
    batch.follow(experiment, len(tables))
    measured = _whole_points(experiment.table(tables), alpha, seeds)
    base, table = (measured[(measured["method"] == "base") == one] for one in (True, False))
    if table.empty or base.empty:
        return
    cells = paired(table, base, FIELDS)
    _heat_maps(cells, base["size"].mean(), settings)
    st.container(key="grid-verdict").markdown(
        selection.grid_verdict(cells, calibrated=rule.calibrated)
    )
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if len(tables) < len(experiment.wanted):
            st.markdown("A recommendation follows when the grid is full.")
        else:
            _recommendation(selection.recommend(measured), cells)
    _responses(result, table, base)
    base_sizes = table["seed"].map(base.set_index("seed")["size"])
    columns = [*FIELDS, *COLUMNS, "validation_size", "labels"]
    csv_link(table[columns].assign(base_size=base_sizes, base_labels=theirs), "tune")


def _whole_points(table: pd.DataFrame, alpha: float, seeds: int) -> pd.DataFrame:
    """Points with all their seeds only: a mean over fewer would differ for that reason alone."""
    rows = table[table["alpha"] == alpha]
    rows = rows[rows.groupby("point", sort=False)["seed"].transform("size") == seeds]
    return rows.assign(**{field: rows["point"].map(attrgetter(field)) for field in FIELDS})


def _heat_maps(cells: pd.DataFrame, base: float, now: Settings) -> None:
    reach = max(cells["mean"].abs().max(), 1e-3)
    for column, kappa in zip(st.columns(2), PAPER_GRID["kappa"], strict=True):
        marked = (now.tau, now.lambda_) if now.kappa == kappa else None
        figure = charts.heat_map(
            f"κ = {kappa:g}", cells[cells["kappa"] == kappa], base, reach, marked
        )
        with column:
            chart(figure, f"map-{kappa:g}", partial(_apply, kappa))


def _apply(kappa: float, cell: list[float]) -> None:
    tau, weight = map(float, cell)
    controls.assign({"tau": tau, "lambda_": weight, "kappa": kappa})


def _recommendation(best: Recommendation, cells: pd.DataFrame) -> None:
    values = {field: getattr(best.settings, field) for field in FIELDS}
    if best.change is None:
        changes, name, on_test = {"method": "base"}, "the base model", ""
    else:
        changes = values
        name = ", ".join(f"{CONTROLS[field].label[-1]} = {one:g}" for field, one in values.items())
        verdict = cells.set_index(FIELDS)["verdict"][tuple(values.values())]
        on_test = f" On the test nodes, its cell reads: {verdict}."
    st.button("Recommend", type="primary", on_click=controls.assign, args=(changes,))
    st.markdown(
        f"Applies **{name}**, chosen on the validation nodes; no test node takes part in the "
        f"choice. {best.verdict}{on_test}",
        width="stretch",
    )


def _responses(result: Result, table: pd.DataFrame, base: pd.DataFrame) -> None:
    colour = palette.of_method(result.settings.method)
    for column, field in zip(st.columns(2), ("tau", "lambda_"), strict=True):
        for metric in ("size", "coverage"):
            changes, label = paired(table, base, [field], metric), CONTROLS[field].label
            figure = charts.response(
                result.title, colour, changes, base[metric].mean(), label, metric
            )
            with column:
                chart(figure, f"{metric}-{field}")
    st.caption(
        "Each point averages over the other two settings. Its bar is the 95% interval of its "
        "difference from the base model, paired by seed: one that crosses the dashed line shows "
        "no detectable difference."
    )


show_result(tune)
