"""Diagnose's first question: who is missed, and what a threshold for each group would cost."""

import pandas as pd

from rcp_core.evaluation.diagnosis.groups import Grouped, mean_size
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import palette
from ui.charts.common import Look
from ui.jobs import resources
from ui.live.blocks import Block, Chart, Row, Slots, caption, heading, notice, text
from ui.pages.diagnose import charts, wording
from ui.shell.pin_view import GHOST

MOST_GROUPS_DRAWN = 20


def tables(grouped: Grouped, repair: bool, alpha: float) -> dict[Look, pd.DataFrame]:
    """Return the groups' figures as the rule calibrates, and then under each repair."""
    rule = grouped.evaluation.rule
    usual = "class" if rule.by_class else ""
    looks = {"": _look(usual) if rule.calibrated else ("none", palette.BLUE)}
    if repair:
        looks |= {each: _look(each) for each in grouped.repairs}
    return {look: resources.group_table(grouped, alpha, each) for each, look in looks.items()}


def _look(each: str) -> Look:
    colour = palette.GREEN if each == "cluster" else palette.ORANGE
    return (f"one for each {each}", colour) if each else ("one threshold", palette.BLUE)


def groups(
    base: Evaluation, grouped: Grouped, by: str, repair: bool, pinned: Grouped | None, alpha: float
) -> Slots:
    """Return the finding on the worst group, with charts of each group's coverage and size."""
    measured, rule = tables(grouped, repair, alpha), grouped.evaluation.rule
    plain, *repaired = measured.values()
    headline, words = wording.worst_group(plain, by, alpha)
    if repaired:
        words = f"Before the repair: {headline[0].lower()}{headline[1:]}. {words}"
        headline = wording.repaired_group(plain, repaired[0], by, alpha) or headline
    evidence: list[Block] = []
    for each, rows in zip(grouped.repairs, repaired, strict=False):
        said = wording.repair([plain, rows], [mean_size(plain), mean_size(rows)], by, alpha)
        small = wording.too_small(grouped.too_small(alpha, each), each, alpha)
        evidence.append(
            text(f"This repair gives each {each} a threshold of its own. {said} {small}")
        )
    if obstacle := grouped.grouping.obstacle:
        evidence.append(notice(wording.beyond_repair(obstacle), "info"))
    drawn = plain.nlargest(MOST_GROUPS_DRAWN, "nodes").sort_index()[["group"]]
    series = {look: drawn.merge(rows, "left") for look, rows in measured.items()}
    if pinned:
        series[GHOST] = drawn.merge(resources.group_table(pinned, alpha, ""), "left")
    columns = [
        [Chart(charts.by_group(series, metric, 1 - alpha), f"group-{metric}")]
        for metric in ("coverage", "size")
    ]
    small_print = (
        "The figures are for the test nodes of your one split. Bars are 95% intervals."
        if base.split_caveat
        else (
            "Each node is a test node in about half of the re-splits, and the figures are means "
            "over those. Bars are 95% intervals."
        )
    )
    if grouped.evaluation.is_promised:
        small_print += f" {wording.promise(rule, by)}"
    if by == "agreement":
        small_print += (
            " Agreement is the share of a node's neighbours that have its predicted class."
        )
    if len(plain) > len(drawn):
        small_print += f" The {MOST_GROUPS_DRAWN} largest groups are drawn."
    evidence += [Row(columns, [55, 45]), caption(small_print)]
    finding = [notice(base.caveat(alpha)), heading(headline), text(words)]
    return {"finding": finding, "evidence": evidence}
