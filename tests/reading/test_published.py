"""Graphs as their makers published them."""

import pytest

from rcp_core import RcpError, read_graph

AIR = "air-routes/air-routes"
BOOKS = "polbooks/political-books"
CORA = "--nodes cora-linqs/cora.content --edges cora-linqs/cora.cites"


@pytest.mark.parametrize(
    ("words", "nodes", "edges", "classes"),
    [
        (CORA, 2708, 5278, 7),
        (
            "--nodes twitch/PTBR_target.csv --edges twitch/PTBR_edges.csv --label-column mature",
            *(1912, 31299, 2),
        ),
        (f"--nodes {BOOKS}-nodes.csv --edges {BOOKS}-edges.csv", 105, 441, 3),
        (
            f"--nodes {AIR}-latest-nodes.csv --edges {AIR}-latest-edges.csv --label-column country "
            "--epochs 5 --corrector-epochs 2",
            *(3749, 32496, 232),
        ),
        (f"--graph {AIR}-small-latest.graphml --label-column region", 47, 695, 27),
        ("--graph football.gml", 115, 613, 12),
        ("--graph polblogs.gexf --label-column value", 1224, 16715, 2),
        ("--graph chameleon_filtered.npz", 890, 8854, 5),
        ("--graph texas.npz", 183, 279, 5),
    ],
    ids=lambda value: value.split()[1] if isinstance(value, str) else "",
)
def test_each_runs(user_files, monkeypatch, run_json, words, nodes, edges, classes):
    monkeypatch.chdir(user_files)
    report = run_json("run", *words.split())
    assert (report["nodes"], report["edges"], report["classes"]) == (nodes, edges, classes)
    assert report["coverage"] > 0.88


def test_one_with_no_class_lists_its_attributes(user_files):
    with pytest.raises(RcpError, match="attributes are 'id', 'label'"):
        read_graph(user_files / f"{BOOKS}-network.graphml")


def test_cora_from_its_tables_is_as_accurate_as_ours(user_files, monkeypatch, run_json):
    monkeypatch.chdir(user_files)
    brief = ("run", "--method", "base", "--runs", 3)
    theirs, ours = run_json(*brief, *CORA.split()), run_json(*brief)
    assert theirs["accuracy"] == pytest.approx(ours["accuracy"], abs=0.015)
