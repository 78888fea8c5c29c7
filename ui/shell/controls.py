"""The one owner of the controls' values. Widgets and the address only show them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from rcp_core.base.options import Number, options_of
from rcp_core.data.datasets.catalogue import params_of
from ui.live import parts
from ui.live.frames import ALPHA
from ui.shell import widgets
from ui.shell.options import CONTROLS, DESCRIBED, INSTANT, SLIDER_STEPS, TITLES

T = TypeVar("T")
IN_LESSONS = (
    "alpha",
    "calibration",
    "tau",
    "lambda_",
    "kappa",
    "homophily",
    "share",
    "max_error",
    "confidence",
)
# These lose their meaning when another graph is chosen.
IN_GRAPH = (
    "node",
    "box",
    "only_class",
    "goal_class",
    "goal_other",
    "group_by",
    "group_column",
    "pin",
)
DEFAULTS = {field: option.default for field, option in CONTROLS.items()}


def values() -> dict[str, Any]:
    """Every control's value, by field. Change them with `assign`."""
    return st.session_state.get("controls", DEFAULTS)


def value(field: str) -> Any:
    """Return one control's value."""
    return values()[field]


def assign(changes: Mapping[str, Any]) -> None:
    """Set controls, all or none. Another graph or lesson resets what belonged to the last one."""
    before = values()
    after = before | dict(changes)
    outdated = list(IN_GRAPH) if _graph(after) != _graph(before) else []
    if after["lesson"] != before["lesson"]:
        outdated += IN_LESSONS
    defaults = {field: DEFAULTS[field] for field in outdated if field not in changes}
    st.session_state["controls"] = after | defaults
    st.session_state.setdefault("assigned", {}).update(changes)


def take_assigned() -> dict[str, Any]:
    """Return what was assigned since the last call, and forget it."""
    return st.session_state.pop("assigned", {})


def _graph(of: Mapping[str, Any]) -> list[Any]:
    return [of[field] for field in ("dataset", *params_of(of["dataset"]))]


def reset(*fields: str) -> None:
    """Set these controls back to their defaults."""
    assign({field: DEFAULTS[field] for field in fields})


def chosen(owner: type[T]) -> T:
    """Return a Settings, Rule or DatasetParams as the controls now stand."""
    now = values()
    return owner(**{field: now[field] for field in options_of(owner)})


def bound(field: str) -> dict[str, Any]:
    """The key and callback for a widget that starts at this control's value, and sets it."""
    return widgets.showing(field, value(field), lambda new: assign({field: new}))


def draw(
    field: str, *, badge: bool = False, among: Sequence[Any] | None = None, **details: Any
) -> Any:
    """Draw the widget that suits a control, and return its value. `among` narrows its choices."""
    option, now = CONTROLS[field], value(field)
    if field == ALPHA.field:
        parts.control(
            ALPHA, now, lambda new: assign({field: new}), badge="instant" if badge else ""
        )
        return now
    cost = " :green-badge[instant]" if field in INSTANT else " :orange-badge[retrains]"
    label = option.label + (cost if badge else "")
    shared = _shared(field) | details
    if isinstance(option.default, bool):
        st.toggle(label, now, **shared)
    elif field in SLIDER_STEPS:
        # A link may hold a value between two steps. It stays a step for the rest of the visit.
        steps = st.session_state.setdefault(f"{field}-steps", set())
        steps |= {now} - set(among or SLIDER_STEPS[field])
        stops = sorted(steps.union(among or SLIDER_STEPS[field]))
        st.select_slider(label, stops, now, format_func="{:.12g}".format, **shared)
    elif isinstance(option.allowed, Number):
        kind = type(option.default)
        st.number_input(label, kind(option.allowed.low), kind(option.allowed.high), now, **shared)
    elif option.allowed is None and among is None:
        st.text_input(label, now, **shared)
    else:
        choices = list(among or option.allowed or ())
        if isinstance(option.default, tuple):
            st.multiselect(label, choices, now, _titler(field), **shared)
        else:
            st.selectbox(label, choices, choices.index(now), _titler(field), **shared)
    return now


def draw_tabs(field: str, among: Sequence[str] | None = None) -> Any:
    """Draw a choice whose options are all in sight, and return its value."""
    option = CONTROLS[field]
    st.segmented_control(
        option.label,
        list(among or TITLES[field]),
        default=value(field),
        format_func=_titler(field),
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **_shared(field),
    )
    return value(field)


def _shared(field: str) -> dict[str, Any]:
    option = CONTROLS[field]
    entry = DESCRIBED.get(field, {}).get(value(field))
    about = f"\n\n**{entry.title}:** {entry.description}" if entry else ""
    return bound(field) | {"help": option.help + about}


def _titler(field: str) -> Callable[[Any], str]:
    titles = TITLES.get(field, {})
    return lambda name: titles.get(name, str(name) or "any")
