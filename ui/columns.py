"""The choosers that say what each column of an upload is for. `choices` owns what they show."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from rcp_core.reading.features import COPIES
from rcp_core.reading.plan import ENDS, Plan
from rcp_core.reading.sources import ROW_NUMBER, Source
from ui import widgets

MOST_LISTED = 40  # of more columns, those that are left out are listed instead
LISTS = ("feature_columns", "class_columns")
SPLITS = {
    "split_column": "Names each node's part: train, validation, correction, calibration or test.",
    "time_column": "Numbers or dates. The earliest nodes train, the next calibrate, the last test.",
}
ROLES = ("id_column", "label_column", "trained_column", *SPLITS)
LABELS = {
    "id_column": "Id",
    "label_column": "Class",
    "trained_column": "Trained the model",
    "source_column": "Edge from",
    "target_column": "Edge to",
    "split_column": "Split",
    "time_column": "Time",
    "feature_columns": "Features",
    "class_columns": "Class columns",
    "logits": "These are logits",
}
NO_COLUMN = {"trained_column": "no row did"}


def choose(source: Source, plan: Plan, choices: dict[str, Any]) -> None:
    """Show the plan. What the user changes goes into `choices`, and the rest stays proposed."""
    if source.nodes is None:
        return
    with st.container(horizontal=True):
        for field, among in _singles(source, plan).items():
            _single(field, among, getattr(plan.chosen, field), choices)
    if plan.questions or (plan.like and not source.is_model):  # a predictor picks its own features
        return
    taken = [getattr(plan.chosen, role) for role in ROLES]
    free = [
        name
        for name in source.nodes.columns
        if name not in taken and plan.left_out.get(name, COPIES) == COPIES
    ]
    field = "class_columns" if source.is_model else "feature_columns"
    _several(field, free, getattr(plan.chosen, field), choices)
    if source.is_model:
        logits = bool(plan.chosen.logits)
        st.toggle(LABELS["logits"], logits, **_bound("logits", logits, choices))


def _singles(source: Source, plan: Plan) -> dict[str, list[str]]:
    """The choosers of one column, each with what it offers. A blank is no column."""
    names = list(source.nodes.columns if source.nodes else ())
    singles = {
        "id_column": names + [ROW_NUMBER] * source.is_model,
        "label_column": [""] * (plan.chosen.label_column == "") + names,
    }
    if source.is_model and not plan.like:
        singles["trained_column"] = ["", *names]
    if source.edges:
        singles |= {end: list(source.edges.columns) for end in ENDS}
    return singles if plan.like else singles | {split: ["", *names] for split in SPLITS}


def _single(field: str, among: list[str], shown: str | None, choices: dict[str, Any]) -> None:
    def spelled(name: str) -> str:
        return name or NO_COLUMN.get(field, "none")

    if field in SPLITS:
        bound = _bound(field, shown := shown or "", choices, lambda name: name or None)
    else:
        bound = _bound(field, shown, choices)
    index = among.index(shown) if shown in among else None
    st.selectbox(LABELS[field], among, index, spelled, help=SPLITS.get(field), **bound)


def _several(field: str, free: list[str], used: Sequence[str], choices: dict[str, Any]) -> None:
    def the_rest(names: Sequence[str]) -> list[str]:
        listed = set(names)
        return [name for name in free if name not in listed]

    if len(free) > MOST_LISTED:
        rest, label = the_rest(used), f"{LABELS[field]}: all but"
        bound = _bound(field, tuple(rest), choices, the_rest)
        st.multiselect(label, free, rest, placeholder="None is left out", **bound)
    elif free:
        bound = _bound(field, tuple(used), choices, list)
        st.multiselect(LABELS[field], free, used, placeholder="None", **bound)


def _bound(
    field: str, shown: Any, choices: dict[str, Any], read: Callable[[Any], Any] = lambda new: new
) -> dict[str, Any]:
    def changed(new: Any) -> None:
        choices[field] = chosen = read(new)
        if chosen is None or chosen is False:
            del choices[field]
        elif field in SPLITS:
            choices.pop(next(other for other in SPLITS if other != field), None)
        for listed in choices.keys() & LISTS if field in ROLES else ():
            choices[listed] = [name for name in choices[listed] if name != chosen]

    return widgets.showing(f"column-{field}", shown, changed)


def forget_missing(source: Source, choices: dict[str, Any]) -> None:
    """With another file, every choice stays unless its column is gone."""
    for field, chosen in list(choices.items()):
        table = source.edges if field in ENDS else source.nodes
        present = {"", ROW_NUMBER, True, *table.columns} if table else set()
        if not present.issuperset(chosen if field in LISTS else [chosen]):
            del choices[field]


def in_page_terms(message: str) -> str:
    """Readers name the command's flags. Here each is a chooser."""
    labels = {"--" + field.replace("_", "-"): f"“{label}”" for field, label in LABELS.items()}
    return re.sub(r"(?<=[ (])--[a-z-]+", lambda flag: labels.get(flag[0], flag[0]), message)


def offer_training(source: Source) -> bool:
    """Whether a user's model is to stand in as the base model."""
    return bool(source.is_model and source.edges) and st.toggle(
        "Use it as the base model for conformal training",
        help="Training takes some of the labelled rows, which leaves fewer to calibrate on.",
        key="as-base",
        persist_state="session",
    )
