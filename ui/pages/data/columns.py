"""The choosers that say what each column of an upload is for. `choices` owns what they show."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from rcp_core.base.questions import Question
from rcp_core.data.labels import ONLY_THESE, sort_marks
from rcp_core.io.reading.features import FREE_TEXT, UNLESS_NAMED
from rcp_core.io.reading.limits import APP
from rcp_core.io.reading.plan import ENDS, OF_EDGES, ColumnPlan, unlisted_choices
from rcp_core.io.reading.sources import ROW_NUMBERS, Source
from rcp_core.io.reading.splits import hints_at_parts, names_parts
from ui.flow.terms import LABELS, in_page_terms
from ui.pages.data.draft import Choices
from ui.shell import widgets
from ui.text import literal

MOST_LISTED = 40  # of more columns, those that are left out are listed instead
NARROW = 220  # pixels
LISTS = ("feature_columns", "text_columns", "class_columns", "prediction_columns")
SPLITS = {
    "split_column": "Names each node's part: train, validation, correction, calibration or test.",
    "time_column": "Numbers or dates. The earliest nodes train, the next calibrate, the last test.",
}
TARGETS = {
    "label_column": "Each node gets a set of these classes.",
    "value_column": "A number to predict, in place of a class. Each node gets an interval.",
}
ROLES = ("id_column", *TARGETS, "trained_column", *SPLITS)
ENCODINGS = ("cp1252", "latin-1", "utf-16", "utf-16,utf-8", "mac-roman", "shift-jis", "gb18030")
QUOTED = re.compile(r"['\"].*['\"]")  # the part of an answer that comes from the user's file


def choose(source: Source, plan: ColumnPlan, choices: dict[str, Any]) -> None:
    """Show the plan. What the user changes goes into `choices`, and the rest stays proposed."""
    with st.container(horizontal=True):
        for field, among in _singles(source, plan).items():
            is_replaced = field == "label_column" and plan.is_number
            shown = "" if is_replaced else getattr(plan.chosen, field)
            _single(source, field, among, shown, choices)
    if plan.labels is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if source.is_model or not plan.like:  # a predictor picks its own features
            _inputs(source, plan, choices)
        (_no_value if plan.is_number else _unknown)(source, plan, choices)
        if source.edges:
            _unlisted(source, plan, choices)
        if not (source.is_model or plan.like):
            directed = plan.chosen.directed
            about = "The method Auto then tells a node's incoming links from its outgoing ones."
            bound = _bound("directed", directed, choices)
            st.toggle(LABELS["directed"], directed, help=about, **bound)


def ask(question: Question, answer: Callable[[Mapping[str, Any]], None]) -> None:
    """Show a question, with a button for each thing that the file may mean."""
    st.warning(literal(in_page_terms(question.doubt)))
    with st.container(horizontal=True):
        for meaning, choices in question.answers.items():
            label = QUOTED.sub(lambda name: literal(name[0]), meaning[0].upper() + meaning[1:])
            st.button(label, on_click=answer, args=(choices,))


def _unknown(source: Source, plan: ColumnPlan, choices: dict[str, Any]) -> None:
    labels = source.nodes.columns.get(str(plan.chosen.label_column))
    if labels is None or labels.matrix is not None or plan.labels is None:
        return
    values, classes = labels.values[: APP.classes + 1], set(plan.labels.values)
    marks = tuple(value for value in values if value not in classes)

    def chosen(new: Sequence[str]) -> list[str] | None:
        """Return the marks, and tell the reader to use only these if it would find others."""
        found, doubtful = sort_marks(labels, new)
        return [ONLY_THESE, *new] if {*found, *doubtful} - {*new} else list(new) or None

    st.multiselect(
        LABELS["unknown"],
        sorted(values),
        marks,
        placeholder="Only empty cells",
        help="Nodes with these values, such as -1 or NA, are predicted.",
        width=NARROW,
        **_bound("unknown", marks, choices, chosen),
    )


def _no_value(source: Source, plan: ColumnPlan, choices: dict[str, Any]) -> None:
    marks = tuple(mark for mark in plan.chosen.unknown or () if mark != ONLY_THESE)
    st.multiselect(
        LABELS["unknown"],
        marks,
        marks,
        placeholder="Empty cells, NA and the like",
        help="Type any other value, such as 9999, that stands for an unknown number.",
        accept_new_options=True,
        width=NARROW,
        **_bound("unknown", marks, choices, lambda new: list(new) or None),
    )


def _class_names(plan: ColumnPlan, choices: dict[str, Any]) -> None:
    shown = tuple(plan.chosen.class_names or ())
    st.multiselect(
        LABELS["class_names"],
        sorted({*shown, *(plan.labels.values[: APP.classes] if plan.labels else ())}),
        shown,
        placeholder="As their headers say",
        help="The class of each class column, in the order of the columns.",
        accept_new_options=True,
        **_bound("class_names", shown, choices, lambda new: list(new) or None),
    )


def _unlisted(source: Source, plan: ColumnPlan, choices: dict[str, Any]) -> None:
    among, shown = unlisted_choices(source), plan.chosen.unlisted_nodes
    st.selectbox(
        LABELS["unlisted_nodes"],
        among,
        among.index(shown) if shown else None,
        placeholder="Leave out, or ask if many",
        help=(
            "The edges may name nodes that the table of nodes lacks. If you keep them, they are "
            "predicted."
        ),
        width=NARROW,
        **_bound("unlisted_nodes", shown, choices),
    )


def choose_encoding(chosen: str | None, report: Callable[[str | None], None]) -> None:
    """Show the chooser of the files' encoding, which calls `report` with each new choice."""
    among = list(dict.fromkeys(filter(None, (*ENCODINGS, chosen))))
    st.selectbox(
        LABELS["encoding"],
        among,
        among.index(chosen) if chosen else None,
        placeholder="utf-8",
        accept_new_options=True,
        help="Excel on Windows saves CSV as cp1252, and “Unicode text” as utf-16.",
        width=NARROW,
        **widgets.showing("upload-encoding", chosen, report),
    )


def choose_sheet(
    among: list[str], chosen: str | None, report: Callable[[str | None], None]
) -> None:
    """Show the chooser of the sheet that holds the table, if the workbook has several."""
    if among[1:]:
        index, bound = (
            among.index(chosen) if chosen else None,
            widgets.showing("sheet", chosen, report),
        )
        st.selectbox(
            LABELS["sheet"], among, index, placeholder="The first table", width=NARROW, **bound
        )


def _inputs(source: Source, plan: ColumnPlan, choices: dict[str, Any]) -> None:
    taken = [getattr(plan.chosen, role) for role in ROLES]
    free = [name for name in source.nodes.columns if name not in taken]
    texts = plan.chosen.text_columns or ()
    free_text = [name for name in free if name in texts or plan.left_out.get(name) == FREE_TEXT]
    free = [name for name in free if plan.left_out.get(name) in (None, *UNLESS_NAMED)]
    free = [name for name in free if name not in free_text]
    output = "prediction_columns" if plan.is_number else "class_columns"
    field = output if source.is_model else "feature_columns"
    _several(field, free, getattr(plan.chosen, field) or (), choices)
    _several("text_columns", free_text, texts, choices)
    if source.is_model and not plan.is_number:
        _class_names(plan, choices)
        logits = bool(plan.chosen.logits)
        st.toggle(LABELS["logits"], logits, **_bound("logits", logits, choices))


def _singles(source: Source, plan: ColumnPlan) -> dict[str, list[str]]:
    """Return the choosers of one column, each with its options. A blank option means no column."""
    names = list(source.nodes.columns)
    singles = {"id_column": names if source.key else [*names, *ROW_NUMBERS]}
    if not (plan.like and plan.is_number):
        is_blank = plan.chosen.label_column == "" or plan.is_number
        singles["label_column"] = ["", *names] if is_blank else names
    if plan.is_number or not plan.like:
        singles["value_column"] = ["", *names]
    if source.is_model and not plan.like:
        singles["trained_column"] = ["", *names]
    if source.edges and not source.key:
        singles |= {end: list(source.edges.columns) for end in ENDS}
    if source.edges and not (source.is_model or plan.like):
        ends = plan.chosen.source_column, plan.chosen.target_column
        if others := [name for name in source.edges.columns if name not in ends]:
            singles["weight_column"] = ["", *others]
    return singles if plan.like else singles | {split: ["", *names] for split in SPLITS}


def _single(
    source: Source, field: str, among: list[str], shown: str | None, choices: dict[str, Any]
) -> None:
    def spelled(name: str) -> str:
        return name or ("no row did" if field == "trained_column" else "none")

    if field in SPLITS:
        proposed = field == "split_column" and any(
            names_parts(one) or hints_at_parts(one, False) for one in source.nodes.columns.values()
        )
        shown, none = shown or "", "" if proposed else None
        bound = _bound(field, shown, choices, lambda name: name or none)
    elif field == "value_column":
        bound = _bound(field, shown := shown or "", choices, lambda name: name or None)
    else:
        shown = shown or "" if field == "weight_column" else shown
        bound = _bound(field, shown, choices)
    index = among.index(shown) if shown in among else None
    st.selectbox(LABELS[field], among, index, spelled, help=(SPLITS | TARGETS).get(field), **bound)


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
    """Return the widget arguments that store `read(value)` in `choices` and drop any conflict."""

    def changed(new: Any) -> None:
        choices[field] = chosen = read(new)
        if chosen is None or chosen is False:
            del choices[field]
        elif field in (rivals := SPLITS if field in SPLITS else TARGETS):
            choices.pop(next(other for other in rivals if other != field), None)
        if field in TARGETS:  # these were about the last target
            for stale in (
                ("class_columns", "class_names", "logits")
                if choices.get("value_column")
                else ("prediction_columns",)
            ):
                choices.pop(stale, None)
        for listed in choices.keys() & LISTS if field in ROLES else ():
            choices[listed] = [name for name in choices[listed] if name != chosen]

    return widgets.showing(f"column-{field}", shown, changed)


def forget_missing(source: Source, choices: dict[str, Any]) -> None:
    """Drop the choices that name a column which the current files do not have."""
    for field, chosen in list(choices.items()):
        table = source.edges if field in OF_EDGES else source.nodes
        present = {"", *ROW_NUMBERS, *table.columns} if table else set()
        if "column" in field and not present.issuperset(chosen if field in LISTS else [chosen]):
            del choices[field]


def offer_training(source: Source, choices: Choices) -> bool:
    """Offer to use a user's model as the base model, if it has edges, and return the choice."""
    if not source.is_model or (source.edges is None and source.links is None):
        return False
    st.toggle(
        "Use it as the base model for conformal training",
        choices.as_base,
        help="Training takes some of the labelled rows, which leaves fewer to calibrate on.",
        **widgets.showing("as-base", choices.as_base, partial(setattr, choices, "as_base")),
    )
    return choices.as_base
