import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rcp_core import Settings, evaluate, load_graph, train
from rcp_core.cli import main
from rcp_core.evaluation.pairing import paired
from rcp_core.evaluation.selection import PAPER_GRID, grid_verdict, recommend
from ui.pages.tune.charts import heat_map

DATA = Path(__file__).parents[2] / "examples/data"
BASE, POINTS = Settings(method="base"), [Settings(tau=1), Settings(tau=2)]
TINY = "sweep --dataset synthetic --size 200 --epochs 5"


def choose(points, *sizes):
    rows = [
        {"point": point, "method": point.method, "seed": seed, "validation_size": size}
        for point, row in zip([BASE, *points], sizes, strict=True)
        for seed, size in enumerate(row)
    ]
    return recommend(pd.DataFrame(rows))


def test_the_choice_is_paired_with_the_base_model():
    base, second = [1.5, 2.6, 1.2, 1.9], [1.3, 2.5, 1.0, 1.6]
    best = choose(POINTS, base, [2] * 4, second)
    assert best.settings == POINTS[1]
    expected = stats.ttest_rel(second, base).confidence_interval()
    assert (best.change.low, best.change.high) == pytest.approx(tuple(expected))
    assert "(smaller). It is the best of 3" in best.verdict


def test_the_base_model_wins_unless_it_is_beaten():
    beaten_by_none, tied = choose(POINTS, [1], [1], [2]), choose(POINTS, [4], [4], [4])
    assert beaten_by_none.settings == tied.settings == BASE
    assert "No setting has smaller" in beaten_by_none.verdict
    assert "cannot tell" in tied.verdict


def test_a_choice_on_the_nodes_that_fitted_a_candidate_is_flagged():
    points = [Settings(method="ts"), Settings(), Settings(method="vs")]
    assert "validation nodes fitted ts, vs" in choose(points, [2], [2], [2], [1]).verdict


@given(st.floats(-0.05, 0.05), st.integers(3, 10), st.integers(0, 99), st.booleans())
def test_the_words_agree_with_the_cells(shift, seeds, seed, calibrated):
    random = np.random.default_rng(seed)
    base = 2 + random.normal(0, 0.3, seeds)  # seeds differ far more than settings do
    sizes = base + shift + random.normal(0, 0.01, (16, seeds))
    keys = [PAPER_GRID["lambda_"], PAPER_GRID["tau"], range(seeds)]
    index = pd.MultiIndex.from_product(keys, names=["lambda_", "tau", "seed"])
    table = pd.DataFrame({"size": sizes.ravel()}, index).reset_index()
    bases = pd.DataFrame({"seed": range(seeds), "size": base})[::-1]
    cells = paired(table, bases, ["lambda_", "tau"])
    test = stats.ttest_1samp(sizes - base, 0, axis=1)
    signs = np.sign(test.statistic) * (test.pvalue < 0.05)

    colours, texts = json.loads(heat_map("", cells, base.mean(), 1, None).json)["data"]
    np.testing.assert_array_equal(np.sign(colours["z"]).ravel(), signs)
    assert [("↑" in text) - ("↓" in text) for text in texts["text"]] == signs.tolist()
    words = grid_verdict(cells, calibrated=calibrated)
    counts = [int(number) for number in re.findall(r"\d+", words)[:4]]
    assert counts == [(signs < 0).sum(), 16, (signs > 0).sum(), (signs == 0).sum()]
    assert ("every cell has larger" in words) == (test.statistic > 0).all()
    assert ("no guarantee" in words) != calibrated


def test_a_cell_that_has_yet_to_arrive_has_text_for_plotly_to_replace():
    cell = pd.DataFrame([{"lambda_": 0.01, "tau": 0.01, "mean": 0.5, "verdict": "larger"}])
    _, targets = json.loads(heat_map("", cell, 1, 1, None).json)["data"]
    assert targets["text"] == ["1.500 ↑", *["…"] * 15]


def sweep(capsys, words):
    assert main(words) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_a_sweep_compares_with_the_base_model_that_was_asked_for(capsys):
    (row,) = sweep(capsys, f"{TINY} --method fold-ensemble --width 2".split()).itertuples()
    graph = load_graph("synthetic", size=200)
    base = train(graph, Settings(method="base", epochs=5, width=2))
    assert row.base_size == pytest.approx(evaluate(graph, base)["size"])
    assert row.labels > row.base_labels


def test_a_sweep_of_a_users_model_holds_only_what_was_used(capsys):
    files = [f"--{name}={DATA / name}.csv" for name in ("model", "edges")]
    lists = ["--method", "base", "ts", "--backbone", "gcn", "gat"]
    table = sweep(capsys, ["sweep", *files, *lists])
    assert table["method"].tolist() == ["base", "ts"]
    assert table[["backbone", "epochs", "width"]].isna().all(axis=None)
    assert table["chosen_epoch"].isna().tolist() == table["device"].isna().tolist() == [True, False]
