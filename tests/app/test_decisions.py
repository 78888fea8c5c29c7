"""Decide, Shift, Diagnose's repairs and Predict's choices, on a user's own probabilities."""

import re
import shlex

import numpy as np
import pandas as pd

from rcp_core import fit, read_model
from rcp_core.evaluation.diagnosis.drift import REPAIRS
from rcp_core.predict.file_format import to_bytes
from rcp_core.predict.policy import Policy
from tests.samples import AWKWARD, model_table, save

SHIFTED, EDGES = model_table(AWKWARD, 900)  # only two of its classes have unlabelled nodes
IS_HIDDEN = np.random.default_rng(0).permutation(900) % 8 == 0
TABLE = SHIFTED.assign(label=np.where(IS_HIDDEN & ~SHIFTED["trained"], "", np.resize(AWKWARD, 900)))
TABLE = TABLE.assign(year=2000 + np.arange(900) // 100, site=np.resize(["*a*", "b", ""], 900))
UNLABELLED = TABLE["label"] == ""


def uploaded(visit, table=TABLE, **columns):
    app = visit("data", score="thr").upload("model", model=table, edges=EDGES)
    for field, name in columns.items():
        app.widget(f"column-{field}").set_value(name).run()
    app.press("Explore it").query_params.clear()
    return app


def test_decide_sorts_the_unlabelled_nodes_as_a_predictor_does(visit, files, tmp_path, monkeypatch):
    monkeypatch.setattr("ui.canvas.placing.laid_out", lambda _: False)  # a layout is slow
    app = uploaded(visit).open("decide").set(max_error=0.25)
    graph = read_model(**save(tmp_path, model=TABLE, edges=EDGES))
    predictor, columns = fit(graph, score="thr"), ["node", "set", "shortlist"]
    for by, pac in (("", False), ("class", True), ("site", False)):
        app.set(group_by=by, pac=pac).settle()
        answer = predictor.answer(graph, 0.1, Policy(max_error=0.25, group_by=by, pac=pac)).table[
            UNLABELLED
        ]
        expected, queue = answer[answer["decision"] == ""], files("review.csv")
        assert sorted(queue[columns].values.tolist()) == sorted(expected[columns].values.tolist())
        assert queue["top_probability"].is_monotonic_increasing
        assert len(files("decisions.csv")) == len(answer) > len(queue) > 0
        opening = f"Of {len(answer)} unlabelled nodes, **{len(answer) - len(queue)}** can"
        assert opening in app.framed("<p>(.*?)</p>")[0].value
    assert "No node can be decided" in app.set(max_error=0.001, group_by="").settle().text()
    assert "at least 2,302 calibration nodes" in app.text()
    assert "Cannot group by 'nope'" in app.set(group_by="nope").settle().error[0].value


def test_after_an_alarm_no_page_promises_and_decide_waits_to_be_told(visit, files, monkeypatch):
    monkeypatch.setattr("ui.canvas.placing.laid_out", lambda _: False)
    app = uploaded(visit, SHIFTED)
    for name in ("overview", "export", "decide"):
        text = app.open(name).text()
        assert "the 90 unlabelled nodes differ" in text
        assert [words for words in ("The promise", "at most") if words in text] == []
    app.set(max_error=0.25).settle()
    assert set(files("decisions.csv")["decision"]) == {""}
    assert "with no guarantee on their errors" in app.set(despite_shift=True).settle().text()
    assert set(files("decisions.csv")["decision"]) > {""}


def test_diagnose_repairs_what_it_shows_or_says_why_not(visit):
    app = uploaded(visit).open("diagnose").set(repair=True)
    for by in ("class", "degree", "community", "agreement", "distance", "column"):
        rows = app.set(group=by, group_column="site").settle().dataframe[0].value
        assert rows["Group"].is_unique
        assert sum(column.startswith("Coverage") for column in rows) == 2
        before, after = (rows.iloc[:, at].str.split().str[0] for at in (2, 3))
        if found := re.search(r"goes from (\S+) to (\S+)", app.header[0].value):
            assert found.groups() in set(zip(before, after, strict=True))
        assert found or "too small to judge" in app.header[0].value
        assert "the mean set size goes" in app.text()
    assert set(rows["Group"]) == {"*a*", "b", "blank"}
    for by in ("company", "size"):
        assert "cannot be repaired" in app.set(group=by).settle().text()
        assert app.widget("repair").disabled


def test_shift_asks_for_times_and_then_tries_every_repair(visit, files):
    app = uploaded(visit).open("shift")
    assert app.button[0].label == "Use PubMed by year"
    app = uploaded(visit, time_column="year").open("shift")
    assert "after 2004 got" in app.header[0].value
    for name, repair in REPAIRS.items():
        text = app.set(remedy=name, until=2002.0).settle().text()
        assert repair.condition in text
        assert not app.error
    assert "cannot see a shift in the labels alone" in text
    lacking = TABLE["id"][UNLABELLED & (TABLE["year"] > 2002)]
    assert set(files("to-label.csv")["node"]) == set(lacking)


def test_predict_offers_the_commands_choices(visit, files, tmp_path, monkeypatch, run_json):
    monkeypatch.chdir(tmp_path)
    early = TABLE.assign(label=TABLE["label"].where(TABLE["year"] < 2005, ""))
    predictor = fit(read_model(**save(tmp_path, model=early)), score="thr")
    predictor.save("my.rcp")
    save(tmp_path, model=TABLE, edges=EDGES)
    app = visit("data")
    app.file_uploader("upload-saved-predictor").set_value(("my.rcp", to_bytes(predictor), ""))
    app.run().upload("model", model=TABLE, edges=EDGES).press("Predict with ` my.rcp `").open(
        "predict"
    )
    for choices in (
        {"decide": True, "max_error": 0.25, "confidence": 0.8, "pac": True, "group_by": "site"},
        {"decide": False, "pac": False, "reweight": "labels", "calibrate_on": "new"},
    ):
        command = shlex.split(app.set(**choices).settle().code[0].value)
        facts = run_json(*command[1:], "--to-label", "sample.csv")
        assert all(facts[field] == choices[field] for field in choices.keys() - {"decide"})
        assert (facts["max_error"] is not None) == choices["decide"]
        assert f"p = {facts['shift_p_value']:.3f}" in app.text()
        for ours, theirs in (("sets.csv", "sets.csv"), ("to-label.csv", "sample.csv")):
            pd.testing.assert_frame_equal(files(ours), pd.read_csv(theirs, na_filter=False))
    assert "ask for one of them" in app.set(pac=True).settle().error[0].value
    assert app.widget("pac").value
