"""What matters: the levers, ranked by how far each moves set size on the chosen graph."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.levers import LEVERS, Point, levers, ranked
from rcp_core.evaluation.selection import FEWEST_SEEDS
from rcp_core.settings import Settings, over_seeds, used_values
from ui.batch import Batch
from ui.charts.levers import spans
from ui.options import CONTROLS, TITLES
from ui.page import csv_link, show_result
from ui.plot import chart
from ui.result import Result


def page(result: Result, rule: Rule, alpha: float) -> None:
    graph, seeds = result.graph, max(len(result.runs), FEWEST_SEEDS)
    # With the base model's own settings, which a method such as RCP-Plus has dropped from its own.
    start = replace(result.base_runs[0].settings, **used_values(result.settings))
    tried = levers(graph, Point(start, rule, alpha))

    def runs(field: str) -> list[Settings]:
        return [run for one in tried[field].values() for run in over_seeds(one.settings, seeds)]

    def sizes(point: Point) -> list[float]:
        own = Batch(graph, tuple(over_seeds(point.settings, seeds)))
        tables = own.tables(point.rule, point.alpha).values()
        return [rows.loc[rows["alpha"] == point.alpha, "size"].item() for rows in tables]

    rounds = list(map(runs, tried))
    batch = Batch(graph, tuple(dict.fromkeys(run for one in rounds for run in one)))
    arrived = batch.tables(rule, alpha).keys()
    done = [field for field in tried if arrived >= set(runs(field))]
    found = {field: {level: sizes(one) for level, one in tried[field].items()} for field in done}
    table = ranked(found) if found else None
    st.header(_headline(table, len(done) == len(tried)), anchor=False)
    st.markdown(
        f"Each lever is moved alone, from the sidebar's settings, over {seeds} seeds. A bar is how "
        "far that moves the mean set size. It is grey where noise could explain it."
    )
    batch.follow(len(arrived), rounds)
    if table is not None:
        _evidence(table, tried)


def _headline(table: pd.DataFrame | None, is_whole: bool) -> str:
    if table is None or not is_whole:
        return "What matters here?"
    if (clear := table[table["low"] > 0]).empty:
        return "No lever moves the size by more than noise"
    first = clear.iloc[0]
    return f"{_name(first['lever'])} has the largest clear effect: {first['mean']:.2f} classes"


def _name(field: str) -> str:
    return "Training labels" if field == "train_share" else CONTROLS[field].label


def _level(field: str, level: Any) -> str:
    if field == "train_share":
        return f"{level:.1%}"
    return TITLES[field][level] if field in TITLES else f"{level:g}"


def _evidence(table: pd.DataFrame, tried: dict[str, dict[Any, Point]]) -> None:
    chart(spans(table, list(map(_name, table["lever"]))), "levers")
    rows = [
        {
            "Lever": _name(field := row["lever"]),
            "Tried": ", ".join(_level(field, one) for one in sorted(tried[field])),
            "Smallest": f"{row['smallest']:.3f} ({_level(field, row['best'])})",
            "Largest": f"{row['largest']:.3f} ({_level(field, row['worst'])})",
            "Gap (95% interval)": f"{row['mean']:.3f} ({row['low']:.3f} to {row['high']:.3f})",
        }
        for row in table.to_dict("records")
    ]
    st.container(key="lever-table").table(pd.DataFrame(rows), hide_index=True, border="horizontal")
    idle = ", ".join(_name(field) for field in LEVERS if field not in tried)
    st.caption(
        "Intervals are paired by seed. The two ends are picked after looking at the test nodes, "
        "which flatters a short bar; to choose a setting, use Tune. A larger α buys its smaller "
        "sets with coverage, and methods may differ in how many labels they learn from."
        + f" Without effect here: {idle}."
        * bool(idle)
    )
    csv_link(table, "levers")


show_result(page)
