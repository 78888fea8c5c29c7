"""The address, Back and the menu."""

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.driving import idle, open_page, settle, slider
from tests.browser.walk import Walk


def asked_for(page, percent):
    expect(page.get_by_role("heading", name=f"Asked for {percent}%")).to_be_visible()


def test_each_page_and_each_move_is_one_step_of_the_history(page):
    page.goto("overview")
    settle(page)
    open_page(page, "Scores")
    expect(page.get_by_role("heading", name="Classes per node at 90%")).to_be_visible()
    slider(page, "alpha").press("ArrowRight")
    expect(page).to_have_url("/scores?alpha=0.11")
    page.evaluate("history.go(-2)")
    asked_for(page, 90)
    expect(page).to_have_url("/overview")
    page.evaluate("history.go(2)")
    expect(page.get_by_role("heading", name="Classes per node at 89%")).to_be_visible()
    open_page(page, "Overview")
    asked_for(page, 89)
    expect(page).to_have_url("/overview?alpha=0.11")
    page.go_back()
    expect(page).to_have_url("/scores?alpha=0.11")


def test_an_answer_that_arrives_after_back_does_not_undo_it(page):
    held, holding = [], []

    def delay(socket):
        def answer(data):
            held.append((socket, data)) if holding else socket.send(data)

        socket.connect_to_server().on_message(answer)

    page.route_web_socket("**/stream", delay)
    page.goto("?method=base")
    settle(page)
    slider(page, "alpha").press("ArrowRight")
    expect(page).to_have_url("/overview?alpha=0.11&method=base")
    idle(page)
    holding.append(True)
    page.get_by_role("button", name="The RCP-GNN paper's settings").click()
    while not any(ForwardMsg.FromString(data).HasField("script_finished") for _, data in held):
        page.wait_for_timeout(50)
    page.go_back()
    while held:
        socket, data = held.pop(0)
        socket.send(data)
    holding.clear()
    asked_for(page, 90)
    settle(page)
    expect(page).to_have_url("/overview?method=base")
    expect(slider(page, "tau")).to_have_attribute("aria-valuetext", "0.1")
    page.go_forward()
    asked_for(page, 89)


def test_a_button_that_is_heard_together_with_back_stands(page):
    swallowing = []

    def merge(socket):
        """Of two messages that wait for a busy server, it takes the later."""
        server = socket.connect_to_server()
        socket.on_message(lambda data: swallowing or server.send(data))

    page.route_web_socket("**/stream", merge)
    page.goto("?tau=0.3&method=base")
    settle(page)
    slider(page, "alpha").press("ArrowRight")
    expect(page).to_have_url("/overview?alpha=0.11&method=base&tau=0.3")
    swallowing.append(True)
    page.go_back()
    page.wait_for_timeout(500)
    swallowing.clear()
    page.get_by_role("button", name="Defaults").click()
    asked_for(page, 90)
    expect(page).to_have_url("/overview?method=base")


def test_a_short_walk_on_a_slow_processor_loses_nothing(page):
    walk = Walk(page, "dataset=synthetic&size=200", seed=1)
    walk.take(9)
    assert len(walk.taken) == 7  # every kind of step


def test_back_from_a_lessons_link_opens_the_same_lesson(page):
    page.goto("learn")
    page.get_by_role("button", name="Next lesson").click()
    expect(page).to_have_url("/learn?lesson=2")
    page.get_by_role("link", name="Open in Diagnose").click()
    settle(page)
    page.go_back()
    expect(page.locator(".st-key-takeaway")).to_contain_text("score number 91")
    expect(page).to_have_url("/learn?lesson=2")


def test_overview_opens_by_its_name_with_the_whole_menu_in_sight_at_1280_px(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto("overview?alpha=0.05")
    asked_for(page, 95)
    expect(page.get_by_role("dialog")).to_have_count(0)
    for title in ("Start", "Results", "Your data"):
        entry = page.get_by_test_id("stHeader").get_by_text(title, exact=True)
        expect(entry.locator("visible=true")).to_be_in_viewport(ratio=1)
