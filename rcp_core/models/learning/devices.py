"""Where training runs."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from threadpoolctl import ThreadpoolController

from rcp_core.base.errors import RcpError
from rcp_core.models.learning.parallel import alone

T = TypeVar("T")
CPU = torch.device("cpu")
GPU_LIBRARIES = re.compile("CUDA|CUBLAS|CUSPARSE|CUDNN|cuDNN")

# Tensors past 32 MB are new memory at every epoch, and huge pages make that much cheaper.
# torch reads this when it makes its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# glibc hands freed memory back to the system, and every epoch then pays to fault it in again. Once
# it has seen a block this large freed, it keeps such memory for reuse.
torch.empty(30 * 2**20, dtype=torch.uint8)

_BLAS = ThreadpoolController().select(user_api="blas")  # NumPy's


def choose_device(name: str) -> torch.device:
    """The device for the setting `name`. A GPU is chosen only if it can compute."""
    if name == "cpu":
        return CPU
    if not torch.cuda.is_available():
        if name == "cuda":
            raise RcpError(
                f"CUDA was asked for, but torch {torch.__version__} finds no GPU here. "
                "Choose the device cpu or auto, or install a CUDA build of torch."
            )
        return CPU
    try:
        return _working_gpu()
    except Exception as error:  # the class depends on the driver, the card and the build of torch
        _give_up_gpu(name, error)
    return CPU


def on_device(name: str, work: Callable[[torch.device], Iterable[T]]) -> Iterator[T]:
    """Yield what `work` yields on the chosen device.

    If the GPU fails part way and `name` is auto, `work` is called again with the CPU.
    """
    device = choose_device(name)
    try:
        yield from work(device)
        return
    except RuntimeError as error:
        if not is_gpu_fault(error, device):
            raise
        _give_up_gpu(name, error)
    yield from work(CPU)


def is_gpu_fault(error: Exception, device: torch.device) -> bool:
    """Whether the GPU itself failed. Its libraries' errors have no class of their own."""
    has_own_class = isinstance(error, torch.AcceleratorError | torch.OutOfMemoryError)
    return device != CPU and (has_own_class or bool(GPU_LIBRARIES.search(str(error))))


def _working_gpu() -> torch.device:
    """Return the GPU after a trial product on it.

    torch also calls a card available that it was not built for, or that has no memory left.
    """
    device = torch.device("cuda", torch.cuda.current_device())
    square = torch.ones(2, 2, device=device)
    (square @ square).cpu()
    return device


def _give_up_gpu(name: str, error: Exception) -> None:
    reason = re.split(r"\.\s|\n", str(error).strip())[0].rstrip(".")
    problem = f"The GPU cannot be used ({reason})."
    if name == "auto":
        warnings.warn(f"{problem} Going on with the CPU.", stacklevel=1)
    elif isinstance(error, torch.OutOfMemoryError):
        raise RcpError(
            f"{problem} Another program may be using it, or the model is too large for it. "
            "Choose the device cpu or auto."
        ) from error
    else:
        raise RcpError(f"{problem} Choose the device cpu or auto.") from error


@contextmanager
def repeatable_arithmetic() -> Iterator[None]:
    """Keep libraries from their own threads, whose number would change a seed's result."""
    threads = torch.get_num_threads()
    alone()
    try:
        with _BLAS.limit(limits=1):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
