"""A result that is kept for comparison. The control `pin` holds its settings, spelled as a link.

It follows the graph, α, the seed and the runs, so that the two results are always paired.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.applicable import check_method, settings_read
from rcp_core.models.settings import Settings, over_seeds
from rcp_core.predict.scoring import check_score
from rcp_core.training.jobs import specs
from ui.jobs import memory, polling, resources
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.shell import controls, link
from ui.shell.options import CONTROLS, TITLES
from ui.shell.pin_view import against_the_pin
from ui.shell.result import Result
from ui.text import literal

FIELDS = [
    one for one in (*options_of(Settings), *options_of(Rule)) if one not in ("seed", "device")
]


def spelled(values: Mapping[str, Any]) -> str:
    """Spell the values as a pin. It always names the method, since a blank means no pin."""
    kept = [one for one in FIELDS if one == "method" or values[one] != controls.DEFAULTS[one]]
    return urlencode(link.parameters({field: values[field] for field in kept}))


def _parsed(text: str) -> dict[str, Any]:
    values = {field: controls.DEFAULTS[field] for field in FIELDS}
    for name, value in parse_qsl(text, keep_blank_values=True):
        if (field := link.FIELDS.get(name)) not in FIELDS:
            raise RcpError(f"{name!r} is no setting that can be pinned.")
        values[field] = CONTROLS[field].parse(value)
    return values


def button(result: Result | None) -> None:
    """Draw the button that pins this result, or unpins the pinned one."""
    is_set = bool(controls.value("pin"))
    st.button(
        "Unpin" if is_set else "Pin",
        key="pin",
        icon=":material/keep_off:" if is_set else ":material/keep:",
        help="Keeps this result as a ghost, to compare with whatever you change next.",
        disabled=not is_set and (result is None or result.stale),
        on_click=controls.assign,
        args=({"pin": "" if is_set else spelled(controls.values())},),
    )


def shown(result: Result, rule: Rule, alpha: float) -> Evaluation | None:
    """Say what has changed since the pin, and return the pinned result if it is another."""
    if not controls.value("pin"):
        polling.Poller("training").withdraw()
        return None
    try:
        values = _parsed(controls.value("pin"))
        pinned = _obtain(result, values)
    except RcpError as error:
        st.error(f"The pinned result cannot be shown: {literal(str(error))}")
        return None
    if pinned is None:
        return None
    chosen = result.chosen(rule)
    if not (changes := _changes(pinned, chosen)):
        st.caption(":violet-badge[Pinned] Now change the method, the score or a setting.")
        return None
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="pinned"):
        following(View(against_the_pin, (pinned, chosen, changes), (ALPHA,)), alpha=alpha)("pin")
        link.page_link("Which nodes?", "graph", link.off_default() | {"colour": "change"})
    return pinned


def _obtain(result: Result, values: Mapping[str, Any]) -> Evaluation | None:
    graph, runs = result.graph, len(result.runs)
    rule = Rule(**{field: values[field] for field in options_of(Rule)})
    own = {field: values[field] for field in FIELDS if field in options_of(Settings)}
    wanted = over_seeds(replace(result.settings, **own), runs)
    check_method(graph, wanted[0].method)
    check_score(graph, rule.score)
    memory.check_room(graph, 3, runs)
    if not (trained := resources.runs(graph, wanted)):
        polling.follow("training", specs.training(graph, wanted))
    elif resources.needs_search(graph, rule.score):
        polling.follow("similar_nodes", specs.similar_nodes(graph))
    else:
        return resources.evaluation(graph, trained, rule)
    return None


def _changes(pinned: Evaluation, chosen: Evaluation) -> tuple[str, ...]:
    """Describe each changed setting that acts on both results."""
    before, after = (
        settings_read(one.graph, one.first_run.settings) | vars(one.rule)
        for one in (pinned, chosen)
    )
    return tuple(
        f"{CONTROLS[field].label}: {_value(field, before[field])} → {_value(field, after[field])}"
        for field in FIELDS
        if field in before and field in after and before[field] != after[field]
    )


def _value(field: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return TITLES.get(field, {}).get(value) or literal(CONTROLS[field].spell(value))
