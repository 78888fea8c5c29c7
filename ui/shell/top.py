"""What stands above a page: its tabs, α, and every setting that would otherwise act unseen."""

from collections.abc import Iterable

import streamlit as st

from rcp_core.tasks import CLASSIFICATION
from ui.shell import controls, menu
from ui.shell.options import CONTROLS, spelled_value
from ui.shell.sidebar import FOLDED


def show(entry: menu.PageEntry) -> None:
    """Draw the page's tabs and α, which stay in sight as it scrolls, and the changed settings."""
    task, acting = controls.task(), entry.controls or ()
    tabs = [one for one in menu.tabs_of(entry) if task is CLASSIFICATION or not one.only_classes]
    with st.container(key="top", horizontal=True, vertical_alignment="center"):
        with st.container(key="tabs", horizontal=True, gap="xxsmall"):
            for tab in tabs if tabs[1:] else ():
                st.page_link(menu.page_of(tab.name), label=tab.tab)
        if "alpha" in acting:
            controls.draw("alpha")
    with st.container():
        if "dataset" in acting:
            folded = (field for fields in FOLDED.values() for field in fields)
            acts = (field for field in folded if field not in task.unread)
            changed("Changed from the defaults:", acts, "changed")


def changed(lead: str, fields: Iterable[str], key: str) -> None:
    """Draw a button for each of these controls that is not at its default, which clears it."""
    if not (listed := [one for one in fields if controls.value(one) != controls.DEFAULTS[one]]):
        return
    with st.container(key=key, horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(lead, width="content")
        for field in listed:
            label = f"{CONTROLS[field].label}: {spelled_value(field, controls.value(field))}"
            icon = ":material/close:"
            st.button(label, f"clear-{field}", on_click=controls.reset, args=[field], icon=icon)
        if listed[1:]:
            st.button("Clear all", f"clear-all-{key}", on_click=controls.reset, args=listed)
