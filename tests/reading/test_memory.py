"""Data in memory gives what its files would, and is left as it was."""

import copy
import io
import json
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from torch_geometric.data import Data, HeteroData

import rcp_core
from rcp_core import Graph, RcpError, Settings, fit, read_graph, read_model, set_matrix
from rcp_core.io.reading import as_graph, memory
from rcp_core.io.reading.limits import Limits
from tests.samples import AWKWARD, model_table, save, tables

BRIEF = Settings(method="base", epochs=3)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def world(seed, count=60, classes=3):
    random = np.random.default_rng(seed)
    labels = np.where(random.random(count) < 0.15, -1, np.arange(count) % classes)
    features = (random.integers(-20, 20, (count, 4)) / 4).astype(np.float32)
    return features, labels, random.integers(count, size=(3 * count, 2))


def as_pyg(features, labels, ends, **more):
    return Data(torch.tensor(features), torch.tensor(ends.T), y=torch.tensor(labels), **more)


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(50, 90), st.integers(2, 4), st.booleans())
def test_every_route_gives_the_same_graph_and_sets_and_changes_nothing(
    seed, count, classes, is_wide
):
    features, labels, ends = world(seed, count, classes)
    known = pd.array(labels, "Int64")
    known[labels < 0] = pd.NA
    nodes = pd.DataFrame({"id": range(count), "x": list(features), "class": known})
    edges = pd.DataFrame(ends, columns=["source", "target"])
    network = nx.MultiGraph()
    for node, label in enumerate(labels):
        network.add_node(node, x=features[node], **({"class": label} if label >= 0 else {}))
    network.add_edges_from(ends.tolist())
    data = as_pyg(features, labels, ends)
    matrix = sparse.coo_array((np.ones(len(ends)), ends.T), (count, count))
    before = copy.deepcopy((nodes, edges, data, network))
    with tempfile.TemporaryDirectory() as folder:
        written = nodes.assign(x=[json.dumps(row) for row in features.tolist()])
        from_files = read_graph(**save(Path(folder), nodes=written, edges=edges))
    others = (edges, data.edge_index if is_wide else ends, matrix, data)
    routes = [data, network, read_graph(data), *(read_graph(nodes=nodes, edges=e) for e in others)]
    expected = fit(from_files, BRIEF).predict(from_files)
    for route in routes:
        assert as_graph(route).fingerprint == from_files.fingerprint
        sets = fit(route, BRIEF).predict(route)
        assert sets["node"].tolist() == list(range(count))
        pd.testing.assert_frame_equal(sets.drop(columns="node"), expected.drop(columns="node"))
    pd.testing.assert_frame_equal(nodes, before[0])
    pd.testing.assert_frame_equal(edges, before[1])
    assert all(torch.equal(data[key], before[2][key]) for key in data.to_dict())
    assert str(network.nodes(data=True)) == str(before[3].nodes(data=True))
    assert data.x.numpy().flags.writeable


def test_a_table_of_mixed_types_reads_as_its_csv_and_later_changes_do_not_reach_it(tmp_path):
    nodes, edges = tables()
    nodes = nodes.assign(age=pd.array([None, 3, 5] * 30, "Int64"), fine=[True, False] * 45)
    expected = read_graph(**save(tmp_path, nodes=nodes, edges=edges))
    typed = nodes.replace("", None).astype({"colour": "category", "class": "category"})
    for frame in (typed.convert_dtypes(), typed.set_index("id"), typed):
        graph = read_graph(nodes=frame, edges=edges.set_axis(edges.index * 2))
        assert (graph.fingerprint, graph.notes) == (expected.fingerprint, expected.notes)
    typed.loc[:, ["weight", "id"]] = 0.0, "gone"
    assert graph.own_ids.tolist() == expected.node_ids.tolist()
    np.testing.assert_array_equal(graph.features.toarray(), expected.features.toarray())


@pytest.mark.parametrize("ids", [range(10**17, 10**17 + 900, 10), [f"{n:03}" for n in range(90)]])
def test_ids_come_back_in_the_callers_type_also_those_that_only_the_edges_name(ids):
    nodes, edges = tables(ids=list(ids))
    graph = read_graph(nodes=nodes[:85], edges=edges, unlisted_nodes="keep")
    assert sorted(fit(graph, BRIEF).predict(graph)["node"].tolist()) == list(ids)


def test_a_networkx_graph_keeps_its_nodes_and_a_later_one_needs_no_labels():
    network = nx.grid_2d_graph(9, 9)
    blind = network.copy()
    nx.set_node_attributes(network, {node: "ab"[node[0] > 4] for node in network}, "side")
    assert fit(network, BRIEF).predict(blind)["node"].tolist() == list(blind)
    data = as_pyg(*world(0))
    sets = fit(data, BRIEF).predict(Data(data.x, data.edge_index))
    assert sets["set"].tolist() == fit(data, BRIEF).predict(data)["set"].tolist()


@pytest.mark.parametrize("kind", [torch.float32, torch.bfloat16])
def test_logits_that_need_a_gradient_become_sets_and_masked_rows_never_calibrate(kind):
    features, labels, ends = world(0, 200)
    masks = {"train_mask": torch.arange(200) < 40, "val_mask": torch.arange(200) // 20 == 2}
    data = as_pyg(features, labels, ends, **masks)
    logits = data.x[:, :3].to(kind).requires_grad_() * 1
    for more in (
        {"labels": data},
        {"edges": data},
        {"labels": data.y, "trained": np.arange(200) < 60},
    ):
        graph = read_model(logits, logits=True, **more)
        sets = fit(graph).predict(graph)
        assert (sets["part"] == "calibration").tolist() == list(
            (labels >= 0) & (np.arange(200) >= 60)
        )
        expected = logits.detach().double().softmax(dim=1)
        np.testing.assert_allclose(sets.filter(like="probability:"), expected, atol=1e-6)


def test_sets_are_lists_and_one_call_gives_their_matrix():
    graph = read_model(model_table()[0])
    predictor = fit(graph)
    sets = predictor.predict(graph, 0.2, max_error=0.3)
    np.testing.assert_array_equal(set_matrix(sets), sets.filter(like="p_value:") > 0.2)
    np.testing.assert_array_equal(set_matrix(sets[::-3]), set_matrix(sets)[::-3])
    assert sets["set"].map(len).equals(sets["size"])
    assert len(set(map(id, sets["set"]))) == len(sets)
    assert (sets["shortlist"].map(len) > 0).equals(sets["decision"] == "")
    as_in_a_file = pd.read_csv(io.StringIO(predictor.answer(graph, 0.2).table.to_csv()))
    with pytest.raises(RcpError, match=r"json\.loads"):
        set_matrix(as_in_a_file)


NODES, EDGES = tables()
CHANCES = np.full((90, 2), 0.5)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: read_graph(nodes={"id": [1]}, edges=EDGES), "nodes takes a path, a DataFrame"),
        (lambda: read_graph(nodes=NODES, edges=3), "edges takes a path"),
        (lambda: read_graph(nodes=NODES, edges=[[1, 2], [3]]), "rows of edges"),
        (lambda: read_graph(nodes=NODES, edges=sparse.eye_array(90, 5)), "edges must be square"),
        (lambda: read_graph(nodes=NODES[:0], edges=EDGES), "nodes has no rows"),
        (lambda: read_graph(nodes=EDGES, edges=NODES), "Swap the two"),
        (lambda: read_graph(NODES), "Give tables as nodes= and edges="),
        (lambda: read_model(np.ones((2, 2, 2))), "model takes rows and columns"),
        (lambda: read_model(CHANCES, labels=[0, 1]), "labels takes one value for each of the 90"),
        (lambda: read_model(CHANCES, labels=[0, 1] * 45, trained=True), "trained takes one value"),
        (lambda: fit(NODES), "graph takes a Graph, PyG's Data or a networkx graph"),
        (lambda: fit(HeteroData()), "to_homogeneous"),
        (lambda: fit(Data()), "graph needs edges"),
        (lambda: fit(nx.path_graph(30)), "class"),
        (lambda: fit(as_pyg(*world(0)), "base"), "settings takes Settings"),
        (lambda: rcp_core.score_matrix(NODES, "thr"), "probabilities takes numbers"),
        (lambda: rcp_core.evaluate(as_pyg(*world(0)), CHANCES), "runs"),
        (lambda: rcp_core.explore(as_pyg(*world(0)), CHANCES), "sets takes the DataFrame"),
    ],
)
def test_wrong_input_names_the_argument_and_what_it_takes(call, said):
    with pytest.raises(RcpError, match=said):
        call()


def test_the_limits_of_files_hold(monkeypatch):
    monkeypatch.setattr(memory, "COMMAND_LINE", Limits(edges=100))
    for edges in (EDGES, np.zeros((101, 2), int), sparse.csr_array(np.ones((90, 90)))):
        with pytest.raises(RcpError, match="edges has more than 100 edges"):
            read_graph(nodes=NODES, edges=edges)


def test_a_pyg_graph_serves_wherever_a_graph_does():
    data = as_pyg(*world(0, 120))
    run, graph = rcp_core.train(data, BRIEF), read_graph(data)
    assert rcp_core.evaluate(data, run) == rcp_core.evaluate(graph, run)
    chances = torch.tensor(run.probabilities, requires_grad=True)
    scores = rcp_core.score_matrix(chances, "daps", graph=data)
    np.testing.assert_array_equal(scores, rcp_core.score_matrix(run, "daps", graph=graph))
    unscaled = fit(made := Graph.from_pyg(data), BRIEF)
    pd.testing.assert_frame_equal(unscaled.predict(data), unscaled.predict(made))
    assert len(rcp_core.compare(data, {"base": BRIEF}, runs=2)) == 1


def test_summaries_show_a_users_text_as_text():
    nodes, edges = tables(AWKWARD, 200)
    predictor = fit(graph := read_graph(nodes=nodes, edges=edges), BRIEF)
    for shown in (graph, predictor, predictor.report):
        assert "&lt;b&gt;x&lt;/b&gt;" in shown._repr_html_()
        assert "<b>x" not in shown._repr_html_()
    assert "200, of which 180 have a label" in graph._repr_html_()


def test_what_a_shuffle_leaves_in_the_index_is_no_id_and_tensors_in_cells_keep_their_digits():
    nodes, edges = tables(ids=list(range(90)))
    vectors = torch.randn(90, 4, generator=torch.Generator().manual_seed(0))
    given = nodes.assign(v=list(vectors)).set_axis(np.arange(90)[::-1])
    graph = read_graph(nodes=given, edges=edges)
    expected = read_graph(nodes=nodes.assign(v=list(vectors.numpy())), edges=edges)
    assert (graph.fingerprint, graph.notes) == (expected.fingerprint, expected.notes)
    assert torch.is_tensor(given["v"].iloc[0])
