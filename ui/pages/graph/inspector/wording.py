"""One node: its set, its true class, and why each class is in or out."""

import math
from typing import Any

import pandas as pd

from rcp_core.conformal.rule import Rule
from rcp_core.data.split import TRAINING_PARTS
from ui.numbers import told_apart
from ui.text import count, literal

MOST_IN_BRIEF = 10
HIDDEN_TRUTH = "**True class:** hidden until you reveal the digit."


def members(classes: pd.DataFrame) -> str:
    """Every class of a class table that is in the set."""
    return ", ".join(map(literal, classes.loc[classes["in_set"], "class"])) or "empty"


def members_in_brief(classes: pd.DataFrame) -> str:
    """Name the classes in the set or, if they are many, count them."""
    size = int(classes["in_set"].sum())
    return members(classes) if size <= MOST_IN_BRIEF else f"{size:,} of {len(classes):,} classes"


def truth(name: str | None, part: str, in_set: bool, covered: int, tested: int) -> str:
    """State the true class, and in how many of the `tested` re-splits it was `covered`."""
    if name is None:
        return (
            "**True class:** unknown. The guarantee needs the labelled nodes to be a random sample."
        )
    known = f"**True class:** {literal(name)}"
    if part in TRAINING_PARTS:
        return f"{known}  \n:gray[It is set aside for training, so no coverage figure counts it.]"
    if not tested:
        return f"{known}  \n:gray[It is never a test node, so no coverage figure counts it.]"
    badge = ":blue-badge[✓ covered]" if in_set else ":red-badge[✕ missed]"
    tally = f"Covered in {covered} of the {count(tested, 're-split')} that test it."
    return f"{known} {badge}  \n:gray[{tally}]" if tested > 1 else f"{known} {badge}"


def reasons(classes: pd.DataFrame, rule: Rule) -> str:
    """A line for each class of a class table."""
    lines = "  \n".join(
        f"{':blue[**in**]' if row['in_set'] else ':gray[**out**]'} {literal(row['class'])} "
        f"{reason(row, rule)}"
        for row in classes.to_dict("records")
    )
    notes = ""
    if (classes["scored"] != classes["probability"]).any():
        notes += "These figures are the probabilities divided by the goal's costs.\n\n"
    if rule.by_class:
        notes += "Each class has a threshold of its own, so a less likely one can be in.\n\n"
    return notes + lines


def reason(row: dict[Any, Any], rule: Rule) -> str:
    """Say why one class, a row of a class table, is in the set or out of it."""
    score, threshold, kept = row["score"], row["threshold"], row["in_set"]
    if math.isinf(threshold):
        whose = " of its own" if rule.by_class else ""
        return f"cannot be ruled out with so few calibration nodes{whose}."
    if kept and score > threshold and row["is_top"]:
        return "is the top class, which is always kept."
    if rule.score == "thr":
        return f"has {_against(row['scored'], 1 - threshold, kept, rule)}."
    if rule.score == "rank":
        return _by_rank(row, rule)
    own, cut = told_apart(score, threshold)
    side, whose = "within" if kept else "past", "its own" if rule.by_class else "the"
    if not rule.calibrated:
        return f"brings the total probability to {own}, {side} the {cut} asked for."
    if rule.score == "aps":
        return (
            f"comes after {row['mass_above']:.3f} of likelier classes; a random part of its "
            f"probability brings that to {own}, {side} {whose} limit of {cut}."
        )
    return f"scores {own}, {side} {whose} threshold of {cut}."


def _by_rank(row: dict[Any, Any], rule: Rule) -> str:
    """The score is rank − p, so a threshold of 1.7 keeps rank 1, and rank 2 from p = 0.3 up."""
    place, needed = f"ranks {row['rank']}", row["rank"] - row["threshold"]
    what = "this class at that rank" if rule.by_class else "that rank"
    if needed <= 0:
        return f"{place}, and every node keeps {what}."
    if needed > 1:
        return f"{place}, and no node keeps {what}."
    odds = _against(row["scored"], needed, row["in_set"], rule)
    return f"{place}, with {odds} at that rank."


def _against(probability: float, needed: float, enough: bool, rule: Rule) -> str:
    own, cut = told_apart(probability, needed, "%")
    need = "that this class needs" if rule.by_class else "needed"
    return f"{own}, {'reaching' if enough else 'short of'} the {cut} {need}"
