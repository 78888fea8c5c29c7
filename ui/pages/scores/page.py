"""Scores: three ways to turn the same probabilities into sets, before and after training."""

from dataclasses import replace

from rcp_core.conformal.rule import Rule
from ui.pages.scores.view import figures, scores
from ui.shell.ahead import Chosen, following
from ui.shell.page import csv_link, show_result
from ui.shell.result import Result

COMPARED = ("thr", "aps", "rank")


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the table and the charts of each score."""
    rules = [replace(rule, score=name) for name in dict.fromkeys([*COMPARED, rule.score])]
    by_score = tuple(tuple(result.evaluate(one).values()) for one in rules)
    pairs = tuple(
        (own[0], Chosen(one))[: len(own)] for one, own in zip(rules, by_score, strict=True)
    )
    show = following(result, scores, (pairs, rule, result.pinned), alpha)
    show("scores")
    csv_link(figures(by_score, alpha), "by-score")
    show("score-charts")


show_result(page, caveat=False, pins=True)
