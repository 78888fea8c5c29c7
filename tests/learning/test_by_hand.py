"""The corrector's hand-derived epoch against autograd's."""

from unittest import mock

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from rcp_core import Settings, train
from rcp_core.learning.by_hand import network
from rcp_core.learning.corrector import Correctors, first_weights
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.objective import Halves
from tests.learning.test_networks import CPU

SETTINGS = st.builds(
    Settings,
    method=st.sampled_from(["rcp-gnn", "rcp-aps", "rcp-thr"]),
    tau=st.sampled_from([0.01, 0.1, 1, 10]),
    lambda_=st.sampled_from([0, 1, 30]),
    kappa=st.sampled_from([0, 1, 2.2]),
    train_alpha=st.sampled_from([0.001, 0.1, 0.45, 0.99]),
    corrector=st.sampled_from(["residual", "replacing"]),
    corrector_width=st.sampled_from([5, 16]),
    seed=st.integers(0, 100),
)


@pytest.fixture(scope="module")
def start(small):
    return train(small, Settings(method="base", epochs=15))


@given(settings=SETTINGS, most=st.sampled_from([17, 1000]), piece=st.sampled_from([20, 2**17]))
def test_its_measures_and_gradient_are_autograds(small, start, settings, most, piece):
    structure, members = Structure(small, CPU), [Member.after(start, small, settings)]
    assert network.applies(structure, members[0])
    torch.manual_seed(settings.seed)
    weights = {
        name: (0.5 * torch.randn_like(weight)).requires_grad_()
        for name, weight in first_weights(structure, members).items()
    }
    halves = [Halves(structure, members, len(start.split.correction)) for _ in range(2)]
    halves[0].most = halves[1].most = most
    with mock.patch("rcp_core.learning.parallel.LEAST_PIECE", piece):
        ours = network.step_of([network.Network(structure, members[0])], halves[0])(weights)
    theirs = Correctors(structure, members).step(halves[1])(weights)
    assert list(ours) == list(theirs)
    assert_close(ours, theirs, atol=1e-4, rtol=1e-3)
    slopes = torch.autograd.grad(theirs["loss"].sum(), list(weights.values()))
    for weight, slope in zip(weights.values(), slopes, strict=True):
        assert_close(weight.grad, slope, atol=1e-5 + 2e-3 * slope.abs().max().item(), rtol=0)
