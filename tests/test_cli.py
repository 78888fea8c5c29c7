import json
import socket

import pandas as pd
import pytest

from rcp_core import Settings, load_graph
from rcp_core.cli import main
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.training.store import all_stored
from ui.pages.learn import experiments as lessons
from ui.traces.trace import load_trace


def test_json_and_the_node_table_describe_the_same_run(capsys, tmp_path, cora):
    assert main(["run", "--json", "--score", "THR", "--out", str(tmp_path / "sets.csv")]) == 0
    report, table = json.loads(capsys.readouterr().out), pd.read_csv(tmp_path / "sets.csv")
    described = [report[key] for key in ("nodes", "edges", "classes", "method", "score", "alpha")]
    assert described == [2708, 5278, 7, "rcp-gnn", "thr", 0.1]
    assert list(table) == ["node", "part", "label", "prediction", "size", "set"]
    assert table["node"].astype(str).tolist() == cora.node_ids.tolist()
    counts = {"calibration": 711, "test": 711, "train": 541, "correction": 474, "validation": 271}
    assert table["part"].value_counts().to_dict() == counts

    sets = table["set"].map(json.loads)
    assert (sets.map(len) == table["size"]).all()
    covered = pd.Series([label in one for label, one in zip(table["label"], sets, strict=True)])
    assert covered[table["part"] == "calibration"].sum() == 641  # ⌈712 × 0.9⌉
    pool = table[table["part"].isin(["calibration", "test"])]
    assert report["accuracy"] == pytest.approx((pool["label"] == pool["prediction"]).mean())
    assert report["size"] == pytest.approx(pool["size"].mean(), abs=0.1)


def test_the_table_shows_the_base_model_beside_the_method(capsys):
    main(["run", "--json"])
    report = json.loads(capsys.readouterr().out)
    main(["run"])
    rows = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert f"{report['base']['size']:.3f}" in rows["base"]
    assert f"{report['size']:.3f}" in rows["rcp-gnn"]


def test_too_few_calibration_nodes_are_explained(capsys):
    main(["run", "--dataset", "synthetic", "--size", "100", "--alpha", "0.01", "--json"])
    output = capsys.readouterr()
    assert json.loads(output.out)["size"] == 5
    assert "at least 99 calibration nodes" in output.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run --alpha 1.5", "--alpha: must be a number above 0 and below 1, not '1.5'"),
        ("run --tau 0", "--tau: must be a number from 0.001"),
        ("run --lambda nan", "--lambda: must be a number"),
        ("run --runs 0", "--runs: must be a whole number"),
        ("run --seed 1e999", "--seed: must be a whole number"),
        ("run --dataset coral", "must be one of cora, articles"),
        ("run --size 500", "cora has no parameter size"),
        ("run --out no/such/folder.csv", "a folder that exists"),
        ("run --colour", "unrecognized arguments"),
        ("", "required"),
    ],
)
def test_bad_input_gets_one_line(command, message, capsys):
    assert main(command.split()) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert message in output.err


def test_a_taken_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["app", "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --port" in capsys.readouterr().err


def test_datasets_lists_the_catalogue(capsys):
    main(["datasets"])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[: len(DATASETS)]] == list(DATASETS)


def test_clearing_the_cache_spares_downloads(empty_cache):
    folder = empty_cache()
    main(["run", "--dataset", "synthetic", "--size", "100"])
    (folder / "downloads").mkdir()
    (folder / "downloads" / "dblp.npz").touch()
    main(["cache"])
    assert len(list(folder.rglob("*.npz"))) == 3
    main(["cache", "clear"])
    assert [path.name for path in folder.rglob("*.npz")] == ["dblp.npz"]


def test_a_warm_cache_holds_the_sliders_the_tune_page_and_the_lessons(monkeypatch, cora, small):
    monkeypatch.setattr("ui.warming.SLIDER_GRID", {"tau": (0.03,)})
    monkeypatch.setattr("ui.warming.PAPER_GRID", {"kappa": (2.0,)})
    monkeypatch.setattr("ui.pages.learn.experiments.COMPARED_RUNS", 1)
    monkeypatch.setattr("rcp_core.evaluation.diagnosis.drift.opening", lambda: small)
    assert main(["cache", "warm"]) == 0
    assert all_stored(small, [Settings()])
    assert all_stored(cora, [Settings(tau=0.03), Settings(kappa=2, seed=2)])
    assert all(all_stored(*models) for models in lessons.models())
    for layout, configs in lessons.CONFIGS.items():
        assert all(load_trace(load_graph("plane", layout=layout), one) for one in configs)
