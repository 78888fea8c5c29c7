"""GraphML, GML and GEXF files, through networkx, as a node table and edges."""

import html
import io
import re
from collections import Counter
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from rcp_core.columns import listing
from rcp_core.errors import RcpError
from rcp_core.reading.files import File, parsing
from rcp_core.reading.tables import Table, of_frame

FORMATS = {".graphml": "GraphML", ".gml": "GML", ".gexf": "GEXF"}
NODE_ID = re.compile(rb"""<node\s(?:[^>]*?\s)?id=("[^"]*"|'[^']*')""")
GEPHI_DRAWING = ("r", "g", "b", "size", "x", "y", "z")


def read_markup(file: File) -> tuple[Table, np.ndarray, list[str]]:
    """The nodes with their ids first, (edges, 2) rows of that table, and what was ignored."""
    file.check("markup", len(file.data))
    for bound, tag in (("nodes", b"node"), ("edges", b"edge")):
        file.check(bound, sum(map(file.data.count, (b"<%s " % tag, b"%s [" % tag))))
    with parsing(file.name, FORMATS[file.suffix]):
        graph = _gml(file) if file.suffix == ".gml" else _xml(file)
    notes = _drop_undeclared(file, graph)
    defaults = graph.graph.get("node_default", {})
    records = [defaults | values for _, values in graph.nodes(data=True)]
    keys = dict.fromkeys(key for record in records for key in record)
    file.check("cells", len(records) * len(keys))
    frame = pd.DataFrame([_as_text(record) for record in records], dtype=object)
    if keys.keys() >= set(GEPHI_DRAWING[:3]):
        frame = frame.drop(columns=list(GEPHI_DRAWING), errors="ignore")
    frame.insert(0, "id", list(map(str, graph)), allow_duplicates=True)
    if file.suffix == ".gml" and "label" in frame and frame["label"].nunique() == len(frame):
        frame.insert(0, "label", frame.pop("label"))  # GML numbers its nodes, and names them here
    row_of = {node: row for row, node in enumerate(graph)}
    edges = np.array([(row_of[a], row_of[b]) for a, b in graph.edges()], dtype=np.int64)
    notes += ["Direction ignored: every edge joins its nodes both ways"] * graph.is_directed()
    if ignored := {key for *_, values in graph.edges(data=True) for key in values} - {"id"}:
        notes.append(f"Weights and other edge attributes ignored: {listing(sorted(ignored))}")
    return of_frame(file.name, frame), edges, notes


def _drop_undeclared(file: File, graph: Any) -> list[str]:
    """From XML, networkx makes up a node for any id that an edge names."""
    declared = {
        html.unescape(text[1:-1].decode(errors="replace")) for text in NODE_ID.findall(file.data)
    }
    edges = graph.number_of_edges()
    bare = [node for node, values in graph.nodes(data=True) if not values]
    graph.remove_nodes_from(set(bare) - declared if declared else ())
    dropped = edges - graph.number_of_edges()
    return [f"Edges to unknown nodes dropped: {dropped:,}"] * bool(dropped)


def _as_text(record: dict[str, Any]) -> dict[str, str]:
    """Nested values describe the drawing. NaN is how programs write a missing value."""
    return {
        key: str(value)
        for key, value in record.items()
        if not isinstance(value, dict | list) and value == value
    }


def _gml(file: File) -> Any:
    # networkx refuses a repeated edge unless the file calls itself a multigraph.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", file.data.decode("utf-8-sig"), count=1)
    return nx.parse_gml(text, label=None)


def _xml(file: File) -> Any:
    for spelled, count in Counter(NODE_ID.findall(file.data)).most_common(1):
        if count > 1:  # networkx would merge them without a word
            raise RcpError(f"{file.name} has the duplicate id {spelled[1:-1].decode()!r}.")
    if file.suffix == ".graphml":
        return nx.read_graphml(io.BytesIO(file.data))
    # GEXF's versions differ in nothing that is read here, and networkx knows only some by name.
    known = re.sub(rb"//(www\.)?gexf\.net/1\.\d(draft)?", b"//www.gexf.net/1.2draft", file.data)
    return nx.read_gexf(io.BytesIO(known))
