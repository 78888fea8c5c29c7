"""Plotly charts that change in place. `st.plotly_chart` builds one anew for every new figure."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from ui.charts.common import Figure

SCRIPT, STYLE = (
    (Path(__file__).parent / name).read_text(encoding="utf-8") for name in ("plot.js", "plot.css")
)


_mount = st.components.v2.component("rcp_plot", js=SCRIPT, css=STYLE, isolate_styles=False)


@lru_cache
def _library() -> str:
    """The address at which the app serves the plotly.js that came with the Python package."""
    folder = declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
    return f"component/{folder.name}/plotly.min.js?v={plotly.__version__}"


def chart(figure: Figure, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """`on_click` gets the `customdata` of the point that was clicked."""

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("point")) is not None:
            on_click(point)

    data = {"figure": figure.json, "library": _library(), "name": key}
    _mount(
        key=key,
        data=data | {"clickable": on_click is not None},
        height=figure.height,
        on_point_change=clicked,
    )
