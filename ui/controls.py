"""Reading, setting and drawing the controls."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from rcp_core.options import Number, options_of
from ui.options import CONTROLS, DESCRIBED, INSTANT, SLIDER_STEPS, TITLES

T = TypeVar("T")
IN_LESSONS = ("alpha", "calibration", "tau", "kappa", "homophily", "share")


def value(field: str) -> Any:
    current = st.session_state.get(field, CONTROLS[field].default)
    return tuple(current) if isinstance(current, list) else current


def assign(changes: Mapping[str, Any]) -> None:
    """Set controls, from a callback or before they are drawn."""
    for field, new in changes.items():
        st.session_state[field] = new


def reset(*fields: str) -> None:
    assign({field: CONTROLS[field].default for field in fields})


def start_lesson() -> None:
    """A lesson starts from its own values, unless a link gives others."""
    reset(*IN_LESSONS)


def chosen(owner: type[T]) -> T:
    """A Settings, Rule or Dials as the controls now stand."""
    return owner(**{field: value(field) for field in options_of(owner)})


def draw(
    field: str,
    *,
    badge: bool = False,
    among: Sequence[Any] | None = None,
    **details: Any,
) -> Any:
    """Draw the widget that suits a control, and return its value. `among` narrows its choices."""
    option = CONTROLS[field]
    cost = " :green-badge[instant]" if field in INSTANT else " :orange-badge[retrains]"
    label = option.label + (cost if badge else "")
    shared = _shared(field) | details
    if isinstance(option.default, bool):
        st.toggle(label, **shared)
    elif field in SLIDER_STEPS:
        # A link may hold a value between two steps. It stays a step for the rest of the visit.
        steps = st.session_state.setdefault(f"{field}-steps", set())
        steps |= {value(field)} - set(among or SLIDER_STEPS[field])
        stops = sorted(steps.union(among or SLIDER_STEPS[field]))
        # One that moves between the sidebar and a lesson is built anew, at its given value.
        st.select_slider(label, stops, value(field), format_func="{:.12g}".format, **shared)
    elif isinstance(option.allowed, Number):
        st.number_input(label, int(option.allowed.low), int(option.allowed.high), **shared)
    elif option.allowed is None and among is None:
        st.text_input(label, **shared)
    else:
        widget: Any = st.multiselect if isinstance(option.default, tuple) else st.selectbox
        choices = list(among or option.allowed or ())
        widget(label, choices, format_func=_titler(field), **shared)
    return value(field)


def draw_tabs(field: str) -> Any:
    """A choice whose options are all in sight."""
    option = CONTROLS[field]
    st.segmented_control(
        option.label,
        list(TITLES[field]),
        format_func=_titler(field),
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **_shared(field),
    )
    return value(field)


def _shared(field: str) -> dict[str, Any]:
    option = CONTROLS[field]
    st.session_state.setdefault(field, option.default)
    entry = DESCRIBED.get(field, {}).get(value(field))
    about = f"\n\n**{entry.title}:** {entry.description}" if entry else ""
    return {"key": field, "help": option.help + about, "persist_state": "session"}


def _titler(field: str) -> Callable[[Any], str]:
    titles = TITLES.get(field, {})
    return lambda name: titles.get(name, str(name) or "any")
