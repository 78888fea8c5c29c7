"""What a lesson puts on the screen beneath its controls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ui.charts.common import Figure


@dataclass(frozen=True)
class Scene:
    picture: Figure
    takeaway: str
    page: str  # the main page that shows the same
    state: Mapping[str, Any]  # and the controls that it needs for that
