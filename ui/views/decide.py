"""Decide: what follows the bound on errors, and what follows α."""

import numpy as np

from rcp_core import palette
from rcp_core.diagnosis.triage import Triage
from ui.canvas.colours import MUTED, Colouring
from ui.charts import decisions as charts
from ui.live.blocks import (
    Block,
    Chart,
    Dots,
    Row,
    Slots,
    caption,
    escaped,
    heading,
    notice,
    table,
    text,
)
from ui.live.frames import Control
from ui.wording import decisions as wording

MAX_ERROR = Control.of("max_error")
LOOKS = (
    ("Not to be decided", MUTED, "dot"),
    ("Decided", palette.BLUE, "dot"),
    ("For review", palette.ORANGE, "dot"),
    ("Decided, but wrong", palette.RED, "cross"),
)


def decisions(triage: Triage, alpha: float, secret: bool, max_error: float) -> Slots:
    """α only picks the sets in the canvas's tips. If `secret`, no colour tells a true class."""
    used, now = triage.used, triage.outcome(max_error)
    headline, words = wording.finding(triage, max_error)
    lacking = [] if triage.is_withheld else used.decider.warnings(max_error)
    curves: list[list[Block]] = [
        [Chart(charts.share_decided(triage.curve, max_error, now.share), "decided")],
        [Chart(charts.error_seen(triage.curve, max_error, now.error[0]), "error")],
    ]
    evidence: list[Block] = [Row(curves), caption(wording.small_print(triage))]
    if used.decider.groups and not triage.is_withheld:
        evidence.append(table(wording.groups(triage, max_error)))
    decided = triage.decided(used, max_error)
    codes = np.where(decided, 1 + 2 * (triage.is_wrong & (not secret)), 2) * triage.is_target
    lit = np.ones(len(codes), bool)
    return {
        "finding": [heading(headline)],
        "evidence": [
            *(notice(escaped(one)) for one in wording.doubts(triage)),
            *map(text, words),
            *(notice(escaped(one), "info") for one in lacking),
            *evidence,
        ],
        "canvas": [Dots(alpha, codes, lit, Colouring(codes, LOOKS).legend(lit))],
    }


def shortlists(triage: Triage, max_error: float, pac: bool, alpha: float) -> Slots:
    _, said = triage.shortlists(triage.used, max_error, alpha, pac)
    words = text(wording.shortlists(triage, max_error, alpha, pac))
    return {"shortlists": [words, *(notice(escaped(one)) for one in said)]}
