import networkx as nx
import numpy as np
import pytest
import torch
from scipy.spatial import KDTree
from torch_geometric.data import Data

from rcp_core import Graph, RcpError
from rcp_core.data.layout import layout


def test_edges_are_cleaned_and_the_cleaning_is_reported():
    graph = Graph.from_edges([(0, 1), (1, 0), (0, 1), (2, 2)], [0, 1, 0])
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert graph.num_edges == 1
    assert graph.notes[:2] == ("Self-loops dropped: 1", "Repeated or reversed edges merged: 2")


@pytest.mark.parametrize("labels", [[1, 2, 3], [10, 20, 30], [2, 10, 30], ["a", "b", "c"]])
def test_labels_are_names_and_not_column_numbers(labels):
    graph = Graph.from_edges([(0, 1)], labels)
    assert graph.fingerprint == Graph.from_edges([(0, 1)], [0, 1, 2]).fingerprint
    assert graph.class_names == tuple(map(str, labels))


def test_the_fingerprint_follows_edges_features_and_labels():
    edges, labels, features = [(0, 1), (1, 2)], [0, 1, 0], np.eye(3)
    graphs = [
        Graph.from_edges(edges, labels, features),
        Graph.from_edges([(0, 1), (0, 2)], labels, features),
        Graph.from_edges(edges, [0, 1, 1], features),
        Graph.from_edges(edges, labels, 2 * features),
    ]
    assert len({graph.fingerprint for graph in graphs}) == 4
    assert Graph.from_edges([(2, 1), (1, 0)], labels, features).fingerprint == graphs[0].fingerprint


def test_pyg_and_networkx_give_the_same_graph():
    data = Data(torch.eye(3), torch.tensor([[0, 1], [1, 2]]), y=torch.tensor([7, -1, 4]))
    network = nx.path_graph("xyz")
    nx.set_node_attributes(network, {"x": 7, "z": 4}, "kind")
    nx.set_node_attributes(network, dict(zip("xyz", np.eye(3), strict=True)), "vector")
    ours = Graph.from_networkx(network, label="kind", features=["vector"])
    assert ours.fingerprint == Graph.from_pyg(data).fingerprint
    assert (ours.labels.tolist(), ours.class_names) == ([1, -1, 0], ("4", "7"))
    assert ours.node_ids.tolist() == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 3)], [0, 1, 0]), "outside the nodes"),
        (([(0, 1, 2)], [0, 1, 0]), "pairs of whole numbers"),
        (([(0, 1)], [0, 0, None]), "at least two classes"),
        (([(0, 1)], [0, 1], [[1.0], [np.inf]]), "finite"),
        (([(0, 1)], [0, 1], [[1.0]]), "shape"),
    ],
)
def test_bad_graphs_are_refused(arguments, message):
    with pytest.raises(RcpError, match=message):
        Graph.from_edges(*arguments)


def test_layout_shows_classes_that_it_never_saw(cora):
    positions = layout(cora.adjacency)
    distances, nearest = KDTree(positions).query(positions, k=[2])
    assert (cora.labels[nearest[:, 0]] == cora.labels).mean() > 0.7
    assert distances.min() > 0


@pytest.mark.parametrize("network", [nx.empty_graph(30), nx.star_graph(300), nx.path_graph(250)])
def test_awkward_graphs_get_distinct_finite_positions(network):
    positions = layout(nx.to_scipy_sparse_array(network, dtype=np.float32))
    assert 0 <= positions.min() <= positions.max() <= 1
    assert len(np.unique(positions, axis=0)) == len(network)
