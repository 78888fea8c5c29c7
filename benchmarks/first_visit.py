"""From a server that has just begun to listen, with an empty cache, to a filled Overview."""

import os
import tempfile
import time
from unittest import mock

from playwright.sync_api import Browser

from benchmarks.latency import CHARTS, FIRST_PAINT, released_app, report
from tests.browser import driving

ROUNDS = 3


def visit(browser: Browser, is_released: bool) -> tuple[float, float, float]:
    """Milliseconds to the headline's figures and to the last chart, and those before it listens."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, RCP_CACHE_DIR=cache):
        start = time.perf_counter()
        with (released_app if is_released else driving.running_app)() as server:
            starting = 1000 * (time.perf_counter() - start)
            with browser.new_page(viewport=driving.LAPTOP) as page:
                page.goto(server.url, wait_until="commit")
                page.get_by_text("Coverage", exact=True).first.wait_for(timeout=120_000)
                figures = page.evaluate("performance.now()")
                return figures, page.evaluate(FIRST_PAINT, CHARTS[""]), starting


def main() -> None:
    with driving.chromium() as browser:
        rounds = [[visit(browser, one) for one in (False, True)] for _ in range(ROUNDS)]
    for at, title in enumerate(("the figures", "every chart", "the server's start, before that")):
        report(title, *([pair[who][at] for pair in rounds] for who in (0, 1)))
