"""Every node's set, as the table or the graph that a file's name asks for."""

from pathlib import Path

import pandas as pd

from rcp_core.base.progress import Progress, silent
from rcp_core.base.writing import Content
from rcp_core.data.graph import Graph
from rcp_core.io.export import graphml
from rcp_core.io.export.formats import SETS, format_of
from rcp_core.io.export.spreadsheet import check_sheet, encode_table


def check_format_holds(path: Path, graph: Graph) -> None:
    """Refuse a format that cannot hold this graph, before anything is trained."""
    if (ending := format_of(path, SETS)) == ".graphml":
        graphml.check_size(graph)
    elif ending == ".xlsx":
        check_sheet(graph.num_nodes, [*graph.node_ids.tolist(), *graph.class_names])


def encode_sets(
    path: Path, graph: Graph, node_table: pd.DataFrame, progress: Progress = silent
) -> Content:
    """Return the content of a file of every node's set, in the format that `path` asks for."""
    if format_of(path, SETS) == ".graphml":
        return graphml.to_graphml(graph, node_table).encode()
    return encode_table(path, node_table, progress)
