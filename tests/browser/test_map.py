import numpy as np
from playwright.sync_api import expect

from rcp_core import load_graph, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import canvas, click_node, paused, slider

NYE = "32023"  # in Nevada, and large enough to click on from afar


def test_a_county_is_clicked_on_the_map_and_alpha_moves_its_interval_without_the_server(
    page, server
):
    graph = load_graph("counties")
    engine = Evaluation(graph, [train(graph)], Rule()).first_intervals
    node = np.flatnonzero(graph.node_ids == NYE)
    page.goto("graph?dataset=counties&colour=covered")
    click_node(page, node[0])
    expect(page.get_by_role("heading", name="Nye County")).to_be_visible()
    expect(page.locator(".rcp-intervals")).to_contain_text("Esmeralda County")
    expect(page.locator(".rcp-live:not([data-framed])")).to_have_count(0)
    with paused(page, server):
        for key, alpha in (("ArrowLeft", 0.09), ("End", 0.5)):
            slider(page, "alpha").press(key)
            expect(canvas(page)).to_have_attribute("data-drawn", str(alpha))
            (low,), (high,) = engine.intervals(alpha, node)
            for place in (".rcp-intervals", ".rcp-graph .about"):
                expect(page.locator(place)).to_contain_text(f"{low:,.0f} to {high:,.0f}")
            tested = np.flatnonzero(engine.is_test)
            held = np.sum(engine.covers(alpha, tested, graph.values[tested]))
            expect(page.locator(".rcp-graph .legend")).to_contain_text(f"true value ({held})")
