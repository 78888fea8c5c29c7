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


@pytest.fixture(scope="module")
def context(browser, server, tmp_path_factory):
    """Its profile on disk keeps compiled scripts, which halves the time of every page's load."""
    with browser.browser_type.launch_persistent_context(
        tmp_path_factory.getbasetemp() / "profile",
        executable_path=driving.find_chromium(),
        viewport=driving.LAPTOP,
        base_url=server.url,
    ) as context:
        context.set_default_timeout(driving.PATIENCE_MILLISECONDS)
        yield context


@pytest.fixture
def page(context, server):
    """Whatever the test does, no script may fail and no request may leave the app."""
    page, errors, requests = context.new_page(), [], []
    context.set_offline(False)
    stored = {"origin": server.url, "storageTypes": "cookies,local_storage"}
    context.new_cdp_session(page).send("Storage.clearDataForOrigin", stored)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    exceptions = page.get_by_test_id("stException").count()
    page.close()
    assert (exceptions, errors) == (0, [])
    assert [url for url in requests if not url.startswith((server.url, "blob:", "data:"))] == []
