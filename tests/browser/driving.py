"""Starts the real app and drives it in Chromium. Benchmarks and screenshot scripts use it too."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.waiting import until
from ui.shell.menu import ENTRIES, tabs_of

NO_CHROMIUM = (
    "No Chromium on PATH. Install one (apt-get install chromium), or set RCP_CHROMIUM to a "
    "Chromium or Chrome program."
)
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 700}
PATIENCE_MILLISECONDS = 120_000  # only turns a hang into a failure
expect.set_options(timeout=PATIENCE_MILLISECONDS)


def find_chromium():
    names = [os.environ.get("RCP_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


@dataclass
class Server:
    url: str
    process: subprocess.Popen


@contextlib.contextmanager
def running_app():
    """RCP_COMMAND names another install's `rcp` to run in place of this one."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    other = os.environ.get("RCP_COMMAND")
    command = [other] if other else [sys.executable, "-m", "rcp_core"]
    command += ["app", "--no-browser", "--port", str(port)]

    def listening():
        assert process.poll() is None, "the app stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (
        tempfile.TemporaryDirectory() as elsewhere,
        subprocess.Popen(command, cwd=elsewhere) as process,
    ):
        try:
            until(listening)
            yield Server(f"http://127.0.0.1:{port}/", process)
        finally:
            process.terminate()


def settle(page):
    """Wait until a fresh result is drawn and nothing is running."""
    expect(page.locator(".st-key-status")).to_contain_text("edges")
    idle(page)


def idle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


@contextlib.contextmanager
def paused(page, server):
    """Stop the server for a while, once the page has its frames."""
    page.locator("[data-framed]").first.wait_for()
    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def slider(page, field):
    return page.locator(f".st-key-{field}").get_by_role("slider")


def canvas(page):
    return page.locator(".rcp-graph canvas[data-drawn]")


def click_node(page, node):
    x, y = canvas(page).evaluate("(canvas, node) => canvas.view.camera.at(node)", int(node))
    canvas(page).click(position={"x": x, "y": y})


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    return started.value.path()


def open_page(page, title):
    """Through the menu, and then through its tab if it is not the first of its entry."""
    entry = ENTRIES[title.split()[-1].lower()]
    tab = page.locator(".st-key-tabs").get_by_text(entry.tab or entry.menu, exact=True)
    if not tab.count():
        page.get_by_test_id("stTopNavLink").get_by_text(entry.menu, exact=True).last.click()
        if tabs_of(entry)[0] is entry:
            return
    tab.click()


def upload(page, kind, paths):
    for role, path in paths.items():
        uploader = page.locator(f".st-key-upload-{kind}-{role}")
        uploader.locator("input[type=file]").set_input_files(path)
