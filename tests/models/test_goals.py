"""Conformal training where it does something: a model that cannot fit, and goals."""

import pkgutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.special import expit

from rcp_core import RcpError, Settings, conformal_threshold, evaluate, fit, load_graph, train
from rcp_core.base.progress import silent
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.goal_evaluation import goal_value
from rcp_core.evaluation.measuring import score_resplits
from rcp_core.models.goals import Goal, goal_in
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.objective import CalibrationSampler, ConformalObjective
from rcp_core.tasks.classification.losses import windowed_quantile
from rcp_core.training import store
from rcp_core.training.jobs import specs
from tests.training.test_training import QUICK, scrambled

NAMED = replace(QUICK, goal="confusion", goal_class="Class B", goal_other="class d", lambda_=10)


@pytest.fixture(scope="module")
def plane():
    return load_graph("plane")


def test_the_plane_joins_each_point_to_its_ten_nearest(plane):
    points = plane.features.toarray()
    _, nearest = KDTree(points).query(points[7], k=11)
    assert set(nearest[1:]) <= set(plane.adjacency[[7]].indices)


def test_the_plane_preset_is_linear_in_the_two_coordinates(plane):
    run = train(plane, Settings.preset("plane", lambda_=10))
    linear = plane.features @ run.model.weights["layer1.weight"] + run.model.weights["layer1.bias"]
    np.testing.assert_allclose(run.logits, linear, atol=1e-4)


def test_on_the_plane_the_size_loss_pays_until_the_model_listens_to_neighbours(plane):
    def size(**changes):
        run = train(plane, Settings.preset("plane", **changes))
        return evaluate(plane, run, 0.05, score="thr")["size"]

    assert size(lambda_=10) < 0.92 * size(lambda_=0)
    assert size(lambda_=10, listening=3) > 0.96 * size(lambda_=0, listening=3)


def test_listening_counts_the_train_labels_of_the_neighbours(small):
    settings = replace(QUICK, method="base", backbone="mlp", layers=1, row_norm="none", listening=2)
    run = train(small, settings)
    node = small.adjacency[run.split.train].sum(axis=0).argmax()
    known = np.intersect1d(small.adjacency[[node]].indices, run.split.train)
    own = (
        small.features[[node]] @ run.model.weights["layer1.weight"]
        + run.model.weights["layer1.bias"]
    )
    heard = 2 * np.log1p(np.bincount(small.labels[known], minlength=4))
    np.testing.assert_allclose(run.logits[node], own[0] + heard, atol=1e-4)
    other = scrambled(small, run.split.pool)
    np.testing.assert_array_equal(train(other, settings).logits, run.logits)
    saved = fit(small, settings).answer(small, 0.1).table
    assert (saved["prediction"] == saved["label"]).mean() > 0.6


def test_conftr_starts_from_same_labels_also_if_that_was_stored_without_weights(small, empty_cache):
    settings = replace(QUICK, method="conftr", train_score="log")
    expected, start = (
        train(small, one) for one in (settings, replace(QUICK, method="same-labels"))
    )
    empty_cache()
    store.save_run(small, replace(start, model=replace(start.model, weights={})))
    np.testing.assert_array_equal(train(small, settings).logits, expected.logits)


@given(st.integers(1, 200), st.floats(0.01, 1.2), st.floats(0, 0.3))
def test_the_windowed_quantile_of_evenly_spaced_values_is_their_quantile(count, level, window):
    values = torch.randperm(count).float()
    assert windowed_quantile(values, level, window) == round(min(level, 1) * (count - 1))


@pytest.mark.parametrize("goal", [Goal(1), Goal(1, 3)])
def test_a_goals_loss_is_a_mean_over_the_nodes_of_its_class(small, goal):
    settings = Settings(method="rcp-thr", tau=0.3, lambda_=2, kappa=0.5)
    tensors, members = (
        GraphTensors(small, torch.device("cpu")),
        [BatchMember(settings, *[None] * 3, goal=goal)],
    )
    random = np.random.default_rng(0)
    p, labels = random.dirichlet(np.ones(4), 99), random.integers(4, size=99)
    true = -np.log(p[np.arange(99), labels])
    soft = expit((np.quantile(true, 0.9 * 100 / 99) + np.log(p)) / 0.3)[labels == 1]
    counted = np.maximum(soft.sum(axis=1) - 0.5, 0) if goal.other is None else soft[:, 3]
    objective = ConformalObjective(tensors, members, CalibrationSampler(tensors, members, 99))
    loss = objective.validation(torch.tensor(np.log(p).T[None]).float(), torch.tensor(labels[None]))
    assert loss.item() == pytest.approx(true.mean() + 2 * counted.mean(), rel=1e-4)


@pytest.mark.parametrize("goal", ["class", "confusion"])
def test_the_control_divides_by_costs_in_runs_and_in_predictors(small, goal):
    settings = replace(NAMED, method="cost-weighted", goal=goal)

    def scores(p):
        costs = np.ones_like(p)
        costs[:, [3] if goal == "confusion" else slice(None)] += 10 * p[:, [1]]
        return 1 - p / costs

    run, base = (train(small, one) for one in (settings, replace(QUICK, method="base")))
    scored = score_resplits(small, run, Rule(score="thr"))
    np.testing.assert_allclose(scored.scores, scores(base.probabilities))
    answer = fit(small, settings, score="thr").answer(small, 0.1)
    table, plain = answer.table, replace(answer.report.plain, safe=False)
    own, rows = scores(table.filter(like="probability:").to_numpy()), table["part"] == "calibration"
    cut = conformal_threshold(own[rows, small.labels[rows]], 0.1)
    np.testing.assert_array_equal(plain.sets(0.1), own <= cut)


def test_a_goals_value_is_counted_on_test_nodes_of_its_class(small):
    scored = score_resplits(small, train(small, QUICK), Rule(score="thr"))
    pool, held = scored.resplits.pool, []
    for calibrates in scored.resplits.calibrates:
        cut = conformal_threshold(scored.true_scores[calibrates], 0.05)
        tested = pool[~calibrates & (small.labels[pool] == 1)]
        held += list(scored.scores[tested, 3] <= cut)
    assert 0 < goal_value(scored, Goal(1, 3), 0.05) == pytest.approx(np.mean(held))


def test_unnamed_classes_are_the_commonest_confusion_on_validation_nodes(cora):
    run = train(cora, Settings(method="cost-weighted", goal="confusion"))
    scores, labels = 1 - run.probabilities[run.split.validation], cora.labels[run.split.validation]
    sets = scores <= conformal_threshold(scores[np.arange(len(labels)), labels], 0.05)
    counts = np.array([sets[labels == label].sum(axis=0) for label in range(7)])
    np.fill_diagonal(counts, 0)
    assert counts[tuple(goal_in(run.model.weights).classes)] == counts.max()


def test_no_pool_label_reaches_a_goal(small):
    settings = replace(QUICK, goal="confusion")
    run = train(small, settings)
    other = train(scrambled(small, run.split.pool), settings)
    np.testing.assert_array_equal(other.logits, run.logits)


def test_a_goal_halves_a_confusion_on_cora_and_reports_its_control(run_json):
    flags = "--method rcp-thr --train-alpha 0.05 --goal confusion --lambda 10 --score thr"
    report = run_json("run", *flags.split(), "--alpha=0.05", "--runs=2")
    goal = report["goal"]
    assert goal["rcp-thr"]["value"] < goal["base"]["value"] / 2
    assert goal["cost-weighted"]["value"] < goal["base"]["value"]
    assert report["coverage"] == pytest.approx(0.95, abs=0.005)


def test_the_worker_and_the_cache_know_a_goals_classes_by_position(small, empty_cache):
    empty_cache()
    order = specs.training(small, [NAMED])
    assert "Class" not in str(order.arguments["settings"])
    list(pkgutil.resolve_name(order.function)(silent, **order.arguments))
    run = store.load_run(small, NAMED)
    assert (run.settings.goal_class, goal_in(run.model.weights)) == ("Class B", Goal(1, 3))
    renamed = replace(small, class_names=small.class_names[::-1])
    assert store.load_run(renamed, NAMED) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [({"goal_class": "E"}, "names no class: 'E'"), ({"goal_other": "Class B"}, "must differ")],
)
def test_a_goal_that_cannot_be_is_refused(small, change, message):
    with pytest.raises(RcpError, match=message):
        train(small, replace(NAMED, **change))
