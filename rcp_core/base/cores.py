"""How many threads a training may use. No result depends on it, so it is no setting of a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from rcp_core.base.options import Number, Option

VARIABLE = "RCP_THREADS"
THREADS = Option(
    1,
    Number(1, 1024),
    "Threads",
    "The most threads for one training. By default, one for each core. Results are the same.",
    "threads",
    optional=True,
)


def available() -> int:
    """Count the cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """Return the most threads for one training: RCP_THREADS, or else one for each core."""
    return int(THREADS.from_environment(VARIABLE, available()))


def leaving_room(others: int = 0, sharers: int = 1) -> dict[str, str]:
    """Return the environment that gives a child process its share of the cores.

    `others` cores are left free, and the rest are divided among `sharers` processes. A number of
    threads that the user chose is passed on as it is.
    """
    return {VARIABLE: os.environ.get(VARIABLE) or str(max((available() - others) // sharers, 1))}


@contextmanager
def using(count: int | None) -> Iterator[None]:
    """Limit the threads of this process and of those that it starts. None changes nothing."""
    before = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = str(count or before)
    try:
        yield
    finally:
        os.environ[VARIABLE] = before
