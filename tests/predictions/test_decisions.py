"""Decisions, the classes that they spare, the shortlists, and what is said of them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax

from rcp_core import Settings, fit, load_graph
from rcp_core.cli import main
from rcp_core.conformal.floor import losses_allowed
from rcp_core.conformal.risk import errors_to_expect, nodes_needed
from rcp_core.predict.policy import Policy
from tests.predictions.worlds import as_table, drawn, first, holds, model, rare_positives, rows
from tests.samples import save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("score", ["rank", "thr", "aps"])
def test_shortlists_hold_the_truth_where_the_sets_do_not(score):
    probabilities = rows(20_000, 8, 9)
    truth = drawn(probabilities, 0)
    graph = model(probabilities, truth, 12_000)
    table = fit(graph, score=score).predict(graph, max_error=0.05)[12_000:]
    waiting = table[table["decision"] == ""]
    assert 0.1 < len(waiting) / len(table) < 0.4
    assert holds(waiting["shortlist"], truth).mean() > 0.88
    assert score == "aps" or holds(waiting["set"], truth).mean() < 0.8
    lists, sets = (waiting[column].map(set) for column in ("shortlist", "set"))
    assert (lists >= sets).all()
    assert lists.map(len).mean() < 2.5
    assert not any(table["shortlist"][table["decision"] != ""])


def test_shortlists_with_too_few_hard_calibration_nodes_are_full_and_it_says_so():
    probabilities = np.append(rows(300, 4, 50), rows(9, 4, 0.1), axis=0)
    truth = np.append(probabilities[:300].argmax(axis=1), probabilities[300:].argmin(axis=1))
    graph = model(probabilities, truth, 307)
    table = fit(graph, score="thr").predict(graph, max_error=0.02)
    assert set(map(tuple, table["shortlist"])) == {(), ("0", "1", "2", "3")}
    assert "The shortlists hold every class" in table.attrs["warnings"][-1]


@pytest.mark.parametrize("by", [None, "class"])
def test_decisions_do_not_give_a_rare_class_away(by):
    probabilities = rare_positives(20_000)
    truth = drawn(probabilities, 0)
    graph = model(probabilities, truth, 10_000)
    table = fit(graph).predict(graph, max_error=0.2, group_by=by)
    lost = (table["decision"] == "0")[10_000:][truth[10_000:] == 1].mean()
    assert 0.18 < lost < 0.3
    assert table.attrs["class_loss"]["1"] == pytest.approx(0.245, abs=0.005)
    assert any("too many nodes of '1'" in one for one in table.attrs["warnings"])


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.2, 0.4]), st.sampled_from(["", "class"]))
def test_no_class_loses_more_calibration_nodes_than_its_share(seed, max_error, by):
    probabilities = softmax(np.log(rows(900, 4, 1.5, seed)) + np.array([3, 1, 0, -1]), axis=1)
    truth = drawn(probabilities, seed)
    graph = model(probabilities, truth, 800)
    report = fit(graph).answer(graph, 0.1, Policy(max_error=max_error, group_by=by)).report
    lost = (report.decider.decided(max_error) & (probabilities.argmax(axis=1) != truth))[:800]
    losses, counts = np.bincount(truth[:800], lost), np.bincount(truth[:800])
    assert (losses <= max(max_error, 0.25) * counts)[counts >= 20].all()


def test_a_class_of_few_nodes_may_lose_what_luck_explains():
    allowed = losses_allowed(np.array([100, 20, 15, 0, 2]), 0.05)
    assert allowed.tolist() == [25, 5, stats.binom.ppf(1 - 0.05 / 2, 15, 0.25), 0, 2]


def test_a_node_with_a_label_keeps_it_and_is_never_for_review():
    probabilities = rows(3000, sharpness=5)
    truth = drawn(probabilities, 0)
    predictor = fit(first(model(probabilities, truth, 2000), 2500))
    blind = model(probabilities, truth, (np.arange(3000) % 2 == 0) & (np.arange(3000) > 1000))
    table = predictor.predict(blind, max_error=0.1)
    known = table[table["label"] != ""]
    assert (len(known), any(known["shortlist"])) == (2500, False)
    assert (known["decision"] == truth[known.index].astype(str)).all()
    others = table[table["label"] == ""]
    assert ((others["decision"] == "") == others["shortlist"].map(bool)).all()
    assert table.attrs["decided_share"] == (others["decision"] != "").mean()


def test_each_cluster_has_a_bound_of_its_own():
    """Nodes that are predicted as every fourth class are as sure as the rest, but err more."""
    random = np.random.default_rng(0)
    top, certainty = random.integers(20, size=20_000), random.uniform(0.6, 1, 20_000)
    probabilities = np.where(
        np.eye(20, dtype=bool)[top], certainty[:, None], (1 - certainty[:, None]) / 19
    )
    errs = random.random(20_000) < np.where(top % 4, 0.005, 0.15)
    truth = np.where(errs, (top + 4 * random.integers(1, 5, 20_000)) % 20, top)
    graph = model(probabilities, truth, 16_000)
    predictor = fit(graph, score="thr")
    overall, each = (
        (predictor.predict(graph, max_error=0.1, group_by=by)["decision"] != "")[16_000:]
        for by in (None, "cluster")
    )
    is_hard = top[16_000:] % 4 == 0
    assert overall[is_hard].mean() > 0.9
    assert each[is_hard].mean() < 0.1 < 0.5 < each[~is_hard].mean()


@given(st.integers(1, 10**6), st.sampled_from([0.001, 0.05, 0.3]))
def test_the_range_of_a_batch_is_the_binomial_s(count, rate):
    assert errors_to_expect(count, rate) == tuple(stats.binom.ppf([0.05, 0.95], count, rate))


def test_the_terminal_calls_the_bound_a_rate_and_gives_the_batch_s_range(tmp_path, capsys):
    probabilities = rows(1500, sharpness=80)
    table = as_table(model(probabilities, drawn(probabilities, 0), 1400))
    file, saved = save(tmp_path, model=table)["model"], tmp_path / "a.rcp"
    assert main(["fit", f"--model={file}", f"--save={saved}", "--max-error=0.05"]) == 0
    printed = capsys.readouterr().out
    assert "Decided: 100 of the 100 nodes without a label" in printed
    assert "error rate is at most 5%" in printed
    assert "nine batches of this size in ten would have 2 to 9 wrong" in printed
    assert re.search(r"decided wrongly: \d+% of 'class \d' \(\d+ of \d+\)", printed)


def sparsely_labelled(nodes, labelled):
    graph = load_graph("synthetic", size=nodes)
    order = np.random.default_rng(0).permutation(nodes)
    return replace(graph, labels=np.where(order < labelled, graph.labels, -1))


def advice(graph, **asked):
    table = fit(graph, Settings(method="base", epochs=5)).predict(graph, **asked)
    return table.attrs["calibration_nodes"], " ".join(table.attrs["warnings"])


@pytest.mark.parametrize("asked", [{"max_error": 0.01}, {"alpha": 0.01, "pac": True}])
def test_advice_counts_the_nodes_to_label_and_not_those_that_calibrate(asked):
    _, said = advice(sparsely_labelled(1000, 200), **asked)
    more = int(re.search(r"it takes about (\d+) more", said)[1])
    calibrating, _ = advice(sparsely_labelled(1000, 200 + more))
    assert calibrating == pytest.approx(230, rel=0.15)  # 0.99^230 < 0.1


@pytest.mark.parametrize("asked", [{"max_error": 0.01}, {"max_error": 1e-9}, {"alpha": 0.001}])
def test_advice_never_asks_for_more_labels_than_there_are_nodes(asked):
    _, said = advice(sparsely_labelled(300, 200), **asked)
    assert "there are not enough nodes left to label" in said
    assert " more" not in said


def test_where_the_model_errs_too_much_it_says_what_was_seen_and_foretells_nothing():
    probabilities = rows(1200, sharpness=0.5)
    graph = model(probabilities, drawn(probabilities, 0), 1000)
    (said,) = fit(graph).predict(graph, max_error=0.05).attrs["warnings"]
    wrong, surest = map(int, re.search(r"gets (\d+) of its (\d+) surest", said).groups())
    order = np.argsort(-probabilities[:1000].max(axis=1))[:surest]
    assert wrong == (probabilities.argmax(axis=1) != graph.labels)[order].sum()
    assert "labels" not in said


def test_a_tiny_maximum_error_is_answered():
    assert nodes_needed(0, 1e-9, 0.1) == np.ceil(np.log(0.1) / np.log1p(-1e-9))
    assert nodes_needed(10, 5e-324, 0.1) > 10**18
