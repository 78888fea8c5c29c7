"""Tune: the paper's grid of τ, λ and κ, with the noise beside it."""

from functools import partial

import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.selection import FEWEST_SEEDS, PAPER_GRID, grid, recommend
from rcp_core.evaluation.tidy import summarise
from rcp_core.methods import METHODS
from rcp_core.settings import Settings, over_seeds, with_method
from ui import controls
from ui.batch import Batch
from ui.charts import tuning
from ui.options import CONTROLS
from ui.page import csv_link, show_result
from ui.plot import chart
from ui.result import Result

FIELDS = list(PAPER_GRID)


def tune(result: Result, rule: Rule, alpha: float) -> None:
    settings = result.settings
    st.header("Do τ, λ and κ matter?", anchor=False)
    if "tau" not in METHODS[settings.method].uses:
        st.info(f"{result.title} has no τ, λ or κ. Choose a method that does, such as RCP-GNN.")
        return
    seeds = max(len(result.runs), FEWEST_SEEDS)
    bases = over_seeds(with_method(settings, "base"), seeds)
    points = [run for point in grid(settings, PAPER_GRID) for run in over_seeds(point, seeds)]
    batch = Batch(result.graph, (*bases, *points))
    tables = batch.tables(rule, alpha)
    st.markdown(
        f"Mean set size on test nodes, over {seeds} seeds. Blue is smaller than the base model, "
        "orange larger, and pale is within the noise between seeds. Click a cell to apply it."
    )
    batch.follow(len(tables))
    table = _at(alpha, {point: tables[point] for point in points if point in tables}, seeds)
    if table.empty or not tables.keys() >= set(bases):
        return
    base = _at(alpha, {point: tables[point] for point in bases}, seeds)
    _heat_maps(table, over_runs(base["size"]), settings)
    _recommendation(table, complete=len(tables) == len(batch.wanted))
    _responses(result, table, base)
    csv_link(table.drop(columns="row"), "tune")


def _at(alpha: float, tables: dict[Settings, pd.DataFrame], seeds: int) -> pd.DataFrame:
    """Settings with all their seeds only: a mean over fewer would differ for that reason alone."""
    if not tables:
        return pd.DataFrame()
    keys = [tuple(getattr(settings, field) for field in FIELDS) for settings in tables]
    table = pd.concat(tables.values(), keys=keys, names=[*FIELDS, "row"]).reset_index()
    table = table[table["alpha"] == alpha]
    return table[table.groupby(FIELDS)["seed"].transform("size") == seeds]


def _heat_maps(table: pd.DataFrame, base: Interval, now: Settings) -> None:
    means = table.groupby(FIELDS)["size"].mean()
    reach = max(2 * (base.high - base.mean), (means - base.mean).abs().max(), 1e-3)
    for column, kappa in zip(st.columns(2), PAPER_GRID["kappa"], strict=True):
        sizes = table[table["kappa"] == kappa].pivot_table("size", "lambda_", "tau")
        sizes = sizes.reindex(index=PAPER_GRID["lambda_"], columns=PAPER_GRID["tau"])
        marked = (now.tau, now.lambda_) if now.kappa == kappa else None
        figure = tuning.heat_map(f"κ = {kappa:g}", sizes, base, reach, marked)
        with column:
            chart(figure, f"map-{kappa:g}", partial(_apply, kappa))


def _apply(kappa: float, cell: list[float]) -> None:
    tau, weight = map(float, cell)
    controls.assign({"tau": tau, "lambda_": weight, "kappa": kappa})


def _recommendation(table: pd.DataFrame, *, complete: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if not complete:
            st.markdown("A recommendation follows when the grid is full.")
            return
        best = recommend(table, FIELDS)
        st.button("Recommend", type="primary", on_click=controls.assign, args=(best.values,))
        values = ", ".join(
            f"{CONTROLS[field].label[-1]} = {value:g}" for field, value in best.values.items()
        )
        st.markdown(
            f"Applies **{values}**, which has the smallest sets on the validation nodes; no test "
            f"node takes part in the choice. {best.verdict}",
            width="stretch",
        )


def _responses(result: Result, table: pd.DataFrame, base: pd.DataFrame) -> None:
    colour = palette.of_method(result.settings.method)
    for column, field in zip(st.columns(2), ("tau", "lambda_"), strict=True):
        for metric in ("size", "coverage"):
            summary, label = summarise(table, [field], metric), CONTROLS[field].label
            figure = tuning.response(
                result.title, colour, summary, over_runs(base[metric]), label, metric
            )
            with column:
                chart(figure, f"{metric}-{field}")
    st.caption(
        "Each point averages over the other two settings. Bars are 95% intervals over seeds, and "
        "the grey band is the base model's: the noise."
    )


show_result(tune)
