"""Work in fixed pieces, shared among threads.

torch's own threads cut work by their number, and round by the cut. Here each piece is computed by
one thread as if it were alone, so the number of threads changes no bit.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from rcp_core.base import cores

T = TypeVar("T")
R = TypeVar("R")
LEAST_PIECE, MOST_PIECE = 2**17, 2**19  # entries: less is not worth a thread, more leaves the cache
FEW_PIECES = 8


def alone() -> None:
    """Make this thread compute by itself, and flush subnormal numbers, on which a CPU is slow."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, initializer=alone)


def each(job: Callable[[T], R], pieces: Sequence[T], device: torch.device) -> list[R]:
    """Return `job(piece)` for every piece, in order. On a CPU, threads share the pieces.

    `job` must not use autograd's modes or a shared random generator. It may call `each`.
    """
    threads = cores.threads() if len(pieces) > 1 and device.type == "cpu" else 1
    if threads == 1:
        return [job(piece) for piece in pieces]
    todo, done = enumerate(pieces), {}

    def work() -> None:
        for index, piece in todo:
            done[index] = job(piece)

    futures = [_helpers(threads - 1).submit(work) for _ in range(min(threads, len(pieces)) - 1)]
    try:
        work()
    finally:
        for _ in todo:  # after an error or an interrupt, no helper begins another piece
            pass
        for future in futures:
            if not future.cancel():  # a helper that was busy elsewhere is not waited for
                future.result()
    return [done[index] for index in range(len(pieces))]


def piece_count(entries: int, device: torch.device, most: int = MOST_PIECE) -> int:
    """Return how many pieces to cut work into: an even number, or 1. A GPU takes it whole."""
    count = max(min(entries // LEAST_PIECE, FEW_PIECES), entries // most)
    return max(count // 2 * 2, 1) if device.type == "cpu" else 1


def row_pieces(rows: int, width: int, device: torch.device, most: int = MOST_PIECE) -> list[slice]:
    """Cut the rows of a (rows, width) matrix into slices for `each`."""
    step = max(-(-rows // piece_count(rows * width, device, most)), 1)
    return [slice(start, start + step) for start in range(0, max(rows, 1), step)]
