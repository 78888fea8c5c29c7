"""Which of the app's visits needs each copy of a graph or model that its worker reads from disk."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from pathlib import Path

_lender: ContextVar[Hashable | None] = ContextVar("lender", default=None)
_lent: defaultdict[Hashable, set[Path]] = defaultdict(set)
_lock = threading.Lock()


@contextlib.contextmanager
def made_by(lender: Hashable) -> Iterator[None]:
    """Record the copies that are shared with the worker inside this block as this lender's."""
    token = _lender.set(lender)
    try:
        yield
    finally:
        _lender.reset(token)


def note(path: Path) -> None:
    """Record that the current lender needs the copy at this path.

    Call this before looking whether the copy exists, so that no other lender removes it.
    """
    if (lender := _lender.get()) is not None:
        with _lock:
            _lent[lender].add(path)


def end(lender: Hashable, *, remove: bool) -> None:
    """Release a lender's copies. With `remove`, those that nobody else needs are deleted."""
    with _lock:
        own = _lent.pop(lender, set())
        if remove:
            for path in own.difference(*_lent.values()):
                with contextlib.suppress(OSError):
                    path.unlink()
