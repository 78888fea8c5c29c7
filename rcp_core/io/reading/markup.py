"""GraphML, GEXF, GML and node-link JSON, as a table of nodes and one of edges.

Only ids and attributes are wanted. networkx also checks drawings, types and directions, and so
refuses or misreads files as Gephi, yEd and igraph write them. rustworkx reads only GraphML, and
igraph is under the GPL. So the XML and JSON parsers' output is walked here.
"""

import html
import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import NUMBER, plain
from rcp_core.io.reading.files import File
from rcp_core.io.reading.sources import Source
from rcp_core.io.reading.tables import Table, of_records

Record = dict[str, Any]
ENDS = ("source", "target")
NESTS = ("attributes", "properties", "metadata")  # where JSON may keep a node's values
GEPHI_DRAWING = ("r", "g", "b", "size", "x", "y", "z")
GML_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]"]|[^\s\[\]"]+')
TYPES: dict[str | None, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.lower()],
}


def read_graphml(file: File) -> Source:
    """Read the first graph of a GraphML file, with the attributes of its nodes and edges."""
    root = _xml(file, "graphml")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}

    def entry(key: Element, text: str | None) -> Record:
        return {key.get("attr.name") or key.get("id", ""): _typed(text, key.get("attr.type"))}

    def values(element: Element) -> Record:
        found: Record = {}
        for data in element.iterfind("{*}data"):
            if not len(data):
                name = data.get("key", "")
                found |= entry(keys.get(name, Element("", id=name)), data.text)
            elif (title := data.find(".//{*}NodeLabel")) is not None:  # the rest is yEd's drawing
                found.setdefault("label", title.text)
        return found

    defaults: Record = {}
    for key in keys.values():
        if key.get("for", "all") in ("node", "all") and (text := key.findtext("{*}default")):
            defaults |= entry(key, text)
    graph = root.findall("{*}graph")[0]
    nodes = [(one.get("id"), defaults | values(one)) for one in graph.iterfind(".//{*}node")]
    edges = [_ends(one) | values(one) | _ends(one) for one in graph.iterfind(".//{*}edge")]
    return source_of(file, nodes, edges)


def read_gexf(file: File) -> Source:
    """Read a GEXF file. An attribute that changes with time gives its first and its last value."""
    root = _xml(file, "gexf")
    keys = {key.get("id"): key for key in root.iterfind(".//{*}attributes[@class='node']/*")}
    by_position = {str(at): key for at, key in enumerate(keys.values())}
    firsts, changing = list[Record](), set[str]()

    def entry(key: Element, text: str | None) -> Record:
        return {key.get("title") or key.get("id", ""): _typed(text, key.get("type"))}

    def key_of(value: Element) -> Element:
        """Find a value's attribute. Some programs give its position in place of its id."""
        name = value.get("for") or value.get("id", "")
        return keys.get(name, by_position.get(name, Element("", id=name)))

    def values(node: Element) -> Record:
        """Return a node's last values, and record its first ones and which of them change."""
        first: Record = {}
        last: Record = {}
        for one in sorted(node.iterfind("{*}attvalues/{*}attvalue"), key=_start):
            last |= (found := entry(key_of(one), one.get("value")))
            first = found | first
        changing.update(name for name in last if str(first[name]) != str(last[name]))
        firsts.append(first)
        own = [key for key in ("start", "end", "label", "pid") if node.get(key) and key not in last]
        return last | {key: node.get(key) for key in own}

    defaults: Record = {}
    for key in keys.values():
        if text := key.findtext("{*}default"):
            defaults |= entry(key, text)
    nodes = [(one.get("id"), defaults | values(one)) for one in root.iterfind(".//{*}node")]
    for (_, record), first in zip(nodes, firsts, strict=True):
        for name in sorted(changing & record.keys()):
            record[f"{name} (first)"] = first.get(name, record[name])
            record[f"{name} (last)"] = record.pop(name)
    edges = [_ends(one, "weight") for one in root.iterfind(".//{*}edge")]
    return source_of(file, nodes, edges)


def _start(value: Element) -> tuple[float, str]:
    """Return when a GEXF value starts to hold, as a number or as a date that sorts as text."""
    text = value.get("start") or value.get("startopen") or value.get("timestamp") or ""
    number = _typed(text, "float")
    return (number, "") if isinstance(number, float) else (-math.inf, text)


def _xml(file: File, tag: str) -> Element:
    _check_size(file, b"<node ", b"<edge ")
    root = ElementTree.fromstring(file.data)
    if (found := root.tag.rpartition("}")[2]) != tag:
        raise ValueError(f"it starts with <{found}>")
    return root


def _ends(edge: Element, *others: str) -> Record:
    return {key: edge.get(key) for key in (*ENDS, *(edge.attrib.keys() & others))}


def _typed(text: str | None, kind: str | None) -> Any:
    """Convert the text to its declared type. If it is not of that type, it stays text."""
    with suppress(KeyError, ValueError):
        return TYPES[kind]((text or "").strip())
    return text


def read_gml(file: File) -> Source:
    """Read a GML file. If every node has a label of its own, the labels are the ids."""
    _check_size(file, b"node [", b"edge [")
    opened: list[dict[str, list[Any]]] = [{}]
    tokens = (one[0] for one in GML_TOKEN.finditer(file.text().read()) if one[0][0] != "#")
    for key in tokens:
        if key == "]":
            opened.pop()
            continue
        if (token := next(tokens, "]")) in ("]", '"') or key[0] in '["':
            raise ValueError(f"{key[:40]} is not a key with a value")
        value = {} if token == "[" else _gml_value(token)
        opened[-1].setdefault(key, []).append(value)
        if token == "[":
            opened.append(value)
    if len(opened) != 1 or len(opened[0].get("graph", ())) != 1:
        raise ValueError("it must hold one graph [ … ]")
    graph = opened[0]["graph"][0]
    nodes, edges = ([*map(_gml_record, graph.get(kind, ()))] for kind in ("node", "edge"))
    source = source_of(file, [(node.pop("id", None), node) for node in nodes], edges)
    titles = source.nodes.columns.get("label")
    if titles and len(titles.values) == len(nodes):  # GML numbers its nodes, and names them here
        return replace(source, stated={"id_column": "label"})
    return source


def _gml_value(token: str) -> Any:
    if token[0] == '"':
        return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), token[1:-1])
    return _typed(token, "int" if token.lstrip("+-").isdecimal() else "float")


def _gml_record(block: Mapping[str, list[Any]]) -> Record:
    """Return a block's value for each key, or a list of them if the key is repeated."""
    record = {}
    for key, values in block.items():
        items = values[1:] if values[0] == "_networkx_list_start" else values
        record[key] = values[0] if len(values) == 1 else items
    return record


def read_node_link(file: File) -> Source:
    """Read node-link JSON, as networkx, D3, Cytoscape and Graphology write it."""
    file.check("markup", len(file.data))
    graph = json.load(file.text())
    graph = graph.get("elements", graph) if isinstance(graph, dict) else {}
    if "nodes" not in graph or not graph.keys() & {"links", "edges"}:
        raise RcpError(
            f"{file.name} is not node-link JSON: it needs 'nodes', and 'links' or 'edges'."
        )
    listed = graph["nodes"].items() if isinstance(graph["nodes"], dict) else graph["nodes"]
    nodes = [_json_record(one, "id") for one in listed]
    edges = [_json_record(one, *ENDS) for one in graph.get("links") or graph.get("edges", [])]
    keys = [key for key in ("id", "name", "key") if all(key in node for node in nodes)]
    for edge in edges:
        for end, other in zip(ENDS, ("from", "to"), strict=True):
            node = edge.pop(end if end in edge else other, None)
            is_whole = isinstance(node, dict) and keys  # after D3's layout
            edge[end] = node.get(keys[0]) if is_whole else node
    ends = {str(edge[end]): edge[end] for edge in edges for end in ENDS}
    used = (key for key in keys if ends.keys() <= {str(node[key]) for node in nodes})
    key = next(used, keys[0] if keys else None)
    ids = [node.pop(key) for node in nodes] if key else list(range(len(nodes)))
    positions = all(type(end) is int and 0 <= end < len(ids) for end in ends.values())
    if positions and not ends.keys() <= set(map(str, ids)):
        edges = [edge | {end: ids[edge[end]] for end in ENDS} for edge in edges]
    return source_of(file, list(zip(ids, nodes, strict=True)), edges)


def _json_record(item: Any, *first: str) -> Record:
    """Flatten a node or an edge into one record. If it is a list, `first` names its first items."""
    if not isinstance(item, dict):
        cells = item if isinstance(item, list | tuple) else [item]
        rest = cells[len(first)] if len(cells) > len(first) else {}
        further = _json_record(rest) if isinstance(rest, dict) else {"weight": rest}
        return further | dict(zip(first, cells, strict=False))
    if isinstance(item.get("data"), dict):  # the rest is Cytoscape's drawing
        return {name: item[name] for name in item.keys() & {"id", *ENDS}} | item["data"]
    inner = [item[name] for name in NESTS if isinstance(item.get(name), dict)]
    return {
        name: value for one in (*inner, item) for name, value in one.items() if value not in inner
    }


def _check_size(file: File, node: bytes, edge: bytes) -> None:
    file.check("markup", len(file.data))
    file.check("nodes", file.data.count(node))
    file.check("edges", file.data.count(edge))


def source_of(file: File, nodes: list[tuple[Any, Record]], edges: list[Record]) -> Source:
    """Make the tables of nodes and edges, leaving out what only describes the drawing."""
    if not nodes:
        raise RcpError(f"{file.name} has no nodes.")
    ids = of_records(file, [{"id": _text(node)} for node, _ in nodes], "nodes").columns["id"]
    records = [{"": None} | {k: v for k, v in values.items() if _is_data(v)} for _, values in nodes]
    columns = list(of_records(file, records, "nodes").columns.values())[1:]
    drawn = GEPHI_DRAWING if {one.name for one in columns} >= set(GEPHI_DRAWING[:3]) else ()
    kept = [one for one in columns if one.name not in drawn]
    kept = [one for one in kept if not (plain(one.name) == "pos" and one.width)]
    records = [
        dict.fromkeys(ENDS) | {k: _text(v) for k, v in one.items() if k != "id"} for one in edges
    ]
    node_table = Table.of(file.name, [ids, *kept])
    edge_table = of_records(file, records, "edges") if edges else None
    return Source(file, node_table, edge_table, key="id", stated={"id_column": "id"})


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _is_data(value: Any) -> bool:
    if isinstance(value, list):
        return all(
            isinstance(one, int | float | None) or NUMBER.fullmatch(str(one)) for one in value
        )
    return not isinstance(value, dict) and value == value  # NaN is a missing value
