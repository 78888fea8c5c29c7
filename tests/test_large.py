"""What lets a large graph fit gives what the plain way gives."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from rcp_core import Graph, Settings, fit, load_graph
from rcp_core.base.progress import silent
from rcp_core.cli import main
from rcp_core.data import matrices, similarity
from rcp_core.io.export.spreadsheet import write_table
from rcp_core.predict.policy import Policy


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 1, -2.5])))
def test_dense_features_become_the_matrix_that_scipy_makes(dense):
    ours, theirs = matrices.to_csr(dense), sparse.csr_array(dense, dtype=np.float32)
    for part in ("data", "indices", "indptr", "shape"):
        np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part), strict=True)


def test_blocks_change_no_key_no_prediction_and_no_file(small, tmp_path, monkeypatch):
    predictor, found = fit(small, Settings(epochs=10, corrector_epochs=5), score="aps"), []
    for entries in (matrices.BLOCK_ENTRIES, 333):
        monkeypatch.setattr(matrices, "BLOCK_ENTRIES", entries)
        table = predictor.answer(replace(small), 0.1, Policy(group_by="agreement")).table
        write_table(path := tmp_path / "sets.csv.gz", table)
        found.append((replace(small).fingerprint, gzip.decompress(path.read_bytes())))
    assert found[0] == found[1]
    assert len(pd.read_csv(path)) == small.num_nodes


def test_a_large_graph_is_predicted_with_a_progress_bar(tmp_path, monkeypatch, capsys):
    inputs, saved = ["--dataset=synthetic", "--size=100"], str(tmp_path / "a.rcp")
    main(["fit", *inputs, "--save", saved])
    for bound, has_bar in ((100, False), (99, True)):
        monkeypatch.setattr("rcp_core.cli.predict.PROGRESS_PAST_NODES", bound)
        capsys.readouterr()
        assert main(["predict", saved, *inputs]) == 0
        assert ("% |" in capsys.readouterr().err) == has_bar


@pytest.mark.parametrize(("name", "least"), [("digits", 0.98), ("cora", 0.75)])
def test_the_index_finds_most_of_the_most_similar_nodes(name, least, monkeypatch):
    graph = load_graph(name)
    exact = similarity._search(graph, 20, silent)
    monkeypatch.setattr(similarity, "EXACT_UP_TO", 100)
    found = similarity._search(graph, 20, silent)
    both = (exact > 0) * (found > 0)
    assert both.sum() > least * (exact > 0).sum()
    assert abs((found - exact) * both).max() < 1e-5
    assert not found.diagonal().any()


def test_the_index_takes_blank_and_repeated_rows_on_any_threads(monkeypatch):
    features = np.eye(4)[np.arange(90) % 4, :3]
    graph, found = Graph.from_edges([(0, 1)], np.arange(90) % 2, features), []
    monkeypatch.setattr(similarity, "EXACT_UP_TO", 10)
    for threads in "12":
        monkeypatch.setenv("RCP_THREADS", threads)
        found.append(similarity._search(graph, 5, silent).toarray())
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(found[0].sum(axis=1), 5 * features.sum(axis=1))
