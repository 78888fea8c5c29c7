import numpy as np
import pytest
import torch
from crepes import ConformalClassifier
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import RcpError
from rcp_core.conformal.calibration import Calibration, NoCalibration


@given(st.integers(0, 999), st.integers(0, 30))
def test_p_values_are_their_formula_in_any_grouping(seed, count):
    random = np.random.default_rng(seed)
    known, groups = random.integers(6, size=count) / 5, random.integers(3, size=count)
    scores, of_node = random.integers(6, size=(5, 3)) / 5, random.integers(4, size=(5, 1))
    ours = Calibration(known, groups).p_values(scores, of_node)
    for (node, label), score in np.ndenumerate(scores):
        rivals = known[groups == of_node[node]]
        assert ours[node, label] == (1 + (rivals >= score).sum()) / (1 + len(rivals))


@pytest.mark.parametrize(("count", "alpha", "last"), [(19, 0.1, 18), (149, 0.18, 123), (8, 0.1, 9)])
def test_a_p_value_that_equals_alpha_is_out(count, alpha, last):
    p_values = Calibration(np.arange(1.0, count + 1)).p_values(np.arange(1.0, count + 2))
    assert np.count_nonzero(p_values > alpha) == last


def test_without_calibration_a_score_of_one_less_alpha_is_in():
    alphas = np.arange(1, 50) / 100
    assert (NoCalibration().coded_p_values(1 - alphas) > alphas).all()
    assert not (NoCalibration().coded_p_values(1 - alphas + 1e-15) > alphas).any()


@pytest.mark.parametrize("grouped", [False, True])
def test_the_p_values_are_those_of_crepes(grouped):
    random = np.random.default_rng(0)
    known, scores = random.random(300).round(2), random.random((50, 4)).round(2)
    theirs, ours = (
        random.choice(["north", "south", "east"], n) if grouped else None for n in (300, 50)
    )
    expected = ConformalClassifier().fit(known, theirs).predict_p(scores, ours, smoothing=False)
    np.testing.assert_allclose(Calibration(known, theirs).p_values(scores, ours), expected)


def test_groups_may_be_classes_or_unknown_and_weights_count():
    by_class = Calibration(torch.tensor([0.1, 0.2, 0.8], requires_grad=True), groups=[0, 0, 1])
    assert by_class.p_values([[0.5, 0.5, 0.5]], groups=[[0, 1, 2]]).tolist() == [[1 / 3, 1, 1]]
    weighted = Calibration(known := np.array([0.1, 0.9]), weights=[3, 1])
    known[:] = 0
    assert weighted.p_values([[0.5], [0.5]], weights=[1, 4]).tolist() == [[2 / 5], [5 / 8]]


@pytest.mark.parametrize(
    ("made", "asked", "said"),
    [
        ({"groups": [0, 1]}, {}, "calibrated with groups"),
        ({"weights": [1, 2]}, {}, "calibrated with weights"),
        ({}, {"groups": [0]}, "calibrated without groups"),
        ({"groups": [0]}, {}, "groups takes one value for each of the 2"),
        ({"weights": [1, -1]}, {}, "not negative"),
        ({"groups": [0, 1]}, {"groups": [0, 1, 1]}, "one value for each row"),
    ],
)
def test_groups_or_weights_on_one_side_only_are_refused(made, asked, said):
    with pytest.raises(RcpError, match=said):
        Calibration([0.1, 0.2], **made).p_values([[0.3, 0.4, 0.5]], **asked)
