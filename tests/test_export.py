import html
import io
import json
import runpy
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from rcp_core import Settings, evaluate, read_graph, read_model, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.reports.recipe import Origin, Recipe
from rcp_core.io.export import spreadsheet
from rcp_core.io.export.spreadsheet import to_csv
from tests.samples import AWKWARD, flags, model_table, save, tables

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def awkward(tmp_path):
    nodes, edges = tables(AWKWARD, ids=[*AWKWARD, *map("n{}".format, range(86))])
    return save(tmp_path, nodes=nodes, edges=edges)


def test_text_is_inert_in_a_spreadsheet():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "-1", "-1+2", "a=b"], "value": -0.5})
    cells = [line.split(",")[0] for line in to_csv(table).splitlines()]
    assert cells == ["'=name", "'=1+1", "'@x", "-1", "'-1+2", "a=b"]


def test_every_file_keeps_the_users_text_as_text(awkward, tmp_path, run_json):
    run = ("run", *flags(awkward))
    report = run_json(*run, "--out", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    run_json(*run, "--out", tmp_path / "a.graphml")
    table, graph = pd.read_csv(tmp_path / "a.csv"), nx.read_graphml(tmp_path / "a.graphml")
    assert table["node"][:4].tolist() == table["label"][:4].tolist() == ["'=1+1", *AWKWARD[1:]]
    assert list(graph)[:4] == AWKWARD
    assert graph.number_of_edges() == report["edges"]
    assert [kept for _, kept in graph.nodes(data="set")] == table["set"].tolist()
    assert set().union(*table["set"].map(json.loads)) == set(AWKWARD)
    assert (table.loc[table["part"] == "unlabelled", "size"] > 0).sum() == 9

    body = (tmp_path / "a.html").read_text(encoding="utf-8").partition("</head>")[2]
    assert all(f"<td>{html.escape(name)}</td>" in body for name in AWKWARD)
    assert "<b>x" not in body
    assert "src=" not in body
    assert f"got {report['coverage']:.1%}" in body


@pytest.mark.parametrize(
    ("origin", "method"),
    [
        (Origin("read_graph", {"nodes": "-a b.csv", "edges": "edges.csv"}), "rcp-gnn"),
        (
            Origin(
                "read_graph", {"nodes": "-a b.csv", "edges": "edges.csv", "feature_columns": []}
            ),
            "ts",
        ),
        (
            Origin("read_model", {"model": "model.csv", "trained_column": "", "as_base": False}),
            "base",
        ),
        (
            Origin("read_model", {"model": "model.csv", "edges": "edges.csv", "as_base": True}),
            "cf-gnn",
        ),
    ],
)
def test_a_recipe_gives_its_result_again(tmp_path, monkeypatch, run_json, capsys, origin, method):
    monkeypatch.chdir(tmp_path)
    model, edges = model_table()
    save(tmp_path, model=model, edges=edges, **{"-a b": tables(count=300)[0]})
    graph = {"read_graph": read_graph, "read_model": read_model}[origin.function](
        **origin.arguments
    )
    first, second = (Settings(method=method, lambda_=3, seed=seed) for seed in (4, 5))
    rule = Rule(score="aps", never_empty=True)
    expected = evaluate(graph, [train(graph, first), train(graph, second)], 0.15, **vars(rule))
    recipe = Recipe(origin, first, 2, rule, 0.15)
    assert run_json(*shlex.split(recipe.command())[1:]).items() >= expected.items()
    exec(recipe.python(), {})
    printed = capsys.readouterr().out.splitlines()
    assert (printed[0], len(printed)) == (str(expected), 1 if method == "base" else 2)


@pytest.mark.parametrize("name", ["sets_for_your_model.py", "loss_in_your_loop.py"])
def test_the_examples_keep_the_promise(name):
    left = runpy.run_path(str(EXAMPLES / name))
    assert left["coverage"] == pytest.approx(0.9, abs=0.04)
    assert 1 < left["sets"].sum(axis=1).mean() < 1.6


def test_a_parquet_file_that_is_written_in_pieces_is_whole(monkeypatch):
    monkeypatch.setattr(spreadsheet, "PARQUET_ROWS", 7)
    table = pd.DataFrame({"node": [f"={n}" for n in range(30)], "p": np.arange(30) / 7})
    written = pd.read_parquet(io.BytesIO(spreadsheet.to_parquet(table)))
    pd.testing.assert_frame_equal(written, table)
