"""Standard output that survives a narrow encoding and a reader that leaves."""

import codecs
import io
import os
import sys

SPELLINGS = {"α": "alpha", "τ": "tau", "λ": "lambda", "κ": "kappa", "−": "-", "×": "x", "→": "->"}


def spell_what_cannot_be_encoded() -> None:
    codecs.register_error("rcp.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rcp.spell")


def discard_unwritten() -> None:
    """Python would try again as it exits, and report the failure."""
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
