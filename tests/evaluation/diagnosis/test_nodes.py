import numpy as np
import pytest
import torch

from rcp_core import Settings, conformal_threshold, train
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import TRAINING_PARTS
from rcp_core.evaluation.diagnosis.inspection import class_table, times_covered
from rcp_core.evaluation.diagnosis.nodes import CHANGES, Filter, NodeSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.tasks.classification import losses
from ui.pages.learn import experiments as lessons


def evaluated(graph, method="base", **rule):
    return Evaluation(graph, [train(graph, Settings(method=method))], Rule(**rule))


@pytest.mark.parametrize(
    "rule", [{}, {"score": "aps", "class_conditional": True}, {"score": "thr", "never_empty": True}]
)
def test_a_class_leaves_the_set_where_the_strip_says(small, rule):
    evaluation = evaluated(small, **rule)
    for node in range(0, small.num_nodes, 17):
        for alpha in (0.013, 0.103, 0.307):
            classes = class_table(evaluation, node, alpha)
            assert classes["in_set"].tolist() == (classes["leaves_at"] > alpha).tolist()


def test_times_covered_counts_the_resplits_that_test_the_node(small):
    evaluation = evaluated(small, score="thr")
    predictor = evaluation.first_scored
    scores, calibrates = predictor.true_scores, predictor.resplits.calibrates
    column = np.argsort(scores)[int(0.9 * len(scores))]
    outcomes = [
        scores[column] <= conformal_threshold(scores[mask], 0.1)
        for mask in calibrates[~calibrates[:, column]]
    ]
    assert 0 < sum(outcomes) < len(outcomes)
    node = predictor.resplits.pool[column]
    assert times_covered(evaluation, node, 0.1) == (sum(outcomes), len(outcomes))
    assert times_covered(evaluation, evaluation.first_run.split.train[0], 0.1) == (0, 0)


def test_changes_filters_and_regions_agree_with_the_exported_sets(small):
    nodes = NodeSets(evaluated(small), evaluated(small, "same-labels"), 0.1)
    before, after = (one.first_split.table(0.1) for one in (nodes.before, nodes.after))
    had, has = (
        np.array([f'"{row.label}"' in row.set for row in table.itertuples()])
        for table in (before, after)
    )
    tested = (after["part"] == "test").to_numpy()
    gained = nodes.changes == CHANGES.index("gained the true class")
    assert gained.any()
    assert (gained == (has & ~had & tested)).all()
    assert (nodes.matching(Filter(changed=True)) == (before["set"] != after["set"])).all()
    assert (nodes.matching(Filter(missed=True)) == (tested & ~has)).all()
    assert nodes.region(np.ones(small.num_nodes, bool)).coverage == pytest.approx(
        has[tested].mean()
    )
    assert nodes.region(after["part"].isin(TRAINING_PARTS).to_numpy()).test_nodes == 0


@pytest.mark.parametrize("tau", [0.01, 0.1, 1.0])
def test_the_lesson_draws_the_loss_that_training_uses(tau):
    node = np.array(lessons.EXAMPLE)
    column, width = torch.tensor(node).view(1, -1, 1), torch.full((1, 1, 1), tau).double()
    ranks = losses.rank(column, column, width).ravel().numpy()
    assert lessons.soft_rank(node[1:2], np.delete(node, 1), tau) == pytest.approx(ranks[1])

    loss = losses.SizeLoss("rank", 0.1, width, torch.ones(1, 1))
    size = loss.soft_sizes(column, torch.tensor([[1]]), column)  # one node cuts at its own score
    assert lessons.soft_size(node, ranks[1:2], tau) == pytest.approx(size.item())
    assert lessons.size_loss(size.item(), 1, 1) == pytest.approx(loss.penalty(size, 6).item())
