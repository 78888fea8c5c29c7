"""The static site, under a path of a plain file server."""

import functools
import os
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from rcp_core import evaluate, load_graph, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from ui.pages.learn.lessons import LESSONS
from ui.pages.learn.lessons.text import lesson_text

SHOWN = """(document.querySelector("[data-slot=takeaway]").textContent
  + JSON.stringify(document.querySelector(".js-plotly-plot").data))"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    folder, other = root / "a class" / "rcp", os.environ.get("RCP_COMMAND")
    command = [other] if other else [sys.executable, "-m", "rcp_core"]
    subprocess.run([*command, "site", "--out", folder], check=True, cwd=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=root)) as files:
        threading.Thread(target=files.serve_forever).start()
        url = f"http://127.0.0.1:{files.server_port}/a%20class/rcp/"
        yield SimpleNamespace(url=url, folder=folder)
        files.shutdown()


def test_it_is_small_and_its_first_page_follows_alpha(page, server, cora):
    assert sum(path.stat().st_size for path in server.folder.iterdir()) < 50e6
    answers = []
    page.on("response", lambda answer: answers.append(answer))
    page.goto("")
    expect(page.locator(".js-plotly-plot").first).to_be_in_viewport()
    page.get_by_role("slider", name="Miss rate").press("Home")
    now = evaluate(cora, train(cora), 0.01)
    headline = page.get_by_role("heading", name=f"Asked for 99%, got {now['coverage']:.1%}")
    expect(headline).to_be_visible()
    assert all(answer.ok for answer in answers)
    assert sum(int(answer.headers["content-length"]) for answer in answers) < 6e6
    expect(page).to_have_url(server.url + "?alpha=0.01")
    page.reload()
    expect(headline).to_be_visible()


def test_a_node_of_the_graph_shows_its_set(page):
    digits = load_graph("digits")
    sets = Evaluation(digits, [train(digits)], Rule()).first_split.sets(0.01)
    page.goto("graph-digits.html?alpha=0.01&colour=label")
    canvas = page.locator("canvas[data-drawn='0.01']")
    canvas.press("Enter")
    kept = sets[canvas.evaluate("({view}) => view.selected")].nonzero()[0]
    expect(page.get_by_role("status")).to_contain_text(f"Set: {{{', '.join(map(str, kept))}}}")
    assert canvas.evaluate("({view}) => [...view.codes]") == (digits.labels + 1).tolist()


def test_the_playground_shows_the_gain_and_where_it_goes(page):
    page.goto("playground.html")
    expect(page.get_by_role("heading", name="smaller")).to_be_visible()
    page.get_by_role("combobox").select_option(label="A model with hidden units")
    expect(page.get_by_role("heading", name="next to no difference")).to_be_visible()


def test_every_control_of_every_lesson_works_by_keyboard_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("lesson-1.html")
    for number in range(1, len(LESSONS) + 1):
        expect(page.get_by_role("heading", name=lesson_text(number).question)).to_be_visible()
        page.locator(".js-plotly-plot").wait_for()
        takeaway = page.locator("[data-slot=takeaway]")
        inputs = page.locator("#controls :is(input, select)").all()
        assert inputs
        page.get_by_role("link", name="All pages").focus()
        for control in inputs:
            for _ in range(2):  # Play may come first
                if not control.evaluate("control => control === document.activeElement"):
                    page.keyboard.press("Tab")
            expect(control).to_be_focused()
            before = page.evaluate(SHOWN)
            is_last = control.evaluate("control => control.value === control.max")
            page.keyboard.press("Home" if is_last else "End")
            page.wait_for_function(f"before => {SHOWN} !== before", arg=before)
            expect(takeaway).to_have_attribute("aria-busy", "false")
        page.get_by_text("The formula").press("Enter")
        expect(page.locator("main math").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        if number < len(LESSONS):
            page.locator("a[rel=next]").press("Enter")
