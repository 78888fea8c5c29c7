from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import RcpError, conformal_threshold, score_matrix, train
from rcp_core.conformal.scores import SCORES, ScoreInputs

WORKED = {
    "thr": [0.4, 0.75, 0.9, 0.95],
    "aps": [0.3, 0.725, 0.9, 0.975],
    "aps-fixed": [0.6, 0.85, 0.95, 1],
    "rank": [0.4, 1.75, 2.9, 3.95],
    "raps": [0.3, 0.725, 1.0, 1.175],
    "saps": [0.3, 0.7, 0.9, 1.1],
}


@pytest.mark.parametrize("name", WORKED)
@given(order=st.permutations(range(4)))
def test_worked_example_in_any_class_order(name, order):
    row = np.array([[0.6, 0.25, 0.1, 0.05]])[:, order]
    scores = SCORES[name].compute(ScoreInputs(row, np.array([[0.5]])))
    np.testing.assert_allclose(scores[0], np.array(WORKED[name])[order])


def test_tied_classes_rank_by_index():
    np.testing.assert_allclose(score_matrix([[0.25, 0.5, 0.25]], "rank"), [[1.75, 0.5, 2.75]])


def sets_by_equations_10_to_12(calibration, labels, test, percent):
    """The paper leaves the cut μ* loosely defined; it is the one that just reaches the coverage."""
    count = len(labels)
    ranks = [1 + sum(row > row[label]) for row, label in zip(calibration, labels, strict=True)]
    from_top = (count + 1) * percent // 100
    star = sorted(ranks, reverse=True)[from_top - 1]  # Eq. 10
    still_to_cover = count + 1 - from_top - sum(rank < star for rank in ranks)
    at_star = [
        sorted(row)[-star] for row, rank in zip(calibration, ranks, strict=True) if rank == star
    ]
    cut = sorted(at_star, reverse=True)[still_to_cover - 1]  # Eq. 11
    sets = []
    for row in test:  # Eq. 12
        kept = star if sorted(row)[-star] >= cut else star - 1
        sets.append(set(np.argsort(-row)[:kept]))
    return sets


@given(st.integers(0, 1000), st.integers(2, 8), st.integers(3, 60))
def test_rank_sets_are_those_of_equations_10_to_12(seed, classes, percent):
    random = np.random.default_rng(seed)
    rows = random.dirichlet(np.ones(classes), 120)
    labels = np.array([random.choice(classes, p=row) for row in rows[:60]])
    scores = score_matrix(rows, "rank")
    threshold = conformal_threshold(scores[np.arange(60), labels], percent / 100)
    ours = [set(np.flatnonzero(row <= threshold)) for row in scores[60:]]
    assert ours == sets_by_equations_10_to_12(rows[:60], labels, rows[60:], percent)


def test_float32_logits_do_not_collapse_scores(small):
    logits = np.array([[20, 0, 0], [18, 0, 0]], np.float32)
    scores = score_matrix(replace(train(small), logits=logits).probabilities, "thr")
    assert scores.dtype == np.float64
    np.testing.assert_allclose(scores[:, 0], [4.12e-9, 3.05e-8], rtol=2e-3)


def test_one_uniform_draw_for_each_node_that_follows_the_seed():
    rows = np.full((4000, 2), 0.5)
    scores = score_matrix(rows, "aps", seed=3)
    np.testing.assert_array_equal(scores, score_matrix(rows, "aps", seed=3))
    assert (scores != score_matrix(rows, "aps", seed=4)).all()
    np.testing.assert_allclose(scores[:, 1] - scores[:, 0], 0.5)
    np.testing.assert_allclose(np.quantile(2 * scores[:, 0], [0.1, 0.9]), [0.1, 0.9], atol=0.02)


@pytest.mark.parametrize("row", [[2.0, -1.0], [0.2, 0.2], [np.nan, 1.0]])
def test_rows_that_are_not_probabilities_are_refused(row):
    with pytest.raises(RcpError, match="Row 1 is not"):
        score_matrix([[0.5, 0.5], row], "thr")


def test_rows_with_a_zero_are_probabilities():
    assert score_matrix([[1, 0]], "thr").tolist() == [[0, 1]]
