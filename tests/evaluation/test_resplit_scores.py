import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rcp_core import Graph, conformal_threshold, score_matrix
from rcp_core.conformal.intervals import over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import Part
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import Resplits, draw_resplits
from rcp_core.predict.prediction import Prediction


def predictor(calibration, test, score="thr", labels=None, **switches):
    rows = np.array([*calibration, *test], float)
    labels = np.zeros(len(rows), int) if labels is None else np.array(labels)
    calibrates = np.arange(len(rows)) < len(calibration)
    return prediction(rows, score_matrix(rows, score), labels, calibrates, score=score, **switches)


def prediction(rows, scores, labels, calibrates, **switches):
    graph = Graph.from_edges([], labels, class_names=list("abcde")[: scores.shape[1]])
    parts = np.where(calibrates, Part.CALIBRATION, Part.TEST)
    return Prediction(graph, rows, parts, Rule(**switches), scores)


def measure(one):
    resplits = Resplits(np.arange(len(one.parts)), ~one.is_test[None])
    return curves(ResplitScores(one.scores, one.graph.labels, resplits), [0.1])


def test_too_few_calibration_nodes_give_full_sets():
    too_few = predictor([[0.9, 0.1, 0]] * 8, [[1, 0, 0]])
    assert too_few.sets(0.1).all()
    assert measure(too_few).size == 3


def test_sets_can_be_empty_unless_the_top_class_is_kept():
    rows = [[0.9, 0.05, 0.05]] * 9, [[0.4, 0.35, 0.25]]
    assert predictor(*rows).sets(0.1)[-1].tolist() == [False, False, False]
    kept = predictor(*rows, never_empty=True)
    assert kept.sets(0.1)[-1].tolist() == [True, False, False]


def test_empty_sets_show_beside_the_size_that_they_flatter():
    test = [[0.34, 0.33, 0.33], [0.5, 0.5, 0]]
    measured = measure(predictor([[0.4, 0.3, 0.3]] * 9, test))
    assert (measured.size, measured.empty_share, measured.coverage) == (1.0, 0.5, 0.5)


@pytest.mark.parametrize("score", ["thr", "rank"])
@pytest.mark.parametrize("row", [[1, 0, 0], [0.3, 0.2, 0.2, 0.2, 0.1]])
def test_a_score_equal_to_the_threshold_is_in(score, row):
    sets = predictor([row] * 9, [row], score).sets(0.1)
    assert np.flatnonzero(sets[-1]).tolist() == [0]


def test_a_class_missing_from_calibration_keeps_its_column():
    rows = [[0.8, 0.1, 0.1]] * 9 + [[0.1, 0.7, 0.2]] * 9, [[0.05, 0.05, 0.9]]
    labels = [0] * 9 + [1] * 9 + [2]
    assert predictor(*rows, labels=labels).sets(0.1)[-1].tolist() == [False, False, True]
    by_class = predictor(*rows, labels=labels, class_conditional=True)
    np.testing.assert_allclose(by_class.thresholds(0.1), [0.2, 0.3, np.inf])


def test_coverage_follows_its_exact_law_from_both_sides():
    scores = np.random.default_rng(0).random((199, 2))
    resplits = draw_resplits(np.arange(199), 0, count=20_000)
    assert (resplits.calibration_size, resplits.test_size) == (99, 100)
    coverage = curves(ResplitScores(scores, np.zeros(199, int), resplits), [0.1]).coverage[:, 0]
    assert coverage.mean() == pytest.approx(0.9, abs=0.001)
    seen = np.bincount(np.rint(coverage * 100).astype(int), minlength=101).cumsum() / len(coverage)
    assert np.abs(seen - stats.betabinom(100, 90, 10).cdf(np.arange(101))).max() < 0.012


@given(
    seed=st.integers(0, 1000),
    nodes=st.integers(4, 80),
    percents=st.lists(st.integers(1, 99), min_size=1, max_size=5),
    by_class=st.booleans(),
    keep_top=st.booleans(),
)
def test_fast_curves_equal_one_resplit_at_a_time(seed, nodes, percents, by_class, keep_top):
    random = np.random.default_rng(seed)
    scores, labels = random.integers(12, size=(nodes, 3)) / 12, random.integers(3, size=nodes)
    resplits = draw_resplits(np.arange(1, nodes), seed, count=4)
    top = scores.argmin(axis=1) if keep_top else None
    fast = ResplitScores(scores, labels, resplits, top, by_class)
    measured = curves(fast, [percent / 100 for percent in percents])
    for column, percent in enumerate(percents):
        sizes = fast.sizes(percent / 100)
        for row, mask in enumerate(resplits.calibrates):
            calibration, test = resplits.pool[mask], resplits.pool[~mask]
            groups = [
                calibration[labels[calibration] == k] if by_class else calibration for k in range(3)
            ]
            cuts = [conformal_threshold(scores[g, labels[g]], percent / 100) for g in groups]
            sets = scores[test] <= cuts
            if keep_top:
                sets[np.arange(len(test)), top[test]] = True
            hits = sets[np.arange(len(test)), labels[test]]
            assert measured.coverage[row, column] == pytest.approx(hits.mean())
            assert measured.size[row, column] == pytest.approx(sets.sum(axis=1).mean())
            assert measured.empty_share[row, column] == pytest.approx(1 - sets.any(axis=1).mean())
            np.testing.assert_array_equal(sizes[row, ~mask], sets.sum(axis=1))


@given(st.integers(1, 98), st.sampled_from(["thr", "aps", "rank"]))
def test_sets_are_nested_as_alpha_moves(percent, score):
    rows = np.random.default_rng(0).dirichlet(np.ones(4), 200)
    one = predictor(rows[:100], rows[100:], score)
    assert (one.sets(percent / 100) >= one.sets((percent + 1) / 100)).all()


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([-3, -2, -2.5], "smaller"),
        ([3, 2, 2.5], "larger"),
        ([-1, 2, 0], "no detectable difference"),
    ],
)
def test_interval_is_students(values, verdict):
    interval = over_runs(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert (interval.low, interval.high) == pytest.approx(tuple(expected))
    assert interval.verdict == verdict


def test_no_verdict_from_one_run_or_from_no_difference():
    assert over_runs([-5]).verdict == "one run: no interval"
    assert over_runs([0, 0]).verdict == "no detectable difference"


@pytest.mark.parametrize("class_conditional", [False, True])
@given(seed=st.integers(0, 999), alpha=st.sampled_from([0.1, 0.2, 0.25, 0.31, 0.5]))
def test_every_view_of_a_set_agrees_when_scores_tie(class_conditional, seed, alpha):
    random = np.random.default_rng(seed)
    scores, labels = random.integers(5, size=(40, 3)) / 4, random.integers(3, size=40)
    resplits = draw_resplits(np.arange(40), seed)
    tied = ResplitScores(scores, labels, resplits, class_conditional=class_conditional)
    sets = scores <= tied.thresholds([alpha])[:, :1]
    np.testing.assert_array_equal(tied.covered(alpha), sets[:, np.arange(40), labels])
    np.testing.assert_array_equal(tied.sizes(alpha), sets.sum(axis=2))
    for calibrates, expected in zip(resplits.calibrates[:3], sets, strict=False):
        one = prediction(-scores, scores, labels, calibrates, class_conditional=class_conditional)
        np.testing.assert_array_equal(one.sets(alpha), expected)
        np.testing.assert_array_equal(scores <= one.thresholds(alpha), expected)


def test_an_uncalibrated_class_leaves_at_one_less_its_score():
    trusting = predictor([[0.7, 0.2, 0.1]], [[0.5, 0.3, 0.2]], "uncalibrated")
    np.testing.assert_allclose(trusting.p_values[1], [1, 0.2, 0], atol=1e-12)
