"""The controls that every page shares."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.base.options import options_of
from rcp_core.data.datasets.catalogue import DATASETS, params_of
from rcp_core.models.applicable import settings_read, title_of, usable_methods
from rcp_core.models.goals import NAMED
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import CORRECTOR, GOAL, NETWORK, SIZE_LOSS, SPLIT
from rcp_core.models.settings import PRESET, UNREAD_BY_GOAL, Settings
from ui.jobs import resources
from ui.shell import controls
from ui.shell.options import MAIN, MAIN_TRAINING, OWN
from ui.shell.result import Request, chosen_upload
from ui.traces.trace import TRACE_ALPHA, TRACE_SCORE

ON_TRAINING = "Below, {} shape the training. When you move one, the network is trained again."
PRESETS_OFFERED = {"default": "Defaults", "authors": "The RCP-GNN paper's settings"}
FOLDED = {
    "Runs and device": ("runs", "seed", "device"),
    "Use of the labels": SPLIT,
    "Goal of the training": GOAL,
    "More about the sets": ("never_empty", "class_conditional"),
    "Base model": (*NETWORK, "patience"),
    "More about the training": tuple(
        field for field in (*SIZE_LOSS, "train_score", *CORRECTOR) if field not in MAIN
    ),
}


def show(acting: Collection[str], on_page: Collection[str]) -> None:
    """Draw the controls that act on this page, and then the rest, folded. α stands above it."""
    upload, task = chosen_upload(), controls.task()
    methods = usable_methods(upload.graph) if upload else list(task.learners or METHODS)
    if controls.chosen(Settings).method not in methods:
        usual = task.default_method
        controls.assign({"method": usual if usual in methods else "base"})
    settings = controls.chosen(Settings)
    read = set(METHODS[settings.method].uses) - {"correction_share"}
    if upload:
        read = set(METHODS[settings.method].uses) & settings_read(upload.graph, settings).keys()
    ignored = options_of(Settings).keys() - read - {"method"}
    ignored |= set(UNREAD_BY_GOAL[settings.goal])
    has_own = "upload" in st.session_state or controls.value("dataset") == OWN
    among = {"dataset": [OWN, *DATASETS] if has_own else [*DATASETS], "method": methods}

    def draw(fields: Iterable[str]) -> None:
        for field in (one for one in fields if one not in task.unread):
            if field in NAMED:
                among[field] = list(dict.fromkeys(["", *_classes(), controls.value(field)]))
            if field == MAIN_TRAINING[0]:
                st.caption(
                    ON_TRAINING.format("τ and λ" if "kappa" in task.unread else "τ, λ and κ")
                )
            fixed = {"method": settings.method, **METHODS[settings.method].fixed}.get(field)
            titler = partial(title_of, upload.graph) if upload and field == "method" else None
            controls.draw(
                field, among=among.get(field), fixed=fixed, titler=titler, disabled=field in ignored
            )
            if field == "dataset":
                _dataset_params()

    others = tuple(
        field for field in MAIN if field not in (*acting, *on_page, "alpha", *task.unread)
    )
    with st.sidebar, st.container(gap="xsmall"):
        with st.container(gap="xsmall"):  # so that the folds keep their place from page to page
            draw(field for field in MAIN if field in acting and field != "alpha")
        with st.container():
            if "dataset" not in acting:
                st.caption("The folded controls act on other pages only.")
            if others:
                _fold("Other controls", "others", partial(draw, others))
        for title, fields in FOLDED.items():
            if not task.unread.issuperset(fields):
                _fold(title, fields[0], partial(draw, fields))
        with st.container(horizontal=True):
            for name, label in [*PRESETS_OFFERED.items()][: 2 if Settings.method in methods else 1]:
                st.button(label, help=PRESET.help, on_click=_apply_preset, args=(name,))


def _dataset_params() -> None:
    with st.container():
        if params := params_of(controls.value("dataset")):
            with st.expander("Shape of the graph", expanded=True):
                for field in params:
                    controls.draw(field)
                if controls.value("dataset") == "plane":
                    st.button(
                        "Use the Playground's model", help=PRESET.help, on_click=_suit_the_plane
                    )


def _suit_the_plane() -> None:
    """Apply the plane's preset, with the α and score that the Playground shows."""
    kept = {field: controls.value(field) for field in (*MAIN_TRAINING, "seed", "device")}
    sets = {"alpha": TRACE_ALPHA, "score": TRACE_SCORE}
    controls.assign(vars(Settings.preset("plane", **kept)) | sets)


def _classes() -> tuple[str, ...]:
    """Return the chosen graph's classes, or none until it is at hand. The page says why."""
    request = Request.from_controls()
    try:
        return () if resources.download_for(request.dataset) else request.graph()[0].class_names
    except RcpError:
        return ()


def _fold(title: str, name: str, draw: Callable[[], None]) -> None:
    """A closed fold is not drawn, which halves the cost of every rerun."""
    with (fold := st.expander(title, key=f"fold-{name}", on_change="rerun")):
        if fold.open:
            draw()


def _apply_preset(name: str) -> None:
    """Apply a preset. Defaults is also the way out of an impossible device or split."""
    fields = ["method", "seed"] if name == PRESET.default else ["method", "seed", "device", *SPLIT]
    kept = {field: controls.value(field) for field in fields}
    controls.assign(vars(Settings.preset(name, **kept)))
