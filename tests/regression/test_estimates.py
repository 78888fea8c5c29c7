"""The mathematics of intervals, against worked examples, transcriptions and MAPIE."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import QuantileRegressor
from sklearn.metrics import mean_pinball_loss

from rcp_core import Calibration, conformal_threshold, fit, read_model
from rcp_core.conformal.estimates import Estimates, highest_plausible
from rcp_core.conformal.threshold import threshold_rank
from rcp_core.models.learning.regression.scaling import TargetScale
from rcp_core.tasks.regression import spell
from rcp_core.tasks.regression.losses import mean_width, quantile_loss

TENTHS = st.integers(-50, 50).map(lambda whole: whole / 10)  # they tie, and no float holds them


def test_a_worked_example():
    own = Estimates.of_quantiles(*np.array([[5.0, 5, 5], [4, 4, 7], [7, 7, 4]]))
    assert own.scores(np.array([2.0, 6, 10])).tolist() == [2, -1, 3]
    np.testing.assert_allclose(own.intervals(1.0), [[3] * 3, [8] * 3])
    np.testing.assert_allclose(own.intervals(-1.5), [[5] * 3, [5.5] * 3])
    assert np.array(own.intervals(np.inf))[:, 0].tolist() == [-np.inf, np.inf]
    scaled = Estimates.of_errors(*np.array([[5.0, 5], [1, 1], [4, 4]]))
    assert scaled.scores(np.array([2.0, 7])).tolist() == [3, 0.5]
    np.testing.assert_allclose(scaled.intervals(2.0), [[3, 3], [13, 13]])


@given(TENTHS, TENTHS, TENTHS, TENTHS, st.floats(0.01, 7))
def test_a_value_is_inside_at_its_own_score_and_not_much_sooner(middle, one, other, value, step):
    middle, one, other, value, step = np.array([[middle], [one], [other], [value], [step]])
    for own in (
        Estimates.of_quantiles(middle, one, other),
        Estimates.of_errors(middle, step, step),
    ):
        for threshold in (own.scores(value), own.reached_at(value).clip(min=-99)):
            low, high = own.intervals(threshold)
            assert low <= min(value, middle) <= max(value, middle) <= high
        low, high = own.intervals(own.reached_at(value).clip(min=-99) - 1e-6)
        assert value == middle or not low <= value <= high


@given(
    st.lists(st.tuples(TENTHS, st.integers(0, 1), st.integers(1, 4)), min_size=1, max_size=25),
    st.sampled_from([0.07, 0.23, 0.41]),
)
def test_a_nodes_threshold_is_the_weighted_quantile_of_its_group(rows, alpha):
    scores, groups, weights = map(np.array, zip(*rows, strict=True))
    asked, own = np.array([[0], [1], [2]]), np.array([[1], [3], [1]])
    calibration = Calibration(scores, groups, weights)
    found = highest_plausible(lambda one: calibration.p_values(one, asked, own), scores, 3, alpha)
    for group, threshold in enumerate(found):  # Tibshirani et al. 2019, with the node at infinity
        total = weights[groups == group].sum() + own[group, 0]
        reached = [
            s
            for s in scores
            if weights[(groups == group) & (scores <= s)].sum() >= (1 - alpha) * total
        ]
        assert threshold == min(reached, default=math.inf)


@pytest.mark.parametrize(
    ("count", "alpha", "places_apart"),
    [(100, 0.1, 0), (199, 0.05, 0), (57, 0.2, 0), (240, 0.1, 0), (99, 0.45, 1)],
)
def test_the_threshold_is_mapies(count, alpha, places_apart):
    """MAPIE rounds (n + 1)(1 − α) up in floats, where 100 × 0.55 is a little more than 55."""
    regression = pytest.importorskip("mapie.regression")
    random = np.random.default_rng(count)
    rows = random.uniform(0, 1, (count + 300, 1))
    values = 3 * rows[:, 0] + (0.2 + rows[:, 0]) * random.normal(size=len(rows))
    model = regression.ConformalizedQuantileRegressor(QuantileRegressor(alpha=0), 1 - alpha)
    model.fit(rows[count:], values[count:]).conformalize(rows[:count], values[:count])
    _, theirs = model.predict_interval(rows[:count], symmetric_correction=True)
    low, high, middle = (
        one.predict(rows[:count]) for one in model._mapie_quantile_regressor.estimators_
    )

    table = pd.DataFrame({"prediction": middle, "low": low, "high": high, "y": values[:count]})
    graph = read_model(table, value_column="y")
    ours = fit(graph).predict(graph, alpha)
    scores = np.sort(np.maximum(low - values[:count], values[:count] - high))
    rank = threshold_rank(count, alpha)
    np.testing.assert_allclose(ours["high"], np.maximum(high + scores[rank - 1], middle))
    np.testing.assert_allclose(ours["low"], np.minimum(low - scores[rank - 1], middle))
    np.testing.assert_allclose(theirs[:, 1, 0] - high, scores[rank - 1 + places_apart])


def test_the_losses_equal_their_definitions():
    random = np.random.default_rng(0)
    outputs, values = np.sort(random.normal(size=(80, 3)))[:, [1, 0, 2]], random.normal(size=80)
    expected = np.mean((outputs[:, 0] - values) ** 2)
    expected += mean_pinball_loss(values, outputs[:, 1], alpha=0.1)
    expected += mean_pinball_loss(values, outputs[:, 2], alpha=0.9)
    given, truth = torch.tensor(outputs, requires_grad=True), torch.tensor(values)
    assert quantile_loss(given, truth, 0.2).item() == pytest.approx(expected)

    scores = np.maximum(outputs[:40, 1] - values[:40], values[:40] - outputs[:40, 2])
    width = np.mean(outputs[40:, 2] - outputs[40:, 1]) + 2 * conformal_threshold(scores, 0.2)
    gradients = {}
    for tau in (None, 1e-6, 1.0):
        found = mean_width(given[:40], truth[:40], given[40:], 0.2, tau)
        assert found.item() == pytest.approx(width)
        gradients[tau] = torch.autograd.grad(found, given)[0][:40]
    torch.testing.assert_close(gradients[1e-6], gradients[None])
    assert [int(gradients[tau].count_nonzero()) for tau in (None, 1.0)] == [1, 40]


@given(st.floats(-1e9, 1e9), st.floats(1e-3, 1e6))
def test_the_targets_scale_survives_float32(centre, spread):
    scale = TargetScale(centre, spread)
    stored = TargetScale.of_weights({"target.scale": torch.tensor(scale.as_weight())})
    values = centre + spread * np.array([-30, -1, 0.5, 2000])
    np.testing.assert_allclose(
        (stored.undo(scale.apply(values)) - centre) / spread, [-30, -1, 0.5, 2000], 1e-2
    )


def test_a_number_is_written_with_about_four_digits():
    numbers = [22812.4, 2.5, 0.012345, 0, -0.0, 1.5e-7, 2e18, np.inf, -np.inf]
    assert list(map(spell, numbers)) == [
        "22,812",
        "2.500",
        "0.01235",
        "0",
        "0",
        "1.5e-07",
        "2e+18",
        "∞",
        "−∞",
    ]
