"""A user's files, parsed once, so that the page can try one choice of columns after another."""

from dataclasses import dataclass

import numpy as np

from rcp_core.columns import Column
from rcp_core.errors import RcpError
from rcp_core.reading.files import File
from rcp_core.reading.markup import FORMATS, read_markup
from rcp_core.reading.tables import Table, read_table

ROW_NUMBER = "row number"


@dataclass(frozen=True, eq=False)
class Source:
    file: File  # the one that holds the nodes
    nodes: Table | None = None  # None for an npz file, which has no columns to choose
    edges: Table | None = None
    links: np.ndarray | None = None  # (edges, 2) rows of `nodes`, where one file holds both
    notes: tuple[str, ...] = ()
    is_model: bool = False


def graph_source(file: File) -> Source:
    if file.suffix == ".npz":
        return Source(file)
    if file.suffix not in FORMATS:
        raise RcpError(
            f"{file.name} is not a graph file: those end in .graphml, .gml, .gexf or .npz. Tables "
            "come as a pair, one of edges and one of nodes."
        )
    nodes, links, notes = read_markup(file)
    return Source(file, nodes, links=links, notes=tuple(notes))


def table_source(node_file: File, edge_file: File | None, *, is_model: bool = False) -> Source:
    nodes = read_table(node_file, "nodes", headed=is_model or None)
    edges = None
    if edge_file:
        edges = read_table(edge_file, "edges")
        # Where all is text, a first row whose cells turn up in the other table is no header.
        if _header_is_data(edges, nodes):
            edges = read_table(edge_file, "edges", headed=False)
        if _header_is_data(nodes, edges):
            nodes = read_table(node_file, "nodes", headed=False)
            if _header_is_data(edges, nodes):
                edges = read_table(edge_file, "edges", headed=False)
    notes = nodes.notes + (edges.notes if edges else ())
    return Source(node_file, nodes, edges, notes=notes, is_model=is_model)


def _header_is_data(table: Table, other: Table) -> bool:
    return table.headed is None and any(
        name in column.index for name in table.columns for column in other.columns.values()
    )


def row_numbers(nodes: Table) -> Column:
    """The ids of a model's table that has none: from 0, as PyG counts."""
    return Column.of(ROW_NUMBER, np.arange(len(nodes.rows)))
