"""One node: the part that it plays, and why each class is in its set or out of it."""

import math
from typing import Any

import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.data.split import TRAINING_PARTS
from ui.numbers import told_apart
from ui.text import count

CURTAIN = "**True class:** hidden until you reveal the digit."
UNLABELLED = "The promise covers this node only if the labelled nodes are a random sample of all."


def role(part: str, covered: int, tested: int) -> str:
    """Say what a labelled node is used for, and in how many of `tested` tries it was `covered`."""
    if part in TRAINING_PARTS:
        return "This node is used for training, so it does not count towards coverage."
    if not tested:
        return "This node is never tested, so it does not count towards coverage."
    said = f"Here it is a {part} node."
    if tested == 1:
        return said
    return (
        f"{said} We tested it with {count(tested, 'different threshold')}, each from other "
        f"calibration nodes, and its set held the true class {count(covered, 'time')}."
    )


def key(classes: pd.DataFrame, rule: Rule, earlier: str) -> str:
    """Say how to read the bars of a class table. `earlier` is what the thin bars show, if any."""
    said = ["Each bar is the model's probability for a class."]
    if classes["needed"].between(0, 1).any():
        said.append("A class is in the set if its bar reaches the upright line.")
    if earlier:
        said.append(f"The thin grey bar is {earlier}.")
    if (classes["scored"] != classes["probability"]).any():
        said.append("The reasons quote the probabilities after division by the goal's costs.")
    if rule.by_class:
        said.append("Each class has a threshold of its own, so a less likely one can be in.")
    return " ".join(said)


def reason(row: dict[Any, Any], rule: Rule) -> str:
    """Say why one class, a row of a class table, is in the set or out of it."""
    score, threshold, kept = row["score"], row["threshold"], row["in_set"]
    if math.isinf(threshold):
        whose = " of its own" if rule.by_class else ""
        return f"It cannot be ruled out with so few calibration nodes{whose}."
    if kept and score > threshold and row["is_top"]:
        return "It is the top class, which is always kept."
    if rule.score == "thr":
        return f"It has {_against(row['scored'], 1 - threshold, kept, rule)}."
    if rule.score == "rank":
        return _by_rank(row, rule)
    own, cut = told_apart(score, threshold)
    side, whose = "within" if kept else "past", "its own" if rule.by_class else "the"
    if not rule.calibrated:
        return f"It brings the total probability to {own}, {side} the {cut} asked for."
    if rule.score == "aps":
        above = "" if row["rank"] == 1 else "the likelier classes' probability, plus "
        return (
            f"Its score is {above}a random part of its own probability. That is {own}, {side} "
            f"{whose} limit of {cut}."
        )
    return f"Its score is {own}, {side} {whose} threshold of {cut}."


def _by_rank(row: dict[Any, Any], rule: Rule) -> str:
    """The score is rank − p, so a threshold of 1.7 keeps rank 1, and rank 2 from p = 0.3 up."""
    place, needed = f"It is choice number {row['rank']}", row["rank"] - row["threshold"]
    when = " for this class" if rule.by_class else ""
    if needed <= 0:
        return f"{place}, which RANK always keeps{when}."
    if needed > 1:
        return f"{place}, which RANK never keeps{when}."
    return f"{place}, and has {_against(row['scored'], needed, row['in_set'], rule)}."


def _against(probability: float, needed: float, enough: bool, rule: Rule) -> str:
    own, cut = told_apart(probability, needed, "%")
    need = "that this class needs" if rule.by_class else "needed"
    return f"{own}, {'reaching' if enough else 'short of'} the {cut} {need}"
