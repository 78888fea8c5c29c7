"""Where training runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import ThreadpoolController

from rcp_core.errors import RcpError
from rcp_core.learning.parallel import alone

# Tensors past 32 MB are new memory at every epoch, and huge pages make that much cheaper.
# torch reads this when it makes its first tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# glibc hands freed memory back to the system, and every epoch then pays to fault it in again. Once
# it has seen a block this large freed, it keeps such memory for reuse.
torch.empty(30 * 2**20, dtype=torch.uint8)

_BLAS = ThreadpoolController().select(user_api="blas")  # NumPy's


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if name == "cuda":
        raise RcpError(
            f"CUDA was asked for, but torch {torch.__version__} finds no GPU here. "
            "Choose the device cpu or auto, or install a CUDA build of torch."
        )
    return torch.device("cpu")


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
