"""A Plotly chart outside any view. `st.plotly_chart` would build it anew for every new figure."""

from collections.abc import Callable
from typing import Any

from ui.charts.common import Figure
from ui.live import bridge
from ui.live.blocks import Chart, encoded
from ui.live.routes import PLOTLY_ADDRESS


def chart(figure: Figure, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """Place a chart. `on_click` gets the `customdata` of the point that was clicked."""
    if on_click:
        bridge.listen(key, lambda said: on_click(said["point"]))
    context = {"plotly": PLOTLY_ADDRESS, "clickable": on_click is not None}
    data = {"at": {}, "blocks": encoded([Chart(figure, key)]), "context": context}
    bridge.mount("stage", key, data, height=figure.height)
