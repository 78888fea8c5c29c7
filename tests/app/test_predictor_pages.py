"""Export gives a predictor, and Your data takes it back."""

import io
import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rcp_core import load_predictor, read_graph
from rcp_core.models.model import Model
from rcp_core.predict.file_format import to_bytes
from rcp_core.training.jobs import queue as jobs
from tests.samples import model_table, save, tables

FOLDER = Path(__file__).parents[1] / "fixtures" / "predictors-format-1"
NODES, EDGES = (
    pd.read_csv(FOLDER / f"{name}.csv", dtype=str, keep_default_na=False)
    for name in ("nodes", "edges")
)
PREDICT = "Predict with ` my.rcp `"


def give(app, predictor, kind="tables", **frames):
    app.open("data").file_uploader("upload-saved-predictor").set_value(("my.rcp", predictor, ""))
    return app.run().upload(kind, **frames)


def as_in_files(app):
    shown = app.set(decide=False).settle().dataframe[0].value
    return shown.assign(set=[json.dumps(list(one), ensure_ascii=False) for one in shown["set"]])


@pytest.mark.parametrize("case", ["tables", "time", "model", "as-base", "as-base-alone"])
def test_the_predictor_is_the_one_that_its_lines_fit_and_apply(
    visit, files, tmp_path, monkeypatch, run_json, case
):
    kind = "tables" if case in ("tables", "time") else "model"
    nodes, edges = tables(count=200) if kind == "tables" else model_table()
    nodes = nodes.assign(year=np.arange(len(nodes)) // 10)
    frames = {"nodes" if kind == "tables" else "model": nodes, "edges": edges}
    link = {"epochs": "5", "corrector-epochs": "5", "score": "aps", "seed": "3", "alpha": "0.2"}
    app = visit("data", **link).upload(kind, **frames)
    if case == "time":
        app.widget("column-time_column").set_value("year").run()
    if case.startswith("as-base"):
        app.widget("as-base").set_value(True).run()
    app.press("Explore it")
    if case == "as-base-alone":
        app.set(method="base")
    if case == "tables":
        app.set(method="cost-weighted", goal="class", goal_class="dog")
    app.open("export").press("Fit a predictor").open("fit")
    monkeypatch.chdir(save(tmp_path, **frames)["edges"].parent)
    _, facts = (run_json(*shlex.split(line)[1:]) for line in app.code[0].value.splitlines())
    assert files("predictor.rcp") == Path("predictor.rcp").read_bytes()

    give(app, files("predictor.rcp"), kind).press(PREDICT).open("predict")
    expected = pd.read_csv("sets.csv", keep_default_na=False).loc[:, :"set"]
    shown = as_in_files(app)
    pd.testing.assert_frame_equal(shown, expected.loc[shown.index], check_dtype=False)
    assert facts["caveat"] in app.info[0].value
    assert ("No guarantee" in facts["caveat"]) == (case == "time")


@pytest.mark.parametrize(("method", "score"), [("rcp-plus", "rank"), ("rcp-gnn", "snaps")])
def test_the_worker_predicts_for_new_nodes_with_old_ones_gone(
    visit, tmp_path, monkeypatch, method, score
):
    predictor = load_predictor(FOLDER / f"{method}.rcp")
    predictor = replace(predictor, rule=replace(predictor.rule, score=score))
    renamed = {old: f"new-{old}" for old in NODES.iloc[:15, 0]}
    frames = {"nodes": NODES.replace(renamed).iloc[::-1], "edges": EDGES.replace(renamed)}
    with monkeypatch.context() as server:
        server.delattr(Model, "output")
        app = give(visit("data"), to_bytes(predictor), **frames).press(PREDICT).open("predict")
    graph = read_graph(**save(tmp_path, **frames), like=predictor)
    expected = predictor.answer(graph, 0.1).table
    shown = as_in_files(app)
    pd.testing.assert_frame_equal(shown.sort_index(), expected.loc[:, :"set"], check_dtype=False)
    new = set(graph.node_ids) - set(predictor.model.nodes.ids)
    assert set(shown["node"][: len(new)]) == new > set(renamed.values())
    assert app.header[0].value == f"Sets at α = 0.1 for 120 nodes, {len(new)} of them new"


def edited(describe=lambda _: None, **arrays):
    stored = dict(np.load(FOLDER / "rcp-gnn.rcp"))
    description = json.loads(stored["description"].tobytes())
    describe(description)
    stored["description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    np.savez_compressed(file := io.BytesIO(), **stored | arrays)
    return file.getvalue()


def test_a_bad_predictor_or_a_graph_that_does_not_suit_it_gets_one_message(visit):
    app = visit("data").upload("tables", nodes=NODES, edges=EDGES)
    columns = {"kind": "columns", "anchor": True}
    for changes, message in [
        ({"split_caveat": 3}, "not a whole saved predictor"),
        ({"class_names": ["a"] * 3}, "not a whole saved predictor"),
        ({"node_ids": ["x" * 10**6, *range(119)]}, "bytes unpacked"),
        ({"class_names": list(range(400))}, "more than 300 classes"),
        ({"encoder": columns | {"columns": {"x": {"spread": "y"}}}}, "not a whole"),
        ({"encoder": columns | {"columns": {"absent": ["a"]}}}, "needs the column 'absent'"),
        ({"stages": [{"kind": "trained", "settings": {"width": 10**6}}]}, "width must be"),
    ]:
        give(app, edited(lambda description, changes=changes: description.update(changes)))
        assert [message in error.value for error in app.error] == [True]
    assert "not a whole" in give(app, edited(**{"stage1.goal": [7]})).error[0].value
    give(app, edited(**{"stage0.layer2.bias": np.full(3, np.nan)})).press(PREDICT)
    assert "weights are damaged" in app.open("predict").error[0].value


def test_weights_that_belie_their_settings_cannot_pass_the_memory_bound(visit, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_BYTES", jobs.IDLE_BYTES + 50 * 10**6)
    rows, wide = len(np.load(FOLDER / "rcp-gnn.rcp")["stage0.layer1.weight"]), 10**6
    shapes = {"1.weight": (rows, wide), "1.bias": wide, "2.weight": (wide, 3)}
    weights = {f"stage0.layer{name}": np.zeros(shape, bool) for name, shape in shapes.items()}
    app = give(visit("data"), edited(**weights), nodes=NODES, edges=EDGES).press(PREDICT)
    assert "took more than the 650 MB" in app.open("predict").error[0].value
