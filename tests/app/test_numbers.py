"""The pages while a number is predicted."""

import shlex

import numpy as np
import pandas as pd
import pytest

from rcp_core import fit, read_graph
from tests.regression.worlds import tables
from tests.samples import save


def test_the_overview_gives_the_commands_figures_and_hides_what_has_no_meaning(visit, run_json):
    app, report = visit(dataset="counties"), run_json("run", "--dataset=counties")
    assert [card.value for card in app.metric] == [
        f"{report['coverage']:.1%}",
        f"{report['interval_width']:,.0f}",
        f"{report['mean_absolute_error']:,.0f}",
    ]
    assert "CF-GNN" in app.text()
    assert [one.key for one in app.sidebar.selectbox] == ["dataset", "method"]
    assert set(app.sliders) == {"alpha", "tau", "lambda_"}


@pytest.mark.parametrize("page", ["start", "graph", "training", "export", "diagnose"])
def test_no_page_speaks_of_classes(visit, page):
    text = visit(page, dataset="counties").text().lower()
    assert "interval" in text
    assert "class" not in text


@pytest.mark.parametrize("page", ["scores", "decide", "matters", "tune"])
def test_a_page_about_classes_says_so(visit, page):
    assert "has a number to predict" in visit(page, dataset="counties").info[0].value


def test_a_threshold_for_each_state_mends_the_worst_and_says_what_it_costs(visit, files):
    app = visit("diagnose", dataset="counties")
    app.widget("repair").set_value(True).run()
    rows = files("groups.csv").query("nodes >= 50")
    plain, repaired = (one["coverage"] for _, one in rows.groupby("calibration", sort=False))
    assert plain.min() < 0.82 < 0.88 < repaired.min()
    assert "get an infinite interval" in app.text()


def test_an_upload_is_asked_about_and_ends_in_the_engines_intervals(
    visit, files, tmp_path, monkeypatch, run_json
):
    houses, edges = tables(300)
    nodes = houses.rename(columns={"price": "target"})
    nodes.loc[::5, "target"] = np.nan
    app = visit("data").upload("tables", nodes=nodes, edges=edges)
    assert "Do you want an interval" in app.text()
    app.press("It is to be predicted as a number").press("Fit a predictor").open("fit")
    command = shlex.split(app.code[0].value.splitlines()[0])
    app.press("Get the intervals").open("predict")
    paths = save(tmp_path, nodes=nodes, edges=edges)
    graph = read_graph(**paths, value_column="target")
    ends, expected = ["prediction", "low", "high"], fit(graph).predict(graph)
    pd.testing.assert_frame_equal(files("intervals.csv")[ends], expected[ends], rtol=1e-4)
    monkeypatch.chdir(paths["nodes"].parent)
    assert run_json(*command[1:])["method"] == "auto"
