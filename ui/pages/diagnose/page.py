"""Diagnose: who the guarantee fails, by how much chance moves it, and how to break it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.diagnosis.groups import GROUPINGS
from rcp_core.predict.groupings import offered_columns
from ui.intervals import diagnose as intervals
from ui.jobs import resources
from ui.live.blocks import Slots
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.pages.diagnose import goals, groups_view, view
from ui.pages.diagnose.goals_view import can_aim
from ui.shell import controls, link
from ui.shell.options import OWN_COLUMN, SLIDER_STEPS
from ui.shell.page import show_result, table
from ui.shell.result import Result


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the tabs, and the answer to the question that is chosen."""
    questions = {"groups": _groups, "chance": _chance, "confusion": _confusion, "bias": _bias}
    questions[controls.draw_tabs("view")](result, rule, alpha)


def _following(
    draw: Callable[..., Slots], result: Result, rule: Rule, alpha: float, *inputs: Hashable
) -> Callable[..., None]:
    """Give `show(slot)` for a view that takes the base model, then these inputs, then α."""
    return following(View(draw, (result.evaluate(rule)["base"], *inputs), (ALPHA,)), alpha=alpha)


def _groups(result: Result, rule: Rule, alpha: float) -> None:
    columns, finding = offered_columns(result.graph), st.container()
    if controls.value("group") == OWN_COLUMN and not columns:
        controls.reset("group")
    if columns and controls.value("group_column") not in columns:
        first = columns[0] if controls.value("group") == OWN_COLUMN else ""
        controls.assign({"group_column": first})
    by, column = controls.value("group"), controls.value("group_column")
    can_repair = bool(resources.grouped(result.chosen(rule), by, column).repairs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        among = [*GROUPINGS, OWN_COLUMN] if columns else [*GROUPINGS]
        controls.draw_tabs("group", among, label_visibility="visible")
        if by == OWN_COLUMN:
            controls.draw("group_column", among=columns, label_visibility="collapsed", width=200)
        repair = controls.draw("repair", disabled=not can_repair) and can_repair
    shown = replace(rule, class_conditional=False) if repair else rule
    grouped = resources.grouped(result.chosen(shown), by, column)
    pinned = resources.grouped(result.pinned, by, column) if result.pinned else None
    show = _following(groups_view.groups, result, rule, alpha, grouped, by, repair, pinned)
    with finding:
        show("finding")
    show("evidence")
    measured = groups_view.tables(grouped, repair, alpha).items()
    rows = pd.concat(one.assign(calibration=name) for (name, _), one in measured)
    table(_side_by_side(rows), "groups", rows)


def _side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each group, with a column for each figure under each calibration."""
    ways = dict(list(rows.groupby("calibration", sort=False)))
    first = next(iter(ways.values()))
    cells = first[["group", "nodes"]].rename(columns=str.capitalize).set_index("Group", drop=False)
    for metric, title, style in (("coverage", "Coverage", ".1%"), ("size", "Mean size", ".2f")):
        for way, own in ways.items():
            ends = own.set_index("group")[[metric, f"{metric}_low", f"{metric}_high"]]
            spelled = f"{{:{style}}} ({{:{style}}} to {{:{style}}})".format
            column = f"{title}, {way}" if len(ways) > 1 else f"{title} (95% interval)"
            cells[column] = pd.Series([spelled(*one) for one in ends.to_numpy()], ends.index)
    return cells.reset_index(drop=True)


def _chance(result: Result, rule: Rule, alpha: float) -> None:
    evaluation = result.chosen(Rule(score=rule.score))
    most = evaluation.first_scored.resplits.calibration_size
    if controls.value("calibration") > most:  # the slider must show the number that is used
        controls.assign({"calibration": max(most, SLIDER_STEPS["calibration"][0])})
        link.write()
    steps = [step for step in SLIDER_STEPS["calibration"] if step < most] + [min(most, 10_000)]
    show = _following(view.luck, result, rule, alpha, evaluation, controls.value("calibration"))
    show("finding")
    controls.draw("calibration", among=steps)
    show("evidence")


def _confusion(result: Result, rule: Rule, alpha: float) -> None:
    show = _following(view.confused, result, rule, alpha, result.chosen(rule), result.pinned)
    aims = can_aim(result.graph)
    show("finding")
    with st.container():
        if aims:
            goals.section(result, rule, alpha)
    show("evidence", {"clickable": aims}, partial(goals.hear_cell, result.graph))


def _bias(result: Result, rule: Rule, alpha: float) -> None:
    chosen = result.chosen(rule), controls.value("bias"), controls.value("share")
    show = _following(view.biased, result, rule, alpha, *chosen)
    show("finding")
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        controls.draw_tabs("bias", label_visibility="visible")
        controls.draw("share")
    show("evidence")


show_result(page, for_number=intervals.page, caveat=False, pins=True)
