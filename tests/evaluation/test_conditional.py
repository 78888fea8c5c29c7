import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from rcp_core.conformal.intervals import holm, paired_p_value
from rcp_core.evaluation.conditional import conditional_figures, worst_slab_coverage
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import draw_resplits


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.999))
def test_holm_rejects_what_the_step_down_procedure_rejects(p_values, level):
    rejected = 0
    while rejected < len(p_values):
        if sorted(p_values)[rejected] * (len(p_values) - rejected) > level:
            break
        rejected += 1
    *adjusted, absent = holm([*p_values, np.nan])
    kept = [p for p, corrected in zip(p_values, adjusted, strict=True) if corrected <= level]
    assert sorted(kept) == sorted(p_values)[:rejected]
    assert np.isnan(absent)


def test_differences_with_no_spread_have_a_p_value():
    assert (paired_p_value([0, 0]), paired_p_value([1, 1])) == (1, 0)


@pytest.mark.parametrize("count", [1, 7])
def test_strata_and_singletons_match_a_count_by_hand(count):
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.3] * 6, 600)
    labels = np.array([random.choice(6, p=row) for row in probabilities])
    resplits = draw_resplits(np.arange(600), 0, count=count, calibration_size=199)
    scores, tested = 1 - probabilities, []
    for calibrates in resplits.calibrates:
        cut = np.sort(scores[calibrates, labels[calibrates]])[159]
        sets = (scores <= cut)[~calibrates]
        tested += zip(sets.sum(axis=1), sets[np.arange(401), labels[~calibrates]], strict=True)
    scored, features = ResplitScores(scores, labels, resplits), sparse.csr_array(probabilities)
    figures = conditional_figures(scored, features, 0.2, 0)
    strata = [[hit for size, hit in tested if size in sizes] for sizes in ((0, 1), (2, 3))]
    assert figures["stratified_coverage"] == pytest.approx(min(map(np.mean, strata)))
    singletons = np.mean([hit and size == 1 for size, hit in tested])
    assert figures["correct_singletons"] == pytest.approx(singletons)


def test_the_worst_slab_finds_a_real_gap_and_invents_none():
    random = np.random.default_rng(0)
    points = random.normal(size=(1000, 3))
    features = sparse.csr_array(points)
    gap = random.random(1000) < np.where(points[:, 0] > 0.8, 0.5, 1)
    assert worst_slab_coverage(features, gap, 0) == pytest.approx(0.5, abs=0.12)
    alike = [worst_slab_coverage(features, random.random(1000) < 0.9, seed) for seed in range(15)]
    assert np.mean(alike) == pytest.approx(0.9, abs=0.025)  # on the choosing nodes it is near 0.75
    assert np.isnan(worst_slab_coverage(features[:30], gap[:30], 0))
