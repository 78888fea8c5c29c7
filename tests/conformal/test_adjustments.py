"""Weights, groups, confidence and bounded errors on arrays, each against an independent answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from rcp_core import Graph
from rcp_core.conformal import neighbourhood
from rcp_core.conformal.calibration import Calibration
from rcp_core.conformal.clusters import RARE, cluster_classes
from rcp_core.conformal.neighbourhood import local_p_values
from rcp_core.conformal.risk import RiskControl, nodes_needed
from rcp_core.conformal.weights import covariate_weights, label_weights
from rcp_core.data.matrices import with_self_loops

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(0, 30))
def test_weighted_p_values_in_groups_match_the_formula(seed, count):
    random = np.random.default_rng(seed)
    own, scores = random.integers(8, size=count) / 7, random.integers(8, size=(6, 3)) / 7
    groups, weights = random.integers(-1, 2, count), random.exponential(size=count)
    of_node, own_weight = random.integers(-1, 3, (6, 1)), random.exponential(size=3)
    found = Calibration(own, groups, weights).coded_p_values(scores, of_node, own_weight)
    for (node, k), score in np.ndenumerate(scores):
        w, t = weights * (groups == of_node[node]), own_weight[k]
        assert found[node, k] == pytest.approx((t + w[own >= score].sum()) / (t + w.sum()))
    equal = Calibration(own, weights=np.full(count, 0.25)).p_values(scores, weights=0.25)
    np.testing.assert_array_equal(equal, Calibration(own).p_values(scores))


@given(st.integers(1, 300), st.sampled_from([0.03, 0.1, 0.37]), st.sampled_from([0.6, 0.95]))
def test_pac_sets_take_the_first_threshold_that_is_sure_enough(count, alpha, confidence):
    ranks = np.arange(1, count + 1)
    sure = ranks[stats.beta.ppf(1 - confidence, ranks, count + 1 - ranks) >= 1 - alpha]
    scores = np.arange(0.5, count + 1, 0.5)
    sets = Calibration(ranks * 1.0, confidence=confidence).p_values(scores) > alpha
    np.testing.assert_array_equal(sets, scores <= min(sure, default=np.inf))


@given(seeds)
def test_neighbourhood_weights_are_one_within_two_hops(seed):
    random = np.random.default_rng(seed)
    links = np.triu(random.random((25, 25)) < 0.08)
    step = (links | links.T | np.eye(25, dtype=bool)).astype("f4")
    nodes, scores = np.sort(random.permutation(25)[:12]), random.integers(6, size=(25, 3)) / 5
    near, own = (step @ step)[:, nodes] > 0, scores[nodes, 0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbourhood, "PAIRS_AT_ONCE", 20)
        patch.setattr(neighbourhood, "HUB", seed % 4)
        found, met = local_p_values(scores, own, sparse.csr_array(step), nodes)
    at_least = (near[:, None] & (own >= scores[..., None])).sum(axis=2)
    np.testing.assert_allclose(found, (1 + at_least) / (1 + near.sum(axis=1, keepdims=True)))
    np.testing.assert_array_equal(met, near.sum(axis=1))


def test_the_labels_that_a_bound_needs():
    assert nodes_needed(0, 0.05, 0.1) == 45  # 0.95^45 < 0.1 < 0.95^44
    count = nodes_needed(2, 0.05, 0.1)
    assert stats.binom.cdf(2, count, 0.05) <= 0.1 < stats.binom.cdf(2, count - 1, 0.05)


def simulated(seed, count, slope=0.2):
    """Confidence is uniform, and the error above a cut c is slope · (1 − c) / 2."""
    random = np.random.default_rng(seed)
    confidences = random.random(count)
    wrong = random.random(count) < slope * (1 - confidences)
    return RiskControl(confidences, wrong, np.linspace(0, 1, 2001))


def test_the_bound_holds_on_a_known_error_curve_and_is_not_idle():
    cuts = np.array([simulated(seed, 2000).cut(0.05, 0.1) for seed in range(500)]).clip(max=1)
    assert 0.02 < np.mean(0.1 * (1 - cuts) > 0.05) <= 0.1
    assert np.mean(1 - cuts) > 0.35  # of the 0.5 that could be decided


@pytest.mark.filterwarnings("ignore:Fixed sequence testing")
def test_mapie_chooses_the_same_cut_from_the_same_sequence():
    methods = pytest.importorskip("mapie.risk_control._base_controller")
    for seed in range(10):
        control = simulated(seed, 2000)
        first, (nodes, errors) = control.first_cut(0.05, 0.1), control.tallies
        # MAPIE takes the ceiling of rate × nodes, which rounding may lift by one.
        rates, counts = (errors / nodes * (1 - 1e-12))[None, first:], nodes[None, first:]
        (valid,), _ = methods.ltt_procedure(
            rates, np.array([[0.05]]), 0.1, counts, True, "fixed_sequence"
        )
        assert control.cut(0.05, 0.1) == control.cuts[first + max(valid)]


def test_the_neighbours_of_a_hub_share_one_list_of_its_calibration_nodes(monkeypatch):
    """Listing them for each neighbour would take 20,000 × 10,000 entries."""
    entries, count = [], neighbourhood._count_in_union

    def counting(shared, shared_row, further, lows):
        entries.append(shared.nnz + further.nnz)
        return count(shared, shared_row, further, lows)

    monkeypatch.setattr(neighbourhood, "_count_in_union", counting)
    star = Graph.from_edges([(0, leaf) for leaf in range(1, 20_000)], np.arange(20_000) % 2)
    scores, nodes = np.random.default_rng(0).random((20_000, 2)), np.arange(0, 20_000, 2)
    found, _ = local_p_values(scores, scores[nodes, 0], with_self_loops(star.adjacency), nodes)
    np.testing.assert_allclose(found, Calibration(scores[nodes, 0]).p_values(scores))
    assert sum(entries) < 5 * 20_000


def test_classes_with_like_scores_share_a_cluster_and_rare_ones_get_none():
    random = np.random.default_rng(0)
    labels = np.append(np.arange(40).repeat(80), [40] * 40)
    scores = random.random(len(labels)) + 5 * (labels % 2)
    draws = np.where(labels == 40, 1, random.random(len(labels)))
    clusters, calibrates = cluster_classes(scores, labels, 41, 0.1, draws)
    assert not set(clusters[:40:2]) & set(clusters[1::2])
    assert (clusters[40], len(set(clusters[:40]))) == (RARE, 7)  # ⌊40 · 41 / (75 + 41) / 2⌋
    assert calibrates.mean() == pytest.approx(75 / 116, abs=0.03)


def test_weights_recover_known_shifts():
    random = np.random.default_rng(0)
    traits = np.append(random.normal(0, 1, 5000), random.normal(1, 1, 9000))[:, None]
    weights = covariate_weights(traits, np.arange(5000), np.arange(5000, 14000))
    np.testing.assert_allclose(np.log(weights), traits[:, 0] - 0.5, atol=0.2)
    then, now = np.arange(9000) % 3, random.choice(3, 9000, p=[0.6, 0.3, 0.1])
    guessed = [np.where(random.random(9000) < 0.3, (one + 1) % 3, one) for one in (then, now)]
    np.testing.assert_allclose(label_weights(then, *guessed, 4), [1.8, 0.9, 0.3, 1], atol=0.1)
