"""Progress on stderr, so that stdout holds the result alone."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tqdm import tqdm

from rcp_core.base.progress import Progress

BAR = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
SECONDS_BETWEEN_LOG_LINES = 5


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """The bar appears with the first report, so a cached result or a refusal prints none."""
    bars: list[tqdm[None]] = []
    interval = 0.1 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES
    with ExitStack() as stack:

        def report(activity: str, share: float) -> None:
            if not bars:
                bar = tqdm(
                    total=1,
                    desc=activity,
                    bar_format=BAR,
                    leave=False,
                    miniters=0,
                    mininterval=interval,
                )
                bars.append(stack.enter_context(bar))
            bars[0].set_description_str(activity, refresh=False)
            bars[0].update(max(min(share, 1) - bars[0].n, 0))

        yield report
