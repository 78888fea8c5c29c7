"""The address shows the controls, and sets them only when a person arrives at it.

The address that comes with a rerun may be older than the controls, so it counts on a first visit
and on a link to another page only. Back and Forward are numbered by `link.js`. The number is in
every later message, so no interrupted rerun can lose it.
"""

import difflib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from rcp_core.base.errors import RcpError
from ui.shell import controls, menu, widgets
from ui.shell.options import CONTROLS
from ui.text import literal

LONGEST_ECHO = 300
LONGEST_PIN = 8000  # it holds many controls
MOST_UNKNOWN = 3
FIELDS = {option.name: one for one, option in CONTROLS.items()}
# What a link sets on these pages is given back when they are left by the menu.
BORROWERS = ("learn", "playground")

_mount = st.components.v2.component(
    "rcp_address", js=Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
)


@dataclass
class _Address:
    session: str = field(default_factory=lambda: uuid.uuid4().hex)
    page: str | None = None
    visit: int = 0  # the last Back or Forward that was adopted
    serial: int = 0  # of the last write
    problems: list[str] = field(default_factory=list)  # of the link that was last adopted
    problems_at: dict[str, Any] | None = None  # they are shown until the controls leave this
    borrowed: dict[str, Any] = field(default_factory=dict)  # the values that BORROWERS give back
    opened: set[str] = field(default_factory=set)  # the pages that this visit has seen


def read(page: str) -> None:
    """Bring the controls up to date with whatever the person did."""
    widgets.listen()
    address, link = _address(), st.query_params.to_dict()
    visit = (st.session_state.get("address") or {}).get("visit") or {"number": address.visit}
    if visit["number"] != address.visit:
        # A busy server hears Back together with what was done after it. That must stand.
        later = controls.take_assigned()
        _adopt(page, dict(parse_qsl(str(visit["query"]), keep_blank_values=True)))
        controls.assign(later)
    elif page != address.page and (link or address.page is None):
        earlier = controls.values() | address.borrowed
        _adopt(page, link)
        address.borrowed = earlier if page in BORROWERS and address.page else {}
    elif page != address.page:
        _follow_menu(page)
    elif controls.values() != address.problems_at:
        address.problems = []
    controls.take_assigned()
    address.page, address.visit = page, visit["number"]
    address.opened.add(page)


def _adopt(page: str, link: Mapping[str, str]) -> None:
    address, problems = _address(), []
    values = controls.DEFAULTS | dict(menu.ENTRIES[page].opening)
    for name in filter(FIELDS.__contains__, link):
        try:
            longest = LONGEST_PIN if name == "pin" else LONGEST_ECHO
            values[FIELDS[name]] = CONTROLS[FIELDS[name]].parse(link[name][:longest])
        except RcpError as error:
            problems.append(
                f"The link has a bad value, so its default is used: {literal(str(error))}"
            )
    unknown = [name[:LONGEST_ECHO] for name in link if name not in (*FIELDS, *menu.STREAMLITS_OWN)]
    controls.assign(values)
    address.problems, address.borrowed = [*problems, *map(_unknown, unknown[:MOST_UNKNOWN])], {}
    address.problems_at = values


def _unknown(name: str) -> str:
    alike = difflib.get_close_matches(name.lower(), FIELDS, n=1, cutoff=0.75)
    advice = "".join(f" Did you mean `{one}`?" for one in alike)
    return f"The link names {literal(name)}, which is no control, so it is ignored.{advice}"


def _follow_menu(page: str) -> None:
    """The controls stay, but a lesson starts from its own values and gives the old ones back."""
    address = _address()
    controls.assign(address.borrowed)
    address.problems, address.borrowed = [], {}
    opening = menu.ENTRIES[page].opening
    if page not in address.opened and not off_default():
        controls.assign(opening)
    if page == "learn":
        address.borrowed = {one: controls.value(one) for one in controls.IN_LESSONS}
        controls.reset(*controls.IN_LESSONS)


def show_problems() -> None:
    """Draw what was wrong with the link that was last opened."""
    for problem in _address().problems:
        st.error(problem)


def keep() -> None:
    """Write the address, and listen for Back and Forward. Once in every whole run."""
    _write("address", listens=True)


def write() -> None:
    """Write the address at the end of a fragment with controls, which may run on its own."""
    _write("address-again", listens=False)


def _write(key: str, *, listens: bool) -> None:
    address = _address()
    address.serial += 1
    controls.take_assigned()
    marks = {"session": address.session, "visit": address.visit, "serial": address.serial}
    data = marks | {"query": urlencode(_current()), "listens": listens}
    _mount(key=key, data=data, on_visit_change=lambda: None)


def go(page: str) -> NoReturn:
    """Open another page, with the controls as they are."""
    st.switch_page(menu.page_of(page), query_params=_current())


def parameters(values: Mapping[str, Any]) -> dict[str, str]:
    """The link that sets these controls, and leaves the rest at their defaults."""
    return {CONTROLS[one].name: CONTROLS[one].spell(value) for one, value in values.items()}


def page_link(label: str, page: str, values: Mapping[str, Any]) -> None:
    """A link to another page, with these controls and the pin, and the rest at their defaults."""
    pin = {"pin": controls.value("pin")} if controls.value("pin") else {}
    icon, query = ":material/arrow_forward:", parameters(pin | dict(values))
    st.page_link(menu.page_of(page), label=label, icon=icon, query_params=query)


def off_default() -> dict[str, Any]:
    """Return the controls that differ from their defaults."""
    return {one: now for one, now in controls.values().items() if now != controls.DEFAULTS[one]}


def _current() -> dict[str, str]:
    """A page with defaults of its own always names those controls, so that no link is ambiguous."""
    opening = menu.ENTRIES[page].opening if (page := _address().page) else ()
    return parameters({one: controls.value(one) for one in opening} | off_default())


def _address() -> _Address:
    return st.session_state.setdefault("link", _Address())
