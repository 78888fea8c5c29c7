from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import Graph
from rcp_core.data.columns import Column
from rcp_core.data.editing import EditedNode, edited_graph
from rcp_core.data.names import find_nodes, node_names

NODES = st.lists(st.integers(0, 5))


@given(st.integers(0, 6), NODES, NODES, st.dictionaries(st.integers(0, 4), st.integers(-2, 2)))
def test_an_edit_gives_the_graph_that_its_edges_and_features_give(six, node, cut, added, values):
    start = EditedNode.of(six, node) if node < 6 else EditedNode(node)
    edited = start.cut_from(np.array(cut)).linked(np.array(added)).with_values(values)
    size = max(6, node + 1)
    links, features = np.zeros((size, size)), np.zeros((size, 5))
    links[:6, :6], features[:6] = six.adjacency.toarray(), six.features.toarray()
    links[node, cut] = links[cut, node] = 0
    links[node, added] = 1
    features[node, list(values)] = list(values.values())
    expected = Graph.from_edges(np.argwhere(links), np.arange(size) % 3, features)
    graph = edited_graph(six, edited)
    assert graph.fingerprint == expected.fingerprint_with(np.full(size, -1))
    with_no_features = Graph.from_edges(np.argwhere(links), np.arange(size) % 3).features
    plain = Graph.from_edges(np.argwhere(six.adjacency.toarray()), six.labels)
    following = edited_graph(plain, edited, links_as_features=True).features
    np.testing.assert_array_equal(following.toarray(), with_no_features.toarray()[:, :6])


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Sun", "Sun"),
        (" stonehenge ", "Stonehenge"),
        ("aland", "Åland"),
        ("sebastian  BACH", "Johann Sebastian Bach"),
    ],
)
def test_an_article_is_found_however_its_title_is_typed(articles, typed, first):
    assert articles.node_ids[find_nodes(articles, typed)[0]] == first


def test_a_blank_or_a_part_of_a_number_finds_nothing(cora):
    assert [len(find_nodes(cora, typed)) for typed in ("", " ", "3", "35", "(")] == [0, 0, 0, 1, 0]


def test_a_column_of_names_names_the_nodes_and_a_category_does_not(six):
    def named(header, cells):
        return replace(six, raw={header: Column.of(header, np.array(cells, object))})

    people = named("Name", ["Ada", "Bo", "", "Cy", "Di", "Ed"])
    assert node_names(people).tolist() == ["Ada", "Bo", "2", "Cy", "Di", "Ed"]
    assert find_nodes(people, "cy").tolist() == find_nodes(people, "3").tolist() == [3]
    assert node_names(named("title", ["Dr", "Ms"] * 3)).tolist() == six.node_ids.tolist()
