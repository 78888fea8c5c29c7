"""The picture behind a node of the digits graph."""

from functools import cache

import numpy as np
import streamlit as st

from rcp_core.graphs.built_in import VISIBLE_ROWS, digit_pictures

PIXELS, DARKEST = 12, 16
CURTAIN = (176, 186, 198)


@cache
def _pictures() -> np.ndarray:
    return digit_pictures()[0]


def show(node: int) -> None:
    grey = 255 - 255 * _pictures()[node] / DARKEST
    picture = np.dstack([grey] * 3).astype(np.uint8)
    with st.container(width=8 * PIXELS + 10, gap=None):
        place = st.empty()
        if not st.toggle("Reveal", key="reveal", persist_state="session"):
            picture[VISIBLE_ROWS:] = CURTAIN
        large = picture.repeat(PIXELS, axis=0).repeat(PIXELS, axis=1)
        place.image(large, output_format="PNG", alt="The digit. The model sees its upper half.")
