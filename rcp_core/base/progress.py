"""How slow work reports back."""

from collections.abc import Callable

# Called with what is being done and the finished share of it. It may raise to cancel the work.
Progress = Callable[[str, float], None]


def silent(activity: str, share: float) -> None:
    """Ignore a report of progress. This is the default wherever a `Progress` is taken."""


def portion(progress: Progress, start: float, stop: float, prefix: str = "") -> Progress:
    """Report one step of a longer job as the stretch from `start` to `stop` of the whole."""
    return lambda activity, share: progress(prefix + activity, start + share * (stop - start))
