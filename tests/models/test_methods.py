"""What makes each method the method that it claims to be."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.nn import CorrectAndSmooth

from rcp_core import (
    RcpError,
    Settings,
    conformal_threshold,
    evaluate,
    load_graph,
    score_matrix,
    train,
)
from rcp_core.data.split import Part
from rcp_core.models.learning import correct_smooth
from rcp_core.models.methods import METHODS
from tests.training.test_training import QUICK


def test_no_conformal_training_is_a_size_weight_of_zero(small):
    named, spelled = (
        train(small, replace(QUICK, **how)) for how in ({"method": "no-conftr"}, {"lambda_": 0})
    )
    np.testing.assert_allclose(named.logits, spelled.logits, atol=1e-4)


def test_cf_gnn_adds_the_whole_size_loss_after_a_fifth_of_its_epochs(small):
    history = train(small, replace(QUICK, method="cf-gnn", lambda_=2, patience=1)).history
    assert len(history) == 31
    added = history["loss"] - history["cross_entropy"]
    np.testing.assert_allclose(added, 2 * history["soft_size"] * (history.index >= 6), atol=1e-5)


@pytest.mark.parametrize(("method", "score"), [("cf-gnn", "aps-fixed"), ("rcp-thr", "thr")])
def test_choosing_by_size_keeps_the_smallest_validation_sets(small, method, score):
    run = train(small, replace(QUICK, method=method, choose_by="size"))
    scores, labels = (
        one[run.split.validation] for one in (score_matrix(run.probabilities, score), small.labels)
    )
    sets = scores <= conformal_threshold(scores[np.arange(len(labels)), labels], 0.1)
    sizes = run.history["validation"][METHODS[method].warm_up(run.settings) :]
    assert sizes[run.chosen_epoch] == sizes.min() == pytest.approx(sets.sum(axis=1).mean())


def test_cf_gnn_nears_its_authors_size_on_cora_ml(paper_folder):
    graph = load_graph("cora-ml")
    assert evaluate(graph, train(graph, Settings(method="cf-gnn")), score="aps-fixed")["size"] <= 2


def test_correct_and_smooth_is_pygs_at_the_chosen_strengths(small, monkeypatch, empty_cache):
    empty_cache()
    monkeypatch.setattr(correct_smooth, "CORRECTIONS", (0.5, 0.8))
    monkeypatch.setattr(correct_smooth, "SMOOTHINGS", (0.2, 0.6))
    start, run = (train(small, replace(QUICK, method=m)) for m in ("same-labels", "correct-smooth"))
    correction, smoothing, _ = run.history.iloc[0]
    known, edges = run.split.known, torch.tensor(np.stack(small.adjacency.nonzero())).long()
    given = torch.tensor(small.labels[known]), torch.tensor(known), edges
    theirs = CorrectAndSmooth(50, correction, 50, smoothing)(
        torch.tensor(start.probabilities), *given
    )
    np.testing.assert_allclose(run.probabilities, theirs / theirs.sum(1, keepdim=True), atol=1e-3)


def test_a_cpu_that_runs_out_of_memory_gives_one_message(small, monkeypatch):
    monkeypatch.setattr("rcp_core.models.learning.base.backbone", lambda *_: torch.empty(2**58))
    with pytest.raises(RcpError, match="does not fit in the memory"):
        train(small, replace(QUICK, method="base", seed=404))


def test_each_ablation_trains_with_its_own_score(small):
    runs = [train(small, replace(QUICK, method=name)) for name in ("rcp-gnn", "rcp-thr", "rcp-aps")]
    assert len({run.history["soft_size"][0] for run in runs}) == 3


def test_same_labels_is_the_base_model_on_train_and_correction_nodes(small):
    run = train(small, replace(QUICK, method="same-labels"))
    parts = run.split.parts(small.labels, np.ones(len(run.split.pool), bool))
    parts[run.split.correction] = Part.TRAIN
    merged = train(replace(small, given_parts=parts), replace(QUICK, method="base"))
    np.testing.assert_allclose(run.logits, merged.logits, atol=1e-4)


@pytest.mark.parametrize("method", ["ts", "ets", "cagcn", "gats"])
def test_a_temperature_changes_no_prediction(small, method):
    base, scaled = (train(small, replace(QUICK, method=name)) for name in ("base", method))
    np.testing.assert_array_equal(scaled.logits.argmax(axis=1), base.logits.argmax(axis=1))
    assert np.abs(scaled.probabilities - base.probabilities).max() > 0.01


def test_the_authors_preset_can_be_changed():
    settings = Settings.preset("authors", epochs=7)
    described = (settings.row_norm, settings.width, settings.corrector, settings.epochs)
    assert described == ("l1", 16, "replacing", 7)
