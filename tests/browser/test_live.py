"""What the browser does by itself: frames, the canvas, and a phone's layout."""

import itertools
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from rcp_core import Settings, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import PHONE, canvas, click_node, open_page, paused, settle, slider
from tests.waiting import until

CAMERA = "({view}) => [view.camera.zoom, ...view.camera.pan]"
SELECTED = "({view}) => [view.selected, ...view.camera.at(view.selected)]"


@pytest.fixture(scope="module")
def engine(cora):
    return Evaluation(cora, [train(cora)], Rule())


def on_canvas(page, script):
    """After what was just done has been drawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return canvas(page).evaluate(script)


def test_with_the_server_paused_alpha_moves_every_page(page, server, engine):
    def heading(name):
        expect(page.get_by_role("heading", name=name)).to_be_visible()

    alpha = page.get_by_role("slider", name="Miss rate")
    page.goto("overview")
    with paused(page, server):
        cost = page.locator(".js-plotly-plot", has_text="Fewer misses need")
        for key, value in (("Home", 0.01), ("ArrowRight", 0.02), ("End", 0.5)):
            alpha.press(key)
            now = engine.summary(value)
            heading(
                f"Asked for {1 - value:.0%} coverage and got {now['coverage']:.1%}, with "
                f"{now['size']:.2f}"
            )
            expect(cost.locator(".rcp-marks")).to_contain_text(f"α = {value}")
        height = "plot => plot._fullLayout.yaxis.p2d(plot.querySelectorAll('circle')[1].cy.baseVal.value - plot._fullLayout.yaxis._offset)"  # noqa: E501
        assert cost.evaluate(height) == pytest.approx(now["size"], rel=1e-3)
        bars = page.locator(".js-plotly-plot", has_text="How large are the sets")
        expect(bars).to_contain_text(f"{now['empty_share']:.1%}")
    expect(page).to_have_url("/overview?alpha=0.5")

    open_page(page, "Scores")
    heading("Classes per node at 50%")
    with paused(page, server):
        alpha.press("ArrowLeft")
        heading(re.compile(f"at 51%.*RANK {engine.summary(0.49)['size']:.2f}"))

    open_page(page, "Diagnose")
    expect(page).to_have_url("/diagnose?alpha=0.49")
    table = page.locator(".stElementContainer", has=page.get_by_test_id("stDataFrame"))
    table.wait_for()
    with paused(page, server):
        alpha.press("Home")
        expect(page.locator(".st-key-live-finding")).to_contain_text(re.compile(r"99%|chance"))
        expect(table).to_have_css("opacity", "0.3")
        promise = page.locator(".js-plotly-plot").first.evaluate("p => p.layout.shapes[0].x0")
        assert promise == 0.99
    expect(table).to_have_css("opacity", "1")

    open_page(page, "Graph")
    canvas(page).wait_for()
    click_node(page, 0)
    inspector = page.locator(".st-key-node-set")
    expect(page.get_by_text("Each bar is the model's probability")).to_be_visible()
    with paused(page, server):
        alpha.press("ArrowRight")
        expect(canvas(page)).to_have_attribute("data-drawn", "0.02")
        sizes = engine.first_split.sets(0.02).sum(axis=1)
        assert canvas(page).evaluate("({view}) => [...view.codes]") == sizes.clip(max=4).tolist()
        expect(page.locator(".st-key-live-region")).to_contain_text(
            f"with {sizes[engine.first_split.is_test].mean():.2f}"
        )
        expect(inspector).to_have_css("opacity", "0.3")
    expect(inspector).to_have_css("opacity", "1")

    open_page(page, "Learn")
    page.locator(".st-key-takeaway").wait_for()
    with paused(page, server):
        alpha.press("End")
        expect(page.locator(".st-key-takeaway")).to_contain_text("on average, 50%")


def test_with_the_server_paused_a_step_of_the_training_shows_its_result(page, server, cora):
    def said(**changes):
        now = Evaluation(cora, [train(cora, Settings(**changes))], Rule()).summary(0.1)
        return f"{now['size']:.3f}"

    page.goto("overview")
    view, size = page.locator(".st-key-live-overview .rcp-live"), page.locator(".rcp-figures dd")
    page.locator(".st-key-live-overview [data-near]").wait_for()
    with paused(page, server):
        slider(page, "tau").press("ArrowLeft")
        assert said(tau=0.03) != said()
        expect(size.nth(2)).to_have_text(said(tau=0.03))
        expect(view).to_have_css("opacity", "1")
        slider(page, "kappa").press("ArrowLeft")  # two steps away
        expect(view).to_have_css("opacity", "0.3")
    expect(page).to_have_url("/overview?tau=0.03&kappa=0.0")
    expect(view).to_have_css("opacity", "1")
    expect(size.nth(2)).to_have_text(said(tau=0.03, kappa=0))


def test_with_the_server_paused_a_node_shows_its_set_and_its_probabilities(
    page, server, engine, cora
):
    sets, probabilities = engine.first_split.sets(0.1), engine.first_split.probabilities
    page.goto("graph")
    until(lambda: canvas(page).evaluate("({view}) => Boolean(view.likeliest && view.members)"))
    title, pane = page.locator(".st-key-node-set"), page.locator(".st-key-node-pane")
    with paused(page, server):
        for wanted in np.flatnonzero(sets.sum(axis=1) == 2)[:3]:
            click_node(page, wanted)
            node = on_canvas(page, SELECTED)[0]
            order = np.argsort(-probabilities[node])
            expect(title.get_by_role("heading")).to_have_text(f"Node {cora.node_ids[node]}")
            members = [cora.class_names[label] for label in order if sets[node, label]]
            expect(title.locator(".rcp-set .rcp-chip")).to_have_text(members)
            expect(pane.get_by_role("listitem")).to_contain_text(
                [
                    f"{probabilities[node, label]:.1%} {'in' if sets[node, label] else 'out'}"
                    for label in order[:5]
                ]
            )
    expect(pane).to_contain_text("Each bar is the model's probability")
    expect(title.locator(".rcp-set .rcp-chip")).to_have_text(members)


def test_without_its_frames_a_view_is_marked_until_the_server_answers(page):
    page.route("**/payloads/*", lambda route: route.abort())
    page.goto("?alpha=0.125")
    view = page.locator(".st-key-live-overview .rcp-live")
    expect(view).to_contain_text("Asked for 87.5%")
    track = slider(page, "alpha").bounding_box()
    page.mouse.move(track["x"] + track["width"] - 1, track["y"] + track["height"] / 2)
    page.mouse.down()
    expect(view).to_have_css("opacity", "0.3")
    expect(page).to_have_url("/overview?alpha=0.125")  # it is held, so it has not come to rest
    page.mouse.up()
    expect(view).to_contain_text("Asked for 50%")
    expect(view).to_have_css("opacity", "1")


def test_on_a_slow_machine_no_rerun_loses_the_zoom_or_leans_on_a_cached_message(page):
    messages = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda m: messages.append(m)))
    page.goto("graph")
    canvas(page).press("+")
    canvas(page).press("ArrowLeft")
    camera = on_canvas(page, CAMERA)
    assert camera == [1.6, 60, 0]
    canvas(page).press("Enter")
    selected = on_canvas(page, SELECTED)
    page.locator(".rcp-bars").first.wait_for()
    throttle = page.context.new_cdp_session(page)
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for pause in range(260, 500, 40):
        slider(page, "alpha").press("ArrowRight")
        page.wait_for_timeout(pause)
    expect(page).to_have_url(re.compile(r"alpha=0.16&node="))
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    open_page(page, "Scores")
    expect(canvas(page)).to_have_count(0)
    open_page(page, "Graph")
    assert (on_canvas(page, CAMERA), on_canvas(page, SELECTED)) == (camera, selected)
    parsed = list(map(ForwardMsg.FromString, messages))
    assert parsed
    assert not any(one.metadata.cacheable or one.ref_hash for one in parsed)


def test_keys_pan_zoom_and_select_and_two_fingers_zoom(page, cora):
    page.goto("graph")
    canvas(page).wait_for()
    settle(page)
    page.get_by_role("button", name="Zoom in").press("Shift+Tab")
    expect(canvas(page)).to_be_focused()
    page.keyboard.press("Enter")
    first, x, _ = on_canvas(page, SELECTED)
    for _ in range(12):
        page.keyboard.press("Shift+ArrowRight")
    node, *place = on_canvas(page, SELECTED)
    assert (node != first, place[0] > x) == (True, True)
    expect(page).to_have_url(f"/graph?node={cora.node_ids[node]}")
    expect(page.get_by_role("status").filter(has_text="Node")).to_contain_text(cora.node_ids[node])
    for _ in range(5):
        page.keyboard.press("+")
    assert on_canvas(page, SELECTED)[1:] == pytest.approx(place, abs=0.1)
    page.keyboard.press("ArrowDown")
    assert on_canvas(page, SELECTED)[2] == pytest.approx(place[1] - 60, abs=0.1)
    page.keyboard.press("0")
    assert on_canvas(page, CAMERA) == [1, 0, 0]

    frame, touch = canvas(page).bounding_box(), page.context.new_cdp_session(page)
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    for kind, reach in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)):
        fingers = [{"x": x + side * reach, "y": y, "id": side + 1} for side in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert on_canvas(page, CAMERA) == pytest.approx([3, 0, 0], abs=5)
    assert on_canvas(page, CAMERA)[0] == pytest.approx(3, rel=0.02)
    assert on_canvas(page, SELECTED)[0] == node


def test_on_a_phone_panels_stack_and_the_next_lesson_starts_at_its_top(page):
    page.set_viewport_size(PHONE)
    main = page.get_by_test_id("stMain")
    for number in (7, 5):
        page.goto(f"learn?lesson={number}")
        areas = page.locator(".js-plotly-plot .nsewdrag")
        expect(areas.nth(1)).to_be_visible()
        boxes = [area.bounding_box() for area in areas.all()]
        assert min(box["width"] for box in boxes) > 250
        for upper, lower in itertools.pairwise(boxes):
            assert lower["y"] - upper["y"] - upper["height"] > 45  # an axis and its title
    page.get_by_role("button", name="Next lesson").scroll_into_view_if_needed()
    assert main.evaluate("main => main.scrollTop") > 100
    page.get_by_role("button", name="Next lesson").click()
    expect(page.get_by_role("heading", name="Does training")).to_be_in_viewport(ratio=1)
    until(lambda: main.evaluate("main => main.scrollTop") == 0)


def test_a_chart_that_closes_as_it_is_drawn_raises_no_error(page):
    """The fixture fails on any error of the page's; this one was `_rehover` of undefined."""
    page.goto("learn?lesson=5")
    page.locator(".js-plotly-plot").wait_for()
    left = page.evaluate("""async () => {
      const { Plot } = await import(new URL("plot.js", document.querySelector("[href$='live.css']").href));
      const plot = new Plot(document.body);
      plot.width = 600;
      const figure = (y) => ({ traces: [`{"y": [${y}]}`], layout: '{"height": 200}', marks: "{}" });
      for (const y of [1, 2]) plot.show(figure(y), {});
      plot.close();
      await new Promise((done) => setTimeout(done, 100));
      return "_fullLayout" in plot.box;
    }""")  # noqa: E501
    assert not left
