"""A user's files, parsed once, so that the page can try one choice of columns after another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rcp_core.data.columns import Column
from rcp_core.io.reading.files import File
from rcp_core.io.reading.tables import Table

ROW_NUMBER = "row number"
ROW_NUMBERS = {ROW_NUMBER: 0, f"{ROW_NUMBER} from 1": 1}  # as PyG counts, and as R does


@dataclass(frozen=True, eq=False)
class Source:
    """What every format is read into. Its edges name their nodes, or give their positions."""

    file: File  # the one that holds the nodes
    nodes: Table
    edges: Table | None = None
    links: np.ndarray | None = None  # (edges, 2) rows of `nodes`
    key: str | None = None  # the column that `edges` refer to, where the format says so
    stated: Mapping[str, Any] = field(default_factory=dict)  # what else it says of the columns
    class_names: Mapping[str, str] = field(default_factory=dict)  # by label
    notes: tuple[str, ...] = ()
    is_model: bool = False


def id_column(nodes: Table, name: str) -> Column:
    """Return the named column of the table, or the row numbers if the name asks for those."""
    if name in nodes.columns:
        return nodes.columns[name]
    return Column.of(name, ROW_NUMBERS[name] + np.arange(len(nodes.rows)))
