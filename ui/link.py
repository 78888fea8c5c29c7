"""Keeps the address bar and the controls in step, so that the whole state is a link.

Streamlit's own binding drops a bad value without a word, and writes labels where we promise names.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from rcp_core.errors import RcpError
from ui import controls
from ui.options import CONTROLS
from ui.text import literal

LONGEST_ECHO = 300
MOST_LATE_POLLS = 20


def read(page: str) -> None:
    """Adopt the link on arrival, and after the browser's back or forward button."""
    state, link = st.session_state, st.query_params.to_dict()
    first_visit = "link" not in state
    previous, state["link-page"] = state.get("link-page"), page
    switched = page != previous
    touched = not first_visit and _controls_moved()
    # The menu opens a page with a bare address; that must not reset the controls.
    if first_visit or (link != state["link"] and not touched and (link or not switched)):
        state["link-problems"] = _adopt(link)
    elif touched or switched:
        state["link-problems"] = []
    if switched:
        _keep_lessons_apart(page, by_menu=not (link or first_visit))


def _keep_lessons_apart(page: str, by_menu: bool) -> None:
    """The lessons borrow some controls, and give back the values that they had."""
    borrowed = st.session_state.pop("before-lessons", {})
    if by_menu and page == "Learn":
        st.session_state["before-lessons"] = {
            one: controls.value(one) for one in controls.IN_LESSONS
        }
        controls.start_lesson()
    elif by_menu:
        controls.assign(borrowed)


def show_problems() -> None:
    for problem in st.session_state["link-problems"]:
        st.error(f"The link has a bad value, so its default is used: {literal(problem)}")


def write() -> None:
    link = st.session_state["link"] = _parameters()
    st.session_state["late-polls"] = 0
    if link != st.query_params.to_dict():
        st.query_params.from_dict(link)


def rerun_from_poll() -> None:
    """Rerun the page, unless the browser has yet to catch up with the controls.

    A poll carries every widget's value. A busy browser sends its first ones before it has drawn a
    control that a button has set, and a rerun would then undo the button. A later poll tries again.
    """
    state = st.session_state
    state["late-polls"] += 1
    if not _controls_moved() or state["late-polls"] > MOST_LATE_POLLS:
        st.rerun()


def _controls_moved() -> bool:
    """Since the link was last written."""
    return bool(_parameters() != st.session_state["link"])


def _adopt(link: dict[str, str]) -> list[str]:
    problems = []
    for field, option in CONTROLS.items():
        st.session_state[field] = option.default
        if option.name in link:
            try:
                st.session_state[field] = option.parse(link[option.name][:LONGEST_ECHO])
            except RcpError as error:
                problems.append(str(error))
    return problems


def parameters(values: Mapping[str, Any]) -> dict[str, str]:
    """The link that sets these controls, and leaves the rest at their defaults."""
    return {CONTROLS[field].name: CONTROLS[field].spell(value) for field, value in values.items()}


def _parameters() -> dict[str, str]:
    """Every control that is not at its default."""
    values = {field: controls.value(field) for field in CONTROLS}
    return parameters({key: now for key, now in values.items() if now != CONTROLS[key].default})
