"""The first screen, sets on the canvas, tips, and a phone's layout."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from rcp_core import train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import PHONE, canvas, open_page, paused, settle, slider


@pytest.fixture(scope="module")
def engine(articles):
    return Evaluation(articles, [train(articles)], Rule(score="thr"))


def shown_sets(page):
    return {
        row.locator(".rcp-node").inner_text(): set(
            row.locator(".rcp-set .rcp-chip").all_inner_texts()
        )
        for row in page.locator(".rcp-nodes tbody tr").all()
    }


def test_the_first_screen_shows_the_commands_figures_and_alpha_moves_it_without_the_server(
    page, server, engine, articles, run_json
):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto("")
    expect(page).to_have_url("/start?dataset=articles&score=thr")
    for part in (canvas(page), slider(page, "alpha"), page.locator(".rcp-nodes")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".rcp-outcome")).to_have_text([*["✓ in the set"] * 3, "✕ missed"])
    assert list(map(len, shown_sets(page).values()))[:3] == [1, 2, 3]
    with paused(page, server):
        for key, alpha in (("ArrowLeft", 0.09), ("Home", 0.01), ("End", 0.5)):
            slider(page, "alpha").press(key)
            now = run_json("run", "--dataset=articles", "--score=thr", f"--alpha={alpha}")
            said = f"measured {now['coverage']:.1%}, with {now['size']:.2f} subjects"
            expect(page.get_by_text(said)).to_be_visible()
            expect(canvas(page)).to_have_attribute("data-drawn", str(alpha))
            sets = dict(zip(articles.node_ids, engine.first_split.sets(alpha), strict=True))
            for title, shown in shown_sets(page).items():
                assert shown == set(np.array(articles.class_names)[sets[title]])
    assert not any("plotly" in url.lower() for url in requests)


def test_only_the_first_screen_means_the_articles(page):
    page.goto("?alpha=0.2")
    expect(page).to_have_url("/overview?alpha=0.2")
    expect(page.locator(".st-key-status")).to_contain_text("Cora")
    open_page(page, "Start")
    expect(page).to_have_url("/start?dataset=cora&score=rank&alpha=0.2")
    page.reload()
    expect(page.get_by_role("heading", name="Which topic")).to_be_visible()
    page.goto("start?alpha=0.2")
    page.get_by_role("radio", name="APS").click()
    expect(page).to_have_url("/start?dataset=articles&score=aps&alpha=0.2")
    page.get_by_role("link", name="See the curves").click()
    expect(page).to_have_url("/overview?dataset=articles&alpha=0.2&score=aps")
    page.goto("learn")
    open_page(page, "Start")
    expect(page).to_have_url("/start?dataset=articles&score=thr")


def test_zoomed_in_a_node_is_a_slice_for_each_class_with_its_name(page, engine, articles):
    page.add_init_script("""window.written = new Set();
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
          written.add(text);
          fillText.call(this, text, ...rest);
        };""")
    page.goto("graph?dataset=articles&score=thr&node=STONEHENGE")
    expect(page.get_by_role("heading", name="Stonehenge")).to_be_visible()
    expect(canvas(page)).to_have_attribute("data-sets", "0")
    canvas(page).press("s")
    expect(canvas(page)).not_to_have_attribute("data-sets", "0")
    page.wait_for_function("['Ge', 'Hi', 'Stonehenge'].every((one) => written.has(one))")
    assert len(set(page.evaluate("[...written]")) & set(articles.node_ids)) > 10
    colours = canvas(page).evaluate("""(canvas) => [-4, 4].map((side) => {
        const [x, y] = canvas.view.camera.at(canvas.view.selected);
        return [...canvas.getContext("2d").getImageData(x + side, y + 8, 1, 1).data].slice(0, 3);
    })""")
    chips = page.locator(".st-key-node-set .rcp-set .rcp-chip")
    hues = chips.evaluate_all("all => all.map((one) => one.style.getPropertyValue('--hue'))")
    assert sorted(f"#{bytes(one).hex().upper()}" for one in colours) == sorted(hues)


def test_tips_open_by_key_and_by_tap_and_stay_on_a_phones_screen(browser, server):
    tip = "one => getComputedStyle(one, '::after').content"
    with browser.new_page(viewport=PHONE, has_touch=True) as page:
        page.goto(server.url + "overview")
        settle(page)
        for place in (".st-key-alpha .rcp-help", ".rcp-figures .rcp-help", ".rcp-term"):
            mark = page.locator(place).first
            assert mark.evaluate(tip) == "none"
            mark.tap()
            assert "share of" in mark.evaluate(tip)
            assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
        slider(page, "alpha").focus()
        page.keyboard.press("Shift+Tab")
        assert "nine in ten" in page.locator(":focus").evaluate(tip)


@pytest.mark.parametrize(
    ("address", "wanted"),
    [
        ("", ".rcp-nodes .rcp-set"),
        ("graph?dataset=digits&node=83", "text=Reveal"),
        ("compare?source=default", ".st-key-compare-verdict"),
    ],
)
def test_on_a_phone_alpha_and_the_answer_are_in_sight(page, address, wanted):
    page.set_viewport_size(PHONE)
    page.goto(address)
    expect(page.locator(wanted).first).to_be_in_viewport(ratio=1)
    expect(slider(page, "alpha")).to_be_in_viewport(ratio=1)
    if address.startswith("graph"):  # a swipe scrolls the page until there is somewhere to pan to
        expect(canvas(page)).to_have_css("touch-action", "pan-y")
        canvas(page).press("+")
        expect(canvas(page)).to_have_css("touch-action", "none")


@pytest.mark.parametrize(("scheme", "paper"), [("light", (255, 255, 255)), ("dark", (16, 22, 30))])
def test_the_heat_map_and_class_names_follow_the_theme(page, scheme, paper):
    page.emulate_media(color_scheme=scheme)
    page.goto("diagnose?view=confusion")
    look = "one => ['color', 'fontFamily', 'fontSize'].map((name) => getComputedStyle(one)[name])"
    heading = page.get_by_role("heading", name="confusion")
    assert heading.locator("code").first.evaluate(look) == heading.evaluate(look)
    expect(page.locator(".heatmap-label text").first).to_have_css("fill", heading.evaluate(look)[0])
    scale = page.locator(".js-plotly-plot").first.evaluate("plot => plot.data[0].colorscale")
    assert float(re.search(r"([\d.]+)\)", scale[0][1])[1]) <= 0.1  # the page shows through
    expect(page.locator(".st-key-top")).to_have_css("background-color", f"rgb{paper}")


def test_a_node_is_edited_and_restored_by_keyboard(page):
    page.goto("")
    page.get_by_role("link", name="Change one article").press("Enter")
    expect(page.get_by_role("heading", name="Latin")).to_be_visible()
    answer = page.locator(".st-key-node-pane")
    page.get_by_role("combobox", name="Add 10 links to").press_sequentially("Language")
    page.get_by_role("option", name="Language and literature").wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("The promise does not cover an edited node")
    page.get_by_role("button", name="Undo").press("Enter")
    expect(answer).to_contain_text("Change its links")
    page.get_by_role("button", name="Make a new article").press("Enter")
    page.get_by_label("Type its opening").fill("A jazz band and a singer, with an album of songs")
    page.keyboard.press("Enter")
    expect(answer.locator(".rcp-set .rcp-chip")).to_have_text(["Music"])
