"""Widgets that show a value without owning it.

Every message from a browser carries the value of every widget, as far as that browser has drawn
them. If the server set a widget's value, a late message would set it back. So none is ever set: a
widget that no longer shows its owner's value is replaced by a new edition. Whatever changes in one
edition was then changed by a person.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

KEPT_EDITIONS = 2  # a person may still be using the one that is about to be replaced


@dataclass
class _Edition:
    key: str
    value: Any  # as it was drawn, or last reported
    report: Callable[[Any], None]


def showing(name: str, value: Any, report: Callable[[Any], None]) -> dict[str, Any]:
    """The key and callback for a widget whose initial value is `value`.

    `report` gets each value that a person gives it. Ignore what the widget returns.
    """
    editions = _editions().setdefault(name, [_Edition(name, value, report)])
    if editions[-1].value != value:
        # Streamlit trims a key to name its CSS class, so every edition is `.st-key-name`.
        editions.append(_Edition(editions[-1].key + " ", value, report))
        del editions[:-KEPT_EDITIONS]
    editions[-1].report = report
    return {"key": editions[-1].key, "on_change": listen}


def hearing(key: str, report: Callable[[Any], None]) -> None:
    """Report a component's changes. It is told its owner's value, so it needs one edition only."""
    _editions().setdefault(key, [_Edition(key, None, report)])[-1].report = report


def listen() -> None:
    """Report what people have changed. Every run calls it too, as a callback can be cut short."""
    for editions in list(_editions().values()):
        for edition in editions:
            now = st.session_state.get(edition.key, edition.value)
            now = tuple(now) if isinstance(now, list) else now
            if now != edition.value:
                edition.report(now)
                edition.value = now


def _editions() -> dict[str, list[_Edition]]:
    return st.session_state.setdefault("editions", {})
