"""A run's settings, as a table."""

import pandas as pd

from rcp_core.data.graph import Graph
from rcp_core.models.applicable import settings_read
from rcp_core.models.run import Run
from ui.shell.options import CONTROLS


def settings_table(graph: Graph, run: Run) -> pd.DataFrame:
    """Return the settings that had an effect, and the size of each part of the split."""
    used = settings_read(graph, run.settings) | {"device": run.device}
    rows = [(option.label, str(used[field])) for field, option in CONTROLS.items() if field in used]
    titles = {"pool": "Calibration and test nodes"}
    sizes = [
        (titles.get(part, f"{part.capitalize()} nodes"), f"{len(nodes):,}")
        for part, nodes in vars(run.split).items()
    ]
    return pd.DataFrame(rows + sizes, columns=["Setting", "Value"])
