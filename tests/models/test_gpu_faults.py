"""A GPU that is there but fails. torch's errors are imitated: no real GPU takes part."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from rcp_core import RcpError, conformal_loss, fit, load_graph, train
from rcp_core.models.learning import devices, trainer
from rcp_core.tasks import CLASSIFICATION
from rcp_core.training.runs import stream_runs
from tests.models.stand_in import DEVICE, Operations, Uploads
from tests.training.test_training import QUICK
from ui.traces.recording import stream_traces
from ui.traces.trace import config

AUTO = replace(QUICK, device="auto")
OLD_CARD = "CUDA error: no kernel image is available for execution on the device"
NO_HANDLE = "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"
FAULTS = {
    OLD_CARD: (torch.AcceleratorError, "\nCUDA kernel errors might be asynchronously reported."),
    "CUDA out of memory": (torch.OutOfMemoryError, ". Tried to allocate 20.00 MiB."),
    NO_HANDLE: (RuntimeError, ""),
}


class Failing(TorchFunctionMode):
    """Every operation that makes a tensor on the GPU fails."""

    def __init__(self, reason):
        super().__init__()
        self.reason = reason

    def __torch_function__(self, function, _, arguments=(), keywords=None):
        if str((keywords or {}).get("device")).startswith("cuda"):
            kind, rest = FAULTS[self.reason]
            raise kind(self.reason + rest)
        return function(*arguments, **keywords or {})


@pytest.fixture(params=[(OLD_CARD, False), *((one, True) for one in FAULTS)], ids=str)
def reason(request, monkeypatch):
    """Why the GPU fails, which it does at once, or only after it was tried and chosen."""
    reason, later = request.param
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (10**9, 10**9))
    if later:
        monkeypatch.setattr(devices, "_working_gpu", lambda: torch.device("cuda", 0))
    with Failing(reason):
        yield reason


def said(caught):
    return {str(one.message) for one in caught if "GPU" in str(one.message)}


def test_auto_trains_on_the_cpu_and_says_so(small, reason, recwarn):
    (run,) = stream_runs(small, [AUTO], store={})
    assert said(recwarn) == {f"The GPU cannot be used ({reason}). Going on with the CPU."}
    assert run.device == "cpu"
    np.testing.assert_array_equal(run.logits, train(small, QUICK).logits)


def test_auto_predicts_on_the_cpu_and_says_so(small, reason, recwarn):
    model = fit(small, QUICK).model
    expected = model.predict(small, device="cpu")
    assert not said(recwarn)
    np.testing.assert_array_equal(model.predict(small), expected)
    assert said(recwarn) == {f"The GPU cannot be used ({reason}). Going on with the CPU."}


def test_auto_films_on_the_cpu(reason, empty_cache):
    empty_cache()
    with pytest.warns(UserWarning, match="Going on with the CPU"):
        (trace,) = stream_traces(
            load_graph("plane"), [replace(config(), epochs=2, corrector_epochs=2)]
        )
    assert trace.epochs[-1] == 2


def test_cuda_names_the_gpu_as_the_cause(small, reason):
    model = fit(small, QUICK).model
    for use in (
        lambda: train(small, replace(QUICK, device="cuda")),
        lambda: model.predict(small, device="cuda"),
    ):
        with pytest.raises(RcpError, match=r"Choose the device cpu or auto\.$") as refusal:
            use()
        assert str(refusal.value).startswith(f"The GPU cannot be used ({reason}).")


def test_runs_that_the_gpu_finished_are_not_trained_again(small, monkeypatch):
    learner, seeds = trainer.find_learner("base", CLASSIFICATION), []

    def train_once(tensors, members, progress):
        if tensors.device == DEVICE and seeds:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        seeds.append(members[0].settings.seed)
        return learner.train(tensors, members, progress)

    monkeypatch.setattr(devices, "choose_device", lambda _: DEVICE)
    monkeypatch.setattr(trainer, "find_learner", lambda *_: replace(learner, train=train_once))
    wanted = [replace(AUTO, method="base", epochs=2, seed=seed) for seed in range(3)]
    with Uploads(), Operations(), pytest.warns(UserWarning, match="Going on with the CPU"):
        runs = list(stream_runs(small, wanted, store={}))
    assert seeds == [0, 1, 2]
    assert [run.device for run in runs] == [DEVICE.type, "cpu", "cpu"]


def test_a_model_that_was_trained_on_a_gpu_predicts_without_one(small, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    model = fit(small, replace(QUICK, method="base")).model
    from_gpu = replace(model, settings=replace(model.settings, device="cuda"))
    np.testing.assert_array_equal(from_gpu.predict(small), model.predict(small))
    with pytest.raises(RcpError, match=r"^device must be one of auto, cpu, cuda, not 'tpu'"):
        model.predict(small, device="tpu")


def test_the_size_loss_draws_on_its_generators_device(monkeypatch):
    class OnGpu:
        device = torch.device("cuda", 0)

    logits, labels = torch.randn(40, 3), torch.arange(40) % 3
    expected = conformal_loss(logits, labels, generator=torch.Generator().manual_seed(1))
    order = torch.randperm(40, generator=torch.Generator().manual_seed(1))

    def randperm(count, generator, device="cpu"):
        if torch.device(device) != generator.device:
            raise RuntimeError("Expected a 'cpu' device type for generator but found 'cuda'")
        return order

    monkeypatch.setattr(torch, "randperm", randperm)
    assert conformal_loss(logits, labels, generator=OnGpu()) == expected


@pytest.mark.parametrize("name", ["alpha", "tau", "kappa"])
def test_the_size_loss_refuses_an_argument_by_its_own_name(name):
    with pytest.raises(RcpError, match=f"^{name} must be a number .*, not -2"):
        conformal_loss(torch.zeros(4, 2), torch.zeros(4), **{name: -2})
