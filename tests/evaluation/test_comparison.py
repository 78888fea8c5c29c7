import dataclasses
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rcp_core import Settings
from rcp_core.base.errors import RcpError
from rcp_core.cli import main
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.evaluation.comparison import against_base, label_share
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.paper.experiments import REPRODUCED
from rcp_core.evaluation.paper.reported import beside_the_paper
from rcp_core.evaluation.paper.stored import provenance, stored_table
from rcp_core.evaluation.presentation import caption
from rcp_core.models.methods import versions
from rcp_core.models.run import labels_used
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all


def tidy(method, sizes, coverage=0.9, score="rank"):
    fixed = {"dataset": "cora-ml", "alpha": 0.1, "test_nodes": 800, "accuracy": 0, "empty_share": 0}
    columns = {"method": method, "score": score, "size": sizes, "coverage": coverage}
    return pd.DataFrame({**fixed, **columns, "seed": range(len(sizes))})


def test_differences_are_paired_by_seed_and_score():
    base, better = [1.0, 2.0, 3.0, 4.0], [0.9, 1.88, 2.91, 3.9]
    parts = [tidy("base", base), tidy("base", [9] * 4, score="thr"), tidy("rcp-gnn", better)[::-1]]
    row = against_base(pd.concat(parts)).iloc[-1]
    expected = stats.ttest_rel(better, base).confidence_interval()
    assert (row["change_low"], row["change_high"]) == pytest.approx(tuple(expected))
    assert (row["verdict"], row["runs"]) == ("smaller", 4)


def test_under_coverage_is_marked_and_resplit_noise_is_not():
    parts = [tidy("base", [1], 0.897), tidy("ts", [1], 0.89)]
    table = against_base(pd.concat(parts))
    assert table["under_covers"].tolist() == [False, True]
    assert table["verdict"].tolist() == ["reference", "one run: no interval"]


def test_one_fixed_split_is_allowed_its_own_noise():
    runs = pd.concat([tidy("base", [1] * 5, 0.87), tidy("ts", [1] * 5, 0.8)]).assign(resplits=1)
    table = against_base(runs.assign(settings="defaults", labels=9))
    assert table["under_covers"].tolist() == [False, True]
    assert "over 5 runs from seed 0, at α = 0.1, on one split" in caption(table)


def test_holm_counts_the_changes_of_one_dataset_and_alpha():
    parts = [tidy("base", [1, 2, 3]), tidy("ts", [2, 3.1, 4]), tidy("vs", [1, 2.1, 2.8])]
    runs = pd.concat(parts)
    table = against_base(pd.concat([runs, runs.assign(alpha=0.2)]))
    np.testing.assert_allclose(table["p_holm"] / table["p_value"], [np.nan, 2, 1] * 2)


@pytest.mark.parametrize("method", ["base", "ts", "same-labels"])
def test_the_share_of_labels_beside_stored_results_is_the_share_in_a_run(small, method):
    (run,) = train_all(small, [Settings(method=method, epochs=2)])
    assert label_share(method) == labels_used(small, run) / small.num_nodes


def test_the_papers_figure_stands_only_beside_its_own_setting():
    parts = [
        tidy(name, [1], score=score) for name in ("base", "rcp-gnn") for score in ("thr", "rank")
    ]
    table = beside_the_paper(against_base(pd.concat(parts)))
    np.testing.assert_array_equal(table["paper_size"], [np.nan, np.nan, np.nan, 1.18])


def test_reproduce_writes_every_table_and_names_what_it_could_not_get(
    small, tmp_path, monkeypatch, capsys
):
    def unreachable(_):
        raise RcpError("No <b>luck</b>.")

    stand_in = dataclasses.replace(small, name="cora-ml")
    for name, source in (("cora-ml", lambda _: stand_in), ("citeseer", unreachable)):
        monkeypatch.setitem(DATASETS, name, dataclasses.replace(DATASETS[name], source=source))
    assert main(["reproduce", "--quick", "--out", str(tmp_path)]) == 0
    assert "leaving out citeseer" in capsys.readouterr().err
    assert list(json.loads((tmp_path / "about.json").read_text())["missing"]) == ["citeseer"]

    runs = train_all(small, over_seeds(Settings(), 2))
    expected = Evaluation(small, runs, Rule()).summary(0.1)["size"]
    row = pd.read_csv(tmp_path / "table4.csv").set_index(["method", "score"]).loc["rcp-gnn", "rank"]
    assert (row["size"], row["paper_size"]) == pytest.approx((expected, 1.18), abs=1e-5)
    tau = pd.read_csv(tmp_path / "figure3.csv").query("alpha == value == 0.1 and metric == 'size'")
    assert tau.set_index("setting")["mean"]["tau"] == pytest.approx(expected, abs=1e-5)

    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{expected:.3f} ± {row['size_sd']:.3f} [1.18]" in report
    assert "No &lt;b&gt;luck" in report
    assert not re.search(r"<(script|link|img)\b[^>]*\b(src|href)=", report.split("</head>")[1])

    monkeypatch.setattr("rcp_core.training.runs._train_group", None)  # a second time trains nothing
    assert main(["reproduce", "--quick", "--out", str(tmp_path)]) == 0


@pytest.mark.parametrize("preset", ["default", "authors"])
def test_stored_results_are_current_and_keep_the_promise(preset):
    stored = provenance(preset)["method_versions"].items()
    assert stored >= {(one, versions()[one]) for one in REPRODUCED}, "run `rcp reproduce` again"
    table = against_base(stored_table(preset, "runs"))
    assert set(table["runs"]) == {10}
    assert set(table["method"]) == set(REPRODUCED)
    calibrated = table[[SCORES[score].calibrated for score in table["score"]]]
    excess = calibrated["coverage"] - (1 - calibrated["alpha"])
    assert excess.min() >= -0.003
    assert excess.max() <= 0.003
