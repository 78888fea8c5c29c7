"""Device placement, as far as a machine with no GPU can check it.

A tensor on torch's meta device has a shape and no values. Reading one, as any synchronisation
would, raises an error.
"""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from rcp_core import Settings, train
from rcp_core.base.progress import silent
from rcp_core.models.learning import loop as fit
from rcp_core.models.learning.inputs import GraphTensors
from rcp_core.models.learning.trainer import find_learner
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import effective
from rcp_core.tasks import CLASSIFICATION
from rcp_core.training.plan import starting_point
from rcp_core.training.runs import member_of


class Devices(TorchDispatchMode):
    """Records the device of every tensor that an operation reads or makes."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        leaves = tree_leaves([args, kwargs, result])
        self.seen |= {leaf.device.type for leaf in leaves if torch.is_tensor(leaf) and leaf.ndim}
        return result


WITHOUT_EPOCHS = ("correct-smooth", "cost-weighted")


class Checked(Exception):
    pass


@pytest.mark.parametrize("method", [name for name in METHODS if name not in WITHOUT_EPOCHS])
def test_an_epoch_never_leaves_the_device(small, method, monkeypatch):
    settings = effective(Settings(method=method, epochs=20))
    start = train(small, starting_point(small, settings) or replace(settings, method="base"))
    member = member_of(small, settings, start)
    members = [replace(member) for _ in range(3 if METHODS[method].batched else 1)]
    advance, devices = fit.OptimizerState.advance, Devices()

    def checked_advance(optimizer, step, epoch):
        for epoch in range(9):  # each matrix's transpose is uploaded at its first use
            advance(optimizer, step, epoch)
        with devices:
            advance(optimizer, step, 101)
        raise Checked

    monkeypatch.setattr(fit.OptimizerState, "advance", checked_advance)
    with pytest.raises(Checked):
        find_learner(method, CLASSIFICATION).train(
            GraphTensors(small, torch.device("meta")), members, silent
        )
    assert devices.seen == {"meta"}
