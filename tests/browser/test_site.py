"""The static site, under a path of a plain file server."""

import functools
import os
import re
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

SHOWN = """(document.querySelector("#slots").textContent
  + JSON.stringify(document.querySelector(".js-plotly-plot")?.data))"""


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


def test_it_is_small_and_its_first_page_follows_alpha_and_the_score(page, server, articles):
    assert sum(path.stat().st_size for path in server.folder.iterdir()) < 50e6
    answers = []
    page.on("response", lambda answer: answers.append(answer))
    page.goto("")
    expect(page.locator("canvas[data-drawn]")).to_be_in_viewport()
    expect(page.locator(".rcp-nodes tbody tr").last).to_be_in_viewport()
    page.get_by_role("slider", name="Miss rate").press("Home")
    page.get_by_role("combobox").select_option(label="APS")
    now = evaluate(articles, train(articles), 0.01, score="aps")
    figures = page.get_by_text(f"measured {now['coverage']:.1%}, with {now['size']:.2f}")
    expect(figures).to_be_visible()
    assert all(answer.ok and "plotly" not in answer.url for answer in answers)
    assert sum(int(answer.headers["content-length"]) for answer in answers) < 6e6
    expect(page).to_have_url(server.url + "?alpha=0.01&score=aps")
    page.reload()
    expect(figures).to_be_visible()


def test_frames_that_fail_to_load_get_a_message_and_a_retry(page):
    page.route("**/*.frames", lambda route: route.abort(), times=1)
    page.goto("lesson-1.html")
    page.get_by_role("slider", name="Miss rate").press("End")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("[data-slot=takeaway]")).to_contain_text("on average, 50%")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_no_page_links_to_or_names_a_page_that_the_site_lacks(server):
    for path in server.folder.glob("*.html"):
        source = path.read_text(encoding="utf-8")
        assert all((path.parent / one).exists() for one in re.findall(r'href="([^"#]+)"', source))
        assert not re.search(r"\b(Diagnose|Tune|Shift page|ask for more runs)\b", source), path.name


def test_a_node_of_the_graph_shows_its_set(page):
    digits = load_graph("digits")
    sets = Evaluation(digits, [train(digits)], Rule()).first_split.sets(0.01)
    page.goto("graph-digits.html?alpha=0.01&colour=label")
    canvas = page.locator("canvas[data-drawn='0.01']")
    canvas.press("Enter")
    kept = sets[canvas.evaluate("({view}) => view.selected")].nonzero()[0]
    expect(page.get_by_role("status")).to_contain_text(f"Set: {' '.join(map(str, kept))} True")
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
        page.locator("#slots :is(.rcp-chip, .rcp-intervals)").first.wait_for()
        takeaway = page.locator("[data-slot=takeaway]")
        inputs = page.locator("#controls :is(input, select)").all()
        assert inputs
        page.get_by_role("link", name="All pages").focus()
        for control in inputs:
            for _ in range(3):  # Play and a tip may come first
                if not control.evaluate("control => control === document.activeElement"):
                    page.keyboard.press("Tab")
            expect(control).to_be_focused()
            before = page.evaluate(SHOWN)
            is_last = control.evaluate("control => control.value === control.max")
            page.keyboard.press("Home" if is_last else "End")
            page.wait_for_function(f"before => {SHOWN} !== before", arg=before)
            expect(takeaway).to_have_attribute("aria-busy", "false")
        page.get_by_text("The formula", exact=True).press("Enter")
        expect(page.locator("main math").first).to_be_visible()
        is_whole = "all => all.every((one) => one.scrollWidth <= one.clientWidth)"
        assert page.locator("div.math").evaluate_all(is_whole), number
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        if number < len(LESSONS):
            page.locator("a[rel=next]").press("Enter")
