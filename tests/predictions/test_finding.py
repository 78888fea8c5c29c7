"""Lists of one class, against conformal selection transcribed and against simulations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import RcpError, fit, read_model
from rcp_core.conformal import selection
from rcp_core.predict import promises
from rcp_core.predict.policy import Policy
from tests.samples import save

CHANCES = st.integers(0, 20).map(lambda twentieths: twentieths / 20)


def conformal_selection(held_out, is_member, chances, level):
    """Algorithm 1 of Jin and Candès (2023), with the clipped score and no random tie-breaking."""
    scores = [100 * member - chance for chance, member in zip(held_out, is_member, strict=True)]
    p = [(1 + sum(score <= -one for score in scores)) / (len(scores) + 1) for one in chances]
    limits = [level * k / len(p) + 1e-12 for k in range(len(p) + 1)]
    last = max(k for k, limit in enumerate(limits) if sum(one <= limit for one in p) >= k)
    return [one <= limits[last] for one in p]


@given(
    st.lists(st.tuples(CHANCES, st.booleans()), min_size=1, max_size=40),
    st.lists(CHANCES, min_size=1, max_size=20),
    st.sampled_from([0.1, 0.25, 0.5]),
)
def test_a_list_with_few_false_entries_is_conformal_selection(known, chances, level):
    held_out, is_member = map(np.array, zip(*known, strict=True))
    p_values = selection.selection_p_values(held_out, is_member, np.array(chances))
    expected = conformal_selection(held_out, is_member, chances, level)
    assert selection.with_few_false(p_values, level).tolist() == expected


def test_both_promises_hold_in_a_simulation():
    random, recalls, errors = np.random.default_rng(0), [], []
    for _ in range(500):
        chances = random.beta(0.15, 1, 1000)
        is_member = random.random(1000) < chances
        (held_out, rest), (known, truth) = np.split(chances, 2), np.split(is_member, 2)
        recalls.append(selection.with_recall(held_out[known], rest, 0.8)[truth].mean())
        listed = selection.with_few_false(selection.selection_p_values(held_out, known, rest), 0.3)
        errors.append((listed & ~truth).sum() / max(listed.sum(), 1))
    assert 0.8 - 0.01 < np.mean(recalls) < 0.82
    assert 0.25 < np.mean(errors) < 0.3 + 0.01


def fraud(folder, shift=0.0):
    random = np.random.default_rng(0)
    chances = random.beta(0.3, 1.5, 1500).clip(0.001, 0.999)
    labels = np.where(random.random(1500) < chances, "Fraud", "fine")
    chances[1000:] **= 1 - shift
    labels[1000:] = ""
    table = pd.DataFrame({"Fraud": chances, "fine": 1 - chances, "label": labels})
    return read_model(**save(folder, model=table)), table


def test_predict_lists_only_nodes_without_a_label(tmp_path):
    graph, table = fraud(tmp_path)
    answer, known = fit(graph).predict(graph, find="fraud", max_error=0.4), table[:1000]
    expected = conformal_selection(
        known["Fraud"], known["label"] == "Fraud", table["Fraud"][1000:], 0.4
    )
    assert answer["found"].tolist() == [False] * 1000 + expected
    assert answer.attrs["found"] == sum(expected) > 20
    assert "decision" not in answer


def test_an_empty_list_names_the_error_that_would_give_one(tmp_path):
    graph, _ = fraud(tmp_path)
    predictor = fit(graph)
    report = predictor.answer(graph, 0.1, Policy(find="Fraud", max_error=0.01)).report
    words = promises.on_decisions(report)[1].split("maximum error of ")[1].split()
    found = predictor.predict(graph, find="Fraud", max_error=float(words[0]))["found"]
    assert not report.found.any()
    assert f"{found.sum()}." == words[3] != "0."


def test_an_alarm_withholds_the_list(tmp_path):
    graph, _ = fraud(tmp_path, shift=0.7)
    asked = [Policy(find="Fraud", recall=0.9, despite_shift=one) for one in (False, True)]
    withheld, forced = (fit(graph).answer(graph, 0.1, one) for one in asked)
    assert not withheld.table["found"].any()
    assert "No node is listed" in withheld.facts["warnings"][-1]
    assert forced.table["found"].any()
    assert "nothing is promised" in promises.on_decisions(forced.report)[1]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"find": "spam", "recall": 0.9}, "no class 'spam'"),
        ({"find": "Fraud"}, "either --recall or --max-error"),
        ({"find": "Fraud", "recall": 0.9, "max_error": 0.1}, "either --recall or --max-error"),
        ({"recall": 0.9}, "Name it with --find"),
    ],
)
def test_a_wish_that_makes_no_sense_is_refused(tmp_path, asked, said):
    graph, _ = fraud(tmp_path)
    with pytest.raises(RcpError, match=said):
        fit(graph).predict(graph, **asked)


def test_labels_that_were_hidden_after_reading_stay_hidden(tmp_path):
    graph, _ = fraud(tmp_path)
    hidden = replace(graph, labels=np.where(np.arange(1500) < 500, graph.labels, -1))
    table = fit(hidden).predict(hidden, find="Fraud", recall=0.9)
    assert (table["label"] == "").sum() == 1000
    assert table["found"][500:1000].any()
