"""Where a file can mean two things, the reader asks, and each answer gives its own result."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from rcp_core import RcpError, read_graph, read_model
from rcp_core.data.split import Part
from tests.reading.asking import answers
from tests.samples import model_table, save, tables

NODES, EDGES = tables()
ROWS = np.arange(90)
EARLY = ROWS < 60


def read(folder, nodes=NODES, edges=EDGES, **options):
    return read_graph(**save(folder, nodes=nodes, edges=edges), **options)


def model(folder, table, **options):
    return read_model(**save(folder, model=table), **options)


@pytest.mark.parametrize(("yes", "no"), [(1, 0), (2.5, 0), ("TRUE", "FALSE"), (1, "")])
@pytest.mark.parametrize(
    "pairs", [partial(itertools.product, repeat=2), partial(itertools.combinations, r=2)]
)
def test_a_table_of_all_pairs_asks_about_its_zeros(tmp_path, pairs, yes, no):
    known = set(map(frozenset, EDGES.to_numpy()))
    edges = pd.DataFrame(pairs(NODES["id"]), columns=["asker", "asked"])
    edges["knows"] = [yes if frozenset(pair) in known else no for pair in edges.to_numpy()]
    reading = partial(read, tmp_path, edges=edges)
    ties, every_row = answers(reading, "Is every row of edges.csv an edge")
    assert reading(**ties).plain_fingerprint == read(tmp_path).fingerprint
    assert reading(**every_row).num_edges == 90 * 89 // 2


@pytest.mark.parametrize(
    "columns",
    [
        {"type": np.arange(270) % 2},
        {"delay": np.arange(270) % 7},
        {"weight": 1 + np.arange(270) % 2},
    ],
)
def test_other_zeros_beside_an_edge_raise_no_question(tmp_path, columns):
    assert read(tmp_path, edges=EDGES.assign(**columns)).fingerprint == read(tmp_path).fingerprint


SPLITS = {
    "in_train": EARLY,
    "is_training": EARLY.astype(int),
    "usedForTraining": np.where(EARLY, "yes", ""),
    "is_test": ~EARLY,
    "set": np.where(EARLY, "train", "holdout"),
    "split": np.where(EARLY, "Train", "Hold-out"),
    "usage": np.where(EARLY, "train", "held out"),
}


@pytest.mark.parametrize("name", SPLITS)
def test_a_split_in_other_words_is_asked_about_and_is_no_feature(tmp_path, name):
    reading = partial(read, tmp_path, NODES.assign(**{name: SPLITS[name]}))
    split, random = answers(
        reading, f"{name!r} of nodes.csv seems to split the rows.* 60 of the 90"
    )
    assert reading(**split).given_parts.tolist() == [Part.TRAIN] * 60 + [Part.TEST] * 30
    assert reading(**random).fingerprint == read(tmp_path).fingerprint


@pytest.mark.parametrize("name", SPLITS)
def test_rows_that_may_have_trained_a_model_are_asked_about(tmp_path, name):
    table = model_table(count=90)[0].drop(columns="trained").assign(**{name: SPLITS[name]})
    reading = partial(model, tmp_path, table)
    marked, none = answers(reading, "60 of the 90 rows trained the model")
    np.testing.assert_array_equal(reading(**marked).trained, EARLY)
    assert not reading(**none).trained.any()


def test_a_slip_in_a_split_is_named_with_its_row(tmp_path):
    nodes = NODES.assign(split=np.where(ROWS == 7, "tset", np.where(EARLY, "train", "test")))
    (random,) = answers(partial(read, tmp_path, nodes), "row 9, column 'split': 'tset'")
    assert read(tmp_path, nodes, **random).fingerprint == read(tmp_path).fingerprint


@pytest.mark.parametrize(
    "columns",
    [
        {"travel": np.array(["train", "bus"])[ROWS % 2]},
        {"stage": np.array(["dev", "test", "live", "live"])[ROWS % 4]},
        {"is_dev": ROWS % 2},
        {"test_score": ROWS % 2},
        {"predicted_rain": ROWS % 7 / 2},
        {"height": np.where(ROWS % 4, ROWS % 7 / 2, np.nan)},
        {"income": np.random.default_rng(0).permutation(90) * 7 + 300 * (ROWS % 3)},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_ordinary_features_raise_no_question_and_are_used(tmp_path, columns):
    graph = read(tmp_path, NODES.assign(**columns))
    assert list(graph.encoder.columns) == ["weight", "colour", *columns]


@pytest.mark.parametrize("blank", ["", "NA"])
@pytest.mark.parametrize("values", [ROWS % 7 / 2, np.array(["ann", "bo"])[ROWS % 2]])
def test_a_feature_that_only_labelled_nodes_have_is_asked_about(tmp_path, values, blank):
    nodes = NODES.assign(checked=np.where(NODES["class"] == "", blank, values))
    reading = partial(read, tmp_path, nodes)
    without, used = answers(reading, "a value in 'checked' goes with whether it has a label")
    assert reading(**without).fingerprint == read(tmp_path).fingerprint
    assert list(reading(**used).encoder.columns) == ["weight", "colour", "checked"]


GUESS = np.array(["cat", "dog", "émeu"])[(ROWS + (ROWS % 4 == 0)) % 3]


@pytest.mark.parametrize(
    ("name", "values", "why"),
    [
        ("name", 11_000 + 1000 * (ROWS % 3) + ROWS, "it copies the class"),
        ("predicted_class", GUESS, "it is an earlier prediction of the class"),
        ("yHat", GUESS, "it is an earlier prediction of the class"),
        ("pred_cat", ROWS % 7 / 7, "it is an earlier prediction of the class"),
    ],
)
def test_what_gives_the_class_away_is_left_out_unless_it_is_named(tmp_path, name, values, why):
    nodes = NODES.assign(**{name: values})
    graph = read(tmp_path, nodes)
    assert graph.fingerprint == read(tmp_path).fingerprint
    assert f"Not a feature, as {why}: {name!r}" in graph.notes
    assert list(read(tmp_path, nodes, feature_columns=[name]).encoder.columns) == [name]


RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(200) < 0.3).astype(int)
P = (1 / (1 + np.exp(2 - 4 * TRUTH + RANDOM.normal(size=200)))).round(4)  # of class 1
TOP = (P > 0.5).astype(int)


def one_column(folder, columns, labels=TRUTH, **options):
    return model(folder, pd.DataFrame({"label": labels, **columns}), **options)


@pytest.mark.parametrize(
    "columns",
    [
        {"prediction": TOP, "confidence": np.maximum(P, 1 - P)},
        {"prediction": TOP, "score": P},
        {"score_fold0": P},
        {"model_v10": P},
        {"p0": 1 - P},
        {"prob_class_0": 1 - P},
        {"worth": 700 * RANDOM.random(200), "leave_prob": P},
    ],
    ids="+".join,
)
def test_one_column_is_read_for_the_class_that_it_speaks_for(tmp_path, columns):
    np.testing.assert_allclose(
        one_column(tmp_path, columns).own_output, np.c_[1 - P, P], atol=1e-12
    )


def test_signs_as_classes_beside_one_column(tmp_path):
    graph = one_column(tmp_path, {"p_1": P}, 2 * TRUTH - 1)
    assert graph.class_names == ("-1", "1")
    np.testing.assert_allclose(graph.own_output[:, 1], P)


def test_a_column_that_seems_to_speak_for_the_other_class_is_asked_about(tmp_path):
    reading = partial(one_column, tmp_path, {"prob_healthy": 1 - P})
    for_0, for_1 = answers(reading, "seems to speak for the other class")
    np.testing.assert_allclose(reading(**for_0).own_output[:, 1], P, atol=1e-12)
    np.testing.assert_allclose(reading(**for_1).own_output[:, 0], P, atol=1e-12)


def test_a_confidence_with_no_prediction_and_two_likely_columns_are_asked_about(tmp_path):
    with pytest.raises(RcpError, match="confidence in the predicted class"):
        one_column(tmp_path, {"confidence": np.maximum(P, 1 - P)})
    columns = {"share": RANDOM.random(200), "leave": P}
    with pytest.raises(RcpError, match=r"'share', 'leave'\. Name it with --class-columns"):
        one_column(tmp_path, columns)
    graph = one_column(tmp_path, columns, class_columns=["leave"])
    np.testing.assert_allclose(graph.own_output[:, 1], P)


def arrays(folder, probabilities, labels, **options):
    np.save(folder / "p.npy", probabilities)
    np.save(folder / "y.npy", labels)
    return read_model(folder / "p.npy", labels=folder / "y.npy", **options)


@pytest.mark.parametrize(
    "order", [[0, 1, 10, 11, *range(2, 10)], [1, 0], [2, 0, 1], [0, 1, 3, 2, 4]], ids=str
)
def test_columns_in_another_order_than_the_classes_are_asked_about(tmp_path, order):
    labels = np.arange(360) % len(order)
    right = softmax(
        np.random.default_rng(0).normal(size=(360, len(order))) + 3 * np.eye(len(order))[labels],
        axis=1,
    )
    reading = partial(arrays, tmp_path, right[:, order], labels)
    other, as_they_are = answers(reading, "another order than the classes")
    graph = reading(**other)
    np.testing.assert_array_equal(
        graph.own_output[np.arange(360), graph.labels], right[np.arange(360), labels]
    )
    np.testing.assert_array_equal(reading(**as_they_are).labels, labels)


@pytest.mark.parametrize("seed", range(20))
def test_a_weak_or_useless_model_raises_no_question_about_order(tmp_path, seed):
    random, classes = np.random.default_rng(seed), (2, 3, 12, 60)[seed % 4]
    labels = np.r_[
        np.arange(classes), random.choice(classes, 600, p=softmax(-np.arange(classes) / 3))
    ]
    logits = random.normal(size=(len(labels), classes)) + np.arange(classes)  # it favours the rare
    rows = softmax(logits + seed // 10 * 0.5 * np.eye(classes)[labels], axis=1)
    np.testing.assert_array_equal(arrays(tmp_path, rows, labels).labels, labels)
