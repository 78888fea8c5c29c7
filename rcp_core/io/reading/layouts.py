"""Edges that are not written as a row each, with a column for either end."""

import io
import re
import shlex
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, Column, folded, plain
from rcp_core.io.reading.files import File, parsing
from rcp_core.io.reading.header import ENDPOINT_NAMES, is_one_of_a_series
from rcp_core.io.reading.linking import counts_rows
from rcp_core.io.reading.tables import Table

NARROWEST = 5  # a table with fewer columns is a list of edges, whatever its shape
WIDEST = 20  # nor is one with more a list, unless it has still more rows
PAJEK = re.compile(rb"\W*(%.*\s+)*\*(network|vertices)\s", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Links:
    """Edges between nodes that their file knows only by position."""

    name: str
    pairs: np.ndarray  # (edges, 2), from 0
    nodes: int

    def among(self, nodes: Table) -> tuple[np.ndarray, str]:
        """Return the edges as rows of the node table, and a note on how they were matched."""
        if self.nodes != len(nodes.rows):
            raise RcpError(
                f"{self.name} is a matrix of {self.nodes:,} nodes with no names, and {nodes.name} "
                f"has {len(nodes.rows):,} rows. Give a row for each, in the same order."
            )
        counters = [one for one in nodes.columns.values() if counts_rows(one)]
        ids = max(counters, key=lambda one: not one.name.startswith("Unnamed"), default=None)
        order = np.argsort(ids.spread(ids.numbers, 0)) if ids else np.arange(self.nodes)
        by = f"the rising ids in {ids.name!r}" if ids else f"the rows of {nodes.name}"
        return order[self.pairs], f"The nodes of {self.name} have no names, so they follow {by}"


def read_edge_file(file: File) -> Table | Links | None:
    """Read a Matrix Market or Pajek file, known by its ending or first line. Else return None."""
    head = file.content[:2000] if isinstance(file.content, bytes) else b""
    if file.suffix == ".mtx" or head.startswith(b"%%MatrixMarket"):
        with parsing(file.name, "Matrix Market"):
            return _matrix_market(file)
    if file.suffix in (".net", ".paj") or PAJEK.match(head):
        with parsing(file.name, "Pajek", file.encoding):
            return _pajek(file)
    return None


def _matrix_market(file: File) -> Links:
    from scipy.io import mminfo, mmread

    data = file.data + b"\n"
    rows, columns, entries, *_ = mminfo(io.BytesIO(data))
    file.check("nodes", max(rows, columns))
    file.check("edges", entries)
    if rows != columns:
        raise RcpError(f"{file.name} has {rows:,} rows and {columns:,} columns; it must be square.")
    matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    return Links(file.name, np.column_stack(matrix.nonzero()), rows)


def _pajek(file: File) -> Table | Links:
    """Parse Pajek by hand: networkx misreads lists, and needs vertex lines that igraph omits."""
    file.check("markup", len(file.data))
    section, nodes, row, names, pairs = "", 0, 0, {}, []
    for line in file.text():
        if not (words := line.split()) or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            file.check("nodes", nodes := int(words[1]) if section == "*vertices" else nodes)
        elif section == "*vertices" and len(words) > 1:
            names[int(words[0])] = shlex.split(line)[1] if words[1][0] == '"' else words[1]
        elif section in ("*edges", "*arcs"):
            pairs.append((int(words[0]), int(words[1])))
        elif section in ("*edgeslist", "*arcslist"):
            pairs += [(int(words[0]), abs(int(word))) for word in words[1:]]
        elif section == "*matrix":
            row += 1
            pairs += [(row, at) for at, word in enumerate(words, 1) if float(word)]
    file.check("edges", len(pairs))
    ends = np.array(pairs, np.int64).reshape(-1, 2) - 1
    if not pairs or not 0 <= ends.min() <= ends.max() < nodes:
        raise RcpError(
            f"{file.name} needs edges between its vertices, which run from 1 to {nodes}."
        )
    if len(set(names.values())) < nodes:
        return Links(file.name, ends, nodes)
    labels = np.array([names[number + 1] for number in range(nodes)], object)
    return _listed(file.name, *labels[ends.T])


def as_edge_list(table: Table) -> Table | Links:
    """Convert Cytoscape's table, PyG's two rows or an adjacency matrix to a list of edges.

    Any other table is returned as it is.
    """
    if len(_named_ends(table)) > 1:
        return table
    rows, columns = len(table.rows), len(table.columns)
    if (found := _cytoscape(table)) or columns < max(NARROWEST, rows - 2):
        return found or table
    if other := _two_rows(table) or _named_matrix(table) or _bare_matrix(table):
        return other
    if columns > WIDEST:
        raise RcpError(
            f"{table.name} has {rows:,} rows and {columns:,} columns, so it is no list of edges. "
            "An adjacency matrix must be square, and hold only numbers."
        )
    return table


def _named_ends(table: Table) -> list[str]:
    """Return the columns that are named like an edge's ends, such as `source` and `target`."""
    names = [name for name in table.columns if plain(name) in ENDPOINT_NAMES and len(name) > 1]
    return [name for name in names if not is_one_of_a_series(name, table.columns)]


def nodes_and_edges(table: Table) -> tuple[Table, Table] | None:
    """Split a table in which each row is a node or an edge, as Neo4j exports it, or return None."""
    ends = [table.columns[name].codes != BLANK for name in _named_ends(table)]
    if len(ends) != 2 or (ends[0] != ends[1]).any() or ends[0].all() or not ends[0].any():
        return None
    nodes, edges = (table.take(np.flatnonzero(ends[0] == is_edge)) for is_edge in (False, True))
    return _without_blank_columns(nodes), _without_blank_columns(edges)


def _without_blank_columns(table: Table) -> Table:
    return replace(table, columns={name: one for name, one in table.columns.items() if one.filled})


def _cytoscape(table: Table) -> Table | None:
    """Read Cytoscape's table, which names each edge `source (interaction) target`."""
    names = table.columns.get("shared name") or table.columns.get("name")
    if not names or not (kinds := table.columns.get("interaction")):
        return None
    rows = zip(names.texts(), kinds.texts(), strict=True)
    parts = np.array([name.partition(f" ({kind}) ") for name, kind in rows], object)
    return _listed(table.name, parts[:, 0], parts[:, 2]) if parts[:, 1].any() else None


def _two_rows(table: Table) -> Table | None:
    """Read a table with the sources in one row and the targets in the next, as PyG keeps them."""
    columns = [one for name, one in table.columns.items() if name != "Unnamed: 0"]
    if len(table.rows) - _is_numbered(table) != 2 or len(columns) < NARROWEST:
        return None
    return _listed(table.name, *np.column_stack([column.texts()[-2:] for column in columns]))


def _named_matrix(table: Table) -> Table | None:
    """Read an adjacency matrix in which one column repeats the names of the header."""
    named = dict(zip(folded(table.columns), table.columns.values(), strict=True))
    for column in table.columns.values() if table.headed is not False else ():
        if len(column.values) == len(table.rows) > 2 and named.keys() >= set(folded(column.values)):
            ids = column.texts()
            pairs = _entries([named[name] for name in folded(ids)])
            return None if pairs is None else _listed(table.name, *ids[pairs.T])
    return None


def _bare_matrix(table: Table) -> Table | Links | None:
    """Read an adjacency matrix whose columns are in the order of its rows.

    R respells the names in the header, so the names beside the rows are preferred.
    """
    columns = list(table.columns.values())
    ids = columns.pop(0).texts() if len(columns) == len(table.rows) + 1 else None
    above = len(table.rows) - len(columns)
    if above not in (0, _is_numbered(table)) or (pairs := _entries(columns, above)) is None:
        return None
    if ids is None and (table.headed is False or columns[0].name in ("V1", "X1")):
        return Links(table.name, pairs, len(columns))
    ids = np.array(list(table.columns), object) if ids is None else ids
    return _listed(table.name, *ids[pairs.T])


def _entries(columns: list[Column], above: int = 0) -> np.ndarray | None:
    """Return (row, column) of each cell that is neither 0 nor blank. None if any holds text."""
    if any(one.words.any() for one in columns):
        return None
    weights = np.column_stack([one.spread(one.numbers, 0)[above:] for one in columns])
    return np.argwhere(np.nan_to_num(weights))


def _is_numbered(table: Table) -> bool:
    """Whether its first row is pandas' numbers for the columns."""
    first = [column.texts()[0] for column in table.columns.values()]
    return len(table.rows) > 2 and first == [str(at) for at in range(len(first))]


def _listed(name: str, sources: np.ndarray, targets: np.ndarray) -> Table:
    return Table.of(name, [Column.of("source", sources), Column.of("target", targets)])
