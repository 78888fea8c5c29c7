import json
import re
import shlex

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from rcp_core import load_predictor, read_graph
from tests.browser.driving import LAPTOP, canvas, download, idle, open_page, settle, slider, upload
from tests.reading.writers import put, workbook
from tests.samples import AWKWARD, model_table, save, tables

FONT = "element => getComputedStyle(element).font"


@pytest.fixture
def awkward(tmp_path):
    nodes, edges = tables(AWKWARD, 200, [*AWKWARD, *map("n{}".format, range(196))])
    return save(tmp_path, nodes=nodes, edges=edges)


def use(page):
    page.get_by_role("button", name="Explore it").click()
    expect(page).to_have_url(re.compile(r"/overview\?dataset=own"))
    settle(page)


def test_the_command_gives_the_numbers_and_sets_on_screen(page, awkward, run_json, monkeypatch):
    page.goto("data?alpha=0.2&tau=0.3&score=aps")
    upload(page, "tables", awkward)
    use(page)
    headline = page.get_by_role("heading", name="Asked for 80%").inner_text()
    open_page(page, "Export")
    command = page.locator("code.language-bash").first.inner_text()
    monkeypatch.chdir(awkward["nodes"].parent)
    report = run_json(*shlex.split(command)[1:], "--out", "sets.csv")
    assert f"got {report['coverage']:.1%}, with {report['size']:.2f} classes" in headline
    saved = pd.read_csv(download(page, "Sets as CSV"))
    pd.testing.assert_frame_equal(saved, pd.read_csv("sets.csv"))
    assert set().union(*saved["set"].map(json.loads)) == set(AWKWARD)
    assert "<graphml" in download(page, "Graph as GraphML").read_text()
    page.set_content(download(page, "Report as HTML").read_text())
    expect(page.locator(".js-plotly-plot .trace")).to_have_count(4)
    expect(page.get_by_role("cell", name="<b>x</b>")).to_be_visible()


def test_a_workbook_alone_goes_from_upload_to_downloaded_sets(page, tmp_path):
    nodes, edges = tables()
    page.goto("data?epochs=20&corrector-epochs=20")
    latin = put(tmp_path / "old.csv", nodes.to_csv(index=False).encode("cp1252"))
    upload(page, "tables", {"nodes": latin, **save(tmp_path, edges=edges)})
    expect(page.get_by_text("Name its encoding with “Encoding”")).to_be_visible()
    page.locator(".st-key-upload-encoding").get_by_role("combobox").click()
    page.get_by_role("option", name="cp1252").click()
    expect(page.get_by_role("button", name="Explore it")).to_be_visible()
    page.goto("data?epochs=20&corrector-epochs=20")
    book = workbook(tmp_path / "pets.xlsx", Sheet1=edges, Sheet2=nodes)
    upload(page, "tables", {"nodes": book})
    use(page)
    open_page(page, "Export")
    expect(page.locator("code.language-bash").first).to_contain_text("--graph pets.xlsx")
    sets = pd.read_csv(download(page, "Sets as CSV"))
    assert sets["node"].tolist() == nodes["id"].tolist()


def test_a_question_is_answered_by_a_button_in_sight(page, tmp_path):
    nodes, edges = tables()
    page.goto("data")
    paths = save(tmp_path, nodes=nodes.replace({"class": {"": "missing"}}), edges=edges)
    upload(page, "tables", paths)
    answer = page.get_by_role("button", name="It is a class")
    expect(answer).to_be_in_viewport(ratio=1)
    answer.click()
    expect(page.get_by_text(re.compile(r"90 nodes, \d+ edges, 4 classes"))).to_be_visible()
    page.get_by_role("button", name="Ask me again").click()
    page.get_by_role("button", name="It means no label").click()
    expect(page.get_by_text(re.compile(r"90 nodes, \d+ edges, 3 classes"))).to_be_visible()


def test_polls_of_a_browser_that_lags_do_not_undo_the_button(page, awkward):
    first, late = [], []  # the ids of the widget that showed Cora, and the polls that still do

    def lag(socket):
        def forward(data):
            message = BackMsg.FromString(data)
            widgets = message.rerun_script.widget_states.widgets
            if message.rerun_script.fragment_id and first:
                late.append(widgets.add(id=first[0], string_value="Cora"))
                message.rerun_script.query_string = "seed=15"
            first.extend(one.id for one in widgets if one.id.endswith("-dataset"))
            server.send(message.SerializeToString())

        server = socket.connect_to_server()
        socket.on_message(forward)

    page.route_web_socket("**/stream", lag)
    page.goto("?seed=15")  # a seed that no other test has trained
    settle(page)
    open_page(page, "Your data")
    late.clear()
    upload(page, "tables", awkward)
    page.get_by_role("button", name="Explore it").click()
    settle(page)
    assert "nodes.csv" in page.locator(".st-key-status").inner_text()
    expect(page).to_have_url("/overview?dataset=own&seed=15")
    assert late


def test_a_predictor_goes_out_and_comes_back_with_a_newer_graph(page, server, tmp_path):
    nodes, edges = tables(AWKWARD, 200)
    early = edges[edges.isin(set(nodes["id"][:150])).all(axis=1)]
    page.goto("data?epochs=20&corrector-epochs=20")
    upload(page, "tables", save(tmp_path, nodes=nodes[:150], edges=early))
    use(page)
    open_page(page, "Export")
    page.get_by_role("button", name="Fit a predictor").click()
    saved = download(page, re.compile("Predictor$")).rename(tmp_path / "mine.rcp")
    open_page(page, "Your data")
    nodes.loc[199, "colour"] = "![x](y)"
    newer = save(tmp_path, later=nodes.drop(columns="class"), links=edges)
    predictor = load_predictor(saved)
    graph = read_graph(nodes=newer["later"], edges=newer["links"], like=predictor)
    upload(page, "saved", {"predictor": saved})
    upload(page, "tables", {"nodes": newer["later"], "edges": newer["links"]})
    expect(page.get_by_text(f"200 nodes, {graph.num_edges} edges")).to_be_visible()
    page.get_by_role("button", name="Predict with").click()
    page.get_by_text("Sets only").click()
    expect(page.get_by_role("heading", name="200 nodes, 50 of them new")).to_be_visible()
    expect(page.get_by_text("never saw, in 1 rows: '![x](y)'")).to_be_visible()
    slider(page, "alpha").press("End")
    expect(page.get_by_role("heading", name="at α = 0.5")).to_be_visible()
    idle(page)
    got = pd.read_parquet(download(page, "Sets as Parquet"))
    pd.testing.assert_frame_equal(got, predictor.answer(graph, 0.5).table, check_dtype=False)
    if psutil.LINUX:
        regions = psutil.Process(server.process.pid).memory_maps()
        assert not any("libtorch" in region.path for region in regions)


def test_an_uploads_error_is_in_sight_at_1280_px_and_reads_as_prose(page, tmp_path):
    table, _ = model_table()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto("data")
    page.get_by_role("radio", name="Your model's output").click()
    upload(page, "model", save(tmp_path, model=table.assign(cat=table["cat"] * 9)))
    error = page.get_by_text("say so (“These are logits”)")
    expect(error).to_be_in_viewport(ratio=1)
    font = page.get_by_test_id("stAlertContentError").locator("p").evaluate(FONT)
    assert error.evaluate(FONT) == font


def test_users_text_shows_as_typed(page, awkward):
    page.goto("data")
    upload(page, "tables", awkward)
    use(page)
    open_page(page, "Diagnose")
    expect(page.locator(".js-plotly-plot").first.locator(".ytick text")).to_contain_text(
        sorted(AWKWARD)
    )
    expect(page.get_by_role("button", name="Download as CSV", include_hidden=True)).to_be_hidden()
    assert "\n'=1+1," in download(page, "Download CSV").read_text()
    open_page(page, "Graph")
    page.get_by_role("radio", name="True class").click()
    for text in AWKWARD:
        expect(page.locator(".rcp-graph")).to_contain_text(text)
        page.get_by_placeholder("Find by name or id").fill(text)
        page.get_by_placeholder("Find by name or id").press("Enter")
        expect(page.get_by_role("heading", name=text)).to_be_visible()
    assert page.locator(".st-key-result").locator("img, b:text-is('x'), .katex").count() == 0


def test_another_visitor_neither_lists_nor_opens_an_upload(page, browser, awkward):
    page.goto("data")
    upload(page, "tables", awkward)
    use(page)
    with browser.new_context(viewport=LAPTOP) as context:
        other = context.new_page()
        other.goto(page.url)
        expect(other.get_by_text("kept for its own visit only")).to_be_visible()
        open_page(other, "Your data")
        expect(other.get_by_test_id("stFileUploader")).to_have_count(3)
        assert "nodes.csv" not in other.content()
        other.goto(page.url.replace("dataset=own", "alpha=0.3"))
        settle(other)
        other.locator(".st-key-dataset").get_by_role("combobox").click()
        expect(other.get_by_role("option").first).to_have_text("Cora")
    expect(page.get_by_role("heading", name="Asked for 90%")).to_be_visible()
    expect(page.locator(".st-key-status")).to_contain_text("nodes.csv")


def test_published_tables_with_a_class_to_choose(page, user_files):
    page.goto("data")
    folder = user_files / "twitch"
    upload(
        page, "tables", {"nodes": folder / "PTBR_target.csv", "edges": folder / "PTBR_edges.csv"}
    )
    expect(page.get_by_text("It could be 'mature', 'partner'")).to_be_visible()
    page.locator(".st-key-column-label_column").get_by_role("combobox").click()
    page.get_by_role("option", name="mature").click()
    use(page)
    expect(page.locator(".st-key-status")).to_contain_text("1,912 nodes, 31,299 edges")


def test_a_published_graph_file(page, user_files):
    page.goto("data")
    page.get_by_role("radio", name="One file").click()
    upload(page, "file", {"graph": user_files / "football.gml"})
    use(page)
    open_page(page, "Graph")
    expect(canvas(page)).to_be_visible()
    expect(page.locator(".st-key-status")).to_contain_text("115 nodes, 613 edges, 12 classes")
