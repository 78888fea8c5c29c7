"""What matters: the levers, ranked by how far each moves set size on the chosen graph."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.experiment import Experiment
from rcp_core.evaluation.levers import LEVERS, Point, levers, ranked
from rcp_core.evaluation.selection import FEWEST_SEEDS
from ui.jobs import batch
from ui.live import parts
from ui.live.blocks import text
from ui.live.plot import chart
from ui.pages.matters.charts import spans
from ui.shell import link
from ui.shell.options import CONTROLS, TITLES
from ui.shell.page import csv_link, show_result
from ui.shell.result import Result


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Train each lever's levels, and rank the levers as their runs arrive."""
    graph, seeds = result.graph, max(len(result.runs), FEWEST_SEEDS)
    tried = levers(graph, Point(result.all_settings, rule, alpha))

    def over(points: Iterable[Point]) -> Experiment:
        return Experiment(graph, tuple(one.settings for one in points), seeds)

    def rows(point: Point) -> pd.DataFrame:
        table = (own := over([point])).table(batch.arrived(own, point.rule, point.alpha))
        return table[table["alpha"] == point.alpha]

    rounds = {field: over(levels.values()).wanted for field, levels in tried.items()}
    experiment = over(point for levels in tried.values() for point in levels.values())
    arrived = batch.arrived(experiment, rule, alpha).keys()
    done = [field for field in tried if arrived >= set(rounds[field])]
    found = {field: {level: rows(one) for level, one in tried[field].items()} for field in done}
    table = ranked(found) if found else None
    st.header(_headline(table, len(done) == len(tried)), anchor=False)
    lead = (
        f"We change one setting at a time, starting from yours, and make {seeds} runs of each. A "
        "bar is the gap between the smallest and the largest mean set size that the setting gave. "
        "It is grey where chance could explain that gap."
    )
    parts.place("matters-lead", text(lead))
    batch.follow(experiment, len(arrived), list(rounds.values()))
    if table is not None:
        _evidence(table, tried)


def _headline(table: pd.DataFrame | None, is_whole: bool) -> str:
    if table is None or not is_whole:
        return "What matters here?"
    if (clear := table[table["low"] > 0]).empty:
        return "No setting moves the set size by more than chance"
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
            "Setting": _name(field := row["lever"]),
            "Tried": ", ".join(_level(field, one) for one in sorted(tried[field])),
            "Smallest size": f"{row['smallest']:.3f} ({_level(field, row['best'])})",
            "Largest size": f"{row['largest']:.3f} ({_level(field, row['worst'])})",
            "Gap (95% interval)": f"{row['mean']:.3f} ({row['low']:.3f} to {row['high']:.3f})",
        }
        for row in table.to_dict("records")
    ]
    st.container(key="lever-table").table(pd.DataFrame(rows), hide_index=True, border="horizontal")
    idle = ", ".join(_name(field) for field in LEVERS if field not in tried)
    st.caption(
        "The smallest and the largest are picked after seeing the results, so chance makes every "
        "bar a little too long. A larger α gives smaller sets only by missing more often, and some "
        "methods learn from more labels than others."
        + (f" These settings do not apply here: {idle}." if idle else "")
    )
    link.page_link("Choose τ, λ and κ fairly", "tune", link.off_default())
    csv_link(table, "levers")


show_result(page)
