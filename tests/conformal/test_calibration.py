import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    assert (NoCalibration().p_values(1 - alphas) > alphas).all()
    assert not (NoCalibration().p_values(1 - alphas + 1e-15) > alphas).any()
