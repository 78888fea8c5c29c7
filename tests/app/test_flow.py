"""The three steps of Your data, and what belongs to a file."""

import io

import numpy as np
import pandas as pd
import pytest

from rcp_core import fit, read_graph
from rcp_core.predict.file_format import to_bytes
from tests.models.test_auto import with_text
from tests.samples import model_table, save, tables
from ui.flow import state


def workbook(**sheets):
    with pd.ExcelWriter(file := io.BytesIO()) as book:
        for title, frame in sheets.items():
            frame.to_excel(book, sheet_name=title, index=False)
    return "book.xlsx", file.getvalue(), ""


def test_two_tables_become_decisions_and_a_list_with_no_setting_changed(visit, files, tmp_path):
    frames = dict(zip(("nodes", "edges"), with_text(600), strict=True))
    app = visit("data", tau="0.1").upload("tables", **frames).press("Fit a predictor").open("fit")
    predictor = fit(graph := read_graph(**save(tmp_path, **frames)))
    assert predictor.report.sentences()[1] in app.text()
    assert "The text helped a lot" in app.text()
    assert app.code[0].value.startswith("rcp fit --nodes nodes.csv --edges edges.csv --save")
    app.press("Decide or find").open("predict")
    expected = predictor.predict(graph, max_error=0.05).query("label == '' and decision != ''")
    assert app.header[0].value == f"Decided {len(expected)} of 60 nodes without a label"
    decided = files("decided.csv").set_index("node")["decision"]
    assert decided.to_dict() == expected.set_index("node")["decision"].to_dict()
    app.widget("wish").set_value("find").run().widget("find").set_value("dog").run()
    expected = predictor.predict(graph, find="dog", recall=0.9).query("found")
    assert set(files("found.csv")["node"]) == set(expected["node"])
    assert "--find dog --recall 0.9" in app.code[0].value
    app.open("data").upload("tables", nodes=frames["nodes"].assign(**{"class": "cat"}))
    assert "It needs your files" in app.open("predict").text()


def test_a_graph_too_large_for_auto_gets_one_network_and_is_told(visit, monkeypatch):
    monkeypatch.setattr(state, "MOST_BYTES", 0)
    app = visit("data").upload("tables", **dict(zip(("nodes", "edges"), tables(), strict=True)))
    assert "one plain network is fitted" in app.open("fit").info[0].value
    assert "--method same-labels" in app.code[0].value


def test_choices_belong_to_a_file_and_a_mark_outlives_a_wrong_one(visit):
    table = model_table()[0].rename(columns={"trained": "seen"})
    app = visit("data").upload("model", model=table)
    app.widget("column-trained_column").set_value("seen").run()
    app.widget("column-logits").set_value(True).run()
    app.upload("model", model=table.drop(columns="seen"))
    assert not app.widget("column-logits").value
    for right, logits in ((table[::-1], False), (table, True)):
        assert "by 'seen', and never calibrate: 60" in app.upload("model", model=right).text()
        assert app.widget("column-logits").value == logits


def test_dropping_a_feature_keeps_the_text_and_neither_passes_to_another_file(visit):
    nodes, edges = with_text()
    app = visit("data").upload("tables", nodes=nodes.assign(age=np.arange(300) % 7), edges=edges)
    app.widget("column-feature_columns").unselect("colour").run()
    assert "word by word: 'about'" in app.text()
    app.press("Explore it").set(method="base").open("data").upload("tables", nodes=nodes)
    assert app.widget("column-feature_columns").value == ["colour"]
    assert app.press("Explore it").controls["method"] == "rcp-gnn"


def test_a_saved_predictor_that_was_used_does_not_stay_for_the_next_file(visit, tmp_path):
    nodes, edges = tables()
    saved = to_bytes(fit(read_graph(**save(tmp_path, nodes=nodes, edges=edges))))
    app = visit("data")
    app.file_uploader("upload-saved-predictor").set_value(("my.rcp", saved, ""))
    app.upload("tables", nodes=nodes, edges=edges).press("Predict with ` my.rcp `").open("predict")
    app.open("data").upload("tables", nodes=nodes[::-1])
    assert app.widget("next").label == "Fit a predictor"


@pytest.mark.parametrize("titles", [("nodes", "edges"), ("Sheet1", "Sheet2")])
def test_a_workbook_whose_edges_name_other_nodes_is_told_so(visit, titles):
    nodes, edges = tables()
    app = visit("data")
    book = workbook(**dict(zip(titles, (nodes, "x" + edges), strict=True)))
    app.file_uploader("upload-tables-nodes").set_value(book)
    text = app.run().text()
    assert "seems to hold the ids" in text or "values are ids in another sheet" in text


def test_a_models_table_may_be_on_any_sheet(visit):
    table, cover = model_table()[0], pd.DataFrame({"Report": ["Made in May"]})
    app = visit("data")
    app.session_state["upload-kind"] = "model"
    book = workbook(cover=cover, old=table[:150], new=table)
    app.run().file_uploader("upload-model-model").set_value(book)
    assert "150 nodes" in app.run().text()
    assert "300 nodes" in app.widget("sheet").set_value("new").run().text()
    assert "--sheet new" in app.open("fit").code[0].value


def test_shift_speaks_in_dates_and_up_to_takes_in_the_whole_day(visit):
    table, edges = model_table()
    days = pd.date_range("2021-01-01", periods=300, freq="5D") + pd.Timedelta(hours=18)
    app = visit("data").upload("model", model=table.assign(day=days), edges=edges)
    app.widget("column-time_column").set_value("day").run().press("Explore it").open("shift")
    stops = app.widget("until").options
    assert all(pd.Timestamp(stop).is_month_end for stop in stops)
    until = app.header[0].value.split("after ")[1].split()[0]
    is_later = (days.normalize() > until) & (table["label"] != "") & ~table["trained"]
    assert until in stops
    assert f"On {is_later.sum()} later nodes" in app.text()
