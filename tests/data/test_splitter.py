"""Every kind of split: who gets which part, and that no pool label reaches a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

from rcp_core import Graph, RcpError, Settings, fit, read_graph, train
from rcp_core.cli import main
from rcp_core.data.split import Part
from rcp_core.data.splitter import Splitter
from rcp_core.models.methods import METHODS
from tests.samples import flags, save, tables
from tests.training.test_training import scrambled

QUICK = Settings(epochs=5, corrector_epochs=5, device="cpu")
NODES, EDGES = tables(count=300)
TWO_PARTS = np.where(np.arange(300) < 200, "train", "test")
YEARS = 2000 + np.arange(300) // 30


def bare(labels, **fields):
    return replace(Graph.from_edges([], labels, class_names="abc"), **fields)


def counts(parts):
    return np.bincount(parts, minlength=5)[:5].tolist()


@given(st.integers(0, 1000), st.integers(200, 3000), st.sampled_from([0.05, 0.2, 0.6]))
def test_a_random_split_is_a_blind_partition_of_the_labelled_nodes(seed, nodes, share):
    labels = np.where(np.arange(nodes) % 5 == 0, -1, np.arange(nodes) % 3)
    settings = Settings(seed=seed, train_share=share)
    parts = Splitter(bare(labels), settings).split()
    np.testing.assert_array_equal(parts == Part.UNLABELLED, labels < 0)
    shares = np.array([share, *(1 - share) / 0.8 * np.array([0.1, 0.175, 0.525]), 0])
    np.testing.assert_allclose(counts(parts), shares * (labels >= 0).sum(), atol=1)
    np.testing.assert_array_equal(Splitter(bare(np.minimum(labels, 0)), settings).split(), parts)


@given(st.integers(0, 1000))
def test_in_a_fit_more_labels_and_another_order_move_no_node(seed):
    labels, order = np.arange(600) % 3, np.random.default_rng(seed).permutation(600)
    few = bare(np.where(np.arange(600) < 300, labels, -1))
    before = Splitter(few, Settings(seed=seed), by_id=True).split()
    after = Splitter(bare(labels).reordered(order), Settings(seed=seed), by_id=True).split()
    np.testing.assert_array_equal(after[np.argsort(order)][:300], before[:300])


def test_per_class_trains_on_that_many_of_each_and_keeps_the_pool(small):
    usual, thin = (train(small, replace(QUICK, per_class=count)).split for count in (0, 20))
    assert np.bincount(small.labels[thin.train]).tolist() == [20] * 4
    np.testing.assert_array_equal(thin.pool, usual.pool)
    with pytest.raises(RcpError, match="90 were asked for"):
        train(small, replace(QUICK, per_class=90))


def test_a_split_column_is_taken_as_it_is_spelled(tmp_path):
    words = np.array(["Train", "VAL ", "correction", "calib", "test", ""])[np.arange(300) // 50]
    graph = read_graph(**save(tmp_path, nodes=NODES.assign(s=words), edges=EDGES), split_column="s")
    split = train(graph, QUICK).split
    assert [np.unique(nodes // 50).tolist() for nodes in vars(split).values()] == [
        [0],
        [1],
        [2],
        [3, 4],
    ]
    assert "'s'" not in " ".join(note for note in graph.notes if note.startswith("Features"))


def test_what_a_split_column_lacks_is_cut_from_train_only_for_a_method_that_needs_it(tmp_path):
    paths = save(tmp_path, nodes=NODES.assign(s=TWO_PARTS), edges=EDGES)
    graph = read_graph(**paths, split_column="s")
    base, corrected = (train(graph, replace(QUICK, method=m)).split for m in ("base", "rcp-gnn"))
    assert [len(part) for part in vars(base).values()] == [117, 18, 0, 45 + 90]
    assert [len(part) for part in vars(corrected).values()] == [81, 18, 36, 45 + 90]
    np.testing.assert_array_equal(base.pool, corrected.pool)


@pytest.mark.parametrize(
    "times", [YEARS, [f"{year}-03-01" for year in YEARS]], ids=["years", "dates"]
)
def test_by_time_the_earliest_train_and_the_latest_are_tested(tmp_path, run_json, times):
    paths, out = save(tmp_path, nodes=NODES.assign(t=times), edges=EDGES), tmp_path / "sets.csv"
    report = run_json("run", *flags(paths), "--time-column=t", "--epochs=5", "--out", out)
    years = pd.Series(YEARS).groupby(pd.read_csv(out)["part"])
    assert years.max()[["train", "validation", "correction"]].max() < years.min()["calibration"]
    assert years.max()["calibration"] < years.min()["test"]
    assert report["caveat"].startswith("No guarantee")


def test_a_node_without_a_date_is_named_and_left_out_of_the_split(tmp_path):
    dates = ["", "n/a", *(f"{year}-03-01" for year in YEARS[2:])]
    graph = read_graph(**save(tmp_path, nodes=NODES.assign(t=dates), edges=EDGES), time_column="t")
    assert "Nodes without a time, whose labels are not used: 2 ('n0', 'n1')" in graph.notes
    assert (Splitter(graph, Settings()).split()[:2] == Part.UNUSED).all()


def test_a_split_column_voids_the_guarantee_only_where_it_fixes_the_test_nodes(tmp_path, run_json):
    pooled = np.where(TWO_PARTS == "test", "calibration", "train")
    paths = save(tmp_path, nodes=NODES.assign(fixed=TWO_PARTS, pooled=pooled), edges=EDGES)
    words = ["run", *flags(paths), "--feature-columns=weight", "--epochs=5", "--split-column"]
    assert run_json(*words, "fixed")["caveat"].startswith("No guarantee, unless")
    assert run_json(*words, "pooled")["caveat"] is None


@pytest.mark.parametrize(
    ("column", "flag", "message"),
    [
        (np.where(np.arange(300) == 7, "tset", TWO_PARTS), "split", "row 9, column 'c': 'tset'"),
        ("test", "split", "no labelled node for"),
        (np.where(np.arange(300) == 7, "03/04/2020", "2020-01-01"), "time", "'03/04/2020' is no"),
        (2020, "time", "needs 3 different times"),
    ],
)
def test_a_column_that_cannot_split_is_refused(tmp_path, capsys, column, flag, message):
    paths = save(tmp_path, nodes=NODES.assign(c=column), edges=EDGES)
    assert main(["run", *flags(paths), f"--{flag}-column=c"]) == 2
    assert message in capsys.readouterr().err


def test_from_pyg_takes_the_masks_when_asked():
    fifth = torch.arange(100) // 20
    masks = {"train_mask": fifth < 2, "val_mask": fifth == 2, "test_mask": fifth == 4}
    data = Data(torch.eye(100), torch.tensor([[0], [1]]), y=torch.arange(100) % 2, **masks)
    parts = Splitter(Graph.from_pyg(data, masks=True), Settings()).split()
    assert counts(parts) == [30, 20, 0, 10, 20]
    assert (parts[60:80] == Part.UNUSED).all()
    assert Graph.from_pyg(data).given_parts is None


SPLITS = {
    "share": ({}, {"train_share": 0.4}),
    "per-class": ({}, {"per_class": 5}),
    "column": ({"given_parts": np.where(np.arange(400) % 3, Part.TRAIN, Part.TEST)}, {}),
    "time": ({"times": np.arange(400.0) % 20}, {}),
}


@pytest.mark.parametrize("kind", SPLITS)
def test_no_pool_label_reaches_any_method_under_any_split(small, kind):
    graph = replace(small, **SPLITS[kind][0])
    for method in METHODS:
        settings = replace(QUICK, method=method, **SPLITS[kind][1])
        run = train(graph, settings)
        other = train(scrambled(graph, run.split.pool), settings)
        np.testing.assert_array_equal(other.logits, run.logits, method)


@pytest.mark.parametrize("kind", SPLITS)
def test_no_calibration_label_reaches_a_predictors_model(small, kind):
    graph, settings = replace(small, **SPLITS[kind][0]), replace(QUICK, **SPLITS[kind][1])
    table = fit(graph, settings).answer(graph, 0.1).table
    other = scrambled(graph, np.flatnonzero(table["part"].isin(["calibration", "test"])))
    again = fit(other, settings).answer(other, 0.1).table
    assert again.filter(like="probability:").equals(table.filter(like="probability:"))
    assert not again.filter(like="p_value:").equals(table.filter(like="p_value:"))
