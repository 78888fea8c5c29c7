import doctest
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from rcp_core import RcpError, Settings, compare, evaluate, read_model, train
from rcp_core.evaluation import bench
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = Settings(epochs=20, corrector_epochs=25)
BASE = replace(QUICK, method="base")


def votes(graph):
    """Reads every label that it is given."""
    known = np.eye(graph.num_classes)[graph.labels] * (graph.labels >= 0)[:, None]
    counts = graph.adjacency @ known + known + 0.1
    return counts / counts.sum(axis=1, keepdims=True)


def test_our_methods_get_the_figures_of_evaluate_with_paired_intervals(small):
    chosen = replace(QUICK, method="same-labels", width=8, seed=5)
    rule = {"alpha": 0.2, "never_empty": True, "class_conditional": True}
    table = compare(small, {"ours": chosen}, scores=["aps"], runs=3, **rule).set_index("method")
    ours, base = (
        [evaluate(small, run, score="aps", **rule) for run in train_all(small, over_seeds(one, 3))]
        for one in (chosen, replace(chosen, method="base"))
    )
    row, expected = table.loc["ours"], pd.DataFrame(ours).mean()
    assert row[expected.index].tolist() == pytest.approx(expected.tolist())
    test = stats.ttest_rel(*([run["size"] for run in side] for side in (ours, base)))
    assert [row.change_low, row.change_high] == pytest.approx(list(test.confidence_interval()))
    assert row.p_value == row.p_holm == pytest.approx(test.pvalue)
    assert row.labels > table["labels"]["base"]
    assert row.settings == "same-labels, width=8 epochs=20"


def test_a_users_copy_of_our_model_and_score_changes_nothing(small):
    def copy(graph, split, seed):
        run = train(small, replace(BASE, seed=seed))
        assert np.array_equal(split.train, run.split.train)
        return torch.tensor(run.probabilities, requires_grad=True)

    def mine(probabilities, power=1):
        probabilities *= -1  # in place, which must reach no other score
        return (1 + probabilities) ** power

    table = compare(small, {"base": BASE, "copy": copy}, scores=[mine, "thr"], runs=2)
    assert table["score"].tolist() == ["mine", "thr"] * 2
    figures = ["coverage", "size", "worst_slab_coverage", "stratified_coverage", "change"]
    assert (table[figures].nunique() == 1).all()


@pytest.mark.parametrize("seed", [0, 1])
def test_no_pool_label_reaches_a_users_trainer_or_score(small, seed):
    base = replace(BASE, seed=seed)
    pool, labels, seen = train(small, base).split.pool, small.labels.copy(), []
    labels[pool] = np.random.default_rng(0).integers(small.num_classes, size=len(pool))

    def trainer(graph):
        seen.append(votes(graph))
        return seen[-1]

    def score(probabilities, graph):
        seen.append(-probabilities - votes(graph))
        return seen[-1]

    real, scrambled = (
        compare(graph, {"base": base, "mine": trainer}, scores=[score], runs=1).iloc[-1]
        for graph in (small, replace(small, labels=labels))
    )
    np.testing.assert_array_equal(seen[:3], seen[3:])
    assert real["accuracy"] > 0.5 > scrambled["accuracy"]
    assert real["labels"] == small.num_nodes - len(pool)


def test_a_trainer_can_be_the_reference_and_a_users_model_the_base(small):
    table = compare(small, {"ours": BASE, "base": votes}, runs=2).set_index("method")
    assert table["settings"]["base"] == "own trainer"
    assert table["change"]["ours"] == pytest.approx(table["size"].diff()["ours"])
    own = read_model(EXAMPLES / "data/model.csv")
    (row,) = compare(own, {}, runs=1).itertuples()
    assert row.size == pytest.approx(evaluate(own, train(own))["size"])
    assert row.settings == "not trained here"


@pytest.mark.parametrize(
    ("trainer", "score", "message"),
    [
        (lambda graph: None, "thr", r"'mine' must return .* \(400, 4\).*not None"),
        (lambda graph: torch.nn.Linear(1, 1), "thr", "not a Linear"),
        (lambda graph: votes(graph)[:9], "thr", r"not the shape \(9, 4\)"),
        (lambda graph: np.log(votes(graph)), "thr", "'mine'.*softmax"),
        (lambda graph: votes(graph) * np.nan, "thr", "returned NaN"),
        (lambda: None, "thr", r"must take \(graph\) or"),
        ("rcp-gnn", "thr", "must be Settings"),
        (replace(BASE, seed=1), "thr", "same seed"),
        (votes, lambda p: p.max(axis=1), r"score '<lambda>' must return.*\(400,\)"),
        (votes, lambda p: p * np.nan, "score '<lambda>' returned NaN"),
        (votes, "thresh", "score must be one of"),
    ],
)
def test_a_wrong_trainer_or_score_is_named(small, trainer, score, message):
    with pytest.raises(RcpError, match=message):
        compare(small, {"base": BASE, "mine": trainer}, scores=[score], runs=1)


def test_scores_of_one_name_are_refused_until_they_are_named(small):
    scores = [lambda p: -p, lambda p: p]
    with pytest.raises(RcpError, match="same name"):
        compare(small, {"base": BASE}, scores=scores)
    table = compare(small, {"base": BASE}, scores=dict(zip("ab", scores, strict=True)), runs=1)
    assert table["score"].tolist() == ["a", "b"]
    assert table["size"].is_monotonic_increasing


def test_the_latex_says_what_it_holds_and_keeps_names_as_text(small, tmp_path):
    graph, file = replace(small, name="a_b 100%"), tmp_path / "table.tex"
    table = compare(graph, {"base": BASE, r"[\input{x}]": votes}, runs=2, alpha=0.05, latex=file)
    latex = file.read_text(encoding="ascii")
    for text in (r"on a\_b 100\%.", r"$\alpha$ = 0.05", "2 runs", "epochs=20 (Base model)"):
        assert text in latex.splitlines()[1]
    assert r"{[}\textbackslash{}input\{x\}{]} & RANK" in latex
    assert f"{table['worst_slab_coverage'][1]:.3f}" in latex


def test_the_examples_run():
    assert doctest.testmod(bench) == (0, 4)
    path = EXAMPLES / "compare_your_ideas.py"
    assert len(path.read_text().splitlines()) < 30
    table = runpy.run_path(str(path))["table"]
    assert len(table) == 6
    assert table["coverage"].tolist() == pytest.approx([0.9] * 6, abs=0.015)
    assert table["accuracy"].min() > 0.6
