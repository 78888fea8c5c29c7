"""The top class, the floor for each class, clusters, and sure sets for all groups at once."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax

from rcp_core import Settings, conformal_threshold, fit, score_matrix, train
from rcp_core.cli import main
from rcp_core.conformal.clusters import RARE, cluster_classes
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.predict.policy import Policy
from tests.predictions.worlds import as_table, drawn, holds, model, rare_positives, rows
from tests.samples import save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(10, 150), st.sampled_from([0.02, 0.1, 0.3]))
def test_p_values_are_the_plain_ones_lifted_to_half_of_the_class_s_own(seed, labelled, alpha):
    probabilities = rows(200, 4, 1.5, seed)
    truth, scores = drawn(probabilities, seed), 1 - probabilities
    graph = model(probabilities, truth, labelled)
    table = fit(graph, score="thr").predict(graph, alpha)
    labels, own = truth[:labelled], scores[np.arange(labelled), truth[:labelled]]
    for (node, k), found in np.ndenumerate(table.filter(like="p_value:")):
        expected = (1 + (own >= scores[node, k]).sum()) / (1 + labelled)
        if (count := (labels == k).sum()) >= 20:
            of_class = (1 + (own[labels == k] >= scores[node, k]).sum()) / (1 + count)
            expected = max(expected, of_class / 2)
        assert found == pytest.approx(1 if k == probabilities[node].argmax() else expected)
    assert (table["size"] == (table.filter(like="p_value:") > alpha).sum(axis=1)).all()


@pytest.mark.parametrize(
    "asked", [{}, {"pac": True}, {"group_by": "class"}, {"reweight": "labels"}]
)
def test_an_accurate_model_leaves_no_set_empty(asked):
    probabilities = rows(2000, sharpness=20)
    graph = model(probabilities, drawn(probabilities, 0), 1400)
    table = fit(graph, score="thr").predict(graph, **asked)
    assert holds(table["set"], probabilities.argmax(axis=1)).all()


@pytest.mark.parametrize("route", ["sets", "fit", "predict"])
def test_a_rare_class_has_its_floor_in_every_file(route, tmp_path, run_json):
    probabilities = rare_positives(20_000)
    truth, saved, out = drawn(probabilities, 0), tmp_path / "a.rcp", tmp_path / "sets.csv"
    file = save(tmp_path, model=as_table(model(probabilities, truth, 10_000)))["model"]
    if route == "sets":
        measured = run_json("sets", file, "--out", out)
        assert measured["coverage"] == pytest.approx(0.9, abs=0.005)  # of the plain sets
    else:
        run_json("fit", "--model", file, "--save", saved, *["--out", out] * (route == "fit"))
    if route == "predict":
        run_json("predict", saved, "--model", file, "--out", out)
    sets = pd.read_csv(out)["set"][10_000:]
    assert holds(sets, truth)[truth[10_000:] == 1].mean() == pytest.approx(0.8, abs=0.05)
    assert "[]" not in set(sets)


def test_rcp_run_keeps_the_plain_sets_and_says_so(tmp_path, capsys):
    words = ["run", "--dataset=synthetic", "--size=400", "--method=base", "--score=thr"]
    assert main([*words, "--alpha=0.5", "--out", str(tmp_path / "sets.csv")]) == 0
    assert "measure plain sets" in capsys.readouterr().out
    assert (pd.read_csv(tmp_path / "sets.csv")["size"] == 0).mean() > 0.2


def test_clusters_keep_the_overall_promise_on_a_long_tail():
    coverages = []
    for seed in range(4):
        logits = np.random.default_rng(seed).normal(0, 3, (9000, 100)) - 1.5 * np.log(np.r_[1:101])
        probabilities = softmax(logits, axis=1)
        truth = drawn(probabilities, seed)
        graph = model(probabilities, truth, 6000)
        answer = fit(graph, score="thr").answer(graph, 0.1, Policy(group_by="cluster"))
        sets = replace(answer.report.prediction, safe=False).sets(0.1)
        coverages.append(sets[np.arange(9000), truth][6000:].mean())
    assert np.mean(coverages) == pytest.approx(0.9, abs=0.01)


def test_rare_classes_are_calibrated_on_their_own_nodes():
    """Eighty easy classes, and 200 rare ones that the model never predicts."""
    random = np.random.default_rng(0)
    truth = np.where(
        random.random(9000) < 0.1, random.integers(80, 280, 9000), np.arange(9000) % 80
    )
    logits = random.normal(size=(9000, 280))
    logits[np.arange(9000), truth] += np.where(truth < 80, 6 + truth % 2, 0)
    graph = model(softmax(logits, axis=1), truth, 6000)
    table = fit(graph, score="thr").predict(graph, group_by="cluster")[6000:]
    assert holds(table["set"], truth)[truth[6000:] >= 80].mean() > 0.84


def test_fewer_than_two_clusters_give_the_plain_threshold():
    random = np.random.default_rng(0)
    labels = np.append(np.arange(3).repeat(400), 3)  # the rarest class sets the number of clusters
    clusters, calibrates = cluster_classes(random.random(1201), labels, 4, 0.1, random.random(1201))
    assert (set(clusters), calibrates.all()) == ({RARE}, True)


def test_sure_sets_hold_for_all_classes_at_once():
    """With the j-th of a class's n scores as threshold, its coverage is Beta(j, n + 1 − j)."""
    probabilities = rows(2100, 7, 1.0)
    truth = drawn(probabilities, 0)
    graph = model(probabilities, truth, 2100)
    answer = fit(graph, score="thr").answer(graph, 0.1, Policy(pac=True, group_by="class"))
    covered = replace(answer.report.prediction, safe=False).sets(0.1)[np.arange(2100), truth]
    ranks, counts = np.bincount(truth, covered), np.bincount(truth)
    assert 0.9 <= stats.beta.sf(0.9, ranks, counts + 1 - ranks).prod() < 0.96
    assert "for all of them at once" in answer.facts["caveat"]


def test_the_docs_recipe_gives_the_sets_of_cost_weights(small):
    run = train(small, Settings(method="cost-weighted", goal="class", lambda_=10))
    example = Evaluation(small, [run], Rule(score="thr")).first_split
    nodes, sets = example.calibration_nodes, []
    for scores in (score_matrix(run, "thr"), score_matrix(run.probabilities, "thr")):
        sets.append(scores <= conformal_threshold(scores[nodes, small.labels[nodes]], 0.1))
    assert [np.array_equal(one, example.sets(0.1)) for one in sets] == [True, False]
