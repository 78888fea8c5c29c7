"""Every run holds a model, which predicts for an edited graph."""

from dataclasses import replace

import numpy as np
import pytest

from rcp_core import Graph, Settings, train
from rcp_core.models.settings import with_method
from rcp_core.training import store
from rcp_core.training.runs import with_weights

QUICK = Settings(epochs=20, corrector_epochs=20)


def trained_again(graph, run):
    activities = []
    whole = with_weights(graph, run, lambda what, _: activities.append(what.partition(",")[0]))
    np.testing.assert_allclose(whole.model.predict(graph), run.probabilities, atol=1e-5)
    return set(activities) - {"loading PyTorch"}


@pytest.mark.parametrize("method", ["base", "rcp-gnn", "correct-smooth", "cost-weighted"])
def test_a_stored_run_predicts_for_an_edited_graph(small, method):
    train(small, settings := replace(QUICK, method=method))
    run = store.load_run(small, settings)
    assert trained_again(small, run) == set()
    edges, node = np.column_stack(small.adjacency.nonzero()), run.split.pool[0]
    cut = Graph.from_edges(edges[(edges != node).all(axis=1)], small.labels, small.features)
    moved = np.abs(run.model.predict(cut) - run.probabilities).sum(axis=1)
    assert moved[node] > 10 * np.median(moved)


def test_a_result_without_weights_is_trained_again_only_when_they_are_needed(small, empty_cache):
    runs = [train(small, one) for one in (with_method(QUICK, "base"), QUICK)]
    empty_cache()
    for run in runs:
        store.save_run(small, replace(run, model=replace(run.model, weights={})))
    run = train(small, QUICK, progress=lambda *_: pytest.fail("it trained"))
    assert trained_again(small, run) == {"base model", "conformal training"}
    assert trained_again(small, train(small, QUICK)) == set()


def test_a_users_probabilities_are_a_model_too(small):
    given = train(small, with_method(QUICK, "base")).probabilities
    own = replace(small, own_output=given, trained=np.zeros(400, bool), as_base=True)
    np.testing.assert_array_equal(train(own, Settings(method="base")).model.predict(own), given)
    assert trained_again(own, train(own, QUICK)) == set()


def test_a_new_default_finds_no_result_of_the_old_one(small, monkeypatch):
    changed = Settings(train_share=0.3)
    keys = [store.result_key(small, one) for one in (Settings(), changed)]
    monkeypatch.setattr(Settings, "train_share", 0.3)
    assert store.result_key(small, changed) == keys[1] != keys[0]
