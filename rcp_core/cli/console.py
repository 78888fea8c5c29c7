"""Progress and warnings on stderr, so that stdout holds the result alone.

Both streams survive an encoding that lacks our symbols, and a reader that closes the pipe early.
"""

import codecs
import io
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from rcp_core.base.progress import Progress

SPELLINGS = {"α": "alpha", "τ": "tau", "λ": "lambda", "κ": "kappa", "−": "-", "×": "x", "→": "->"}
BAR = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
SECONDS_BETWEEN_LOG_LINES = 5


def print_json(facts: Mapping[str, Any]) -> None:
    """Print one JSON object. JSON has no infinity, so an infinite width is null."""
    print(json.dumps(json.loads(json.dumps(facts), parse_constant=lambda _: None)))


def say(*messages: object) -> None:
    """Print each message on stderr, after the command's name."""
    for message in messages:
        print(f"rcp: {message}", file=sys.stderr)


@contextmanager
def progress_bar(*, late_in_logs: bool = False) -> Iterator[Progress]:
    """Yield a `Progress` that draws a bar from its first report, so a cached result draws none.

    In a log, where a line cannot vanish again, a bar that is `late_in_logs` shows only slow work.
    """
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
                    delay=interval if late_in_logs and not sys.stderr.isatty() else 0,
                )
                bars.append(stack.enter_context(bar))
            bars[0].set_description_str(activity, refresh=False)
            bars[0].update(max(min(share, 1) - bars[0].n, 0))

        yield report


def spell_what_cannot_be_encoded() -> None:
    """Make stdout and stderr write "alpha" for α, and so on, where their encoding lacks it."""
    codecs.register_error("rcp.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rcp.spell")


def discard_unwritten() -> None:
    """Drop output that cannot be written. Python would try again as it exits, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _spell(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    letter = error.object[error.start]
    return SPELLINGS.get(letter, ascii(letter)[1:-1]), error.start + 1
