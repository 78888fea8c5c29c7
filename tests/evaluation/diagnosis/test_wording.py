"""Each sentence is read back, and held against the numbers that it speaks of."""

import json
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import Settings, load_graph
from rcp_core.cli import main
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.split import split_of_parts
from rcp_core.data.splitter import Splitter
from rcp_core.evaluation.diagnosis import chance, groups
from rcp_core.evaluation.diagnosis.inspection import class_table
from rcp_core.evaluation.diagnosis.nodes import HIDDEN, NodeSets
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.model import FittedNodes, Model
from rcp_core.models.run import Run
from rcp_core.models.settings import effective, over_seeds
from rcp_core.view.chips import chips
from rcp_core.view.colours import colouring
from ui.charts.coverages import against_the_law
from ui.live.bars import how_many
from ui.pages.diagnose import wording as diagnosis
from ui.pages.graph.inspector import wording as node
from ui.pages.learn import experiments as lessons
from ui.pages.learn import wording as takeaways
from ui.pages.training import charts as training_charts
from ui.pages.training import wording as training
from ui.shell.options import COLOURINGS, CONTROLS, SLIDER_STEPS
from ui.traces.wording import effect

RULES = [
    Rule(score=score, never_empty=never_empty, class_conditional=each)
    for score in SCORES
    for never_empty in (False, True)
    for each in (False, True)
]


def guessed(graph, rule, noise=1.5, seed=0):
    """A model that needs no training: the truth, under noise."""
    truth = np.eye(graph.num_classes)[graph.labels]
    logits = 2 * truth + np.random.default_rng(seed).normal(0, noise, truth.shape)
    split = split_of_parts(Splitter(graph, Settings()).split())
    run = Run(
        Model(Settings(), FittedNodes.of_split(graph, split)),
        split,
        logits,
        pd.DataFrame(),
        0,
        "cpu",
    )
    return Evaluation(graph, [run], rule)


def numbers(text):
    return [float(found) for found in re.findall(r"\d+(?:\.\d+)?", text)]


@pytest.fixture(scope="module")
def wide():
    return load_graph("synthetic", size=900, classes=15)


@given(st.lists(st.integers(1, 30), min_size=2, max_size=30), st.integers(0, 40))
def test_training_names_the_epoch_in_use_and_a_better_one_that_was_too_early(curve, warm_up):
    values, barred = np.array(curve) / 1e4, min(warm_up, len(curve) - 1)
    kept = barred + int(values[barred:].argmin())
    words = training.choice(values, kept, warm_up, "loss")
    assert (f"epoch {np.argmin(curve)} would be" in words) == (min(curve) < curve[kept])
    epochs, used, end, start = numbers(words)[:4]
    assert (epochs, used) == (len(curve) - 1, kept)
    assert np.sign(end - start) == np.sign(curve[kept] - curve[0])
    figure = training_charts.history("", "", pd.DataFrame({"loss": curve}), {}, kept, warm_up)
    shapes = json.loads(figure.json)["layout"]["shapes"]
    shaded = [(shape["x0"], shape["x1"]) for shape in shapes if shape["type"] == "rect"]
    assert shaded == [(0, barred)] * bool(barred)


@pytest.mark.parametrize(
    ("size", "said"), [(1.2, "20% smaller"), (1.51, "about as large"), (1.8, "20% larger")]
)
def test_training_has_one_verdict_and_it_is_on_the_sets(size, said):
    assert said in training.verdict("It", size, 1.5, "the base model")[0]


@pytest.mark.parametrize("alpha", [0.01, 0.1, 0.5])
def test_a_reason_is_true_of_every_node_that_it_speaks_of(small, alpha):
    claims = set()
    for rule in RULES:
        evaluation = guessed(small, rule)
        sets = evaluation.first_split.sets(alpha)
        ranks = np.argsort(np.argsort(-evaluation.first_split.probabilities), axis=1) + 1
        for position in range(6):
            for label, row in class_table(evaluation, position, alpha).iterrows():
                words = node.reason(row.to_dict(), rule)
                inside = re.search("reaching|within|always|cannot be ruled", words)
                assert bool(inside) == sets[position, label], words
                if claim := re.search(r"RANK (always|never) keeps( for this class)?", words):
                    spoken_of = ranks == row["rank"]
                    if claim[2]:
                        spoken_of &= np.arange(small.num_classes) == label
                    assert set(sets[spoken_of]) == {claim[1] == "always"}, words
                    claims.add(claim[2])
    assert None in claims


def test_every_one_of_many_classes_can_be_read(wide):
    classes = class_table(guessed(wide, Rule(), noise=9), 0, 0.01)
    assert classes["in_set"].all()
    drawn = chips(wide.class_names, classes.index[: how_many(classes["in_set"].to_numpy())])
    assert sorted(re.findall(">(Class .)<", drawn)) == sorted(wide.class_names)


@pytest.mark.parametrize("part", ["unused", "calibration"])
def test_a_node_that_is_never_tested_is_neither_covered_nor_missed(part):
    assert "never tested" in node.role(part, 0, 0)


def test_nothing_drawn_of_a_hidden_node_depends_on_its_true_class(small):
    before, after = (guessed(small, Rule(score="thr"), seed=seed) for seed in (0, 1))
    hidden = after.first_split.is_test
    other = replace(small, labels=np.where(hidden, (small.labels + 1) % 4, small.labels))
    real = NodeSets(before, after, 0.1)
    forged = NodeSets(replace(before, graph=other), replace(after, graph=other), 0.1)
    assert not real.table.equals(forged.table)
    assert real.table_hiding(hidden).equals(forged.table_hiding(hidden))
    assert (real.table_hiding(hidden)["label"] == HIDDEN).tolist() == hidden.tolist()
    for by in COLOURINGS:
        assert (colouring(by, real, hidden).codes == colouring(by, forged, hidden).codes).all()


@pytest.mark.parametrize("by", groups.GROUPINGS)
@pytest.mark.parametrize("alpha", [0.02, 0.1, 0.4])
def test_the_repair_speaks_of_the_chosen_groups(small, by, alpha):
    both = [guessed(small, Rule(score="aps", class_conditional=each)) for each in (False, True)]
    tables = [groups.group_table(one, alpha, by) for one in both]
    words = diagnosis.repair(tables, [one.summary(alpha)["size"] for one in both], by, alpha)
    _, *gaps, size, new_size = numbers(words)
    for gap, table in zip(gaps, tables, strict=True):
        coverages = table.loc[table["group"] != "empty", "coverage"]
        assert gap == pytest.approx(100 * abs(coverages - 1 + alpha).mean(), abs=0.051)
    assert ("It helps" in words) == (gaps[1] < gaps[0])
    assert ("sets larger" in words) == (new_size > size)


@pytest.mark.parametrize(
    ("coverages", "said"),
    [
        ((0.5, 0.9), "The lowest coverage is 50.0%, for degree ` a `"),
        ((0.5, 0.2), "A clearly low coverage is 50.0%, for degree ` a `"),
        ((0.95, 0.2), "10 nodes or more is ` a `, at 95.0% over 200 nodes: that reaches 90%"),
        ((0.89, 1), "The lowest is ` a `, at 89.0% over 200 nodes: chance can explain that"),
    ],
)
def test_a_group_is_called_the_worst_only_if_no_other_is_lower(coverages, said):
    table = pd.DataFrame({"group": ["a", "b"], "nodes": [200, 3], "coverage": coverages})
    assert said in " ".join(diagnosis.worst_group(table, "degree", 0.1))


@pytest.mark.parametrize(("score", "noise"), [("thr", 1.5), ("uncalibrated", 1.5), ("thr", 0)])
@pytest.mark.parametrize("size", [5, 30, 100])
def test_the_range_in_the_headline_holds_nine_draws_in_ten(small, score, noise, size):
    shuffles = chance.shuffle(guessed(small, Rule(score=score), noise), 0.1, size)
    headline, words = diagnosis.luck(shuffles, 0.1, 105)
    low, high = (100, 100) if "always" in headline else numbers(headline)[-2:]
    percents = 100 * shuffles.coverages
    assert ((percents > low - 0.051) & (percents < high + 0.051)).mean() > 0.86
    assert ("whatever the model" in words) == (score == "thr" and noise > 0 and size > 5)
    figure = against_the_law(shuffles.histogram(), 0.9)
    assert json.loads(figure.json)["layout"]["xaxis"]["range"][1] < 1.02


@pytest.mark.parametrize("bias", chance.BIASES)
@pytest.mark.parametrize("share", [0.1, 0.5, 1])
@pytest.mark.parametrize("alpha", [0.01, 0.2])
def test_the_guarantee_is_called_broken_only_where_it_is(small, bias, share, alpha):
    for rule in (Rule(), Rule(class_conditional=True), Rule(score="uncalibrated")):
        outcome = chance.try_bias(guessed(small, rule), bias, share, alpha)
        _, words = diagnosis.bias(outcome, rule, alpha)
        if share == 1 or not rule.calibrated or outcome.skewed.min() == 1:
            assert "on purpose" not in words
        elif rule.by_class and bias == "classes":
            assert "survives" in words
            assert outcome.skewed.mean() > 1 - alpha
        else:
            assert "breaks the promise on purpose" in words
        assert ("no guarantee to break" in words) == (not rule.calibrated)
        if effect := re.search("lowers|raises", words):
            assert (effect[0] == "lowers") == (outcome.skewed.mean() < outcome.fair.mean())


def test_too_few_nodes_are_explained_in_the_lesson_on_the_guarantee():
    assert "needs at least 9" in takeaways.guarantee(np.ones(10), 5, 0.1)
    assert "here is 90.0%" in takeaways.guarantee(np.array([0.8, 1]), 9, 0.1)


@pytest.mark.parametrize("tau", SLIDER_STEPS["tau"])
@pytest.mark.parametrize("kappa", SLIDER_STEPS["kappa"])
def test_the_price_of_a_class_adds_up(tau, kappa):
    words = takeaways.smoothing(tau, kappa)
    counted = float(re.search(r"soft size is \*\*(.+?)\*\*", words)[1])
    assert ("which is right" in words) == (tau < 0.1)
    if counted <= kappa:
        assert "charges **nothing**" in words
    else:
        assert numbers(words.split("charges for")[1])[0] == pytest.approx(counted - kappa)


def test_the_example_bears_out_what_the_lesson_says_of_tau_and_kappa():
    assert lessons.example_slope(0.01) < 0.005 < lessons.example_slope(0.1)
    errors = [abs(lessons.example_size(tau) - lessons.EXAMPLE_SIZE) for tau in lessons.TAUS]
    assert errors == sorted(errors)
    assert errors[-1] > 0.5
    free = ["**nothing**" in takeaways.smoothing(Settings.tau, kappa) for kappa in lessons.KAPPAS]
    assert free == [False, True, True]


@pytest.mark.parametrize(
    ("size", "said"), [(1.2, "20% smaller"), (1.48, "no difference"), (1.65, "10% larger")]
)
def test_the_size_loss_is_credited_against_its_control_alone(size, said):
    assert said in effect({"size": size}, {"size": 1.5})


def test_a_warm_cache_holds_what_every_link_of_the_class_needs(monkeypatch):
    trained, drawn = set(), set()

    def record(graph, wanted, *_):
        trained.update((graph.name, effective(one)) for one in wanted)
        return []

    monkeypatch.setattr("ui.warming.stream_runs", record)
    monkeypatch.setattr("ui.warming.stream_traces", record)
    monkeypatch.setattr("ui.warming.cached_layout", lambda edges: drawn.add(edges.nnz))
    assert main(["cache", "warm", "--dataset", "synthetic"]) == 0
    guide = (Path(__file__).parents[3] / "docs" / "teaching.md").read_text(encoding="utf-8")
    links = list(map(urlsplit, re.findall(r"\((http://localhost.+?)\)", guide)))
    assert {"/compare", "/graph"} < {link.path for link in links}
    for link in links:
        name = dict(parse_qsl(link.query)).get("dataset", "cora")
        methods, runs = {"base", Settings.method}, 1
        if link.path == "/compare":
            methods, runs = {*methods, *CONTROLS["methods"].default}, CONTROLS["repeats"].default
        for method in methods:
            assert {(name, one) for one in over_seeds(Settings(method=method), runs)} <= trained
        assert link.path == "/shift" or load_graph(name).adjacency.nnz in drawn  # it draws none
