"""How many threads a training may use. No result depends on it, so it is no setting of a run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from rcp_core.base.errors import RcpError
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
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    try:
        return int(THREADS.parse(os.environ.get(VARIABLE) or str(available())))
    except RcpError as error:
        raise RcpError(f"{VARIABLE} must be {THREADS.expected()}.") from error


def leaving_room(others: int = 0, sharers: int = 1) -> dict[str, str]:
    """The environment of a process that shares the cores, unless the user chose its threads."""
    return {VARIABLE: os.environ.get(VARIABLE) or str(max((available() - others) // sharers, 1))}


@contextmanager
def using(count: int | None) -> Iterator[None]:
    """For this process and those that it starts. None changes nothing."""
    before = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = str(count or before)
    try:
        yield
    finally:
        os.environ[VARIABLE] = before
