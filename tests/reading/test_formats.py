import dataclasses
import gzip
import io
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from rcp_core import RcpError, read_graph
from rcp_core.io import reading
from rcp_core.io.reading.limits import Limits
from tests.samples import AWKWARD, save, tables

TEXTS = st.one_of(
    st.sampled_from([*AWKWARD, "007", "7", "7.0", "NA", "None", "null", 'a "b"', "a,b", "a;b"]),
    st.text("abzéß中1 -_.&", min_size=1, max_size=6).filter(lambda text: text == text.strip()),
)
TABLE_WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
GRAPH_WRITERS = {
    "graphml": nx.write_graphml,
    "graphml.gz": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
}


@st.composite
def graphs(draw, texts=TEXTS):
    ids = draw(st.lists(texts, min_size=4, max_size=12, unique=True))
    classes = draw(st.lists(texts, min_size=2, max_size=3, unique=True))
    others = [draw(st.sampled_from([*classes, None])) for _ in ids[len(classes) :]]
    graph = nx.Graph()
    for node, kind in zip(ids, classes + others, strict=True):
        graph.add_node(node, **({"kind": kind} if kind else {}))
    pairs = st.lists(st.sampled_from(ids), min_size=2, max_size=2, unique=True)
    graph.add_edges_from(draw(st.lists(pairs, min_size=1, max_size=20)))
    return graph


def assert_same(read, graph):
    assert read.node_ids.tolist() == list(graph)
    classes = [[*read.class_names, None][label] for label in read.labels]
    assert classes == [kind for _, kind in graph.nodes(data="kind")]
    np.testing.assert_array_equal(read.adjacency.toarray(), nx.to_numpy_array(graph))


@pytest.mark.parametrize("ending", TABLE_WRITERS)
@settings(max_examples=25)
@given(data=st.data())
def test_tables_round_trip(ending, data):
    # Excel would store =1+1 as a formula, which is then no longer the text.
    graph = data.draw(graphs(TEXTS.filter(lambda text: ending != "xlsx" or text[0] != "=")))
    frames = {
        "nodes": pd.DataFrame(list(graph.nodes(data="kind")), columns=["id", "class"]),
        "edges": pd.DataFrame(list(graph.edges), columns=["source", "target"]),
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.{ending}") for name in frames}
        for name, frame in frames.items():
            TABLE_WRITERS[ending](frame, paths[name])
        assert_same(read_graph(**paths, id_column="id", label_column="class", unknown=""), graph)


@pytest.mark.parametrize("ending", GRAPH_WRITERS)
@settings(max_examples=25)
@given(graph=graphs())
def test_graph_files_round_trip(ending, graph):
    with tempfile.TemporaryDirectory() as folder:
        GRAPH_WRITERS[ending](graph, path := f"{folder}/graph.{ending}")
        assert_same(read_graph(path, label_column="kind", unknown=""), graph)


@pytest.mark.parametrize("listed", [True, False], ids=["edge list", "sparse matrices"])
@settings(max_examples=25)
@given(graph=graphs())
def test_npz_round_trips(listed, graph):
    graph = nx.convert_node_labels_to_integers(graph)
    labels = np.array([kind or "" for _, kind in graph.nodes(data="kind")])
    features, parts = np.eye(len(graph))[::-1], ("data", "indices", "indptr", "shape")
    matrices = {"adj": nx.to_scipy_sparse_array(graph), "attr": sparse.csr_array(features)}
    arrays = {f"{key}_{part}": getattr(matrices[key], part) for key in matrices for part in parts}
    arrays["labels"] = labels
    if listed:
        arrays = {"edges": list(graph.edges), "node_labels": labels, "node_features": features}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/graph.npz", **arrays)
        read = read_graph(f"{folder}/graph.npz", unknown="")
    assert_same(read, nx.relabel_nodes(graph, str))
    np.testing.assert_array_equal(read.features.toarray(), features)


def karate(ending):
    GRAPH_WRITERS[ending](nx.karate_club_graph(), file := io.BytesIO())
    return file.getvalue()


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


TINY = {"edges": [[0, 1]], "node_labels": [0, 1]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *((f"a.{end}", karate(end)[:-200], "may be cut off") for end in ("graphml", "gml", "gexf")),
        ("a.gexf", karate("graphml"), "cannot be read as GEXF"),
        ("a.graphml", karate("graphml").replace(b'node id="2"', b'node id="1"'), "duplicate id"),
        ("a.csv", b"a,b\n1,2\n", "come as a pair"),
        ("a.npz", npz(**TINY)[:-30], "may be cut off"),
        ("a.npz", npz(x=[1]), "It has 'x'"),
        ("a.npz", npz(edges=[[0, 1]], node_labels=np.array([0, "a"], object)), "as a pickle"),
        ("a.npz", npz(**TINY, node_features=[[1], [np.inf]]), "must be finite"),
        ("a.npz", npz(edges=[[0, 2]], node_labels=[0, 1]), "ends outside the nodes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_graph_file_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RcpError, match=message):
        read_graph(tmp_path / name)


def test_gexf_as_gephi_saves_it(tmp_path):
    newer = karate("gexf").replace(b"http://www.gexf.net/1.2draft", b"http://gexf.net/1.3")
    (tmp_path / "a.gexf").write_bytes(newer)
    assert read_graph(tmp_path / "a.gexf").class_names == ("Mr. Hi", "Officer")


@pytest.mark.parametrize(
    ("bound", "exact"),
    [("nodes", 90), ("edges", 270), ("classes", 3), ("scores", 270), ("cells", 542)],
)
def test_a_limit_takes_what_it_says_and_no_more(tmp_path, monkeypatch, bound, exact):
    paths = save(tmp_path, **dict(zip(("nodes", "edges"), tables(), strict=True)))
    monkeypatch.setattr(reading, "COMMAND_LINE", Limits(**{bound: exact}))
    assert read_graph(**paths).num_nodes == 90
    monkeypatch.setattr(reading, "COMMAND_LINE", Limits(**{bound: exact - 1}))
    with pytest.raises(RcpError, match=f"more than {exact - 1} "):
        read_graph(**paths)


@pytest.mark.parametrize("name", ["a.gml.gz", "a.npz"])
def test_a_small_file_that_unpacks_to_a_large_one_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(
        reading, "COMMAND_LINE", dataclasses.replace(Limits(), unpacked=50_000, arrays=50_000)
    )
    (tmp_path / "a.gml.gz").write_bytes(gzip.compress(b" " * 10**6))
    np.savez_compressed(tmp_path / "a.npz", **TINY, node_features=np.zeros((2, 10**5)))
    with pytest.raises(RcpError, match="more than 50,000 bytes"):
        read_graph(tmp_path / name)


@pytest.mark.parametrize("ending", ["graphml", "gexf"])
def test_an_edge_to_a_node_that_is_not_declared_is_dropped_and_counted(tmp_path, ending):
    (path := tmp_path / f"a.{ending}").write_bytes(
        karate(ending).replace(b'target="2"', b'target="x"')
    )
    graph = read_graph(path)
    assert (graph.num_nodes, graph.num_edges) == (34, 76)
    assert "nodes dropped: 2, such as 'x'" in "".join(graph.notes)
