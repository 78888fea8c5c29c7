"""A comparison as people read it: rounded cells, and a caption made from the table itself."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation.conditional import CONDITIONAL
from rcp_core.models.methods import METHODS
from rcp_core.tasks import CLASSIFICATION, Task

UNDER_COVERS = "▼"
CONDITIONAL_TITLES = dict(
    zip(CONDITIONAL, ("Worst by size", "Worst by features", "True class alone"), strict=True)
)
RULE_NOTES = {
    "never_empty": "Sets always keep the top class.",
    "class_conditional": "Each class is calibrated alone, where the score calibrates.",
}


def method_title(name: str) -> str:
    """Return a method's title. A user's own method keeps the name that it was given."""
    return METHODS[name].title if name in METHODS else name


def score_title(name: str) -> str:
    """Return a score's title. A user's own score keeps the name that it was given."""
    return SCORES[name].title if name in SCORES else name


def readable(table: pd.DataFrame, task: Task = CLASSIFICATION) -> pd.DataFrame:
    """Turn one dataset and α of `against_base` into text. It needs `labels` or `label_share`."""
    return pd.DataFrame(_cells(row, task) for row in table.to_dict("records"))


def _cells(row: dict[str, Any], task: Task) -> dict[str, str]:
    change, low, high = (task.amount(row[f"change{end}"], "+") for end in ("", "_low", "_high"))
    ends = f" ({low} to {high})" if row["runs"] > 1 else ""
    cells = {  # by the figure that each shows, which a task may not have
        "method": ("Method", method_title(row["method"])),
        "score": ("Score", score_title(row["score"])),
        "labels": (
            "Labels",
            f"{row['labels']:,}" if "labels" in row else f"{row['label_share']:.1%}",
        ),
        "coverage": ("Coverage", _mean(row, "coverage", "{:.3f}".format)),
        "size": (task.words.size.capitalize(), _mean(row, "size", task.amount)),
        "empty_share": ("Empty", f"{row['empty_share']:.1%}"),
        "change": ("Change (95% interval)", "" if row["method"] == "base" else change + ends),
        "verdict": ("Verdict", row["verdict"]),
        "p_holm": ("Adjusted p-value", _p_value(row["p_holm"])),
    }
    for name, title in CONDITIONAL_TITLES.items():
        if name in row:
            cells[name] = title, "too few nodes" if pd.isna(row[name]) else f"{row[name]:.3f}"
    return dict(task.public(cells).values())


def _p_value(value: float) -> str:
    if pd.isna(value):
        return ""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _mean(row: dict[str, Any], metric: str, spell: Callable[[float], str]) -> str:
    deviation, paper = row[f"{metric}_sd"], row.get(f"paper_{metric}")
    spread = "" if pd.isna(deviation) else f" ({spell(deviation)})"
    reported = "" if pd.isna(paper) else f", paper {paper:g}"
    mark = f" {UNDER_COVERS}" if row["under_covers"] else ""
    return f"{spell(row[metric])}{spread}{mark}{reported}"


def conditional_note(task: Task) -> str:
    """Explain the columns on where coverage is lowest."""
    said = (
        f"Worst by size is the lowest coverage among {task.words.region}s of about the same size. "
        "Worst by features is the coverage of the nodes with similar features that fared worst in "
        "another sample (the worst slab). Neither is guaranteed."
    )
    if task.public_name("correct_singletons"):
        said += " True class alone is the share of sets that hold the true class and no other."
    return said


def caption(table: pd.DataFrame, task: Task = CLASSIFICATION) -> str:
    """Write a caption that is enough for a reader who has only the table."""
    text = (
        f"Prediction {task.words.region}s on {table['dataset'].iloc[0]}. {table_notes(table, task)}"
    )
    return f"{text} {conditional_note(task)}" if CONDITIONAL[0] in table else text


def table_notes(table: pd.DataFrame, task: Task = CLASSIFICATION) -> str:
    """Write the caption's notes. They omit the dataset, whose name may be a user's text."""
    first = table.to_dict("records")[0]
    runs, resplits, tests = first["runs"], first["resplits"], int(table["p_holm"].count())
    splits = f"{resplits} re-splits" if resplits > 1 else "one split"
    spread = (
        f"Each figure is a mean, with its standard deviation in brackets, over {runs} runs from"
        if runs > 1
        else "One run, with"
    )
    notes = [
        f"{spread} seed {first['first_seed']}, at α = {first['alpha']:g}, on {splits} into "
        "calibration and test nodes.",
        *(note for name, note in RULE_NOTES.items() if first.get(name)),
        *([f"The {task.words.region}s are those of {first['sets']}."] if first.get("sets") else []),
        _settings_note(table),
        "The column Labels counts those that a method learned from"
        + ("." if "labels" in table else ", as a share of all."),
    ]
    if (table["method"] != "base").any():
        alike = " with the same score" if task.public_name("score") else ""
        notes.append(f"A change is the {task.words.size} minus that of the base model{alike}.")
    if tests:
        notes.append("A verdict is smaller or larger if its 95% interval leaves out 0.")
    if tests > 1:
        notes.append(
            f"The adjusted p-value says how often chance alone would give such a change, allowing "
            f"for the {tests} comparisons that are made at once (Holm's method)."
        )
    if table["under_covers"].any():
        notes.append(f"{UNDER_COVERS} marks coverage below 1 − α.")
    return " ".join(notes)


def _settings_note(table: pd.DataFrame) -> str:
    methods = table.drop_duplicates("method").groupby("settings", sort=False)["method"]
    if methods.ngroups == 1:
        return f"Settings: {table['settings'].iloc[0]}."
    parts = [f"{text} ({', '.join(map(method_title, names))})" for text, names in methods]
    return f"Settings: {'; '.join(parts)}."
