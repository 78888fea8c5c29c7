import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import RcpError, conformal_threshold
from rcp_core.conformal.threshold import fewest_calibration_nodes, shortage, threshold_rank


@pytest.mark.parametrize(
    ("count", "alpha", "expected"),
    [(19, 0.1, 18), (1000, 0.05, 951), (99, 0.1, 90), (9, 0.1, 9), (8, 0.1, math.inf)],
)
def test_threshold_is_not_one_place_off(count, alpha, expected):
    scores = np.random.default_rng(0).permutation(count) + 1
    assert conformal_threshold(scores, alpha) == expected


@pytest.mark.parametrize("alpha", [0.18, np.float64(0.18), np.float32(0.18)])
def test_floating_point_does_not_tip_the_ceiling(alpha):
    assert math.ceil(150 * (1 - 0.18)) == 124
    assert threshold_rank(149, alpha) == 123


@given(st.integers(0, 10**6), st.integers(1, 999))
def test_rank_is_the_smallest_that_reaches_the_level(count, thousandths):
    rank = threshold_rank(count, thousandths / 1000)
    assert 1000 * (rank - 1) < (count + 1) * (1000 - thousandths) <= 1000 * rank


@given(st.integers(1, 999))
def test_fewest_nodes_is_where_the_threshold_turns_finite(thousandths):
    alpha = thousandths / 1000
    needed = fewest_calibration_nodes(alpha)
    assert conformal_threshold(np.ones(needed), alpha) == 1
    assert conformal_threshold(np.ones(needed - 1), alpha) == math.inf


def test_shortage_says_how_many_are_needed():
    assert "at least 9 calibration nodes" in shortage(8, 0.1)
    assert shortage(9, 0.1) is None


def test_more_scores_than_torch_quantile_takes():
    assert conformal_threshold(np.arange(1, 2**24 + 2), 0.5) == 8_388_609


@pytest.mark.parametrize("alpha", [0, 1, 1.5, -0.1, math.nan, "0.1", None])
def test_bad_alpha_is_refused(alpha):
    with pytest.raises(RcpError, match="alpha must be a number above 0 and below 1"):
        conformal_threshold([1, 2, 3], alpha)


@pytest.mark.parametrize("scores", [[1, math.nan], [[1, 2], [3, 4]]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(RcpError, match="one score for each calibration node"):
        conformal_threshold(scores, 0.1)
