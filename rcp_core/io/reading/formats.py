"""Which reader takes a file. A new format is a reader, and a row in one of the tables here."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import Column, listing, plain
from rcp_core.io.reading import arrays, layouts, linking, markup, memory, ogb
from rcp_core.io.reading.files import TABLES, File, parsing
from rcp_core.io.reading.sources import Source
from rcp_core.io.reading.splits import with_masks
from rcp_core.io.reading.tables import Grid, Table, read_parquet, read_sheets, read_text

Cells = Table | Grid  # in a Grid, it is still open whether there is a header
EXCEL = (".xlsx", ".xlsm")
GRAPHS: dict[str, tuple[str, Callable[[File], Source]]] = {
    ".graphml": ("GraphML", markup.read_graphml),
    ".gml": ("GML", markup.read_gml),
    ".gexf": ("GEXF", markup.read_gexf),
    ".json": ("node-link JSON", markup.read_node_link),
    ".npz": ("npz", arrays.read_npz),
    ".mat": ("a MATLAB file", arrays.read_mat),
}
TYPED_TABLES: dict[str, Callable[[File, str], Table]] = {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".npy": arrays.read_array_table,
    ".npz": arrays.read_array_table,
}
NO_TABLES = (*GRAPHS, ".html", ".xml", ".xls", ".zip", ".adjlist")


def graph_source(file: File) -> Source:
    """Read nodes and edges from one file, or from an OGB folder."""
    if isinstance(file, memory.Held):
        source = memory.graph_source(file)
        return replace(source, nodes=with_masks(source.nodes))
    if file.suffix in EXCEL:
        return _workbook(file)
    if not file.is_folder and file.suffix not in GRAPHS:
        raise RcpError(
            f"{file.name} is not a whole graph: those end in {', '.join(GRAPHS)} or .xlsx. Tables, "
            "Matrix Market and Pajek come as a pair, of --edges and --nodes."
        )
    kind, reader = ("an OGB folder", ogb.read_folder) if file.is_folder else GRAPHS[file.suffix]
    with parsing(file.name, kind, file.encoding):
        source = reader(file)
    return replace(source, nodes=with_masks(source.nodes))


def table_source(
    node_file: File,
    edge_file: File | None,
    *,
    is_model: bool = False,
    labels: File | None = None,
    sheet: str | None = None,
) -> Source:
    """Read a table of nodes or of a model's output, and any file of edges.

    `labels` holds the true classes of a model's rows, where its own file does not. `sheet` is the
    title of the table's sheet, in a workbook.
    """
    if edge_file and node_file.suffix in EXCEL and node_file.data == edge_file.data:
        return _workbook(node_file, is_model)
    nodes = _parsed(node_file, "nodes", sheet)
    edges: Cells | layouts.Links | None = None
    if isinstance(edge_file, memory.Held):
        edges = memory.links_of(edge_file) or _parsed(edge_file, "edges")
    elif edge_file:
        edges = layouts.read_edge_file(edge_file) or _parsed(edge_file, "edges")
    if edge_file and node_file.data == edge_file.data:
        both = nodes if isinstance(nodes, Table) else nodes.table("nodes")
        nodes, edges = layouts.nodes_and_edges(both) or (nodes, edges)
    source = _paired(node_file, nodes, edges, is_model)
    if labels is None:
        return source
    if isinstance(labels, memory.Held):
        column = memory.column_of(labels, source.nodes)
    else:
        column = arrays.read_label_file(labels, source.nodes)
    return replace(source, nodes=source.nodes.adding(column), stated={"label_column": column.name})


def _parsed(file: File, rows_are: str, sheet: str | None = None) -> Cells:
    if sheet and file.suffix not in EXCEL:
        raise RcpError(f"{file.name} is no Excel workbook, so it has no sheet {sheet!r}.")
    if isinstance(file, memory.Held):
        return memory.table_of(file, rows_are)
    if file.is_folder:
        raise RcpError(f"{file.name} is a folder, not a table. Give an OGB folder as --graph.")
    if file.suffix in TYPED_TABLES:
        return TYPED_TABLES[file.suffix](file, rows_are)
    if file.suffix in NO_TABLES:
        advice = " Give it alone, as --graph." if file.suffix in GRAPHS else ""
        raise RcpError(f"{file.name} must be a table: {TABLES}.{advice}")
    if file.suffix in EXCEL:
        return _sheet_of(file, sheet)
    return read_text(file, rows_are)


def _sheet_of(file: File, title: str | None) -> Grid:
    """Return the sheet with this title or else the first table. A lone column is a cover's text."""
    sheets = read_sheets(file)
    if title is None:
        return max(sheets.values(), key=lambda grid: len(grid.columns) > 1)
    for own, grid in sheets.items():
        if own.strip().casefold() == title.strip().casefold():
            return grid
    raise RcpError(f"{file.name} has no sheet {title!r}. It shows {listing(sheets)}.")


def _paired(
    file: File, node_cells: Cells, edge_cells: Cells | layouts.Links | None, is_model: bool
) -> Source:
    """Make a source of the two tables, using each to tell whether the other has a header."""

    def table(cells: Cells, rows_are: str, headed: bool | None = None) -> Table:
        found = cells if isinstance(cells, Table) else cells.table(rows_are, headed)
        file.limits.check(rows_are, len(found.rows), found.name)
        return found

    nodes = table(node_cells, "nodes", is_model or None)
    edges: Table | layouts.Links | None
    if isinstance(edge_cells, Table | Grid):
        edges = layouts.as_edge_list(listed := table(edge_cells, "edges"))
        # Where all is text, a first row whose cells turn up in the other table is no header.
        if isinstance(edges, Table) and _header_is_data(nodes, edges):
            nodes = table(node_cells, "nodes", False)
        if edges is listed and _header_is_data(listed, nodes):
            edges = layouts.as_edge_list(table(edge_cells, "edges", False))
            if isinstance(edges, Table) and _header_is_data(nodes, edges):
                nodes = table(node_cells, "nodes", False)
    else:
        edges = edge_cells
    source = Source(file, with_masks(nodes), notes=nodes.notes, is_model=is_model)
    if isinstance(edges, layouts.Links):
        file.limits.check("edges", len(edges.pairs), edges.name)
        links, note = edges.among(nodes)
        return replace(source, links=links, notes=(*source.notes, note))
    if edges:
        file.limits.check("edges", len(edges.rows), edges.name)  # also those of another layout
    return replace(source, edges=edges, notes=source.notes + (edges.notes if edges else ()))


def _header_is_data(table: Table, other: Table) -> bool:
    header = Column.of("", np.array(list(table.columns), object))
    return table.headed is None and any(
        (column.find(header) >= 0).any() for column in other.columns.values()
    )


def _title_fit(title: str, usual: str) -> int:
    """Score a sheet's title: `Edges` fits better than `Dated Edges`, and that than `Sheet2`."""
    return sum(bool(find(usual, plain(title))) for find in (re.search, re.fullmatch))


def _workbook(file: File, is_model: bool = False) -> Source:
    """Read the two sheets that fit as nodes and edges, judged by their titles and their values."""
    sheets = read_sheets(file)
    file.check("sheets", len(sheets))
    pairs, errors = {}, []
    for nodes, edges in itertools.permutations(sheets, 2):
        try:
            source = _paired(file, sheets[nodes], sheets[edges], is_model)
        except RcpError as error:  # a sheet of remarks is no table
            errors.append(error)
            continue
        titled = _title_fit(nodes, "nodes?|vertex|vertices") + _title_fit(edges, "edges?|links?")
        share = linking.fit(source.nodes, source.edges) if source.edges else 1
        pairs[nodes, edges] = (share > 0, titled, share), source
    best = max((rank for rank, _ in pairs.values()), default=None)
    found = [(titles, source) for titles, (rank, source) in pairs.items() if rank == best]
    if errors and (best is None or not best[0]):
        raise errors[0]
    if len(found) != 1:
        advice = " Call the two 'nodes' and 'edges'." if found else ""
        if best and not best[0]:
            advice = " No sheet has two columns whose values are ids in another sheet."
        raise RcpError(
            f"{file.name} needs a sheet of nodes, and a sheet of edges that uses their ids. It "
            f"shows {listing(sheets)}.{advice}"
        )
    (nodes, edges), source = found[0]
    note = f"Nodes from the sheet {nodes!r}, and edges from {edges!r}"
    return replace(source, notes=(note, *source.notes))
