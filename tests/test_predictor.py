"""Fit once, save, and predict on a later graph."""

import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rcp_core import (
    Graph,
    RcpError,
    Settings,
    conformal_threshold,
    evaluate,
    fit,
    load_graph,
    load_predictor,
    read_graph,
    read_model,
    train,
)
from rcp_core.cli import main
from rcp_core.models.applicable import settings_to_fit
from rcp_core.training.fitting import Fitting
from tests.samples import flags, model_table, save, tables
from tests.training.test_training import QUICK, every_model

FIXTURES = Path(__file__).parent / "fixtures"
NODES, EDGES = tables(count=300)
EARLY = NODES[:200]
EARLY_EDGES = EDGES[EDGES.isin(set(EARLY["id"])).all(axis=1)]
CLASSES = ["cat", "dog", "émeu"]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def small():
    """Its first 300 nodes are a random sample."""
    graph = load_graph("synthetic", size=400, classes=4, homophily=0.7, noise=0.4)
    return graph.reordered(np.random.default_rng(1).permutation(400))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    paths = save(folder, nodes=EARLY, edges=EARLY_EDGES)
    words = ["--method=rcp-gnn", "--score=aps", "--save", str(folder / "pets.rcp")]
    assert main(["fit", *flags(paths), *words]) == 0
    return folder / "pets.rcp"


@pytest.fixture
def predict(saved, tmp_path, run_json):
    def run(nodes=NODES, edges=EDGES, *more):
        paths, out = save(tmp_path, nodes=nodes, edges=edges), tmp_path / "sets.csv"
        facts = run_json("predict", saved, *flags(paths), "--out", out, *more)
        return pd.read_csv(out, index_col="node"), facts

    return run


@every_model
def test_saved_weights_give_what_training_gave(small, settings, tmp_path):
    if settings.method == "auto":  # another order of the sums can tip a value over a tree's cut
        small = small.reordered(small.node_ids.astype(int).argsort())
    fit(small, settings).save(tmp_path / "a.rcp")
    table = load_predictor(tmp_path / "a.rcp").predict(small)
    fitting = Fitting(small, settings_to_fit(small, settings))
    trained = train(fitting.split_graph, fitting.stages[-1]).probabilities
    np.testing.assert_allclose(table.filter(like="probability:"), trained, atol=2e-3)


@every_model
def test_every_method_predicts_for_new_nodes_in_any_order(small, settings):
    predictor = fit(small.reordered(np.arange(300)), settings, score="aps")
    order = np.random.default_rng(0).permutation(400)
    table, shuffled = (predictor.predict(one) for one in (small, small.reordered(order)))
    assert shuffled.equals(table.iloc[order].reset_index(drop=True))
    assert (table["part"] == "new").tolist() == [False] * 300 + [True] * 100
    assert (table["prediction"] == table["label"])[300:].mean() > 0.5  # chance is 0.25


def test_sets_are_calibrated_on_the_current_graphs_scores(small):
    table = fit(small.reordered(np.arange(300)), QUICK, score="thr").predict(small, alpha=0.2)
    scores = 1 - table.filter(like="probability:").to_numpy()
    rows = np.flatnonzero(table["part"] == "calibration")
    sets = scores <= conformal_threshold(scores[rows, small.labels[rows]], 0.2)
    for label in range(4):  # the floor
        sets[:, label] |= scores[:, label] <= conformal_threshold(
            scores[rows[small.labels[rows] == label], label], 0.4
        )
    sets[np.arange(400), scores.argmin(axis=1)] = True
    np.testing.assert_array_equal(table.filter(like="p_value:") > 0.2, sets)
    names = np.array(small.class_names)
    assert table["set"].tolist() == [names[row].tolist() for row in sets]


@pytest.mark.parametrize("method", ["rcp-plus", "correct-smooth"])
def test_the_later_graphs_labels_change_no_set(small, method):
    predictor = fit(small.reordered(np.arange(300)), replace(QUICK, method=method))
    blind = replace(small, labels=np.full(400, -1))
    first, second = (predictor.predict(one).drop(columns="label") for one in (small, blind))
    assert first.equals(second)


def test_without_features_new_nodes_are_known_by_their_edges_to_old_ones(cora):
    edges = np.column_stack(cora.adjacency.nonzero())
    old = Graph.from_edges(edges[(edges < 1600).all(axis=1)], cora.labels[:1600])
    table = fit(old, Settings(method="base")).predict(Graph.from_edges(edges, cora.labels))[1600:]
    assert (table["prediction"] == table["label"]).mean() > 0.55  # the commonest class has 0.3


def test_another_process_with_no_cache_and_shuffled_files_gives_the_same_sets(
    saved, predict, tmp_path, empty_cache
):
    expected, facts = predict()
    assert (facts["new_nodes"], facts["warnings"]) == (100, [])
    assert facts["caveat"].startswith(f"This graph holds {facts['calibration_nodes']} of the")
    nodes = NODES.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=str.upper)
    paths = save(tmp_path, nodes=nodes.drop(columns="CLASS"), edges=EDGES[::-1])
    cache, out = empty_cache(), tmp_path / "other.csv"
    words = ["-m", "rcp_core", "predict", saved, *flags(paths), "--out", out]
    subprocess.run([sys.executable, *words], check=True, cwd=Path(__file__).parents[1])
    other = pd.read_csv(out, index_col="node").loc[expected.index]
    assert other.drop(columns="label").equals(expected.drop(columns="label"))
    assert not cache.exists()


def test_new_rows_do_not_move_the_scale_of_old_ones(predict):
    outlier = pd.DataFrame([{"id": "far", "weight": 1e6, "colour": "red", "class": ""}])
    before, after = (predict(nodes)[0][:300] for nodes in (NODES, pd.concat([NODES, outlier])))
    pd.testing.assert_frame_equal(before, after, atol=1e-6)


def changed(column, value):
    return NODES.assign(**{column: NODES[column].astype(object).mask(NODES.index == 250, value)})


@pytest.mark.parametrize(
    ("nodes", "warning"),
    [
        (changed("colour", "mauve"), "'colour' has categories that the fit never saw, in 1 rows"),
        (changed("class", "cow"), "a class that the predictor does not know: 'cow'"),
        (
            NODES.assign(**{"class": NODES["class"].mask(NODES.index < 200, "cat")}),
            "another label than at the fit",
        ),
    ],
    ids=["category", "class", "labels"],
)
def test_what_the_fit_never_saw_is_named(predict, nodes, warning):
    assert [warning in one for one in predict(nodes)[1]["warnings"]] == [True]


def test_too_few_calibration_nodes_give_full_sets_and_say_so(predict):
    table, _ = predict()
    gone = table.index[table["part"] == "calibration"][5:]
    few, facts = predict(NODES[~NODES["id"].isin(gone)], EDGES[~EDGES.isin(set(gone)).any(axis=1)])
    assert (facts["calibration_nodes"], few["size"].min()) == (5, 3)
    assert "needs at least 9 calibration nodes and there are 5" in facts["warnings"][0]


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        (NODES.drop(columns="weight"), EDGES, "needs the column 'weight'"),
        (changed("weight", "heavy"), EDGES, "held numbers at the fit, but 'heavy'"),
        (NODES.assign(id="x" + NODES["id"]), "x" + EDGES, "none of the predictor's"),
    ],
    ids=["column", "number", "ids"],
)
def test_a_graph_that_does_not_fit_is_refused(saved, tmp_path, capsys, nodes, edges, message):
    assert main(["predict", str(saved), *flags(save(tmp_path, nodes=nodes, edges=edges))]) == 2
    assert message in capsys.readouterr().err


def rewritten(path, change):
    arrays = dict(np.load(path))
    description = json.loads(arrays["description"].tobytes())
    change(description, arrays)
    file = io.BytesIO()
    np.savez(
        file, **arrays | {"description": np.frombuffer(json.dumps(description).encode(), "u1")}
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.read_bytes()[:-30], "cut off"),
        (lambda path: b"", "empty|cut off"),
        (lambda path: (FIXTURES / "result-format-1.npz").read_bytes(), "another kind of file"),
        (lambda path: rewritten(path, lambda about, _: about.update(format=2)), "newer"),
        (lambda path: rewritten(path, lambda _, a: a.update(parts=np.array([{}]))), "damaged"),
        (lambda path: rewritten(path, lambda _, a: a.pop("stage0.layer1.weight")), "damaged"),
        (
            lambda path: rewritten(path, lambda _, a: a.update({"stage1.layer1.bias": np.ones(3)})),
            "damaged",
        ),
    ],
    ids=["cut", "empty", "other", "newer", "pickle", "no weight", "wrong shape"],
)
def test_a_file_that_is_no_whole_predictor_is_refused(saved, tmp_path, spoil, message):
    (path := tmp_path / "bad.rcp").write_bytes(spoil(saved))
    graph = read_graph(**save(tmp_path, nodes=NODES, edges=EDGES))
    with pytest.raises(RcpError, match=message):
        load_predictor(path).predict(graph)


def test_a_predictor_never_overwrites_an_input(saved, tmp_path, capsys):
    paths = save(tmp_path, nodes=NODES, edges=EDGES)
    assert main(["fit", *flags(paths), "--save", str(paths["nodes"])]) == 2
    copy = shutil.copy(saved, tmp_path / "pets.csv")
    assert main(["predict", str(copy), *flags(paths), "--out", str(copy)]) == 2
    assert capsys.readouterr().err.count("would be overwritten") == 2


@pytest.mark.parametrize("as_base", [False, True])
def test_a_users_model_is_one_more_model(tmp_path, as_base):
    table, edges = model_table()
    early = read_model(**save(tmp_path, model=table[:200], edges=EARLY_EDGES), as_base=as_base)
    fit(early).save(tmp_path / "own.rcp")
    predictor = load_predictor(tmp_path / "own.rcp")
    later = save(tmp_path, model=table.drop(columns="label").iloc[:, ::-1], edges=edges)
    sets = predictor.predict(read_model(**later, like=predictor))
    assert np.allclose(sets.filter(like="probability:"), table[CLASSES]) != as_base
    assert set(sets["part"][:200][table["trained"][:200]]) == {"train"}
    with pytest.raises(RcpError, match="your own model's output"):
        predictor.predict(read_graph(**save(tmp_path, nodes=NODES, edges=edges)))


def test_evaluate_refuses_a_run_of_another_graph_of_the_same_shape(small):
    run = train(small, QUICK)
    fewer = np.where(np.arange(400) == run.split.pool[0], -1, small.labels)
    for other in (replace(small, labels=fewer), replace(small, features=2 * small.features)):
        with pytest.raises(RcpError, match="trained on this graph"):
            evaluate(other, run)
