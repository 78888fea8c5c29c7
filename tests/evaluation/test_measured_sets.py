"""Measuring and predicting share one definition of a set, and the fast path equals it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rcp_core import Settings, compare, evaluate, fit, train
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import Part
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.diagnosis.groups import GROUPINGS, Grouped, mean_size
from rcp_core.evaluation.measured_sets import MeasuredSets, SetMaker
from rcp_core.evaluation.measuring import Evaluation
from tests.predictions.worlds import drawn, holds, model, rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = Settings(method="base", epochs=30)


@pytest.mark.parametrize("score", ["thr", "aps", "rank", "uncalibrated"])
@pytest.mark.parametrize("switch", ["", "never_empty", "class_conditional"])
def test_the_fast_path_is_the_definition(small, score, switch):
    rule = Rule(score=score, **{switch: True} if switch else {})
    evaluation = Evaluation(small, [train(small, QUICK)], rule)
    fast = evaluation.first_scored
    slow = replace(fast, maker=SetMaker(evaluation.first_split, MeasuredSets()))
    alphas = [0.005, 0.1, 0.37]
    np.testing.assert_equal(vars(curves(fast, alphas)), vars(curves(slow, alphas)))
    np.testing.assert_array_equal(fast.covered(0.1), slow.covered(0.1))
    np.testing.assert_array_equal(fast.sizes(0.1), slow.sizes(0.1))


@pytest.mark.parametrize("by", ["class", "degree", "agreement"])
def test_diagnoses_repairs_are_a_predictors_groups(small, by):
    run = train(small, QUICK)
    grouped = Grouped(Evaluation(small, [run], Rule(score="thr")), GROUPINGS[by])
    repaired = grouped.table(0.1, grouped.repairs[0])
    measured = evaluate(small, run, score="thr", group_by=by)
    assert mean_size(repaired) == pytest.approx(measured["size"], abs=0.01)  # nodes are rounded


@pytest.mark.parametrize(
    "asked", [{}, {"pac": True}, {"group_by": "class"}, {"reweight": "labels"}], ids=str
)
def test_what_is_measured_is_what_a_predictor_gives(asked):
    """The user's own split fixes the test nodes, whose labels the predictor never gets."""
    probabilities = rows(900, 4, 2)
    truth, is_test = drawn(probabilities, 0), np.arange(900) >= 500
    blind = model(probabilities, truth, ~is_test)
    table = fit(blind, score="thr").predict(blind, **asked)[is_test]
    parts = np.where(is_test, Part.TEST, Part.CALIBRATION)
    whole = replace(blind, labels=truth, given_parts=parts)
    measured = evaluate(whole, train(whole), score="thr", safe=True, **asked)
    assert measured["size"] == pytest.approx(table["size"].mean())
    assert measured["coverage"] == pytest.approx(holds(table["set"], truth).mean())


def test_the_command_and_compare_measure_the_same_sets(small, run_json, tmp_path):
    graph = "--dataset=synthetic --size=400 --classes=4 --homophily=0.7 --noise=0.8"
    words = f"run {graph} --method=base --epochs=30 --alpha=0.4 --safe --pac --group-by=degree"
    printed = run_json(*words.split(), "--out", tmp_path / "a.csv", "--report", tmp_path / "a.html")
    table = compare(
        small, {"base": QUICK}, runs=1, alpha=0.4, safe=True, pac=True, group_by="degree"
    )
    assert printed["size"] == pytest.approx(table["size"].item())
    assert printed["empty_share"] == 0 < evaluate(small, train(small, QUICK), 0.4)["empty_share"]
    assert pd.read_csv(tmp_path / "a.csv")["size"].min() == 1
    assert "group_by='degree'" in table.attrs["caption"]
    assert "--pac --group-by degree --safe" in (tmp_path / "a.html").read_text(encoding="utf-8")
