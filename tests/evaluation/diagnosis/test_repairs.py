"""Thresholds for groups, decisions and shift, on made-up probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from rcp_core import Graph, Settings, conformal_threshold, train
from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.data.columns import Column
from rcp_core.evaluation.diagnosis import drift
from rcp_core.evaluation.diagnosis.groups import GROUPINGS, Grouped
from rcp_core.evaluation.diagnosis.selective import SelectiveEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.predict.groupings import by_column, by_degree
from rcp_core.predict.policy import PLAIN
from ui.pages.learn import experiments as lessons


def made_up(nodes, classes, skill):
    """`skill` takes the labels, and says by how much each node's own class stands out."""
    random = np.random.default_rng(0)
    labels, logits = random.integers(classes, size=nodes), random.normal(size=(nodes, classes))
    logits[np.arange(nodes), labels] += skill(labels)
    graph = Graph.from_edges(random.integers(nodes, size=(2 * nodes, 2)), labels)
    output = {"own_output": softmax(logits, axis=1), "trained": np.zeros(nodes, bool)}
    return replace(graph, **output | {"as_base": False})


def measured(graph):
    return Evaluation(graph, [train(graph, Settings(method="base"))], Rule(score="thr"))


@pytest.fixture(scope="module")
def dated():
    """Twenty years, over which the model loses its skill."""
    years = 2000 + np.arange(4000) // 200
    graph = made_up(4000, 3, lambda _: np.where(years <= 2005, 3, 1.5))
    return replace(graph, times=years.astype(float))


def test_a_threshold_for_each_group_is_the_naive_one(dated):
    evaluation = measured(dated)  # one split, by time
    table = Grouped(evaluation, GROUPINGS["degree"]).table(0.2, "group").set_index("group")
    example, (codes, names) = evaluation.first_split, by_degree(dated)
    own = example.scores[np.arange(4000), dated.labels]
    for code in np.unique(codes[example.is_test]):
        cut = conformal_threshold(own[(codes == code) & ~example.is_test], 0.2)
        tested, row = (codes == code) & example.is_test, table.loc[names[code]]
        assert row["nodes"] == tested.sum()
        assert row["coverage"] == pytest.approx((own[tested] <= cut).mean())
        assert row["size"] == pytest.approx((example.scores[tested] <= cut).sum(axis=1).mean())


def test_clusters_mend_hard_classes():
    graph = made_up(6000, 20, lambda labels: 1 + 3 * (labels % 2))
    grouped = Grouped(measured(graph), GROUPINGS["class"])
    assert grouped.repairs == ("class", "cluster")
    plain, clustered = (grouped.table(0.1, one)["coverage"] for one in ("", "cluster"))
    assert plain[::2].mean() < 0.83
    assert clustered[::2].mean() == pytest.approx(0.9, abs=0.02)


def test_close_numbers_keep_their_bins():
    codes, names = by_column(Column.of("stamp", 20240101120000 + np.arange(100)))
    assert np.bincount(codes).tolist() == [19, 20, 20, 20, 21]
    assert len(set(names)) == 6


def test_the_error_shown_is_that_of_the_decided_test_nodes(dated):
    graph = replace(dated, times=None)
    selective = SelectiveEvaluation(measured(graph), PLAIN)
    rows, outcome = (
        selective.table(0.05, 0.1, False).query("decision != ''"),
        selective.outcome(0.05),
    )
    wrong = rows["decision"] != np.array(graph.class_names)[graph.labels[rows.index]]
    assert (outcome.decided, outcome.wrong, outcome.targets) == (len(rows), wrong.sum(), 2000)
    assert 0 < outcome.error[0] == wrong.mean()


def test_the_lesson_s_tested_cut_keeps_its_bound_and_the_naive_one_does_not(dated):
    controls = lessons.risk_controls(measured(replace(dated, times=None)))
    naive, tested = lessons.two_cuts(*controls, 0.05, 0.9).values()
    assert (tested["error"] > 0.05).mean() <= 0.1 < 0.3 < (naive["error"] > 0.05).mean()
    assert 0.3 < tested["share"].mean() < naive["share"].mean()


def test_coverage_falls_after_the_labels_end_and_new_labels_bring_it_back(dated):
    graph = replace(dated, times=np.where(np.arange(4000) % 50, dated.times, np.nan))
    assert drift.stops(graph) == list(range(2000, 2019))
    early = drift.labelled_up_to(graph, 2005)
    assert ((early.labels >= 0) == (graph.times <= 2005)).all()
    shifted = drift.Drift(graph, 2005, measured(early))
    later = np.flatnonzero(graph.times > 2005)
    assert shifted.judged.tolist() == later.tolist()
    own = shifted.plain.scores[np.arange(4000), graph.labels]
    overall = shifted.overall(0.1)
    covered = own[later] <= conformal_threshold(own[graph.times <= 2005], 0.1)
    assert overall.loc["none", "coverage"] == pytest.approx(covered.mean())
    assert overall.loc["none", "high"] < 0.7
    for name in ("none", "new"):
        periods = shifted.over_time(name, 0.1)
        mean = np.average(periods["coverage"], weights=periods["nodes"])
        assert mean == pytest.approx(overall.loc[name, "coverage"], abs=0.001)
    # With 200 new labels the threshold is score 181, so coverage follows Beta(181, 20).
    assert overall.loc["new", "coverage"] == pytest.approx(181 / 201, abs=0.003)
    spread = stats.beta(181, 20).ppf([0.05, 0.95])
    assert overall.loc["new", ["low", "high"]].tolist() == pytest.approx(spread, abs=0.008)
    assert shifted.shift.is_alarming


def test_stops_are_round_and_need_labels_on_both_sides(dated):
    assert drift.stops(replace(dated, times=np.linspace(2020, 2023, 4000)))[:2] == [2020.1, 2020.2]
    assert drift.stops(replace(dated, times=1.0 * (dated.times > 2005))) == [0]
    with pytest.raises(RcpError, match="finer times"):
        drift.stops(replace(dated, times=np.ones(4000)))
