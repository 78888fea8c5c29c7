"""Without a GPU, a stand-in shows a tensor on the wrong device, or a read inside an epoch."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rcp_core.models.learning.loop import OptimizerState
from rcp_core.training.runs import stream_runs
from tests.models.stand_in import DEVICE, Operations, Uploads
from tests.training.test_training import EVERY_MODEL, QUICK

MORE = [replace(QUICK, goal=goal, listening=1) for goal in ("class", "confusion")]


@pytest.mark.parametrize(
    ("name", "settings"),
    [*(("small", one) for one in EVERY_MODEL + MORE), ("worded", QUICK)],
    ids=lambda s: s if isinstance(s, str) else f"{s.method}-{s.backbone}-{s.goal}",
)
def test_an_epoch_stays_on_the_device(name, settings, request, monkeypatch):
    graph = request.getfixturevalue(name)
    operations, advance = Operations(), OptimizerState.advance

    def watched(optimizer, step, epoch):
        before, measures = operations.reads, advance(optimizer, step, epoch)
        assert optimizer.table.device == DEVICE
        assert operations.reads == before or not epoch, "the host waited inside an epoch"
        return measures

    # Calibrators and folds have schedules of their own, and two epochs of each show as much.
    monkeypatch.setattr("rcp_core.models.learning.loop.Schedule.__getattribute__", briefly)
    monkeypatch.setattr("rcp_core.models.learning.correct_smooth.HOPS", 2)
    earlier = {}
    (on_cpu,) = stream_runs(graph, [settings], store=earlier)
    del earlier[on_cpu.settings]
    monkeypatch.setattr(OptimizerState, "advance", watched)
    monkeypatch.setattr("rcp_core.models.learning.devices.choose_device", lambda _: DEVICE)
    with Uploads(), operations:
        (run,) = stream_runs(graph, [settings], store=earlier)
    assert run.device == DEVICE.type
    np.testing.assert_allclose(run.probabilities, on_cpu.probabilities, atol=1e-3)


def briefly(schedule, name):
    return 2 if name == "epochs" else object.__getattribute__(schedule, name)


def test_the_stand_in_sees_mixed_devices_and_reads():
    with Uploads(), Operations() as operations:
        there = torch.tensor([1.0, 2.0], device=DEVICE)
        assert ((there * 2).sum().item(), there.cpu().tolist(), operations.reads) == (6, [1, 2], 2)
        with pytest.raises(AssertionError, match="mixes devices"):
            there + torch.ones(2)
