"""From a server that has just begun to listen, with an empty cache, to the first screen."""

import os
import tempfile
import time
from unittest import mock

from playwright.sync_api import Browser

from benchmarks.latency import CHARTS, FIRST_PAINT, report
from tests.browser import driving

ROUNDS = 3
SECONDS_TO_SETTLE = 5  # the worker trains the neighbouring settings meanwhile


def filled(browser: Browser, server: driving.Server) -> float:
    with browser.new_page(viewport=driving.LAPTOP) as page:
        page.goto(server.url, wait_until="commit")
        return float(page.evaluate(FIRST_PAINT, CHARTS["start"]))


def visits(browser: Browser) -> list[float]:
    """The second visitor waits for nothing but the browser, so no first one can be faster."""
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, RCP_CACHE_DIR=cache),
        driving.running_app() as server,
    ):
        first = filled(browser, server)
        time.sleep(SECONDS_TO_SETTLE)
        return [first, filled(browser, server)]


def main() -> None:
    with driving.chromium() as browser:
        rounds = [visits(browser) for _ in range(ROUNDS)]
    for at, title in enumerate(("the first visitor", "the second")):
        report(title, [times[at] for times in rounds])
