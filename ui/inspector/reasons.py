"""Why each class is in a node's set, or is not, in words."""

import math
from typing import Any

import pandas as pd

from ui.charts.node import MOST_CLASSES
from ui.text import literal


def reasons(classes: pd.DataFrame, score: str) -> str:
    """A Markdown line for each class of a class table."""
    lines = [
        f"{':blue[**in**]' if row['in_set'] else ':gray[**out**]'} {literal(row['class'])} "
        f"{reason(row, score)}"
        for row in classes.head(MOST_CLASSES).to_dict("records")
    ]
    if len(rest := classes[MOST_CLASSES:]):
        lines.append(f"Of the {len(rest)} less likely classes, {rest['in_set'].sum()} are in.")
    return "  \n".join(lines)


def reason(row: dict[Any, Any], score: str) -> str:
    if math.isinf(row["threshold"]):
        return "cannot be ruled out with so few calibration nodes."
    if row["in_set"] and row["score"] > row["threshold"]:
        return "is the top class, which is always kept."
    if score == "thr":
        return f"has {_against(row['probability'], 1 - row['threshold'], row['in_set'])}."
    if score == "rank":
        return _by_rank(row)
    own, cut = _told_apart(row["score"], row["threshold"], "f")
    side = "within" if row["in_set"] else "past"
    if score == "aps":
        return (
            f"comes after {row['mass_above']:.3f} of likelier classes; a random part of its own "
            f"brings that to {own}, {side} the limit of {cut}."
        )
    return f"scores {own}, {side} the threshold of {cut}."


def _by_rank(row: dict[Any, Any]) -> str:
    """The score is rank − p, so a threshold of 1.7 keeps rank 1, and rank 2 from p = 0.3 up."""
    place, needed = f"ranks {row['rank']}", row["rank"] - row["threshold"]
    if needed <= 0:
        return f"{place}, and every node keeps that rank."
    if needed > 1:
        return f"{place}, and no node keeps that rank."
    return f"{place}, with {_against(row['probability'], needed, row['in_set'])} at that rank."


def _against(probability: float, needed: float, enough: bool) -> str:
    own, cut = _told_apart(probability, needed, "%")
    return f"{own}, {'reaching' if enough else 'short of'} the {cut} needed"


def _told_apart(first: float, second: float, style: str) -> tuple[str, str]:
    """With as many digits as it takes to show that they differ."""
    fewest = 1 if style == "%" else 3
    pairs = [(f"{first:.{n}{style}}", f"{second:.{n}{style}}") for n in range(fewest, 9)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
