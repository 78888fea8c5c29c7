"""The report that ends a fit."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_score

from rcp_core import fit, read_model
from rcp_core.cli import main
from tests.samples import flags, model_table, save, tables


def report_of(folder, table):
    return fit(read_model(**save(folder, model=table)), score="thr").report


def test_the_figures_are_those_of_the_calibration_rows(tmp_path):
    table = model_table(count=3000)[0]
    facts = report_of(tmp_path, table).facts()
    held_out = table[~table["trained"] & (table["label"] != "")]
    top = held_out.iloc[:, :3].idxmax(axis=1)
    right = binomtest(int((top == held_out["label"]).sum()), len(top))
    expected = right.statistic, *right.proportion_ci(method="wilson")
    assert tuple(facts["accuracy"].values()) == pytest.approx(expected)
    assert facts["guessing"]["mean"] == pytest.approx(1 / 3)
    assert facts["beats_guessing"]
    for row in facts["classes"]:
        precision = precision_score(held_out["label"] == row["class"], top == row["class"])
        assert row["precision"]["mean"] == pytest.approx(precision)
        assert row["coverage"]["mean"] == pytest.approx(0.9, abs=0.03)
    chances = held_out.iloc[:, :3].to_numpy()
    own = chances[np.arange(len(top)), held_out.columns.get_indexer(held_out["label"])]
    size = np.maximum((chances >= np.quantile(own, 0.1)).sum(axis=1), 1).mean()
    assert facts["size"]["low"] < size < facts["size"]["high"]


def test_a_model_that_always_says_the_commonest_class_is_called_no_better_than_guessing(tmp_path):
    random = np.random.default_rng(0)
    banned = random.uniform(0.1, 0.3, 500)
    labels = np.where(random.random(500) < banned, "banned", "fine")
    report = report_of(
        tmp_path, pd.DataFrame({"banned": banned, "fine": 1 - banned, "label": labels})
    )
    assert report.accuracy.mean > 0.75
    assert "no better than guessing" in report.sentences()[0]
    assert report.table()["Precision"].tolist()[1] == "too few labels"


def test_too_few_labels_give_no_figure(tmp_path):
    few, fewer = (report_of(tmp_path, model_table(count=count)[0]) for count in (60, 12))
    assert few.accuracy
    assert few.facts()["decided_share"] is None
    assert "too few labels to measure what could be decided" in repr(few)
    assert "too few labels to measure the sets at 99% coverage" in repr(few.at(0.01))
    assert fewer.sentences() == [
        "There are only 8 calibration nodes, too few labels to say how good the model is."
    ]


def test_the_command_ends_with_the_report_in_words_and_in_json(tmp_path, capsys, run_json):
    paths = save(tmp_path, **dict(zip(("nodes", "edges"), tables(count=400), strict=True)))
    words = ["fit", *flags(paths), "--epochs=20", "--max-error=0.2", f"--save={tmp_path}/a.rcp"]
    facts = run_json(*words)
    assert (facts["method"], facts["score"]) == ("auto", "thr")
    assert facts["report"]["graph_help"]["mean"] > 0
    assert facts["report"]["text_help"] is None
    assert main(words) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert all(sentence in printed for sentence in facts["report"]["summary"])
    assert "Decided: " in printed
