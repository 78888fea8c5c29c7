"""The graph with its sets, for Gephi and its like."""

import io

import pandas as pd
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.graph import Graph
from rcp_core.io.export.spreadsheet import NOT_IN_XML, keeping_carriage_returns

MOST_EDGES = 2_000_000  # the whole document is built in memory
# Gephi would take `label` for a node's caption, and `size` for its radius.
RENAMED = {"label": "true_class", "size": "set_size"}


def check_size(graph: Graph) -> None:
    """Refuse a graph that has too many edges to be written as GraphML."""
    if graph.num_edges > MOST_EDGES:
        raise RcpError(f"GraphML is written for up to {MOST_EDGES:,} edges. Write a CSV file.")


def to_graphml(graph: Graph, node_table: pd.DataFrame) -> str:
    """Return the graph as GraphML, with the table's columns as the nodes' attributes."""
    import networkx as nx  # it would slow the start of every command

    check_size(graph)
    drawn, ids = nx.Graph(), graph.node_ids.tolist()
    attributes = node_table.drop(columns="node").rename(columns=RENAMED).to_dict("records")
    drawn.add_nodes_from(zip(ids, attributes, strict=True))
    pairs = zip(*sparse.triu(graph.adjacency).coords, strict=True)
    drawn.add_edges_from((ids[a], ids[b]) for a, b in pairs)
    file = io.BytesIO()
    nx.write_graphml(drawn, file, named_key_ids=True)
    return NOT_IN_XML.sub("\ufffd", keeping_carriage_returns(file.getvalue()).decode())
