"""What nodes are called, and how to find one by its name."""

import numpy as np
import pandas as pd

from rcp_core.data.columns import BLANK, folded, plain
from rcp_core.data.graph import Graph

NAME_COLUMNS = ("title", "name", "full_name", "display_name", "username")


def node_names(graph: Graph) -> np.ndarray:
    """(nodes,) each node's cell in a column such as `title` or `name`, or else its id."""
    columns = {plain(name): column for name, column in (graph.raw or {}).items()}
    for column in filter(None, map(columns.get, NAME_COLUMNS)):
        # A column that repeats itself, such as job titles, is a category and names nobody.
        is_label = column.name == graph.read_with.get("label_column")
        if 2 * len(column.values) > column.filled and not is_label:
            names = column.values[column.codes].astype(str)
            return np.where(column.codes == BLANK, graph.node_ids, names)
    return graph.node_ids


def find_nodes(graph: Graph, text: str) -> np.ndarray:
    """Return the positions of the nodes that this text may mean, the best match first.

    A node with exactly this id is the only match. Otherwise letter case and accents do not count:
    first come the names that equal the text, then those that start with it, then those that hold
    it, and within each kind the shortest. A number must match in full.
    """
    for spelled in (text, text.strip()):
        if len(exact := np.flatnonzero(graph.node_ids == spelled)):
            return exact
    (wanted,) = _searchable([" ".join(text.split())])
    if not wanted:
        return np.empty(0, int)
    names = _searchable(node_names(graph).tolist())
    places, lengths = names.str.find(wanted).to_numpy(), names.str.len().to_numpy()
    found = np.flatnonzero(names == wanted if wanted.isdecimal() else places >= 0)
    return found[np.lexsort((lengths[found], places[found] > 0))]


def _searchable(texts: list[str]) -> pd.Series:
    accents = "[\u0300-\u036f]"
    return (
        pd.Series(folded(texts), dtype=str)
        .str.normalize("NFD")
        .str.replace(accents, "", regex=True)
    )
