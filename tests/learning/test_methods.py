"""What makes each method the method that it claims to be."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rcp_core import Settings, train
from rcp_core.graphs.split import Split
from rcp_core.learning.base import train_base
from rcp_core.learning.inputs import Member, Structure
from rcp_core.progress import silent
from tests.execution.test_training import QUICK


@pytest.mark.parametrize(
    ("method", "equivalent"),
    [
        ("no-conftr", {"method": "rcp-gnn", "lambda_": 0}),
        ("cf-gnn", {"method": "rcp-thr", "corrector": "replacing", "corrector_width": 64}),
    ],
)
def test_a_named_method_equals_its_switches(small, method, equivalent):
    named, spelled = (
        train(small, replace(QUICK, **how)) for how in ({"method": method}, equivalent)
    )
    np.testing.assert_allclose(named.logits, spelled.logits, atol=1e-4)


def test_each_ablation_trains_with_its_own_score(small):
    runs = [train(small, replace(QUICK, method=name)) for name in ("rcp-gnn", "rcp-thr", "rcp-aps")]
    assert len({run.history["soft_size"][0] for run in runs}) == 3


def test_same_labels_is_the_base_model_on_train_and_correction_nodes(small):
    run = train(small, replace(QUICK, method="same-labels"))
    split = run.split
    merged = Split(np.sort([*split.train, *split.correction]), split.validation, None, split.pool)
    member = Member(QUICK, merged, small.labels, None)
    (expected,) = train_base(Structure(small, torch.device("cpu")), [member], silent)
    np.testing.assert_allclose(run.logits, expected.logits, atol=1e-4)


@pytest.mark.parametrize("method", ["ts", "ets", "cagcn", "gats"])
def test_a_temperature_changes_no_prediction(small, method):
    base, scaled = (train(small, replace(QUICK, method=name)) for name in ("base", method))
    np.testing.assert_array_equal(scaled.logits.argmax(axis=1), base.logits.argmax(axis=1))
    assert np.abs(scaled.probabilities - base.probabilities).max() > 0.01


def test_the_authors_preset_can_be_changed():
    settings = Settings.preset("authors", epochs=7)
    described = (settings.row_norm, settings.width, settings.corrector, settings.epochs)
    assert described == ("l1", 16, "replacing", 7)
