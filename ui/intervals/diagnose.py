"""Diagnose: where the intervals miss, and what a threshold for each group would do about it."""

import numpy as np
import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import fewest_calibration_nodes
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis import groups
from rcp_core.evaluation.diagnosis.groups import OF_INTERVALS, Grouped
from rcp_core.evaluation.reports import palette
from rcp_core.predict.groupings import offered_columns
from rcp_core.tasks.regression import spell
from rcp_core.view.colours import Colouring
from ui.charts.common import Look
from ui.intervals import canvas, colours
from ui.jobs import resources
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, text
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.pages.diagnose import charts, groups_view, wording
from ui.shell import controls
from ui.shell.options import OWN_COLUMN
from ui.shell.page import table
from ui.shell.result import Result
from ui.text import count, literal, percent

MOST_DRAWN = 12
HELP = (
    "A column of numbers is cut into fifths, and so are Width and Prediction. Degree is the number "
    "of neighbours, and a community is a densely linked part of the graph."
)
# How far a group's coverage lies from what was asked for, in percentage points.
GAPS = {
    -np.inf: ("Over 10 points too low", palette.WINE),
    -10: ("3 to 10 points too low", palette.ORANGE),
    -3: ("Within 3 points", "#A9C4D6"),
    3: ("Over 3 points higher", palette.BLUE),
}


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the finding, the choice of groups and of the repair, and the evidence."""
    chosen, among, finding = result.chosen(rule), _choices(result.graph), st.container()
    now = controls.value("group_column")
    now = now if now in among else next(iter(among))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = controls.bound("group_column", now)
        st.selectbox(
            "Group by", among, [*among].index(now), among.__getitem__, help=HELP, width=260, **bound
        )
        repair = controls.draw("repair")
    grouped, by = (
        resources.grouped(chosen, OWN_COLUMN, now),
        now if now in OF_INTERVALS else literal(now),
    )
    show = following(View(view, (grouped, by, repair), (ALPHA,)), alpha=alpha)
    with finding:
        show("finding")
    canvas.place(show, chosen, alpha, None)
    measured = groups_view.tables(grouped, repair, alpha).items()
    rows = pd.concat(one.assign(calibration=name) for (name, _), one in measured)
    table(_readable(rows), "groups", pd.DataFrame(chosen.task.public(rows)))


def _choices(graph: Graph) -> dict[str, str]:
    """The groupings with their titles: the user's categories, their numbers, and then ours."""
    columns = sorted(offered_columns(graph), key=lambda name: (graph.raw or {})[name].is_numeric)
    ours = {name: one.title for name, one in OF_INTERVALS.items() if name not in columns}
    return {name: name.replace("_", " ").capitalize() for name in columns} | ours


def view(grouped: Grouped, by: str, repair: bool, alpha: float) -> Slots:
    """Return the finding on the worst group, the groups on the graph, and their charts."""
    measured = groups_view.tables(grouped, repair, alpha)
    plain, *repaired = measured.values()
    headline, words = wording.worst_group(plain, by, alpha)
    if repaired:
        words = _on_repair(plain, repaired[0], alpha)
        headline = wording.repaired_group(plain, repaired[0], by, alpha) or headline
    elif grouped.evaluation.is_promised:
        words += f" {wording.promise(grouped.evaluation.rule, OWN_COLUMN)}"
    key = (
        f"Each node has the colour of its group's coverage, against {percent(1 - alpha)}. A small "
        "group can be off by chance alone."
    )
    picture = colours.dots(_by_gap(grouped, (plain, *repaired)[-1], alpha), alpha)
    return {
        "finding": [notice(grouped.evaluation.caveat(alpha)), heading(headline), text(words)],
        "canvas": [Row([[picture, caption(key)], _chart(measured, alpha)], [55, 45])],
    }


def _on_repair(plain: pd.DataFrame, repaired: pd.DataFrame, alpha: float) -> str:
    said = (
        f"Each group now has a threshold of its own. {wording.mends([plain, repaired], '', alpha)}"
    )
    before, after = (spell(groups.mean_size(one)) for one in (plain, repaired))
    if "infinite_share" not in repaired:
        return f"{said} The mean width goes from {before} to {after}."
    infinite = np.average(repaired["infinite_share"], weights=repaired["nodes"])
    needed = count(fewest_calibration_nodes(alpha), "calibration node")
    said += (
        f" **But {infinite:.1%} of the nodes get an infinite interval,** which always holds the "
        f"truth, because their group has fewer than {needed}."
    )
    return (
        said
        if infinite == 1
        else f"{said} The others' mean width is {after}; before, all had {before}."
    )


def _by_gap(grouped: Grouped, rows: pd.DataFrame, alpha: float) -> Colouring:
    codes, names = grouped.first_groups
    own = rows.set_index("group").reindex(names)
    looks = np.searchsorted([*GAPS], 100 * (own["coverage"] - (1 - alpha)), side="right") - 1
    looks[~(own["nodes"] >= groups.FEWEST_JUDGED)] = len(GAPS)
    looks[own.get("infinite_share", own["nodes"] * 0) > 0.5] = len(GAPS) + 1
    entries = [
        *GAPS.values(),
        ("Too few nodes to judge", palette.faint(palette.GREY)),
        ("Mostly infinite", palette.INDIGO),
    ]
    return Colouring(looks[codes], [(name, hue, "dot") for name, hue in entries], is_by_size=True)


def _chart(measured: dict[Look, pd.DataFrame], alpha: float) -> list[Block]:
    plain = next(iter(measured.values()))
    worst, largest = groups.worst_group(plain, alpha), plain.nlargest(MOST_DRAWN, "nodes")["group"]
    drawn = plain.loc[plain["group"].isin([*largest, worst and worst.group]), ["group"]]
    series = {look: drawn.merge(rows, "left") for look, rows in measured.items()}
    small_print = "The figures are for the test nodes, and the bars are 95% intervals."
    if len(drawn) < len(plain):
        small_print += f" The {MOST_DRAWN} largest groups are drawn, and any that is named above."
    coverage = Chart(charts.by_group(series, "coverage", 1 - alpha), "group-coverage")
    return [coverage, caption(small_print)]


def _readable(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Group": rows["group"],
            "Thresholds": rows["calibration"],
            "Nodes": rows["nodes"],
            "Coverage": rows["coverage"].map("{:.1%}".format),
            "Mean width": rows["size"].fillna(np.inf).map(spell),
        }
    )
