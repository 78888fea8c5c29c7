from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import APPNP

from rcp_core import Settings, load_graph, train
from rcp_core.base.progress import silent
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.learning.inputs import BatchMember, GraphTensors
from rcp_core.models.learning.loop import Schedule
from rcp_core.models.learning.plus import folds, knn_features
from rcp_core.models.learning.plus.evidence import Evidence
from rcp_core.models.learning.plus.knn_features import (
    compressed,
    fit_compression,
    largest,
    similar_labels,
)
from rcp_core.models.learning.sparse import PageRank
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all
from tests.models.test_networks import CPU, as_tensors, assert_same_function


@pytest.fixture
def member(small):
    split = train(small, Settings(method="base")).split
    return BatchMember(Settings(), split, split.without_pool(small.labels), None)


def test_no_feature_of_a_known_node_reads_its_own_label_directly(small, member, monkeypatch):
    # Two things read all known labels by design: the epoch to stop at, and three mixing weights.
    fixed = Schedule(9, 9, 0.03, warm_up=9)
    monkeypatch.setattr(folds, "SHAPES", [replace(shape, schedule=fixed) for shape in folds.SHAPES])
    monkeypatch.setattr(Evidence, "_best_mix", lambda _: torch.ones(3) / 3)
    tensors, position = GraphTensors(small, CPU), 7
    node, fold = member.shuffled_known[0][position], position % folds.FOLDS
    features = []
    for shift in (0, 1):
        labels = member.labels.copy()
        labels[node] = (labels[node] + shift) % 4
        told = replace(member, labels=labels)
        (fitted,) = folds.FOLD_ENSEMBLE.train(tensors, [told], silent)
        evidence = Evidence.of_ensemble(tensors, replace(told, evidence=fitted.output.evidence))
        features.append([evidence.of_fold(number, 4).features for number in (fold, fold + 1)])
    (own, other), (own_changed, other_changed) = features
    assert_close(own[:, :, node], own_changed[:, :, node])
    assert not torch.allclose(own, own_changed)  # its neighbours do read it
    assert not torch.allclose(other[:3, :, node], other_changed[:3, :, node])  # as do other folds


def test_similar_labels_are_those_of_the_ten_nearest_others(small, member, monkeypatch):
    monkeypatch.setattr("rcp_core.models.learning.plus.knn_features.VOTERS_AT_ONCE", 50)
    space = small.features.toarray()
    shares, best = similar_labels(GraphTensors(small, CPU), member, torch.tensor(space))
    space /= np.linalg.norm(space, axis=1, keepdims=True)
    for node in (member.split.train[0], member.split.pool[0]):
        others = np.setdiff1d(member.split.known, node)
        nearest = others[np.argsort(space[others] @ space[node])[-10:]]
        cosines, labels = space[nearest] @ space[node], small.labels[nearest]
        votes = np.bincount(labels, np.exp(10 * cosines), 4)
        np.testing.assert_allclose(shares[node], votes / votes.sum(), atol=1e-5)
        expected = [cosines[labels == label].max(initial=0) for label in range(4)]
        np.testing.assert_allclose(best[node], expected, atol=1e-5)


def test_among_many_voters_the_search_by_clusters_finds_nearly_the_same(cora, monkeypatch):
    split = train(cora).split
    member = BatchMember(Settings(), split, split.without_pool(cora.labels), None)
    tensors = GraphTensors(cora, CPU)
    features = tensors.features("l2")
    own, around = compressed(tensors, features, fit_compression(tensors, features))
    exact = similar_labels(tensors, member, own + 2 * around)
    for name, value in {"EXACT_UP_TO": 0, "CLUSTERS": 64, "CANDIDATES": 256}.items():
        monkeypatch.setattr(knn_features, name, value)
    quick = similar_labels(tensors, member, own + 2 * around)
    assert 0 < (quick[0] - exact[0]).abs().sum(dim=1).mean() < 0.05
    assert (quick[1] <= exact[1].amax(dim=1, keepdim=True) + 1e-5).all()  # no node finds itself
    monkeypatch.setattr(knn_features, "CANDIDATES", len(split.known))
    assert_close(similar_labels(tensors, member, own + 2 * around), exact, atol=1e-4, rtol=0)


@pytest.mark.parametrize("columns", [1, 11, 16, 17, 175, 176, 1003])
def test_the_largest_by_groups_are_topks(columns):
    values, count = torch.randperm(40 * columns).view(40, -1).float(), min(11, columns)
    assert_close(largest(values, count), tuple(values.topk(count, dim=1)))


def test_propagation_is_pygs_appnp(six):
    values, (_, edges) = torch.randn(6, 2, requires_grad=True), as_tensors(six)
    ours = PageRank(GraphTensors(six, CPU).propagation, 0.1, 10) @ values
    assert_same_function(ours, APPNP(10, 0.1)(values, edges), {"values": values})


def test_plausible_classes_keep_their_own_evidence_in_any_blocks(small, member, monkeypatch):
    start = train(small, Settings(method="fold-ensemble"))
    inputs = GraphTensors(small, CPU), replace(member, evidence=start.evidence)
    whole = Evidence.of_ensemble(*inputs).of_fold(1, 4)
    monkeypatch.setattr("rcp_core.data.matrices.BLOCK_ENTRIES", 5000)
    kept = Evidence.of_ensemble(*inputs).of_fold(1, 2)
    assert_close(kept.features, whole.features.gather(1, kept.classes.expand_as(kept.features)))
    probabilities = 3  # its place among the features
    assert_close(kept.features[probabilities], whole.features[probabilities].topk(2, 0).values)


def test_with_plausible_classes_alone_it_is_as_good_and_a_predictor_keeps_them(
    monkeypatch, empty_cache
):
    graph = load_graph("synthetic", size=900, classes=14, noise=0.5)
    settings = Settings(method="rcp-plus")
    whole, rule = train(graph, settings), Rule(score="thr")
    empty_cache()
    with monkeypatch.context() as patch:
        patch.setattr("rcp_core.models.learning.plus.evidence.MOST_CELLS", 1)
        cut = train(graph, settings)
    assert cut.model.weights["evidence.plausible"] == 8
    sizes = [Evaluation(graph, [run], rule).summary(0.1)["size"] for run in (whole, cut)]
    assert sizes[1] == pytest.approx(sizes[0], rel=0.05)
    np.testing.assert_allclose(cut.model.predict(graph), cut.probabilities, atol=1e-4)


@pytest.mark.parametrize("homophily", [0.05, 0.25, 0.7])
def test_it_beats_the_same_labels_whether_or_not_neighbours_can_be_trusted(homophily):
    graph = load_graph("synthetic", size=800, classes=4, homophily=homophily, noise=0.8)
    plus, control = (
        Evaluation(graph, train_all(graph, over_seeds(Settings(method=name), 3)), Rule(score="thr"))
        for name in ("rcp-plus", "same-labels")
    )
    assert plus.size_difference(control, 0.1).mean < -0.05


def test_tau_lambda_and_kappa_act_and_retrain_the_stacker_alone(small):
    plain, activities = train(small, Settings(method="rcp-plus")), []
    changes = [{"tau": 1}, {"lambda_": 10}, {"kappa": 0}]
    wanted = [replace(plain.settings, **change) for change in changes]
    for run in train_all(small, wanted, lambda activity, _: activities.append(activity)):
        assert np.abs(run.probabilities - plain.probabilities).max() > 1e-3
    assert not any("folds" in activity for activity in activities)


def test_batches_of_labels_take_turns_and_teach_as_much(small, member, monkeypatch):
    tensors, seen, losses = GraphTensors(small, CPU), [], folds.FoldNetwork._training_loss

    def watched(network, nodes, places):
        loss = losses(network, nodes, places)
        return lambda weights: seen.append(nodes) or loss(weights)

    def lowest_validation_loss():
        network = folds.FoldNetwork(tensors, member, folds.SHAPES[2], tensors.features("l2"))
        return network.train(silent, None)[1].measures["validation"].min()

    whole = lowest_validation_loss()
    monkeypatch.setattr(folds, "LEAST_BATCH", len(member.split.known) // 3)
    monkeypatch.setattr(folds.FoldNetwork, "_training_loss", watched)
    assert lowest_validation_loss() == pytest.approx(whole, rel=0.1)
    assert sorted(np.concatenate(seen[:3])) == sorted(member.split.known)
    np.testing.assert_equal(seen[3:6], seen[:3])
