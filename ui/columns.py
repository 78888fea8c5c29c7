"""The choosers that say what each column of an upload is for."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from rcp_core.reading.features import COPIES
from rcp_core.reading.plan import Plan
from rcp_core.reading.sources import ROW_NUMBER, Source

MOST_LISTED = 40  # of more columns, those that are left out are listed instead
LISTS = ("feature_columns", "class_columns")


def choose(source: Source, plan: Plan, choices: dict[str, Any]) -> None:
    """Show the plan. What the user changes goes into `choices`, and the rest stays proposed."""
    if source.nodes is None:
        return
    names = list(source.nodes.columns)
    singles = {
        "id_column": ("Id", names + [ROW_NUMBER] * source.is_model),
        "label_column": ("Class", names),
    }
    if source.is_model:
        singles["trained_column"] = ("Trained the model", ["", *names])
    if source.edges:
        ends = list(source.edges.columns)
        singles |= {"source_column": ("Edge from", ends), "target_column": ("Edge to", ends)}
    with st.container(horizontal=True):
        for field, (label, among) in singles.items():
            bound = _bound(field, getattr(plan.chosen, field), choices)
            st.selectbox(label, among, None, lambda name: name or "no row did", **bound)
    if plan.questions:
        return
    taken = (plan.chosen.id_column, plan.chosen.label_column, plan.chosen.trained_column)
    free = [
        name for name in names if name not in taken and plan.left_out.get(name, COPIES) == COPIES
    ]
    field = "class_columns" if source.is_model else "feature_columns"
    _several(field, free, getattr(plan.chosen, field), choices)
    if source.is_model:
        st.toggle("These are logits", **_bound("logits", plan.chosen.logits, choices))


def _several(field: str, free: list[str], used: Sequence[str], choices: dict[str, Any]) -> None:
    def the_rest(names: Sequence[str]) -> list[str]:
        listed = set(names)
        return [name for name in free if name not in listed]

    label = "Features" if field == "feature_columns" else "Class columns"
    if len(free) > MOST_LISTED:
        bound = _bound(field, the_rest(used), choices, the_rest)
        st.multiselect(f"{label}: all but", free, placeholder="None is left out", **bound)
    elif free:
        st.multiselect(label, free, placeholder="None", **_bound(field, list(used), choices))


def _bound(
    field: str, shown: Any, choices: dict[str, Any], read: Callable[[Any], Any] = lambda new: new
) -> dict[str, Any]:
    def changed() -> None:
        choices[field] = read(st.session_state[f"column-{field}"])
        if choices[field] is None or choices[field] is False:
            del choices[field]
        if field in ("id_column", "label_column", "trained_column"):
            for dependent in LISTS:
                choices.pop(dependent, None)

    st.session_state[f"column-{field}"] = shown
    return {"key": f"column-{field}", "on_change": changed}


def offer_training(source: Source) -> bool:
    """Whether a user's model is to stand in as the base model."""
    return bool(source.is_model and source.edges) and st.toggle(
        "Use it as the base model for conformal training",
        help="Training takes some of the labelled rows, which leaves fewer to calibrate on.",
        key="as-base",
        persist_state="session",
    )
