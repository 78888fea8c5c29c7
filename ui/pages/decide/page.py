"""Decide: which nodes can take their likeliest class, and which need a person."""

import json
from functools import partial

import pandas as pd
import streamlit as st
from markupsafe import Markup

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.diagnosis.selective import SelectiveEvaluation
from rcp_core.io.export.spreadsheet import to_csv
from rcp_core.predict.policy import Policy
from rcp_core.predict.set_table import as_lists
from rcp_core.view import chips
from ui.canvas import digit, placing
from ui.jobs import resources
from ui.live import parts
from ui.live.blocks import text
from ui.live.frames import ALPHA, View
from ui.pages.decide.view import MAX_ERROR, decisions, shortlists
from ui.shell import controls, policies
from ui.shell.page import download, set_column, show_result, warn_of_formulas
from ui.shell.result import Result
from ui.text import count, literal

PREVIEW_ROWS = 500
COLUMNS = {"node": "Node", "top_probability": "How sure", "shortlist": "Shortlist"}


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the controls, the finding, the graph and the review queue."""
    finding, max_error = st.container(), controls.value("max_error")
    bound, sure, each = st.columns([2, 1, 1], gap="medium")
    with bound:
        parts.control(MAX_ERROR, max_error, lambda new: controls.assign({"max_error": new}))
    with sure:
        confidence = controls.draw("confidence")
    with each:
        by = policies.draw_groups(
            result.graph, label="Keep the limit within each group", without=["cluster"]
        )
    despite = controls.value("despite_shift")
    policy = Policy(confidence=confidence, group_by=by, despite_shift=despite)
    selective = resources.selective(result.chosen(rule), policy)
    with st.container():
        if selective.is_shifted or despite:
            controls.draw("despite_shift")
    pac = controls.value("pac")
    _downloads(resources.decisions(selective, max_error, alpha, pac))
    view = View(decisions, (selective, alpha, digit.is_digits(result)), (MAX_ERROR,))
    show = parts.following(view, max_error=max_error)
    with finding:
        show("finding")
    show("evidence")
    node = resources.position(result.graph, controls.value("node"))
    picture, queue = st.columns(2)
    with picture:
        st.subheader("On the graph", anchor=False)
        if placing.laid_out(result.graph):
            sets = resources.shortlisted(selective, max_error, alpha, pac)
            hidden = digit.hidden(result, node)
            placing.place_sets(show, selective.evaluation, sets, alpha, hidden, node)
    with queue:
        _queue(selective, max_error, alpha, pac, node)


def _downloads(rows: pd.DataFrame) -> None:
    is_open = rows["decision"] == ""
    decided, waiting = (
        rows[~is_open].drop(columns="shortlist"),
        rows[is_open].drop(columns="decision"),
    )
    with st.container(horizontal=True):
        download("Decided nodes", partial(to_csv, decided), "decided.csv", type="primary")
        download("Review queue", partial(to_csv, waiting), "review.csv")
        download("Both in one file", partial(to_csv, rows), "decisions.csv")


def _queue(
    selective: SelectiveEvaluation, max_error: float, alpha: float, pac: bool, node: int | None
) -> None:
    graph, rows = selective.evaluation.graph, resources.decisions(selective, max_error, alpha, pac)
    waiting = rows[rows["decision"] == ""].drop(columns="decision")
    st.subheader(f"Review queue: {count(len(waiting), 'node')}", anchor=False)
    number = st.column_config.NumberColumn(format="%.3f")
    shown, lists = waiting.head(PREVIEW_ROWS), set_column("Shortlist", graph.class_names)
    st.dataframe(
        shown.assign(shortlist=as_lists(shown["shortlist"]))[list(COLUMNS)].rename(columns=COLUMNS),
        key="queue",
        hide_index=True,
        height=250,
        column_config={COLUMNS["top_probability"]: number, COLUMNS["shortlist"]: lists},
    )
    more = f" The first {PREVIEW_ROWS} are shown." if len(waiting) > PREVIEW_ROWS else ""
    st.caption(f"The least sure come first.{more}")
    controls.draw("pac", disabled=not selective.evaluation.rule.calibrated)
    view = View(shortlists, (selective, max_error, pac), (ALPHA,))
    parts.following(view, alpha=alpha)("shortlists")
    if node is not None and node in rows.index:
        parts.place("decided-node", _fate(graph, node, rows.loc[node]))
    warn_of_formulas([*graph.class_names, *rows["node"].tolist()])


def _fate(graph: Graph, node: int, row: pd.Series) -> Markup:
    def members(column: str) -> Markup:
        return chips.chips(names, map(names.index, json.loads(row[column])))

    names, title = graph.class_names, literal(resources.node_title(graph, node))
    if not row["decision"]:
        return text(f"{title} is for review. Its shortlist is", members("shortlist"))
    decision = chips.chip(names, names.index(row["decision"]))
    return text(f"{title} is decided as", decision, "and its set is", members("set"))


show_result(page, caveat=False, measures=False, live=("max_error",))
