"""The one owner of the controls' values. Widgets and the address only show them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from rcp_core.base.options import Number, options_of
from rcp_core.data.datasets.catalogue import DATASETS, params_of
from rcp_core.models.goals import CONTROL, NAMED
from rcp_core.models.settings import PRESETS
from rcp_core.tasks import CLASSIFICATION, REGRESSION, Task, task_of
from ui.live import parts
from ui.live.frames import ALPHA, Control
from ui.shell import widgets
from ui.shell.options import CONTROLS, DESCRIBED, MAIN_TRAINING, SLIDER_STEPS, TITLES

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
    "goal",
    "goal_class",
    "goal_other",
    "group_by",
    "group_column",
)
# What the plane's preset and the Playground's models set. They suit no other graph.
ON_THE_PLANE = (*PRESETS["plane"], "width", "listening")
GOAL_METHODS = ("rcp-thr", CONTROL)  # that setting a goal may have chosen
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
    after |= defaults
    following = _with_the_plane(before, after) | _with_the_goal(before, after)
    st.session_state["controls"] = after | following | dict(changes)
    st.session_state.setdefault("assigned", {}).update(changes)


def _with_the_plane(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """The plane's preset stays behind when the plane is left, and is back on returning to it."""
    was_on, is_on = (one["dataset"] == "plane" for one in (before, after))
    if is_on and not was_on:
        return st.session_state.pop("plane-settings", {})
    has_preset = all(before[one] == PRESETS["plane"][one] for one in ("backbone", "row_norm"))
    if was_on and not is_on and has_preset:
        st.session_state["plane-settings"] = {field: before[field] for field in ON_THE_PLANE}
        return {field: DEFAULTS[field] for field in ON_THE_PLANE}
    return {}


def _with_the_goal(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """Clearing a goal also clears its classes, and the method that was chosen for it."""
    had, has = (one["goal"] != DEFAULTS["goal"] for one in (before, after))
    if has and not had:
        st.session_state["method-before-goal"] = before["method"]
    if has or not had:
        return {}
    earlier = st.session_state.pop("method-before-goal", DEFAULTS["method"])
    method = earlier if after["method"] in GOAL_METHODS else after["method"]
    return {field: DEFAULTS[field] for field in NAMED} | {"method": method}


def take_assigned() -> dict[str, Any]:
    """Return what was assigned since the last call, and forget it."""
    return st.session_state.pop("assigned", {})


def _graph(of: Mapping[str, Any]) -> list[Any]:
    return [of[field] for field in ("dataset", *params_of(of["dataset"]))]


def reset(*fields: str) -> None:
    """Set these controls back to their defaults."""
    assign({field: DEFAULTS[field] for field in fields})


def task() -> Task:
    """Return the kind of target of the chosen dataset, without loading it."""
    if (name := value("dataset")) in DATASETS:
        return REGRESSION if DATASETS[name].is_number else CLASSIFICATION
    return task_of(upload.graph) if (upload := st.session_state.get("upload")) else CLASSIFICATION


def chosen(owner: type[T]) -> T:
    """Return a Settings, Rule or DatasetParams as the controls now stand.

    What the task cannot take is left at its default. The control keeps it for the next dataset.
    """
    now, kind = values(), task()
    if kind.learners and now["method"] not in kind.learners:
        now = now | {"method": kind.default_method}
    return owner(**{field: now[field] for field in options_of(owner) if field not in kind.unread})


def bound(field: str, shown: Any = None) -> dict[str, Any]:
    """The key and callback of a widget for this control. It starts at `shown`, or the value."""
    now = value(field) if shown is None else shown
    return widgets.showing(field, now, lambda new: assign({field: new}))


def draw(
    field: str,
    *,
    among: Sequence[Any] | None = None,
    fixed: Any = None,
    titler: Callable[[Any], str] | None = None,
    **details: Any,
) -> Any:
    """Draw the widget that suits a control, and return its value.

    `among` narrows its choices. `fixed` is shown in place of a value that the method overrules.
    `titler` names the choices of a menu, in place of their usual titles.
    """
    option, now = CONTROLS[field], value(field) if fixed is None else fixed
    if field in (ALPHA.field, *MAIN_TRAINING):  # a page's frames can follow these
        parts.control(Control.of(field), now, lambda new: assign({field: new}), **details)
        return now
    label, shared = option.label, _shared(field, fixed) | details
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
            st.selectbox(label, choices, choices.index(now), titler or _titler(field), **shared)
    return now


def draw_tabs(field: str, among: Sequence[str] | None = None, **details: Any) -> Any:
    """Draw a choice whose options are all in sight, and return its value."""
    option = CONTROLS[field]
    st.segmented_control(
        option.label,
        list(among or TITLES[field]),
        default=value(field),
        required=True,
        wrap=True,
        **{
            "label_visibility": "collapsed",
            "format_func": _titler(field),
            **_shared(field),
            **details,
        },
    )
    return value(field)


def _shared(field: str, shown: Any = None) -> dict[str, Any]:
    option = CONTROLS[field]
    now, about = value(field) if shown is None else shown, ""
    if entry := DESCRIBED.get(field, {}).get(now):
        said = task().descriptions.get(now) if field == "method" else None
        about = f"\n\n**{entry.title}:** {said or entry.description}"
    return bound(field, shown) | {"help": option.help + about}


def _titler(field: str) -> Callable[[Any], str]:
    titles = TITLES.get(field, {})
    return lambda name: titles.get(name, str(name) or "any")
