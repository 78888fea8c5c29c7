import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rcp_core import RcpError, Settings, read_model, train
from rcp_core.cli import main
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.data.splitter import Splitter
from tests.samples import model_table, save

TABLE, EDGES = model_table()
CLASSES = ["cat", "dog", "émeu"]


def test_out_calibrates_on_every_free_label_and_keeps_the_row_order(tmp_path, run_json):
    table = TABLE.sample(frac=1, random_state=0)
    path, out = save(tmp_path, model=table)["model"], tmp_path / "sets.csv"
    report = run_json("sets", path, "--score", "thr", "--out", out)
    free = table[(table["label"] != "") & ~table["trained"]]
    scores = sorted(1 - row[row["label"]] for _, row in free.iterrows())
    cut = scores[math.ceil((len(free) + 1) * 9 / 10) - 1]
    expected = [[name for name in CLASSES if 1 - row[name] <= cut] for _, row in table.iterrows()]
    written = pd.read_csv(out)
    assert list(written) == ["node", "part", "label", "prediction", "size", "set"]
    assert written["node"].tolist() == table["id"].tolist()
    assert written["set"].map(json.loads).tolist() == expected
    parts = {"calibration": 210, "train": 60, "unlabelled": 30}
    assert written["part"].value_counts().to_dict() == parts
    assert report["accuracy"] == (free[CLASSES].idxmax(axis=1) == free["label"]).mean()
    assert report["coverage"] == pytest.approx(0.905, abs=0.015)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (TABLE, {}),
        (TABLE.rename(columns={name: f"prob_{name}" for name in CLASSES}), {}),
        (TABLE.rename(columns=str.upper).assign(age=np.arange(300) % 50), {}),
        (TABLE.assign(trained=np.where(TABLE["trained"], "train", "test")), {}),
        (TABLE.assign(**(np.log(TABLE[CLASSES]) + 3)), {"logits": True}),
        (TABLE.to_csv(index=False, sep=";", decimal=","), {}),
    ],
    ids=["clean", "prefixed", "capitals", "split", "logits", "semicolons"],
)
def test_the_model_comes_back_as_it_was_given(tmp_path, table, options):
    graph = read_model(**save(tmp_path, model=table), **options)
    run = train(graph)
    assert list(graph.class_names) == CLASSES
    np.testing.assert_allclose(run.probabilities, TABLE[CLASSES], rtol=1e-12)
    assert run.split.train.tolist() == list(range(0, 300, 5))


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("0.99", "row 9 sums to"),
        ("-0.1", "row 9, column 'dog' is not from 0 to 1"),
        ("", "row 9, column 'dog' is blank"),
        ("high", "row 9, column 'dog': 'high' is not a number"),
    ],
)
def test_what_is_no_probability_is_refused_with_its_row(tmp_path, cell, message):
    table = TABLE.astype(str)
    table.loc[7, "dog"] = cell
    with pytest.raises(RcpError, match=message):
        read_model(**save(tmp_path, model=table))


def test_a_label_with_no_column_is_refused(tmp_path):
    with pytest.raises(RcpError, match="no column is named after the class 'cow'"):
        read_model(**save(tmp_path, model=TABLE.replace({"label": {"dog": "cow"}})))


def test_as_the_base_model_its_trained_rows_never_calibrate(tmp_path):
    paths = save(tmp_path, model=TABLE, edges=EDGES)
    graph = read_model(**paths, as_base=True)
    run = train(graph, Settings(seed=2))
    assert set(run.split.train) >= set(np.flatnonzero(TABLE["trained"]))
    assert not TABLE["trained"].iloc[run.split.pool].any()
    assert not np.allclose(run.probabilities, TABLE[CLASSES])

    scrambled = TABLE.copy()
    scrambled.loc[run.split.pool, "label"] = "cat"
    other = read_model(**save(tmp_path, model=scrambled, edges=EDGES), as_base=True)
    np.testing.assert_array_equal(train(other, Settings(seed=2)).logits, run.logits)
    with pytest.raises(RcpError, match="cannot start from your model's output"):
        train(graph, Settings(method="same-labels"))


@pytest.mark.parametrize("as_base", [None, False, True])
def test_the_labels_said_to_be_needed_are_just_enough(as_base):
    def dealer_with(labelled):
        output = {"own_output": np.full((500, 2), 0.5), "trained": np.arange(500) < 30}
        labels = np.where(np.arange(500) < labelled, np.arange(500) % 2, -1)
        bare = Graph.from_edges([], labels, class_names=["a", "b"])
        graph = bare if as_base is None else replace(bare, **output | {"as_base": as_base})
        return Splitter(graph, Settings())

    needed = dealer_with(60).labels_needed(99)
    pools = [dealer_with(count).split() == Part.CALIBRATION for count in (needed - 1, needed)]
    assert [pool.sum() // 2 for pool in pools] == [98, 99]


def test_an_input_is_never_overwritten(tmp_path, capsys):
    path = str(save(tmp_path, model=TABLE)["model"])
    assert main(["sets", path, "--out", path]) == 2
    assert "would be overwritten" in capsys.readouterr().err
