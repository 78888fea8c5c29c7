"""The controls that every page shares."""

import streamlit as st

from rcp_core.graphs.built_in import Dials
from rcp_core.graphs.catalogue import DATASETS
from rcp_core.methods import METHODS, SPLIT
from rcp_core.options import options_of
from rcp_core.own_model import settings_read, usable_methods
from rcp_core.settings import PRESET, Settings
from ui import controls
from ui.options import MAIN_TRAINING, OWN
from ui.result import chosen_upload

FOLDED = {
    "Runs and device": ("runs", "seed", "device"),
    "Labels": SPLIT,
    "More about the sets": ("never_empty", "class_conditional"),
    "Base model": (
        *("backbone", "layers", "width", "learning_rate", "epochs"),
        *("patience", "weight_decay", "row_norm"),
    ),
    "Conformal training": (
        *(
            "train_alpha",
            "size_loss",
            "choose_by",
            "corrector",
            "corrector_layers",
            "corrector_width",
        ),
        *("corrector_learning_rate", "corrector_epochs"),
    ),
}


def show() -> None:
    upload = chosen_upload()
    methods = usable_methods(upload.graph) if upload else list(METHODS)
    if controls.value("method") not in methods:
        controls.assign({"method": Settings.method if Settings.method in methods else "base"})
    settings = controls.chosen(Settings)
    read = set(METHODS[settings.method].uses) - {"correction_share"}
    if upload:
        read = set(METHODS[settings.method].uses) & settings_read(upload.graph, settings).keys()
    ignored = options_of(Settings).keys() - read
    has_own = "upload" in st.session_state or controls.value("dataset") == OWN
    with st.sidebar, st.container(gap="xsmall"):
        controls.draw("dataset", badge=True, among=[*[OWN] * has_own, *DATASETS])
        with st.container():
            if controls.value("dataset") == "synthetic":
                with st.expander("Shape of the graph", expanded=True):
                    for field in options_of(Dials):
                        controls.draw(field, badge=True)
        controls.draw("method", badge=True, among=methods)
        for field in ("score", "alpha"):
            controls.draw(field, badge=True)
        for field in MAIN_TRAINING:
            controls.draw(field, badge=True, disabled=field in ignored)
        for title, fields in FOLDED.items():
            # A closed fold is not drawn, which halves the cost of every rerun.
            with (fold := st.expander(title, key=f"fold-{fields[0]}", on_change="rerun")):
                for field in fields if fold.open else ():
                    controls.draw(field, badge=True, disabled=field in ignored)
        with st.container(horizontal=True):
            for name, label in (("default", "Defaults"), ("authors", "Authors' preset")):
                st.button(label, help=PRESET.help, on_click=_apply_preset, args=(name,))


def _apply_preset(name: str) -> None:
    kept = {field: controls.value(field) for field in ("method", "seed", "device", *SPLIT)}
    controls.assign(vars(Settings.preset(name, **kept)))
