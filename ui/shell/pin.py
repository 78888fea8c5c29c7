"""A result that is kept for comparison. The control `pin` holds its settings, spelled as a link.

It keeps its graph and its α. It follows the seed and the runs, so that two results on one graph
are always paired.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.conformal.rule import Rule
from rcp_core.data.datasets.built_in import DatasetParams
from rcp_core.data.datasets.catalogue import params_of
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.applicable import check_method, settings_read
from rcp_core.models.settings import Settings, over_seeds
from rcp_core.predict.scoring import check_score
from rcp_core.training.jobs import specs
from ui.jobs import memory, polling, resources
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.shell import controls, link
from ui.shell.options import CONTROLS, OWN, spelled_value
from ui.shell.pin_view import against_the_pin
from ui.shell.result import Request, Result
from ui.text import literal

SETTINGS = [
    one for one in (*options_of(Settings), *options_of(Rule)) if one not in ("seed", "device")
]
CONTEXT = ("dataset", *options_of(DatasetParams), "alpha")  # a pin that lacks one follows it


def spelled(values: Mapping[str, Any]) -> str:
    """Spell the values as a pin."""
    changed = [one for one in SETTINGS if one == "method" or values[one] != controls.DEFAULTS[one]]
    kept = [*changed, "dataset", *params_of(values["dataset"]), "alpha"]
    return urlencode(link.parameters({field: values[field] for field in kept}))


def _parsed(text: str) -> dict[str, Any]:
    values = controls.values() | {field: controls.DEFAULTS[field] for field in SETTINGS}
    for name, value in parse_qsl(text, keep_blank_values=True):
        if (field := link.FIELDS.get(name)) not in (*SETTINGS, *CONTEXT):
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
        help="Keeps this result on the page, to compare it with whatever you change next.",
        disabled=not is_set and (result is None or result.stale),
        on_click=controls.assign,
        args=({"pin": "" if is_set else spelled(controls.values())},),
    )


def shown(result: Result, rule: Rule, alpha: float) -> Evaluation | None:
    """Draw the pinned result beside this one. Return it if it is another on the same graph."""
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
    changes = _changes(pinned, values, chosen)
    is_comparable = bool(changes) and pinned.graph.fingerprint == chosen.graph.fingerprint
    with st.container(border=True, key="pinned", gap="xxsmall"):
        inputs = pinned, values["alpha"], chosen, changes
        following(View(against_the_pin, inputs, (ALPHA,)), alpha=alpha)("pin")
        if is_comparable:
            link.page_link("Which nodes?", "graph", link.off_default() | {"colour": "change"})
    return pinned if is_comparable else None


def _obtain(result: Result, values: Mapping[str, Any]) -> Evaluation | None:
    def picked(owner: type) -> dict[str, Any]:
        return {field: values[field] for field in options_of(owner)}

    if download := resources.download_for(values["dataset"]):
        polling.follow("training", download)
        return None
    settings, rule, runs = Settings(**picked(Settings)), Rule(**picked(Rule)), len(result.runs)
    upload = st.session_state.get("upload") if values["dataset"] == OWN else None
    params = DatasetParams(**picked(DatasetParams))
    graph, _ = Request(settings, values["dataset"], params, upload=upload).graph()
    wanted = over_seeds(replace(settings, seed=result.settings.seed), runs)
    if not graph.class_names:
        raise RcpError("Only a result with classes can be pinned.")
    check_method(graph, settings.method)
    check_score(graph, rule.score)
    memory.check_room(graph, 3, runs)
    if not (trained := resources.runs(graph, wanted)):
        polling.follow("training", specs.training(graph, wanted))
    elif resources.needs_search(graph, rule.score):
        polling.follow("similar_nodes", specs.similar_nodes(graph))
    else:
        return resources.evaluation(graph, trained, rule)
    return None


def _changes(pinned: Evaluation, values: Mapping[str, Any], chosen: Evaluation) -> tuple[str, ...]:
    """Describe the change of graph, and each changed setting that acts on both results."""
    before, after = (
        {field: of[field] for field in ("dataset", *params_of(of["dataset"]))}
        | settings_read(one.graph, one.first_run.settings)
        | vars(one.rule)
        for one, of in ((pinned, values), (chosen, controls.values()))
    )
    return tuple(
        f"{CONTROLS[field].label} went from {spelled_value(field, before[field])} to "
        f"{spelled_value(field, after[field])}."
        for field in (*CONTEXT, *SETTINGS)
        if field in before and field in after and before[field] != after[field]
    )
