import re

import pytest
from playwright.sync_api import expect

from rcp_core import Settings, conformal_threshold, evaluate, load_graph, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.diagnosis import chance
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import open_page, slider
from ui.pages.learn import experiments as lessons


def base(graph, score="thr"):
    return Evaluation(graph, [train(graph, Settings(method="base"))], Rule(score=score))


@pytest.fixture
def lesson(page):
    def open_lesson(number):
        page.goto(f"learn?lesson={number}")
        takeaway = page.locator(".st-key-takeaway")
        expect(takeaway).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_be_visible()
        return expect(takeaway)

    return open_lesson


def test_one_guess_and_its_link_to_the_overview(page, lesson, cora):
    takeaway = lesson(1)
    slider(page, "alpha").press("End")
    takeaway.to_contain_text(f"Conformal sets give {base(cora).summary(0.5)['coverage']:.1%}")
    trusting = f"{base(cora, 'uncalibrated').summary(0.5)['coverage']:.1%}"
    takeaway.to_contain_text(trusting)
    page.get_by_role("link", name="Open in Overview").click()
    expect(page.get_by_role("heading", name=f"Asked for 50%, got {trusting}")).to_be_visible()


def test_calibration(page, lesson, cora):
    takeaway = lesson(2)
    slider(page, "calibration").press("Home")
    takeaway.to_contain_text("needs at least 9 calibration nodes")
    slider(page, "calibration").press("ArrowRight")
    takeaway.to_contain_text(
        f"cuts at {conformal_threshold(base(cora).first_split.calibration_scores[:9], 0.1):.3f}"
    )


def test_three_scores(page, lesson, cora):
    takeaway = lesson(3)
    slider(page, "top").press("Home")
    cut = conformal_threshold(base(cora).first_split.calibration_scores, 0.05)
    node = lessons.made_up_node(0.15, 0.45, 7)
    kept = [name for name, p in zip("ABCDEFG", node, strict=True) if 1 - p <= cut]
    takeaway.to_contain_text(f"THR keeps {{{', '.join(kept)}}}")


def test_reshuffling(page, lesson, cora):
    takeaway = lesson(4)
    slider(page, "drawn").press("ArrowRight")
    mean = chance.shuffle(base(cora), 0.1, 100).coverages[:11].mean()
    takeaway.to_contain_text(f"The mean of 11 shuffles is {mean:.1%}")


def plane_size(layout, **changes):
    graph = load_graph("plane", layout=layout)
    run = train(graph, Settings.preset("plane", **changes))
    return f"{evaluate(graph, run, 0.05, score='thr')['size']:.2f}"


def test_smoothing(page, lesson):
    takeaway = lesson(5)
    slider(page, "tau").press("ArrowRight")
    takeaway.to_contain_text(f"At τ = 1 the loss counts {lessons.example_size(1):.2f}")
    takeaway.to_contain_text(f"Test sets hold {plane_size('strays', lambda_=10, tau=1)} classes")


def test_training_and_its_link_to_the_playground(page, lesson):
    takeaway = lesson(6)
    slider(page, "lambda_").press("End")
    size = plane_size("uneven", lambda_=10)
    takeaway.to_contain_text(re.compile(f"hold {size} classes.*smaller, and costs"))
    expect(page).to_have_url(re.compile("lambda=10"))
    page.get_by_role("link", name="Open in Playground").click()
    planes = page.locator(".st-key-live-planes")
    expect(planes).to_contain_text(f"Set size {size}")
    expect(planes.locator("[data-framed]")).to_be_visible()
    with_loss = planes.locator(".rcp-plane").last
    kept = with_loss.inner_html()
    page.context.set_offline(True)
    slider(page, "epoch").press("Home")
    expect(planes).to_contain_text(re.compile("epoch 0.*epoch 0"))
    assert with_loss.inner_html() != kept
    page.get_by_role("button", name="Play", exact=True).click()
    expect(planes).to_contain_text(re.compile(f"kept.*kept.*Set size {size}"))


def test_homophily_and_its_link_to_diagnose(page, lesson):
    takeaway = lesson(7)
    slider(page, "homophily").press("End")
    evaluation = base(load_graph("synthetic", homophily=1))
    takeaway.to_contain_text(f"sets hold {evaluation.summary(0.1)['size']:.2f} classes")
    skewed = chance.coverages(chance.biased(evaluation, "degree", 0.3), 0.1).mean()
    takeaway.to_contain_text(f"they cover {skewed:.1%}")
    page.get_by_role("link", name="Open in Diagnose").click()
    expect(page.get_by_role("heading", name=re.compile(f"got {skewed:.1%}"))).to_be_visible()


def test_a_lesson_starts_from_its_own_values_and_gives_the_sidebars_back(page):
    page.goto("?alpha=0.3")
    expect(page.get_by_role("heading", name="Asked for 70%")).to_be_visible()
    open_page(page, "Learn")
    takeaway = expect(page.locator(".st-key-takeaway"))
    takeaway.to_contain_text("You asked for 90%")
    slider(page, "alpha").press("End")
    takeaway.to_contain_text("You asked for 50%")
    page.get_by_role("button", name="Next lesson").click()
    takeaway.to_contain_text("score number 91")
    slider(page, "calibration").press("Home")
    takeaway.to_contain_text("needs at least 9 calibration nodes")
    page.get_by_text("What the guarantee says").click()
    takeaway.to_contain_text("The mean of 10 shuffles")
    open_page(page, "Overview")
    expect(page.get_by_role("heading", name="Asked for 70%")).to_be_visible()
    slider(page, "alpha").press("ArrowLeft")
    expect(page).to_have_url(re.compile(r"alpha=0\.29"))


def test_a_link_gives_a_lesson_other_values(page):
    page.goto("learn?lesson=2&alpha=0.05")
    expect(page.locator(".st-key-takeaway")).to_contain_text("score number 96")
