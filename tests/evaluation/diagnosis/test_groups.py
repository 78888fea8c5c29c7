import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from rcp_core import Graph, Settings, conformal_threshold, train
from rcp_core.conformal.intervals import wilson
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import Split
from rcp_core.evaluation.diagnosis import confusion, groups
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.evaluation.resplits import Resplits
from rcp_core.predict.prediction import Prediction


@pytest.fixture(scope="module")
def evaluation(small):
    return Evaluation(small, [train(small, Settings(method="base"))], Rule(score="aps"))


@pytest.fixture
def worked():
    """Nine calibration nodes cut at 0.5. Four test nodes get {0}, {0, 1}, {1} and {}."""
    tested = [[0.1, 0.9, 0.9], [0.2, 0.5, 0.9], [0.9, 0.3, 0.9], [0.9, 0.6, 0.9]]
    scores, labels = np.array([[0.5] * 3] * 9 + tested), np.array([0] * 11 + [1, 1])
    return ResplitScores(scores, labels, Resplits(np.arange(13), (np.arange(13) < 9)[None]))


def test_a_class_with_no_node_is_not_counted_in_the_gap(worked):
    table = groups.summarise(groups.tally(worked, 0.1, (worked.labels, "abc")), list("abc"))
    assert table[["group", "coverage", "size"]].values.tolist() == [["a", 1, 1.5], ["b", 0.5, 0.5]]
    assert groups.coverage_gap(table, 0.1) == pytest.approx(0.25)


def test_coverage_by_set_size(worked):
    table = groups.summarise(groups.tally(worked, 0.1, None), groups.SET_SIZES)
    assert dict(table[["group", "coverage"]].values) == {"empty": 0, "1 class": 1, "2 classes": 1}


def test_where_nodes_stand_in_a_small_graph():
    graph = Graph.from_edges([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)], [0, 0, 1, 1, None, 0])
    split = Split(*(np.array(nodes, int) for nodes in ([0], [], [], [1, 2, 3, 5])))

    probabilities = np.tile([0.9, 0.1], (6, 1))
    parts = split.parts(graph.labels, np.zeros(4, bool))
    plain = Prediction(graph, probabilities, parts, Rule(), 1 - probabilities)

    def names(by):
        codes, titles = groups.GROUPINGS[by].assign(plain)
        return [titles[code] for code in codes[split.pool]]

    assert names("degree") == ["2", "3–4", "2", "0"]
    assert names("company") == ["50–74%", "25–49%", "all", "no neighbour"]
    assert names("distance") == ["1 hop", "1 hop", "2 hops", "no path"]


@pytest.mark.parametrize("by", groups.GROUPINGS)
def test_groups_add_up_to_the_whole(evaluation, by):
    table, whole = groups.group_table(evaluation, 0.1, by), evaluation.summary(0.1)
    for metric in ("coverage", "size"):
        mean = np.average(table[metric], weights=table["nodes"])
        assert mean == pytest.approx(whole[metric], abs=0.015)  # the counts are rounded


@pytest.mark.parametrize(("covered", "count"), [(0, 5), (7, 10), (40, 40), (631, 711)])
def test_intervals_are_wilsons(covered, count):
    expected = binomtest(covered, count).proportion_ci(method="wilson")
    assert wilson(covered / count, count) == pytest.approx(tuple(expected))


def test_the_worst_group_is_not_a_tiny_or_an_unlucky_one():
    def worst(*rows):
        return groups.worst_group(pd.DataFrame(rows, columns=["group", "nodes", "coverage"]), 0.1)

    tiny, unlucky, short = ("tiny", 3, 0.0), ("unlucky", 12, 0.75), ("short", 400, 0.8)
    assert worst(tiny) is None
    assert worst(tiny, unlucky, short) == groups.Worst("short", 400, 0.8, True)
    assert worst(unlucky, ("fine", 400, 0.9)) == groups.Worst("unlucky", 12, 0.75, False)


def test_confusions_and_reliability_match_a_count_by_hand(evaluation, small):
    by_run = []
    for scored in evaluation.scored:
        pool, held = scored.resplits.pool, []
        for calibrates in scored.resplits.calibrates:
            cut = conformal_threshold(scored.true_scores[calibrates], 0.05)
            held += [
                scored.scores[one, 1] <= cut for one in pool[~calibrates] if not small.labels[one]
            ]
        by_run.append(np.mean(held))
    assert confusion.classes_in_sets(evaluation, 0.05).iloc[0, 1] == pytest.approx(np.mean(by_run))

    run = evaluation.first_run
    rows, labels = run.probabilities[run.split.pool], small.labels[run.split.pool]
    sure = rows.max(axis=1) > 0.9
    last = confusion.reliability(evaluation).iloc[-1]
    assert last["nodes"] == sure.sum()
    assert last["accuracy"] == pytest.approx((rows.argmax(axis=1) == labels)[sure].mean())
