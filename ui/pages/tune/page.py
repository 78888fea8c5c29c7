"""Tune: the paper's grid of τ, λ and κ, each setting paired with the base model."""

from dataclasses import replace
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
from rcp_core.models.applicable import usable_methods
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings, effective
from ui.jobs import batch
from ui.live import parts
from ui.live.blocks import text
from ui.live.plot import chart
from ui.pages.tune import charts
from ui.shell import controls
from ui.shell.options import CONTROLS
from ui.shell.page import csv_link, show_result
from ui.shell.result import Result

FIELDS = list(PAPER_GRID)


def tune(result: Result, rule: Rule, alpha: float) -> None:
    """Train the grid, and draw its heat maps, a recommendation and the response curves."""
    st.header("Do τ, λ and κ matter?", anchor=False)
    if not (settings := _tuned(result)):
        lacks = "τ or κ" if "lambda_" in METHODS[result.settings.method].uses else "τ, λ or κ"
        st.info(f"{result.title} has no {lacks}. Choose a method that does, such as RCP-GNN.")
        return
    if settings.goal != "size":
        st.info("This page measures the mean set size, and not the goal that you have set.")
    seeds, title = max(len(result.runs), FEWEST_SEEDS), METHODS[settings.method].title
    points = selection.grid(settings, PAPER_GRID)
    experiment = Experiment(result.graph, selection.with_base_models(points), seeds)
    tables = batch.arrived(experiment, rule, alpha)
    lead = (
        f"Each cell is the mean set size of {title} at one setting, over {seeds} runs. Blue with ↓ "
        "is clearly smaller than the base model's, and orange with ↑ clearly larger. A cell with "
        "no colour differs no more than chance explains. The outlined cell is your present "
        "setting. Click another to use it."
    )
    parts.place("tune-lead", text(lead))
    batch.follow(experiment, len(tables))
    measured = _whole_points(experiment.table(tables), alpha, seeds)
    base, table = (measured[(measured["method"] == "base") == one] for one in (True, False))
    if table.empty or base.empty:
        return
    cells = paired(table, base, FIELDS)
    _heat_maps(cells, base["size"].mean(), settings)
    ours, theirs = (int(one["labels"].iloc[0]) for one in (table, base))
    st.container(key="grid-verdict").markdown(
        f"{selection.grid_verdict(cells, calibrated=rule.calibrated)} {title} learned from "
        f"{ours:,} labels, and the base model from {theirs:,}."
    )
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        if len(tables) < len(experiment.wanted):
            st.markdown("A recommendation follows when the grid is full.")
        else:
            _recommendation(selection.recommend(measured), cells)
    _responses(settings.method, table, base)
    base_sizes = table["seed"].map(base.set_index("seed")["size"])
    columns = [*FIELDS, *COLUMNS, "validation_size", "labels"]
    csv_link(table[columns].assign(base_size=base_sizes, base_labels=theirs), "tune")


def _tuned(result: Result) -> Settings | None:
    """Return the settings to vary. The grid stays when its advice was to take the base model."""
    method = result.settings.method
    if method == "base" and st.session_state.get("tuned") in usable_methods(result.graph):
        method = st.session_state["tuned"]
    if "tau" not in METHODS[method].uses:
        return None
    st.session_state["tuned"] = method
    asked = controls.chosen(Settings) if method != result.settings.method else result.all_settings
    return replace(asked, method=method)


def _whole_points(table: pd.DataFrame, alpha: float, seeds: int) -> pd.DataFrame:
    """Points with all their seeds only: a mean over fewer would differ for that reason alone."""
    rows = table[table["alpha"] == alpha]
    rows = rows[rows.groupby("point", sort=False)["seed"].transform("size") == seeds]
    return rows.assign(**{field: rows["point"].map(attrgetter(field)) for field in FIELDS})


def _heat_maps(cells: pd.DataFrame, base: float, now: Settings) -> None:
    reach = max(cells["mean"].abs().max(), 1e-3)
    kappas = [effective(now).kappa] if "kappa" in METHODS[now.method].fixed else PAPER_GRID["kappa"]
    for column, kappa in zip(st.columns(len(kappas)), kappas, strict=True):
        is_here = now.kappa == kappa and controls.value("method") == now.method
        marked = (now.tau, now.lambda_) if is_here else None
        figure = charts.heat_map(
            f"κ = {kappa:g}", cells[cells["kappa"] == kappa], base, reach, marked
        )
        with column:
            chart(figure, f"map-{kappa:g}", partial(_apply, now.method, kappa))


def _apply(method: str, kappa: float, cell: list[float]) -> None:
    tau, weight = map(float, cell)
    controls.assign(_read_by(method, {"tau": tau, "lambda_": weight, "kappa": kappa}))


def _read_by(method: str, values: dict[str, float]) -> dict[str, object]:
    read = {field: one for field, one in values.items() if field in METHODS[method].uses}
    return {"method": method, **read}


def _recommendation(best: Recommendation, cells: pd.DataFrame) -> None:
    values = {field: getattr(best.settings, field) for field in FIELDS}
    if best.change is None:
        changes, name, on_test = _read_by("base", {}), "the base model", ""
    else:
        changes = _read_by(best.settings.method, values)
        name = ", ".join(f"{CONTROLS[field].label[-1]} = {one:g}" for field, one in values.items())
        verdict = cells.set_index(FIELDS)["verdict"][tuple(values.values())]
        on_test = f" On the test nodes, the finding is: {verdict}."
    if all(controls.value(field) == one for field, one in changes.items()):
        st.success("In use", icon=":material/check:", width=120)
    else:
        st.button("Use this setting", type="primary", on_click=controls.assign, args=(changes,))
    st.markdown(
        f"We recommend **{name}**. It was chosen on the validation nodes, so the test nodes still "
        f"measure it fairly. {best.verdict}{on_test}",
        width="stretch",
    )


def _responses(method: str, table: pd.DataFrame, base: pd.DataFrame) -> None:
    colour = palette.of_method(method)
    for column, field in zip(st.columns(2), ("tau", "lambda_"), strict=True):
        for metric in ("size", "coverage"):
            changes, label = paired(table, base, [field], metric), CONTROLS[field].label
            figure = charts.response(
                METHODS[method].title, colour, changes, base[metric].mean(), label, metric
            )
            with column:
                chart(figure, f"{metric}-{field}")
    st.caption(
        "Each point averages over the other two settings. Its bar is a 95% interval. If that "
        "crosses the dashed line, chance could explain the difference from the base model."
    )


show_result(tune)
