"""Decide: what follows the bound on errors, and what follows α."""

import numpy as np

from rcp_core.evaluation.diagnosis.selective import SelectiveEvaluation
from rcp_core.evaluation.reports import palette
from rcp_core.view.colours import MUTED, Colouring
from ui.live import blocks
from ui.live.blocks import Block, Chart, Dots, Row, Slots, escaped, notice, text
from ui.live.frames import Control
from ui.pages.decide import charts, wording

MAX_ERROR = Control.of("max_error")
LOOKS = (
    ("Used for training or calibration", MUTED, "dot"),
    ("Decided, and not known to be wrong", palette.BLUE, "dot"),
    ("For review", palette.ORANGE, "dot"),
    ("Decided, but wrong", palette.RED, "cross"),
)


def decisions(
    selective: SelectiveEvaluation, alpha: float, secret: bool, max_error: float
) -> Slots:
    """Return the finding, its evidence and the canvas at this maximum error.

    α only picks the sets in the canvas's tips. If `secret`, no colour tells a true class.
    """
    used, now = selective.used, selective.outcome(max_error)
    headline, words = wording.finding(selective, max_error)
    lacking = [] if selective.is_withheld else used.decider.warnings(max_error)
    curves: list[list[Block]] = [
        [Chart(charts.share_decided(selective.curve, max_error, now.share), "decided")],
        [Chart(charts.error_seen(selective.curve, max_error, now.error[0]), "error")],
    ]
    evidence: list[Block] = [Row(curves), blocks.caption(wording.small_print(selective))]
    if used.decider.groups and not selective.is_withheld:
        evidence.append(blocks.table(wording.groups(selective, max_error)))
    decided = selective.decided(used, max_error)
    codes = np.where(decided, 1 + 2 * (selective.is_wrong & (not secret)), 2) * selective.is_target
    lit, score = np.ones(len(codes), bool), selective.evaluation.rule.score
    return {
        "finding": [blocks.heading(headline)],
        "evidence": [
            *(notice(escaped(one)) for one in wording.doubts(selective)),
            *map(text, words),
            *(notice(escaped(one), "info") for one in lacking),
            *evidence,
        ],
        "canvas": [Dots(alpha, codes, lit, Colouring(codes, LOOKS).legend(lit), score)],
    }


def shortlists(selective: SelectiveEvaluation, max_error: float, pac: bool, alpha: float) -> Slots:
    """Return what is said of the shortlists at this α."""
    _, said = selective.shortlists(selective.used, max_error, alpha, pac)
    words = text(wording.shortlists(selective, max_error, alpha, pac))
    return {"shortlists": [words, *(notice(escaped(one)) for one in said)]}
