"""What a notebook shows of our work: a bar of progress, and summaries as HTML."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup

from rcp_core.base.progress import Progress, silent

SECONDS_BETWEEN_UPDATES = 0.2
BAR = Markup('<progress value="{:.3f}"></progress> {}')


@contextmanager
def shown(progress: Progress) -> Iterator[Progress]:
    """Yield `progress` or, if that is silent and this is a notebook, one that draws a bar."""
    ipython: Any = sys.modules.get("IPython")
    if progress is not silent or not hasattr(ipython and ipython.get_ipython(), "kernel"):
        yield progress
        return
    place, drawn_at = None, time.monotonic()  # so that a quick answer draws none

    def report(activity: str, share: float) -> None:
        nonlocal place, drawn_at
        if time.monotonic() - drawn_at > SECONDS_BETWEEN_UPDATES:
            bar, drawn_at = {"text/html": str(BAR.format(share, activity))}, time.monotonic()
            place = place or ipython.display.display({"text/html": ""}, raw=True, display_id=True)
            place.update(bar, raw=True)

    try:
        yield report
    finally:
        if place:
            place.update({"text/html": ""}, raw=True)


def summary(title: str, facts: Mapping[str, object]) -> Markup:
    """Return a title and a table of facts. A user's text in either stays text."""
    row = Markup('<tr><th style="text-align:left">{}</th><td style="text-align:left">{}</td></tr>')
    rows = Markup().join(row.format(*fact) for fact in facts.items())
    return as_text(Markup("<p><b>{}</b></p><table>{}</table>").format(title, rows))


def as_text(html: Markup) -> Markup:
    """Keep a notebook from reading dollar signs in this HTML as the ends of a formula."""
    return Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(html)
