"""What the pages have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.reports import palette
from rcp_core.io.export.spreadsheet import guard_note, to_csv
from rcp_core.tasks import REGRESSION
from rcp_core.tasks.classification import ON_PLAIN_SETS
from ui.live.parts import drawn_at
from ui.shell import controls, link, pin, status
from ui.shell.options import COMPARED_RUNS, MAIN_TRAINING
from ui.shell.result import Result
from ui.text import literal
from ui.wording import WELCOME

Body = Callable[[Result, Rule, float], None]

_STALE = ContextVar("stale", default=False)


def show_result(
    body: Body,
    *,
    for_number: Body | None = None,
    caveat: bool = True,
    measures: bool = True,
    small_print: bool = True,
    live: tuple[str, ...] = (),
    pins: bool = False,
) -> None:
    """Draw the status line, then the page's body on whichever result is at hand.

    A page whose frames hold the `caveat` leaves it out here. `live` names the controls, other
    than α, that its frames follow. One that `pins` draws the pinned result too. One that
    `measures` shows the plain sets of the test nodes, and is told if the unlabelled nodes differ.
    Its `small_print` says that they are not a prediction's sets. `for_number` takes the place of
    the body while a number is predicted, and a page that has none says so.
    """
    if controls.task() is REGRESSION:
        if not for_number:
            only_classes()
            return
        body, small_print, pins = for_number, False, False
    with st.container(key="status-line", horizontal=True, vertical_alignment="center"):
        shown = status.current()
        if pins:
            pin.button(shown)
    with st.container(key="result"):
        if shown is None:
            st.markdown(WELCOME)
            return
        rule, alpha = controls.chosen(Rule), controls.value("alpha")
        try:
            with st.container(), st.spinner("Calibrating"):
                warning = shown.evaluate(rule)["base"].caveat(alpha)
                if warning and caveat:
                    st.warning(warning)
                if measures and (alarm := shown.chosen(rule).alarm(literal)):
                    st.warning(alarm)
            with st.container():
                pinned = pin.shown(shown, rule, alpha) if pins else None
            with _downloads_waiting(shown.stale):
                body(replace(shown, pinned=pinned), rule, alpha)
            if measures and small_print:
                st.caption(ON_PLAIN_SETS)
        except RcpError as error:
            st.error(literal(str(error)))
        training = {field: controls.value(field) for field in MAIN_TRAINING}
        drawn_at(training, alpha=alpha, **{field: controls.value(field) for field in live})


def only_classes() -> None:
    """Say that the page has nothing to show for a number, and lead on."""
    st.info("This page is about classes, and the chosen dataset has a number to predict.")
    link.page_link("See its intervals", "overview", link.off_default())


@contextmanager
def _downloads_waiting(stale: bool) -> Iterator[None]:
    """A file carries no mark that it is of an earlier result, so none is offered."""
    token = _STALE.set(stale)
    try:
        yield
    finally:
        _STALE.reset(token)


def offer_more_runs(result: Result) -> None:
    """Draw a button that repeats a single run, so that a difference can be told from chance."""
    if len(result.runs) == 1:
        more = {"runs": COMPARED_RUNS}
        st.button(f"Repeat with {COMPARED_RUNS} runs", on_click=controls.assign, args=[more])


def table(rows: pd.DataFrame, name: str, exact: pd.DataFrame | None = None, **details: Any) -> None:
    """A table and its download. `exact` is saved in place of rows that were rounded into text."""
    st.dataframe(rows, key=name, hide_index=True, placeholder="", **details)
    csv_link(rows if exact is None else exact, name)


def set_column(title: str, names: Sequence[str]) -> Any:
    """Return the look of a table's column whose cells are lists of classes: a chip for each."""
    colours = [palette.category(label) for label in range(len(names))]
    return st.column_config.MultiselectColumn(title, options=names, color=colours)


def csv_link(rows: pd.DataFrame, name: str) -> None:
    """Draw a small button that downloads these rows as CSV."""
    download("Download CSV", lambda: to_csv(rows), f"{name}.csv", type="tertiary")


def download(label: str, make: Callable[[], str | bytes], filename: str, **details: Any) -> None:
    """Draw a download button. The file is made only when it is asked for."""
    icon, key = ":material/download:", f"save-{filename}"
    details["disabled"] = _STALE.get() or details.get("disabled", False)
    st.download_button(label, make, filename, key=key, on_click="ignore", icon=icon, **details)


def warn_of_formulas(texts: Iterable[str], *, has_parquet: bool = False) -> None:
    """Warn if a CSV file will change any of these texts, lest a spreadsheet run it."""
    if note := guard_note(texts, literal):
        way_out = " The Parquet file keeps the exact text." if has_parquet else ""
        st.warning(f"In the CSV: {note}{way_out}")
