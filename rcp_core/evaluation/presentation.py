"""A comparison as people read it: rounded cells, and a caption made from the table itself."""

from typing import Any

import pandas as pd

from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation.conditional import CONDITIONAL
from rcp_core.models.methods import METHODS

UNDER_COVERS = "▼"
CONDITIONAL_TITLES = dict(
    zip(CONDITIONAL, ("Worst by set size", "Worst by features", "True class alone"), strict=True)
)
CONDITIONAL_NOTE = (
    "Worst by set size is the lowest coverage among sets of about the same size. Worst by features "
    "is the coverage of the nodes with similar features that fared worst in another sample (the "
    "worst slab). Neither is guaranteed. True class alone is the share of sets that hold the true "
    "class and no other."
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


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Turn one dataset and α of `against_base` into text. It needs `labels` or `label_share`."""
    return pd.DataFrame(_cells(row) for row in table.to_dict("records"))


def _cells(row: dict[str, Any]) -> dict[str, str]:
    ends = f" ({row['change_low']:+.3f} to {row['change_high']:+.3f})" if row["runs"] > 1 else ""
    p_value = row["p_holm"]
    return {
        "Method": method_title(row["method"]),
        "Score": score_title(row["score"]),
        "Labels": f"{row['labels']:,}" if "labels" in row else f"{row['label_share']:.1%}",
        "Coverage": _mean(row, "coverage"),
        "Mean size": _mean(row, "size"),
        "Empty": f"{row['empty_share']:.1%}",
        "Change (95% interval)": "" if row["method"] == "base" else f"{row['change']:+.3f}{ends}",
        "Verdict": row["verdict"],
        "Adjusted p-value": ""
        if pd.isna(p_value)
        else "<0.001"
        if p_value < 0.001
        else f"{p_value:.3f}",
        **{
            title: "too few nodes" if pd.isna(row[name]) else f"{row[name]:.3f}"
            for name, title in CONDITIONAL_TITLES.items()
            if name in row
        },
    }


def _mean(row: dict[str, Any], metric: str) -> str:
    deviation, paper = row[f"{metric}_sd"], row.get(f"paper_{metric}")
    spread = "" if pd.isna(deviation) else f" ({deviation:.3f})"
    reported = "" if pd.isna(paper) else f", paper {paper:g}"
    mark = f" {UNDER_COVERS}" if row["under_covers"] else ""
    return f"{row[metric]:.3f}{spread}{mark}{reported}"


def caption(table: pd.DataFrame) -> str:
    """Write a caption that is enough for a reader who has only the table."""
    text = f"Prediction sets on {table['dataset'].iloc[0]}. {table_notes(table)}"
    return f"{text} {CONDITIONAL_NOTE}" if CONDITIONAL[0] in table else text


def table_notes(table: pd.DataFrame) -> str:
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
        *([f"The sets are those of {first['sets']}."] if first.get("sets") else []),
        _settings_note(table),
        "The column Labels counts those that a method learned from"
        + ("." if "labels" in table else ", as a share of all."),
    ]
    if (table["method"] != "base").any():
        notes.append("A change is the mean size minus that of the base model with the same score.")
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
