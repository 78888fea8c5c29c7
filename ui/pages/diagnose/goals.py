"""Setting a goal from the confusion view, and what comes of it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.experiment import Experiment
from rcp_core.models.goals import CONTROL, goal_in
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import GOAL
from rcp_core.models.settings import changed, over_seeds
from ui.jobs import batch, resources
from ui.live.frames import ALPHA, View
from ui.live.parts import following
from ui.pages.diagnose import goals_view
from ui.shell import controls, widgets
from ui.shell.result import Result

TRAINER = "rcp-thr"


def hear_cell(graph: Graph, said: Mapping[str, Any]) -> None:
    """Set the goal to the pair of classes whose cell was clicked."""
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
    """Draw the choosers of a goal and, if one is set, what it costs."""
    names, goal = result.graph.class_names, goal_in(result.first_run.model.weights)
    own, other, *_ = [*(names[one] for one in (goal.classes if goal else ())), "", ""]
    if result.stale:  # the choosers show what was asked for
        own, other = controls.value("goal_class"), controls.value("goal_other")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = widgets.showing("aim-class", own, partial(_aim, other=other))
        _chooser("Set a goal for the nodes of", "no goal", own, names, **chosen)
        chosen = widgets.showing("aim-other", other, partial(_aim, own))
        _chooser(
            "Keep this class out of their sets",
            "none: just make them small",
            other,
            names,
            disabled=not own,
            **chosen,
        )
        if goal:
            _buttons(result.settings.method)
    if goal:
        _trade_off(result, rule, alpha)


def _chooser(label: str, blank: str, now: str, names: tuple[str, ...], **details: Any) -> None:
    choices = list(dict.fromkeys(["", *names, now]))
    st.selectbox(label, choices, choices.index(now), lambda one: one or blank, **details)


def _buttons(method: str) -> None:
    label, other = "Use Cost weights, with no training", CONTROL
    if method == CONTROL:
        label, other = f"Train for it with {METHODS[TRAINER].title}", TRAINER
    st.button(label, on_click=controls.assign, args=({"method": other},))
    st.button("Clear the goal", on_click=controls.reset, args=GOAL)


def _trade_off(result: Result, rule: Rule, alpha: float) -> None:
    graph, settings = result.graph, result.settings
    weights = goals_view.weights_around(settings.lambda_) if settings.method != CONTROL else ()
    points = tuple(changed(settings, {"lambda_": one}) for one in weights)
    experiment = Experiment(graph, points, len(result.runs))
    each = (resources.runs(graph, over_seeds(point, experiment.runs)) for point in points)
    arrived = list(filter(None, each))
    trained = tuple(resources.evaluation(graph, runs, rule) for runs in arrived)
    inputs = result.evaluate(rule)["base"], result.chosen(rule), trained
    show = following(View(goals_view.trade_off, inputs, (ALPHA,)), alpha=alpha)
    show("goal")
    batch.follow(experiment, sum(map(len, arrived)))
    show("goal-chart")
