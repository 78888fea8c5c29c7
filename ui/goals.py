"""Setting a goal from the confusion view, and what comes of it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.goals import CONTROL, goal_in
from rcp_core.graphs.graph import Graph
from rcp_core.methods import GOAL, METHODS
from rcp_core.settings import changed
from ui import controls, resources, widgets
from ui.batch import Batch
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.result import Result
from ui.views import goals as views

TRAINER = "rcp-thr"


def hear_cell(graph: Graph, said: Mapping[str, Any]) -> None:
    _aim(*(graph.class_names[int(position)] for position in said["point"]))


def _aim(own: str, other: str) -> None:
    """With no other class than its own, the goal is small sets for it."""
    if not own:
        controls.reset(*GOAL)
        return
    other = "" if other == own else other
    goal = {"goal": "confusion" if other else "class", "goal_class": own, "goal_other": other}
    pursues = "goal" in METHODS[controls.value("method")].uses
    controls.assign(goal | ({} if pursues else {"method": TRAINER}))


def section(result: Result, rule: Rule, alpha: float) -> None:
    names, goal = result.graph.class_names, goal_in(result.lead.weights)
    own, other, *_ = [*(names[one] for one in (goal.classes if goal else ())), "", ""]
    if result.stale:  # the choosers show what was asked for
        own, other = controls.value("goal_class"), controls.value("goal_other")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = widgets.showing("aim-class", own, partial(_aim, other=other))
        _chooser("Goal: in the sets of", "no goal", own, names, **chosen)
        chosen = widgets.showing("aim-other", other, partial(_aim, own))
        _chooser("keep out", "all that can go", other, names, disabled=not own, **chosen)
        if goal:
            _buttons(result.settings.method)
    if goal:
        _trade_off(result, rule, alpha)


def _chooser(label: str, blank: str, now: str, names: tuple[str, ...], **details: Any) -> None:
    choices = list(dict.fromkeys(["", *names, now]))
    st.selectbox(label, choices, choices.index(now), lambda one: one or blank, **details)


def _buttons(method: str) -> None:
    label, other = "Make the sets by cost weights", CONTROL
    if method == CONTROL:
        label, other = f"Train for it with {METHODS[TRAINER].title}", TRAINER
    st.button(label, on_click=controls.assign, args=({"method": other},))
    st.button("Clear the goal", on_click=controls.reset, args=GOAL)


def _trade_off(result: Result, rule: Rule, alpha: float) -> None:
    graph, settings = result.graph, result.settings
    weights = views.weights_around(settings.lambda_) if settings.method != CONTROL else ()
    rounds = [[changed(run.settings, {"lambda_": one}) for run in result.runs] for one in weights]
    arrived = list(filter(None, (resources.runs(graph, one) for one in rounds)))
    trained = tuple(resources.evaluation(graph, runs, rule) for runs in arrived)
    inputs = result.evaluate(rule)["base"], result.chosen(rule), trained
    show = following(View(views.trade_off, inputs, (ALPHA,)), alpha=alpha)
    show("goal")
    wanted = tuple(run for one in rounds for run in one)
    Batch(graph, wanted).follow(sum(map(len, arrived)))
    show("goal-chart")
