"""No visitor's link makes the server itself do heavy work, or do it twice."""

import dataclasses
import socket

import numpy as np
import pandas as pd
import pytest

from rcp_core import RcpError, Settings, load_graph
from rcp_core.conformal.rule import Rule
from rcp_core.data import layout, similarity
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.models.model import Model
from rcp_core.models.run import Run
from tests.waiting import until
from ui.jobs import memory, resources

TINY = {"dataset": "synthetic", "size": "200", "epochs": "5", "corrector-epochs": "5"}


def test_the_largest_results_of_a_link_stay_in_memory_together():
    graph = load_graph("synthetic", size=50_000, classes=26)
    logits = np.zeros((50_000, 26), np.float32)
    methods = [
        tuple(
            Run(Model(Settings(seed=seed), None), None, logits, pd.DataFrame(), 0, "")
            for seed in range(10)
        )
        for _ in range(2)
    ]
    asked = [(runs, Rule(score=score)) for runs in methods for score in ("rank", "thr")]
    first = [resources.evaluation(graph, *one) for one in asked]
    assert [resources.evaluation(graph, *one) for one in asked] == first
    memory.check_room(graph, methods=2, runs=10)
    with pytest.raises(RcpError, match="fewer runs"):
        memory.check_room(dataclasses.replace(graph, class_names=("a",) * 60), methods=2, runs=10)


def test_what_entries_share_is_charged_once_and_until_the_last_goes():
    store, shared = memory._Store(), bytes(memory.MOST_BYTES * 6 // 10)
    store["a"], store["b"] = (shared, 1), (shared, 2)
    assert list(store) == ["a", "b"]
    store["c"] = (bytes(len(shared)),)
    assert list(store) == ["c"]


def test_layouts_and_the_search_of_snaps_happen_outside_the_server(visit, monkeypatch):
    monkeypatch.delattr(layout, "layout")
    monkeypatch.delattr(similarity, "_search")
    app = visit("graph", score="snaps", box="0,0,0.5,0.5", homophily="0.35", **TINY)
    assert "in the box" in app.text()
    app = visit("compare", scores="rank,snaps", methods="ts", repeats="1", homophily="0.4", **TINY)
    assert "Which method" in app.text()
    assert not app.error


def test_what_is_too_large_is_refused_before_training(visit, monkeypatch):
    monkeypatch.setattr(similarity, "MOST_NODES", 100)
    app = visit(score="snaps", seed="77", **TINY)
    assert "SNAPS finds similar nodes among at most 100" in app.error[0].value
    graph = load_graph("synthetic", size=200)
    assert not resources.run(graph, Settings(method="base", seed=77, epochs=5))
    app = visit(dataset="synthetic", size="50000", backbone="gat", layers="4", width="256")
    assert "the app allows 2,500 MB" in app.error[0].value


def test_a_download_that_hangs_shows_progress_and_can_be_cancelled(visit, monkeypatch):
    app = visit(**TINY)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        source = PublishedFile(f"http://127.0.0.1:{mute.getsockname()[1]}/tiny.npz", 3, 2)
        monkeypatch.setitem(DATASETS, "dblp", dataclasses.replace(DATASETS["dblp"], source=source))
        app.set(dataset="dblp")
        until(lambda: "waiting for 127.0.0.1" in app.run().get("progress")[0].proto.text)
        assert "Fetching the graph was cancelled." in app.press("Cancel").text()
        assert "still shows Synthetic" in app.text()
