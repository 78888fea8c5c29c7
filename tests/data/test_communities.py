import itertools

import networkx as nx
import numpy as np

from rcp_core import Graph
from rcp_core.data.communities import communities


def test_cliques_are_found_and_numbered_by_falling_size():
    cliques = [range(1, 4), range(4, 10), range(10, 14)]  # node 0 has no edge
    edges = [pair for clique in cliques for pair in itertools.combinations(clique, 2)]
    graph = Graph.from_edges([*edges, (3, 4), (9, 10)], np.arange(14) % 2)
    assert communities(graph).tolist() == [3] + [2] * 3 + [0] * 6 + [1] * 4


def test_without_edges_every_node_is_alone():
    graph = Graph.from_edges(np.empty((0, 2), int), [0, 1, 0], np.eye(3))
    assert communities(graph).tolist() == [0, 1, 2]


def test_the_order_of_the_rows_changes_no_community(cora):
    order = np.random.default_rng(0).permutation(cora.num_nodes)
    np.testing.assert_array_equal(communities(cora.reordered(order)), communities(cora)[order])


def test_they_are_as_modular_as_those_of_networkx(cora):
    drawn, found = nx.from_scipy_sparse_array(cora.adjacency), communities(cora)
    ours = [np.flatnonzero(found == number).tolist() for number in range(found.max() + 1)]
    theirs = nx.community.louvain_communities(drawn, seed=0)
    assert nx.community.modularity(drawn, ours) > nx.community.modularity(drawn, theirs) - 0.02
