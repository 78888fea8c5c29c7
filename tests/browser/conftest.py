import os

import pytest

from tests.browser import driving


@pytest.fixture(scope="package")
def browser():
    if not driving.find_chromium():
        (pytest.fail if os.environ.get("RCP_REQUIRE_BROWSER") else pytest.skip)(driving.NO_CHROMIUM)
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with driving.running_app() as server:
        yield server


@pytest.fixture
def page(browser, server):
    """Whatever the test does, no script may fail and no request may leave the app."""
    context = browser.new_context(viewport=driving.LAPTOP, base_url=server.url)
    context.set_default_timeout(driving.PATIENCE_MILLISECONDS)
    page, errors, requests = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert page.get_by_test_id("stException").count() == 0
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith((server.url, "blob:", "data:"))] == []
