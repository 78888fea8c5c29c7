"""A graph's arrays cannot change under its fingerprint."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rcp_core import Graph, RcpError


def inputs():
    return {
        "labels": np.array([0, 1, 0, 1]),
        "features": sparse.csr_array(np.arange(1, 9, dtype=np.float32).reshape(4, 2)),
        "given_parts": np.arange(4, dtype=np.uint8),
        "times": np.arange(4.0),
        "own_output": np.array([[0.2, 0.8]] * 4),
        "trained": np.array([True, False, False, False]),
    }


def built(given):
    graph = Graph.from_edges(
        [(0, 1), (1, 2)], given["labels"], given["features"], class_names=["a", "b"]
    )
    graph = replace(graph, given_parts=given["given_parts"], times=given["times"])
    return replace(graph, **given | {"as_base": False})


def memory(values):
    return [values.data, values.indices, values.indptr] if sparse.issparse(values) else [values]


def out_of_band(graph):
    """As Dask sends it."""
    buffers = []
    sent = pickle.dumps(graph, 5, buffer_callback=buffers.append)
    return pickle.loads(sent, buffers=[bytearray(one.raw()) for one in buffers])


@pytest.mark.parametrize(
    "route",
    [
        lambda graph: graph,
        copy.copy,
        copy.deepcopy,
        lambda graph: pickle.loads(pickle.dumps(graph)),
        out_of_band,
    ],
    ids=["as made", "copy", "deep copy", "pickle", "Dask"],
)
def test_no_array_can_be_written_to(route):
    original = built(inputs())
    fingerprint, graph = original.fingerprint, route(original)
    for name in (*inputs(), "adjacency", "node_ids"):
        for array in memory(getattr(graph, name)):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = array[-1]
    assert graph.fingerprint_with(graph.labels) == fingerprint


@pytest.mark.parametrize("name", inputs())
def test_the_callers_arrays_stay_writable_and_do_not_reach_the_graph(name):
    given = inputs()
    graphs = [built(given), replace(built(inputs()), **{name: given[name]})]
    memory(given[name])[0][:] = 0
    assert {graph.fingerprint for graph in graphs} == {built(inputs()).fingerprint}


def test_a_read_only_view_of_the_callers_array_is_copied_too():
    times = pd.Series([0.0, 1, 2, 3])
    graph = replace(built(inputs()), times=times.to_numpy())
    times.iloc[0] = 9
    assert graph.times.tolist() == [0, 1, 2, 3]


def test_a_matrix_whose_arrays_were_swapped_has_no_fingerprint():
    graph = built(inputs())
    assert graph.fingerprint
    graph.features.data = 2 * graph.features.data
    with pytest.raises(RcpError, match="`features` was changed"):
        _ = graph.fingerprint


def test_a_graph_made_from_another_takes_no_more_memory():
    graph = out_of_band(built(inputs()))
    other = replace(graph, labels=np.array([1, 1, 0, 0]))
    for name in ("adjacency", "features", "own_output"):
        assert getattr(other, name) is getattr(graph, name)
