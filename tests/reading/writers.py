"""One graph, and a writer for each format and spelling. Each returns `read_graph`'s arguments."""

import gzip
import json
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy import io, sparse


@dataclass
class Garden:
    labels: np.ndarray  # -1 is unknown
    vectors: np.ndarray
    pairs: np.ndarray

    @classmethod
    def random(cls, seed, count=24):
        random = np.random.default_rng(seed)
        labels = np.r_[0:3, random.integers(-1, 3, count - 3)]
        ring = np.column_stack([np.arange(count), np.roll(np.arange(count), 1)])
        pairs = np.vstack([ring, random.integers(count, size=(count, 2))])
        return cls(labels, random.normal(size=(count, 4)).round(3), pairs)

    def nodes(self, spell=list, ids=None):
        kinds = np.array(["fern", "moss", "reed", None])[self.labels]
        cells = [spell(row) for row in self.vectors.tolist()]
        return pd.DataFrame({"id": self.ids(ids), "class": kinds, "x": cells})

    def ids(self, ids=None):
        return np.arange(len(self.labels)) if ids is None else ids(np.arange(len(self.labels)))

    def edges(self, ids=None):
        return pd.DataFrame(self.ids(ids)[self.pairs], columns=["source", "target"])

    def matrix(self):
        entries = np.ones(len(self.pairs)), tuple(self.pairs.T)
        return sparse.csr_array(entries, shape=(len(self.labels),) * 2)

    def network(self, spell=list):
        graph = nx.MultiGraph()
        for node in self.nodes(spell).to_dict("records"):
            graph.add_node(node.pop("id"), **{k: v for k, v in node.items() if v == v and v})
        graph.add_edges_from(self.pairs.tolist())
        return graph


def named(numbers):
    return np.char.add("p", numbers.astype(str))


def long(numbers):
    return numbers + 2**60


def spaced(row):
    return " ".join(map(str, row))


def csv(frame, **details):
    return frame.to_csv(index=False, **details)


def put(path, content):
    """`content` is text, bytes, or a function that writes to a path."""
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, hidden=(), **sheets):
    with pd.ExcelWriter(path) as book:
        for title, frame in sheets.items():
            frame.to_excel(book, sheet_name=title, index=False)
        for title in hidden:
            book.sheets[title].sheet_state = "hidden"
    return path


def ogb(garden, folder, parts=None, years=None, names=None):
    """As OGB's io/README.md and its NodePropPredDataset describe a dataset's folder."""
    tables = {
        "raw/edge": garden.pairs,
        "raw/node-feat": garden.vectors,
        "raw/node-label": np.where(garden.labels < 0, np.nan, garden.labels),
        "raw/num-node-list": [len(garden.labels)],
        "raw/num-edge-list": [len(garden.pairs)],
        **({} if years is None else {"raw/node_year": years}),
        **{f"split/time/{part}": nodes for part, nodes in (parts or {}).items()},
    }
    for name, values in tables.items():
        (path := folder / f"{name}.csv.gz").parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(values).to_csv(path, header=False, index=False)
    if names:
        (folder / "mapping").mkdir()
        titles = pd.Series(names, name="arxiv category").rename_axis("label idx")
        titles.to_csv(folder / "mapping/labelidx2arxivcategeory.csv.gz")
    return folder


def _pair(nodes=None, edges=None, node_end="csv", edge_end="csv", ids=None, **options):
    def write(garden, folder):
        node_file = nodes(garden) if nodes else csv(garden.nodes(ids=ids))
        edge_file = edges(garden) if edges else csv(garden.edges(ids))
        return {
            "nodes": put(folder / f"nodes.{node_end}", node_file),
            "edges": put(folder / f"edges.{edge_end}", edge_file),
            **options,
        }

    return write


def _whole(ending, write):
    return lambda g, folder: {"graph": put(folder / f"g.{ending}", lambda path: write(g, path))}


def _node_link(garden, positions):
    nodes = json.loads(garden.nodes(ids=named).to_json(orient="records"))
    links = garden.edges(None if positions else named).to_dict("records")
    return json.dumps({"nodes": nodes, "links" if positions else "edges": links})


def _pajek(garden, names):
    vertices = [f'{at + 1} "{name}"' for at, name in enumerate(garden.ids(named))] * names
    arcs, edges = ([f"{a} {b} 1" for a, b in half + 1] for half in np.array_split(garden.pairs, 2))
    return "\n".join(
        [f"*Vertices {len(garden.labels)}", *vertices, "*Arcs", *arcs, "*Edges", *edges]
    )


def _cytoscape(garden):
    names = [f"{a} (is (near)) {b}" for a, b in garden.ids(named)[garden.pairs]]
    return csv(pd.DataFrame({"interaction": "is (near)", "name": names}).reset_index(names="SUID"))


def _dense(garden, ids=None):
    return pd.DataFrame(garden.matrix().toarray(), garden.ids(ids), garden.ids(ids))


def _mat(garden, path, **details):
    groups = sparse.csc_array(np.eye(4)[garden.labels][:, :3])
    arrays = {"network": garden.matrix(), "group": groups, "Attributes": garden.vectors}
    io.savemat(path, arrays, **details)


def _columns(garden):
    return garden.nodes().drop(columns="x").join(pd.DataFrame(garden.vectors).add_prefix("f"))


def _for_r(frame):
    return frame.to_csv(sep=" ", index_label=False, quoting=2, na_rep="NA")


WRITERS = {
    "JSON in cells": _pair(),
    "a column each": _pair(lambda g: csv(_columns(g))),
    "commas in cells": _pair(lambda g: csv(g.nodes(lambda row: str(row)[1:-1]), sep="\t")),
    "quoted numbers in cells": _pair(lambda g: csv(g.nodes(lambda row: list(map(str, row))))),
    "spaces in cells": _pair(lambda g: csv(g.nodes(spaced))),
    "NumPy's print in cells": _pair(lambda g: csv(g.nodes(np.array))),
    "gzip": _pair(lambda g: gzip.compress(csv(g.nodes()).encode()), node_end="csv.gz"),
    "UTF-16": _pair(lambda g: csv(g.nodes()).encode("utf-16"), encoding="utf-16,utf-8"),
    "a mark": _pair(lambda g: csv(g.nodes(), na_rep="?"), unknown="?"),
    "ids by row": _pair(lambda g: csv(g.nodes().drop(columns="id"))),
    "ids by row from 1": _pair(
        lambda g: csv(g.nodes().drop(columns="id")), lambda g: csv(g.edges() + 1)
    ),
    "float ends": _pair(edges=lambda g: csv(g.edges().astype({"target": float}))),
    "savetxt": _pair(edges=lambda g: lambda path: np.savetxt(path, g.pairs), edge_end="txt"),
    "1e+05": _pair(
        edges=lambda g: csv(g.edges() + 99_990).replace("100000", "1e+05"), ids=lambda n: n + 99_990
    ),
    "ends of one name": _pair(
        edges=lambda g: csv(g.edges(named), header=["plant"] * 2, sep="\t"), ids=named
    ),
    "R": _pair(
        lambda g: _for_r(_columns(g).set_index(g.ids(named)).drop(columns="id")),
        lambda g: _for_r(g.edges(named).rename(lambda row: str(row + 1))),
        unknown="NA",
    ),
    "Neo4j": _pair(
        lambda g: csv(
            g.nodes(lambda row: ";".join(map(str, row))).assign(kind="Plant"),
            header=["plantId:ID(Plant)", "kind", "x:float[]", ":LABEL"],
        ),
        lambda g: csv(g.edges().assign(t="NEAR"), header=[":START_ID(Plant)", ":END_ID", ":TYPE"]),
    ),
    "Cytoscape": _pair(edges=_cytoscape, ids=named),
    "Parquet with 19 digits and a null": _pair(
        lambda g: g.nodes(ids=long).to_parquet(compression="gzip"),
        lambda g: g.edges(long).astype("Int64").reindex(range(len(g.pairs) + 1)).to_parquet(),
        "parquet.gzip",
        "parquet",
    ),
    "two rows": _pair(edges=lambda g: csv(g.edges().T, header=False)),
    "two rows, numbered": _pair(edges=lambda g: csv(g.edges().T)),
    "two rows of names": _pair(edges=lambda g: csv(g.edges(named).T, header=False), ids=named),
    "two rows in npy": _pair(edges=lambda g: lambda path: np.save(path, g.pairs.T), edge_end="npy"),
    "a bare matrix": _pair(edges=lambda g: csv(_dense(g), header=False), ids=named),
    "a numbered matrix": _pair(edges=lambda g: csv(_dense(g))),
    "a named matrix": _pair(edges=lambda g: _dense(g, named)[::-1].to_csv(), ids=named),
    "a matrix in capitals, with a remark": _pair(
        edges=lambda g: _dense(g, named).rename(columns=str.upper).assign(by="me").to_csv(),
        ids=named,
    ),
    "Matrix Market": _pair(
        edges=lambda g: lambda path: io.mmwrite(path, g.matrix()),
        edge_end="mtx",
        ids=lambda numbers: numbers + 1,
    ),
    "Pajek": _pair(edges=lambda g: _pajek(g, True), edge_end="net", ids=named),
    "Pajek with no names": _pair(edges=lambda g: _pajek(g, False), edge_end="txt"),
    "workbook": _whole("xlsx", lambda g, path: workbook(path, a=g.nodes(str), b=g.edges())),
    "workbook, edges first": _whole(
        "xlsx",
        lambda g, path: workbook(
            path,
            ["old"],
            old=g.nodes(str)[::-1],
            about=pd.DataFrame({"Remarks": ["Counted in May"]}),
            a=g.edges(named),
            b=g.nodes(str, named),
        ),
    ),
    "GraphML": _whole("graphml", lambda g, path: nx.write_graphml(g.network(spaced), path)),
    "GEXF": _whole("gexf", lambda g, path: nx.write_gexf(g.network(str), path)),
    "GML": _whole("gml", lambda g, path: nx.write_gml(g.network(), path)),
    "JSON": _whole("json", lambda g, path: put(path, _node_link(g, False))),
    "JSON by position": _whole("json", lambda g, path: put(path, _node_link(g, True))),
    "npz": _whole(
        "npz",
        lambda g, path: np.savez(
            path, edges=g.pairs, node_labels=g.labels, node_features=g.vectors
        ),
    ),
    "PyG's npz": _whole(
        "npz",
        lambda g, path: np.savez(path, edge_index=g.pairs.T, y=g.labels[:, None], x=g.vectors),
    ),
    "mat": _whole("mat", _mat),
    "compressed mat": _whole("mat", lambda g, path: _mat(g, path, do_compression=True)),
    "OGB": lambda garden, folder: {"graph": ogb(garden, folder / "ogbn_garden")},
}
