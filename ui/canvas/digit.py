"""The picture behind a node of the digits graph, and the curtain over its true class."""

from functools import cache

import numpy as np
import streamlit as st

from rcp_core.data.datasets.built_in import VISIBLE_ROWS, digit_pictures
from rcp_core.view.colours import BY_TRUTH
from ui.shell import controls
from ui.shell.result import Result

PIXELS, DARKEST = 12, 16
CURTAIN = (176, 186, 198)


@cache
def _pictures() -> np.ndarray:
    return digit_pictures()[0]


def is_digits(result: Result) -> bool:
    """Whether this is the built-in digits graph. The origin tells, as an upload has any name."""
    return result.origin.function == "load_graph" and result.graph.name == "digits"


def _revealed() -> set[int]:
    return st.session_state.setdefault("revealed", set())


def hidden(result: Result, selected: int | None) -> np.ndarray:
    """(nodes,) bool: the digits whose true class no part of the page may give away.

    A colouring or a filter that is about true classes shows all but the selected digit's.
    """
    mask = np.zeros(result.graph.num_nodes, dtype=bool)
    if is_digits(result):
        filtered = controls.value("only_class") or controls.value("only_missed")
        mask[:] = not (filtered or controls.value("colour") in BY_TRUTH)
        if selected is not None:
            mask[selected] = True
        mask[list(_revealed())] = False
    return mask


def show(node: int) -> None:
    """Draw a node's digit, with its lower half covered until the visitor reveals it."""

    def turn() -> None:
        (_revealed().add if st.session_state[key] else _revealed().discard)(node)

    key = f"reveal-{node}"
    st.session_state[key] = node in _revealed()
    grey = 255 - 255 * _pictures()[node] / DARKEST
    picture = np.dstack([grey] * 3).astype(np.uint8)
    with st.container(width=8 * PIXELS + 10, gap=None):
        place = st.empty()
        if not st.toggle("Reveal", key=key, on_change=turn):
            picture[VISIBLE_ROWS:] = CURTAIN
        large = picture.repeat(PIXELS, axis=0).repeat(PIXELS, axis=1)
        place.image(large, output_format="PNG", alt="The digit. The model sees its upper half.")
