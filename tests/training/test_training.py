from dataclasses import replace

import numpy as np
import pytest
import torch

from rcp_core import Graph, RcpError, Settings, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.methods import METHODS
from rcp_core.models.setting_groups import BACKBONES
from rcp_core.models.settings import over_seeds
from rcp_core.training import store
from rcp_core.training.runs import train_all

QUICK = Settings(epochs=30, corrector_epochs=30, device="cpu")
EVERY_MODEL = [replace(QUICK, method=name) for name in METHODS] + [
    replace(QUICK, backbone=name) for name in BACKBONES if name != "gcn"
]
every_model = pytest.mark.parametrize(
    "settings", EVERY_MODEL, ids=lambda s: f"{s.method}-{s.backbone}"
)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def scrambled(graph, nodes):
    labels = graph.labels.copy()
    labels[nodes] = np.random.default_rng(0).integers(graph.num_classes, size=len(nodes))
    return replace(graph, labels=labels)


@every_model
def test_no_pool_label_reaches_a_model(small, settings):
    run = train(small, settings)
    other = scrambled(small, run.split.pool)
    assert store.result_key(other, settings) != store.result_key(small, settings)
    np.testing.assert_array_equal(train(other, settings).probabilities, run.probabilities)


def test_correction_labels_reach_the_corrector_and_not_the_base_model(small):
    other = scrambled(small, train(small, QUICK).split.correction)
    base = replace(QUICK, method="base")
    np.testing.assert_array_equal(train(other, base).logits, train(small, base).logits)
    assert not np.array_equal(train(other, QUICK).logits, train(small, QUICK).logits)


@pytest.mark.parametrize("backbone", BACKBONES)
def test_one_seed_gives_one_result_and_leaves_torch_as_it_was(small, backbone, empty_cache):
    logits = []
    for outside_seed in (1, 2):
        empty_cache()
        state, threads = torch.manual_seed(outside_seed).get_state(), torch.get_num_threads()
        logits.append(train(small, replace(QUICK, backbone=backbone)).logits)
        assert torch.equal(torch.get_rng_state(), state)
        assert torch.get_num_threads() == threads
    np.testing.assert_array_equal(*logits)


@pytest.mark.parametrize(
    "change",
    [{"tau": 1}, {"lambda_": 0}, {"kappa": 0}, {"train_alpha": 0.3}, {"size_loss": "printed"}],
    ids=str,
)
def test_the_loss_settings_retrain_the_corrector_alone(small, change, empty_cache):
    empty_cache()
    before, activities = train(small, QUICK), []
    after = train(small, replace(QUICK, **change), progress=lambda what, _: activities.append(what))
    assert not np.array_equal(after.logits, before.logits)
    assert not any("base model" in activity for activity in activities)


def test_one_changed_edge_changes_the_result(small):
    edges = np.column_stack(small.adjacency.nonzero())
    other = Graph.from_edges([*edges, (0, 399)], small.labels, small.features)
    assert other.num_edges == small.num_edges + 1
    assert not np.array_equal(train(other, QUICK).logits, train(small, QUICK).logits)


def test_a_result_comes_back_whole_without_training(small, monkeypatch):
    fresh = train(small, replace(QUICK, seed=77))
    monkeypatch.setattr("rcp_core.training.runs._train_group", None)
    again = train(small, replace(QUICK, seed=77, lambda_=1))
    assert (again.settings, again.chosen_epoch) == (fresh.settings, fresh.chosen_epoch)
    assert again.history.equals(fresh.history)
    np.testing.assert_array_equal(again.probabilities, fresh.probabilities)
    np.testing.assert_array_equal(again.split.pool, fresh.split.pool)


def test_cora_meets_its_targets(cora):
    runs = train_all(cora, over_seeds(Settings(), 5))
    summary = Evaluation(cora, runs, Rule()).summary(0.1)
    assert summary["accuracy"] >= 0.84
    assert 0.895 <= summary["coverage"] <= 0.910
    assert summary["size"] <= 1.18


@pytest.mark.parametrize(
    "bad",
    [
        {"tau": 0},
        {"tau": np.nan},
        {"lambda_": -1},
        {"layers": 2.5},
        {"seed": True},
        {"method": "x"},
    ],
    ids=str,
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(RcpError, match=f"^{next(iter(bad)).rstrip('_')} must be"):
        Settings(**bad)


def test_asking_for_cuda_without_one_is_a_clear_error(small, monkeypatch, empty_cache):
    empty_cache()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RcpError, match="finds no GPU"):
        train(small, replace(QUICK, device="cuda"))


@needs_cuda
@every_model
def test_cuda_learns_as_well_as_the_cpu(cora, settings):
    runs = [train(cora, replace(settings, device=name, epochs=100)) for name in ("cpu", "cuda")]
    assert runs[1].device == "cuda"
    on_cpu, on_gpu = Evaluation(cora, runs, Rule()).accuracies
    assert on_gpu == pytest.approx(on_cpu, abs=0.03)
