"""Every control whose value lives in the link: its bounds, and how it is drawn."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from rcp_core.conformal.scores import SCORES
from rcp_core.conformal.sets import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.graphs.catalogue import DATASET, DATASETS
from rcp_core.graphs.embedded import Dials
from rcp_core.methods import METHODS
from rcp_core.options import Number, Option, options_of
from rcp_core.runs.evaluation import ALPHAS
from rcp_core.settings import BACKBONES, RUNS, Settings

T = TypeVar("T")

COLOURINGS = {
    "size": "Set size",
    "covered": "Covered or missed",
    "label": "True class",
    "prediction": "Prediction",
    "part": "Split part",
}
SOURCES = {
    "live": "Train now",
    "default": "Stored: our defaults",
    "authors": "Stored: authors' preset",
}
PAGE_OPTIONS = [
    Option(
        ("rcp-gnn", "same-labels", "rcp-plus"),
        METHODS,
        "Methods",
        "Each is compared with the base model.",
        "methods",
    ),
    Option(("rank", "thr"), SCORES, "Scores", "Each method is shown under each.", "scores"),
    Option("live", SOURCES, "Results", "Stored results cover the paper's graphs.", "source"),
    Option(5, Number(1, 20), "Runs", "More runs give narrower intervals.", "repeats"),
    Option("size", COLOURINGS, "Colour by", "What the nodes' colours show.", "colour"),
    Option("", None, "Node", "The id of the node to inspect.", "node"),
]

# A shared server allows less than the command line does.
BOUNDS = {
    "alpha": Number(0.01, 0.5),
    "train_alpha": Number(0.01, 0.5),
    "tau": Number(0.01, 10),
    "lambda_": Number(0, 10),
    "kappa": Number(0, 3),
    "size": Number(100, 50_000),
    "noise": Number(0, 3),
    "runs": Number(1, 10),
}
CONTROLS = {
    option.field: replace(option, allowed=BOUNDS.get(option.field, option.allowed))
    for option in (
        DATASET,
        *options_of(Dials).values(),
        ALPHA,
        *options_of(Rule).values(),
        *options_of(Settings).values(),
        RUNS,
        *PAGE_OPTIONS,
    )
}

_DECADES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)
SLIDER_STEPS: dict[str, tuple[float, ...]] = {
    "alpha": ALPHAS,
    "train_alpha": ALPHAS,
    "tau": _DECADES,
    "lambda_": (0.0, *_DECADES),
    "kappa": (0.0, 1.0, 2.0, 3.0),
    "learning_rate": _RATES,
    "corrector_learning_rate": _RATES,
    "weight_decay": (0.0, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3, 5e-3),
    "size": (100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000),
    "classes": tuple(range(2, 27)),
    "homophily": tuple(step / 20 for step in range(21)),
    "noise": tuple(step / 10 for step in range(31)),
}
TITLES: dict[str, Mapping[str, str]] = {
    "dataset": {name: dataset.title for name, dataset in DATASETS.items()},
    "method": {name: method.title for name, method in METHODS.items()},
    "score": {name: score.title for name, score in SCORES.items()},
    "backbone": BACKBONES,
    "colour": COLOURINGS,
    "source": SOURCES,
}
TITLES |= {"methods": TITLES["method"], "scores": TITLES["score"]}
DESCRIBED: dict[str, Mapping[str, Any]] = {"dataset": DATASETS, "method": METHODS, "score": SCORES}
INSTANT = {"alpha", *options_of(Rule)}


def value(field: str) -> Any:
    current = st.session_state.get(field, CONTROLS[field].default)
    return tuple(current) if isinstance(current, list) else current


def assign(changes: Mapping[str, Any]) -> None:
    """Set controls, from a callback or before they are drawn."""
    for field, new in changes.items():
        st.session_state[field] = new


def chosen(owner: type[T]) -> T:
    """A Settings, Rule or Dials as the controls now stand."""
    return owner(**{field: value(field) for field in options_of(owner)})


def draw(field: str, *, disabled: bool = False, badge: bool = True) -> None:
    option = CONTROLS[field]
    cost = " :green-badge[instant]" if field in INSTANT else " :orange-badge[retrains]"
    label = option.label + (cost if badge else "")
    st.session_state.setdefault(field, option.default)
    entry = DESCRIBED[field][value(field)] if field in DESCRIBED else None
    shared: dict[str, Any] = {
        "key": field,
        "help": option.help + (f"\n\n**{entry.title}:** {entry.description}" if entry else ""),
        "disabled": disabled,
        "persist_state": "session",
    }
    if isinstance(option.default, bool):
        st.toggle(label, **shared)
    elif field in SLIDER_STEPS:
        # A link may hold a value between two steps. It stays a step for the rest of the visit.
        steps = st.session_state.setdefault(f"{field}-steps", set(SLIDER_STEPS[field]))
        steps.add(value(field))
        st.select_slider(label, sorted(steps), format_func="{:.12g}".format, **shared)
    elif isinstance(option.allowed, Number):
        st.number_input(label, int(option.allowed.low), int(option.allowed.high), **shared)
    else:
        titles = TITLES.get(field, {})
        choices = list(option.allowed or ())
        widget: Any = st.multiselect if isinstance(option.default, tuple) else st.selectbox
        widget(label, choices, format_func=lambda name: titles.get(name, str(name)), **shared)
