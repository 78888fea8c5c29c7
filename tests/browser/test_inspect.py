import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rcp_core import load_graph, train
from rcp_core.conformal.rule import Rule
from rcp_core.data.measures import degrees, neighbours
from rcp_core.evaluation.measuring import Evaluation
from tests.browser.driving import canvas, download, settle
from tests.waiting import until


@pytest.fixture(scope="module")
def rows(cora):
    table = Evaluation(cora, [train(cora)], Rule()).first_split.table(0.1)
    return table.assign(covered=[f'"{row.label}"' in row.set for row in table.itertuples()])


def expect_node(page, row):
    expect(page.get_by_role("heading", name=re.compile(rf"Node {row.node}\b"))).to_be_visible()
    expect(page).to_have_url(re.compile(rf"node={row.node}\b"))
    shown = page.locator(".st-key-node-set .rcp-set .rcp-chip")
    expect(shown).to_have_count(int(row["size"]))
    assert all(f'"{name}"' in row.set for name in shown.all_inner_texts())
    until(lambda: canvas(page).evaluate("canvas => canvas.view.selected") == row.name)


def test_search_finds_a_node_and_its_link_restores_it(page, rows):
    row = rows[rows["size"] == 2].iloc[0]
    page.goto("graph")
    search = page.get_by_placeholder("Find by name or id")
    search.fill("nobody")
    search.press("Enter")
    expect(page.get_by_text("No node has the name or id")).to_be_visible()
    search.fill(row.node)
    search.press("Enter")
    expect_node(page, row)
    page.reload()
    expect_node(page, row)


def test_filters_count_the_engines_nodes(page, rows):
    page.goto("graph?only-class=Theory")
    theory = rows[rows["label"] == "Theory"]
    summary = page.locator(".st-key-live-region")
    expect(summary).to_contain_text(f"{len(theory)} nodes match")
    page.get_by_role("button", name="Filter").click()
    page.locator(".st-key-only_missed").get_by_text("Missed").click()
    missed = theory[(theory["part"] == "test") & ~theory["covered"]]
    expect(summary).to_contain_text(f"{len(missed)} nodes match")
    lit = canvas(page).evaluate("canvas => [...canvas.view.lit]")
    assert np.flatnonzero(lit).tolist() == missed.index.tolist()


def test_a_dragged_box_measures_its_region(page, rows):
    page.goto("graph")
    canvas(page).wait_for()
    settle(page)
    page.get_by_role("button", name="Box").click()
    frame = canvas(page).bounding_box()
    page.mouse.move(frame["x"] + 150, frame["y"] + 100)
    page.mouse.down()
    page.mouse.move(frame["x"] + 330, frame["y"] + 300, steps=4)
    page.mouse.up()
    expect(page).to_have_url(re.compile("box="))
    points = canvas(page).evaluate("canvas => [...canvas.view.camera.points]")
    corners = canvas(page).evaluate("({view}) => view.camera.toPixels(view.context.box)")
    assert corners == pytest.approx([150, 100, 330, 300], abs=1.5)
    points = np.reshape(points, (-1, 2))
    inside = rows[((points >= corners[:2]) & (points <= corners[2:])).all(axis=1)]
    tested = inside[inside["part"] == "test"]
    for text in (
        f"{len(inside):,} nodes in the box",
        f"{len(tested)} test nodes, coverage is {tested['covered'].mean():.1%}",
        f"with {tested['size'].mean():.2f} classes",
    ):
        expect(page.locator(".st-key-live-region")).to_contain_text(text)


def test_a_click_on_a_neighbour_walks_there(page, rows, cora):
    leaf = np.flatnonzero(degrees(cora) == 1)[0]
    page.goto(f"graph?pane=neighbours&node={cora.node_ids[leaf]}")
    canvas(page).wait_for()
    page.locator(".rcp-node").press("Enter")
    expect_node(page, rows.iloc[neighbours(cora, leaf)[0]])


def test_a_row_of_the_table_selects_its_node(page, rows):
    page.goto("graph?pane=table")
    grid = page.locator(".st-key-nodes canvas").first
    grid.wait_for()
    settle(page)
    grid.click(position={"x": 15, "y": 35 + 28 * 2.5}, force=True, delay=100)
    expect_node(page, rows.iloc[2])


def test_a_digits_true_class_is_hidden_until_that_digit_is_revealed(page):
    def tooltip(node):
        x, y = canvas(page).evaluate("(canvas, node) => canvas.view.camera.at(node)", node)
        canvas(page).hover(position={"x": x, "y": y})
        return expect(page.locator(".rcp-graph .tip"))

    curtain = page.get_by_text("hidden until you reveal")
    page.goto("graph?dataset=digits&node=83&pane=neighbours&epochs=5&method=base")
    expect(curtain).to_be_visible()
    truths = page.locator('.rcp-nodes [data-title="True class"]')
    expect(truths.first).to_have_text("not revealed")
    settle(page)
    tooltip(83).to_contain_text("True class: not revealed")
    page.get_by_text("Reveal", exact=True).click()
    truth = load_graph("digits").labels[83]
    expect(page.locator(".st-key-node-set")).to_contain_text(f"True class: {truth}")
    assert set(truths.all_inner_texts()) == {"not revealed"}
    expect(curtain).to_have_count(0)
    search = page.get_by_placeholder("Find by name or id")
    search.fill("84")
    search.press("Enter")
    expect(curtain).to_be_visible()
    until(lambda: canvas(page).evaluate("canvas => canvas.view.selected") == 84)
    labels = canvas(page).evaluate("canvas => [...canvas.view.labels]")
    assert {node: label for node, label in enumerate(labels) if label >= 0} == {83: truth}


def test_the_view_saves_as_a_picture(page):
    page.goto("graph?colour=label")
    canvas(page).wait_for()
    with Image.open(download(page, "Save")) as picture:
        assert picture.format == "PNG"
        assert picture.height > canvas(page).bounding_box()["height"]  # the legend is beneath
        assert len(picture.getcolors(2**24)) > 100
