import numpy as np
import pytest
from scipy import stats

from rcp_core import Settings, train
from rcp_core.conformal import law
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.diagnosis import chance
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import draw_resplits


@pytest.fixture(scope="module")
def evaluation(cora):
    return Evaluation(cora, [train(cora, Settings(method="base"))], Rule(score="thr"))


@pytest.mark.parametrize(("size", "alpha"), [(19, 0.1), (50, 0.25)])
def test_simulated_coverage_follows_the_beta_binomial_law(size, alpha):
    nodes, draws = size + 60, 20_000
    resplits = draw_resplits(np.arange(nodes), 0, count=draws, calibration_size=size)
    scores = np.random.default_rng(0).random((nodes, 2))
    seen = chance.coverages(ResplitScores(scores, np.zeros(nodes, int), resplits), alpha)
    shares = np.bincount(np.rint(seen * 60).astype(int), minlength=61) / draws
    distance = np.abs(shares.cumsum() - law.covered_count_law(size, 60, alpha).cumsum()).max()
    assert distance < 1.63 / np.sqrt(draws)  # Kolmogorov's bound at the 1% level
    assert seen.mean() == pytest.approx(law.expected_coverage(size, alpha), abs=0.002)


def test_too_few_calibration_nodes_cover_everything():
    assert law.covered_count_law(8, 3, 0.1).tolist() == [0, 0, 0, 1]
    assert law.covered_count_law(9, 1, 0.1) == pytest.approx([0.1, 0.9])


def test_the_size_needed_is_the_first_that_holds_for_good():
    def within(size):
        rank = -(-9 * (size + 1) // 10)
        return np.diff(stats.beta(rank, size + 1 - rank).cdf([0.89, 0.91]))[0]

    needed = law.calibration_nodes_needed(0.1, 0.01)
    assert within(needed - 1) < 0.9 <= min(map(within, range(needed, needed + 40)))


def test_the_histogram_holds_every_shuffle(evaluation):
    shuffles = chance.shuffle(evaluation, 0.1, 100)
    assert shuffles.histogram(37)[["seen", "expected"]].sum().tolist() == pytest.approx(
        [37, 37], abs=0.1
    )
    low, high = shuffles.law_quantiles()
    inside = (shuffles.coverages >= low) & (shuffles.coverages <= high)
    assert inside.mean() == pytest.approx(0.9, abs=0.04)


def test_a_biased_calibration_loses_coverage(evaluation):
    assert chance.coverages(evaluation.first_scored, 0.1).mean() == pytest.approx(0.9, abs=0.005)
    assert chance.coverages(chance.biased(evaluation, "classes", 0.3), 0.1).mean() < 0.87


@pytest.mark.parametrize("bias", chance.BIASES)
def test_letting_everyone_calibrate_is_no_bias(evaluation, bias):
    fair = chance.coverages(evaluation.first_scored, 0.1)
    assert (chance.coverages(chance.biased(evaluation, bias, 1), 0.1) == fair).all()
