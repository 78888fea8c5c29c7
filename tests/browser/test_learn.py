import re

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from rcp_core import Settings, conformal_threshold, evaluate, load_graph, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.diagnosis import chance
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import open_page, slider
from tests.waiting import until
from ui.pages.learn import experiments as lessons
from ui.pages.learn.lessons.articles import TITLES
from ui.traces.trace import config, load_trace, opening_of


def base(graph, score="thr"):
    return Evaluation(graph, [train(graph, Settings(method="base"))], Rule(score=score))


@pytest.fixture
def lesson(page):
    def open_lesson(number):
        page.goto(f"learn?lesson={number}")
        takeaway = page.locator(".st-key-takeaway")
        expect(takeaway).to_be_visible()
        expect(page.locator(".st-key-live-picture .rcp-chip").first).to_be_visible()
        return expect(takeaway)

    return open_lesson


def chips(page, place):
    return page.locator(place).locator(".rcp-set .rcp-chip")


def test_one_article_and_its_link_to_the_graph(page, lesson, articles):
    takeaway = lesson(1)
    expect(chips(page, ".st-key-live-picture")).to_have_text(["People", "Science"])
    page.get_by_role("combobox", name="Article").select_option(label="Mona Lisa")
    expect(page.locator(".st-key-live-picture")).to_contain_text("missed")
    slider(page, "alpha").press("End")
    expect(chips(page, ".st-key-live-picture")).to_have_text([])
    takeaway.to_contain_text(f"We measured {base(articles).summary(0.5)['coverage']:.1%}")
    trusting = f"{base(articles, 'uncalibrated').summary(0.5)['coverage']:.1%}"
    expect(page.locator(".st-key-live-after")).to_contain_text(trusting)
    page.get_by_role("link", name="Open in Graph").click()
    expect(page.get_by_role("heading", name="Mona Lisa")).to_be_visible()


def test_the_lessons_articles_are_test_nodes(articles):
    assert set(TITLES) <= set(articles.node_ids[base(articles).first_split.is_test])


def test_calibration(page, lesson, articles):
    takeaway = lesson(2)
    slider(page, "calibration").press("Home")
    takeaway.to_contain_text("needs at least 9 calibration nodes")
    expect(page.get_by_text("all 15 classes")).to_have_count(len(TITLES))
    slider(page, "calibration").press("ArrowRight")
    threshold = conformal_threshold(base(articles).first_split.calibration_scores[:9], 0.1)
    takeaway.to_contain_text(f"which is {threshold:.3f}")


def test_three_scores(page, lesson, articles):
    lesson(3)
    egypt = articles.node_ids.tolist().index("Egypt")
    for row, score in enumerate(("thr", "aps", "rank"), start=1):
        kept = np.array(articles.class_names)[base(articles, score).first_split.sets(0.1)[egypt]]
        assert sorted(chips(page, f"tbody tr:nth-child({row})").all_inner_texts()) == sorted(kept)


def test_re_splitting(page, lesson, articles):
    takeaway = lesson(4)
    slider(page, "drawn").press("ArrowRight")
    mean = chance.shuffle(base(articles), 0.1, 100).coverages[:11].mean()
    takeaway.to_contain_text(f"The mean of 11 re-splits is {mean:.1%}")


def plane_size(layout, **changes):
    graph = load_graph("plane", layout=layout)
    run = train(graph, Settings.preset("plane", **changes))
    return f"{evaluate(graph, run, 0.05, score='thr')['size']:.2f}"


def test_smoothing(page, lesson):
    takeaway = lesson(5)
    slider(page, "tau").press("ArrowRight")
    takeaway.to_contain_text(f"At τ = 1 its soft size is {lessons.example_size(1):.2f}")
    takeaway.to_contain_text(f"Sets hold {plane_size('strays', lambda_=10, tau=1)} classes")


def test_training_and_its_link_to_the_playground(page, lesson):
    takeaway = lesson(6)
    slider(page, "lambda_").press("End")
    size = plane_size("uneven", lambda_=10)
    takeaway.to_contain_text(re.compile(f"hold {size} classes.*smaller, and costs"))
    expect(page).to_have_url(re.compile("lambda=10"))
    page.get_by_role("link", name="Open in Playground").click()
    planes = page.locator(".st-key-live-planes")
    expect(planes).to_contain_text(f"{size} classes per set")
    expect(planes.locator("[data-framed]")).to_be_visible()
    with_loss = planes.locator(".rcp-plane").last
    kept = with_loss.inner_html()
    page.context.set_offline(True)
    slider(page, "epoch").press("Home")
    expect(planes).to_contain_text(re.compile("epoch 0.*epoch 0"))
    assert with_loss.inner_html() != kept
    page.get_by_role("button", name="Play", exact=True).click()
    expect(planes).to_contain_text(re.compile(f"lowest loss.*lowest loss.*{size} classes per set"))


def test_homophily_and_its_link_to_diagnose(page, lesson):
    takeaway = lesson(7)
    slider(page, "homophily").press("End")
    evaluation = base(load_graph("synthetic", homophily=1))
    takeaway.to_contain_text(f"sets hold {evaluation.summary(0.1)['size']:.2f} classes")
    skewed = chance.coverages(chance.biased(evaluation, "degree", 0.3), 0.1).mean()
    takeaway.to_contain_text(f"coverage is {skewed:.1%}")
    takeaway.to_contain_text(re.compile(r"1,000 such samples, coverage is 90\.[0-4]%"))
    page.get_by_role("link", name="Open in Diagnose").click()
    expect(page.get_by_role("heading", name=re.compile(f"got {skewed:.1%}"))).to_be_visible()


def test_a_lesson_starts_from_its_own_values_and_gives_the_sidebars_back(page):
    page.goto("?alpha=0.3")
    expect(page.get_by_role("heading", name="Asked for 70%")).to_be_visible()
    open_page(page, "Learn")
    takeaway = expect(page.locator(".st-key-takeaway"))
    takeaway.to_contain_text("on average, 90%")
    slider(page, "alpha").press("End")
    takeaway.to_contain_text("on average, 50%")
    page.get_by_role("button", name="Next lesson").click()
    takeaway.to_contain_text("score number 91")
    slider(page, "calibration").press("Home")
    takeaway.to_contain_text("needs at least 9 calibration nodes")
    page.get_by_text("What the promise says").click()
    takeaway.to_contain_text("The mean of 10 re-splits")
    open_page(page, "Overview")
    expect(page.get_by_role("heading", name="Asked for 70%")).to_be_visible()
    slider(page, "alpha").press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"alpha=0\.29"))


def test_a_link_gives_a_lesson_other_values(page):
    page.goto("learn?lesson=2&alpha=0.05")
    expect(page.locator(".st-key-takeaway")).to_contain_text("score number 96")


def test_cancelling_the_playground_says_where_it_stopped(page, server):
    graph, opening = load_graph("plane"), opening_of(config("hidden", lambda_=7.5, tau=0.37))
    page.goto("playground?lambda=7.5&tau=0.37&capacity=hidden", wait_until="commit")
    # The cache is watched, because a busy browser draws the opening only when training is over.
    until(lambda: load_trace(graph, opening))  # that of its control comes first
    page.wait_for_timeout(30)  # for the worker to say that it has stored them
    workers = psutil.Process(server.process.pid).children()
    for worker in workers:  # so that training cannot end before the click
        worker.suspend()
    try:
        expect(page.get_by_role("heading", name="Training…")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("heading", name="Stopped at epoch 10")).to_be_visible()
        expect(page.get_by_text("still training")).to_have_count(0)
    finally:
        for worker in filter(psutil.Process.is_running, workers):
            worker.resume()
