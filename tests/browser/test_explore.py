import re

import numpy as np
import psutil
from playwright.sync_api import expect

from rcp_core import Settings, conformal_threshold, score_matrix, train
from rcp_core.evaluation.resplits import draw_resplits
from tests.browser.driving import canvas, click_node, open_page, running_app, settle, slider
from tests.waiting import until


def engine_sets(graph, settings, alpha):
    run = train(graph, settings)
    scores = score_matrix(run.probabilities, "rank")
    calibration = run.split.pool[draw_resplits(run.split.pool, settings.seed).calibrates[0]]
    return scores <= conformal_threshold(scores[calibration, graph.labels[calibration]], alpha)


def test_every_page_opens_from_the_menu_and_keeps_the_settings(page):
    query = "alpha=0.2&corrector-epochs=10&epochs=10"
    page.goto(f"?{query}")
    expect(page.get_by_role("heading", name="Asked for 80%")).to_be_visible()
    expect(page.get_by_test_id("stSidebarLogo")).to_have_js_property("complete", True)
    marks = {
        "Graph": canvas(page),
        "Your data": page.get_by_test_id("stFileUploader").first,
        "Predict": page.get_by_role("link", name="Upload them"),
        "Export": page.get_by_text(re.compile("rcp run --dataset cora .*--alpha 0.2")),
    }
    for title in (
        "Scores",
        "Graph",
        "Diagnose",
        "Training",
        "Tune",
        "Compare",
        "Learn",
        "Your data",
        "Predict",
        "Export",
    ):
        open_page(page, title)
        kept = query.removeprefix("alpha=0.2&" * (title == "Learn"))  # a lesson has its own α
        expect(page).to_have_url(f"/{title.split()[-1].lower()}?{kept}")
        expect(marks.get(title, page.locator(".js-plotly-plot").first)).to_be_visible()


def test_alpha_then_tau_then_a_click_shows_the_engines_set(page, cora):
    page.goto("graph?seed=3")
    canvas(page).hover()
    page.mouse.wheel(0, -60)
    until(lambda: canvas(page).evaluate("canvas => canvas.view.camera.zoom") > 1)
    camera = canvas(page).evaluate("canvas => [canvas.view.camera.zoom, canvas.view.camera.pan]")

    for _ in range(5):
        slider(page, "alpha").press("ArrowLeft")
    slider(page, "tau").press("End")
    expect(page).to_have_url(re.compile(r"alpha=0.05&tau=10"))
    expect(page.locator(".st-key-status")).to_contain_text("τ = 10")
    settle(page)

    # A node whose set would be another with the old τ, and with the old α.
    sets = engine_sets(cora, Settings(seed=3, tau=10), 0.05)
    telling = (sets != engine_sets(cora, Settings(seed=3), 0.05)).any(axis=1)
    telling &= (sets != engine_sets(cora, Settings(seed=3, tau=10), 0.1)).any(axis=1)
    points = np.reshape(canvas(page).evaluate("canvas => [...canvas.view.camera.points]"), (-1, 2))
    node = np.flatnonzero(telling & (np.abs(points - 250) < 180).all(axis=1))[0]
    click_node(page, node)
    expect(page.get_by_role("heading", name=f"Node {cora.node_ids[node]}")).to_be_visible()
    settle(page)
    shown = page.locator(".st-key-node-set .rcp-set .rcp-chip").all_inner_texts()
    assert sorted(shown) == sorted(np.array(cora.class_names)[sets[node]])

    slider(page, "kappa").press("Home")
    expect(page.locator(".st-key-status")).to_contain_text("κ = 0")
    settle(page)
    assert (
        canvas(page).evaluate("canvas => [canvas.view.camera.zoom, canvas.view.camera.pan]")
        == camera
    )
    assert canvas(page).evaluate("canvas => canvas.view.selected") == node


def test_the_back_button_restores_the_controls(page):
    page.goto("overview")
    settle(page)
    slider(page, "alpha").press("ArrowRight")
    expect(page.get_by_role("heading", name="Asked for 89%")).to_be_visible()
    expect(page).to_have_url("/overview?alpha=0.11")
    page.go_back()
    expect(page.get_by_role("heading", name="Asked for 90%")).to_be_visible()


def test_torch_stays_in_the_worker_which_ends_with_a_killed_server(browser):
    def has_torch(process):
        return any("libtorch" in region.path for region in process.memory_maps())

    with running_app() as server, browser.new_page() as page:
        page.goto(server.url + "?seed=900")
        settle(page)
        page.goto("about:blank")
        process = psutil.Process(server.process.pid)
        (worker,) = process.children()
        if psutil.LINUX:
            assert (has_torch(process), has_torch(worker)) == (False, True)
        process.kill()
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
