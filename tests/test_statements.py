"""What is said of a result follows from its figures."""

import html
import itertools
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcp_core import Graph, Settings, evaluate, load_graph, read_model, score_matrix, train
from rcp_core.cli import main
from rcp_core.conformal.intervals import over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.data.split import Part
from rcp_core.evaluation import statements
from rcp_core.evaluation.diagnosis.groups import group_table
from rcp_core.evaluation.failures import all_warnings
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.resplits import draw_resplits
from rcp_core.evaluation.statements import Side
from rcp_core.predict.caveats import warnings_of
from rcp_core.predict.prediction import Prediction
from tests.samples import flags, model_table, save
from ui.pages.overview import wording as sentences
from ui.pages.scores.wording import how_it_cuts

TINY = ("--dataset", "synthetic", "--size", "100")
RULES = [
    Rule(score=score, never_empty=never_empty, class_conditional=by_class)
    for score, never_empty, by_class in itertools.product(SCORES, (False, True), (False, True))
]


def rare_positives():
    random, positive = np.random.default_rng(0), np.arange(1000) % 100 < 7
    chance = random.uniform(0.01, 0.2, 1000) + 0.1 * positive
    labels = np.where(positive, "sick", "well")
    return pd.DataFrame({"well": 1 - chance, "sick": chance, "label": labels})


def two_valued(top, seed=0, nodes=500):
    """Five classes. The top one has probability `top`, and is right for 75% of the nodes."""
    random = np.random.default_rng(seed)
    labels = random.integers(5, size=nodes)
    guesses = (labels + random.integers(1, 5, nodes) * (random.random(nodes) > 0.75)) % 5
    return np.where(np.eye(5, dtype=bool)[guesses], top, (1 - top) / 4), labels


def bare(probabilities, labels, score):
    """Every node calibrates, and none tests."""
    graph = Graph.from_edges([(0, 1)], labels, probabilities)
    parts, scores = np.full(len(labels), Part.CALIBRATION), score_matrix(probabilities, score)
    return Prediction(graph, probabilities, parts, Rule(score=score), scores)


def test_a_class_that_is_never_covered_is_named_everywhere(tmp_path, run_json, capsys):
    model = save(tmp_path, model=rare_positives())["model"]
    result = run_json("sets", model, "--report", tmp_path / "a.html")
    (warning,) = result["warnings"]
    assert (result["caveat"], round(result["coverage"], 1)) == (None, 0.9)
    assert "class 'sick' (0%)" in warning
    assert warning in html.unescape((tmp_path / "a.html").read_text(encoding="utf-8"))
    main(["sets", str(model)])
    assert warning in capsys.readouterr().err
    advised = run_json("sets", model, "--class-conditional")["warnings"]
    assert not [one for one in advised if "sick" in one]


def test_a_rare_class_has_the_figure_of_the_table_by_class(tmp_path):
    graph = read_model(save(tmp_path, model=rare_positives())["model"])
    evaluation = Evaluation(graph, [train(graph, Settings(method="base"))], Rule())
    coverage = group_table(evaluation, 0.05, "class").set_index("group")["coverage"]["sick"]
    assert 0.1 < coverage < 0.5
    assert f"'sick' ({coverage:.0%})" in all_warnings(evaluation, 0.05)[0]


def test_a_prediction_needs_no_test_node_for_its_warnings():
    table = rare_positives()
    prediction = bare(table[["well", "sick"]].to_numpy(), (table["label"] == "sick") * 1, "rank")
    (warning,) = warnings_of(prediction, 0.1)
    assert f"{prediction.graph.class_names[1]!r} (0%)" in warning
    (warning,) = warnings_of(prediction, 0.0001)
    assert "needs at least 9,999" in warning


@settings(max_examples=15)
@given(st.sampled_from([0.6, 0.8, 1.0]), st.sampled_from(["thr", "rank"]), st.integers(0, 99))
def test_the_score_that_is_named_breaks_the_ties(top, score, seed):
    made = two_valued(top, seed)
    tied = bare(*made, "thr")
    assert tied.sets(0.1).all()
    full, ties = warnings_of(tied, 0.1)
    assert full.startswith("Every set holds all 5 classes")
    mended = bare(*made, re.search(r"score (\w+) breaks", ties)[1].lower())
    assert mended.sets(0.1)[np.arange(500), made[1]].sum() == 451  # ⌈501 × 0.9⌉
    assert warnings_of(mended, 0.1) == []
    other = bare(*made, score)
    covered = other.sets(0.1)[np.arange(500), made[1]].mean()
    assert any("Ties" in one for one in warnings_of(other, 0.1)) == (covered >= 0.925)


def test_the_command_names_ties_and_full_sets(tmp_path, run_json):
    probabilities, labels = two_valued(0.8)
    table = pd.DataFrame(probabilities, columns=[*"abcde"]).assign(
        label=np.take([*"abcde"], labels)
    )
    model = save(tmp_path, model=table)["model"]
    full, ties = run_json("sets", model, "--score", "thr")["warnings"]
    assert ("Every set" in full, "score APS breaks" in ties) == (True, True)
    assert run_json("sets", model, "--score", "aps")["warnings"] == []


@pytest.mark.parametrize("score", ["rank", "thr", "aps"])
def test_cora_raises_no_false_alarm(cora, score):
    evaluation = Evaluation(cora, [train(cora)], Rule(score=score))
    for alpha in (0.01, 0.05, 0.1, 0.2, 0.35, 0.5):
        assert all_warnings(evaluation, alpha) == warnings_of(evaluation.first_split, alpha) == []


def test_the_base_row_is_the_users_base_model_and_the_recipe_gives_it_again(
    tmp_path, run_json, capsys
):
    asked = ("--method", "fold-ensemble", "--backbone", "gat", "--epochs", "1", "--tau", "2")
    result = run_json("run", *TINY, *asked, "--report", tmp_path / "a.html")
    graph = load_graph("synthetic", size=100)
    base = evaluate(graph, train(graph, Settings(method="base", backbone="gat", epochs=1)))
    assert (result["base"], result["base_settings"]["backbone"]) == (base, "gat")
    for_base, for_none = result["warnings"][-2:]
    assert "ignores --backbone, --epochs: only the base model" in for_base
    assert for_none.endswith("ignores --tau.")
    report = (tmp_path / "a.html").read_text(encoding="utf-8")
    command, python = html.unescape(re.findall("<pre>(rcp run.*?)</pre>", report, re.S)[0]).split(
        "\n", 1
    )
    again = run_json(*shlex.split(command)[1:])
    assert (again["base"], again["size"]) == (base, result["size"])
    exec(python, {})
    assert capsys.readouterr().out.splitlines()[1] == str(base)


def test_a_users_model_lists_what_was_used_and_each_sides_labels(tmp_path, run_json, capsys):
    model, edges = model_table()
    run = ["run", *flags(save(tmp_path, model=model, edges=edges)), "--corrector-epochs", "2"]
    result = run_json(*run, "--report", tmp_path / "a.html", "--out", tmp_path / "a.csv")
    assert (result["settings"]["backbone"], result["settings"]["tau"]) == (None, 0.1)
    learned = pd.read_csv(tmp_path / "a.csv")["part"].isin(["train", "correction"]).sum()
    assert (result["base_labels_used"], result["labels_used"]) == (60, learned)
    report = (tmp_path / "a.html").read_text(encoding="utf-8").partition("</head>")[2]
    main(run)
    for text in (report, capsys.readouterr().out):
        assert f"learned from {learned} labels, and your model from 60." in text
        assert "backbone" not in text


def test_a_score_that_the_graph_is_too_large_for_is_refused_before_training(monkeypatch, capsys):
    monkeypatch.setattr("rcp_core.data.similarity.MOST_NODES", 50)
    monkeypatch.setattr("rcp_core.cli.outputs.train_all", lambda *_: pytest.fail("it trained"))
    assert main(["run", *TINY, "--score", "snaps"]) == 2
    assert "50" in capsys.readouterr().err


@pytest.mark.parametrize("alpha", ["1e-30", "1e-300", "5e-324"])
def test_a_tiny_alpha_is_explained_in_a_short_line(alpha, tmp_path, run_json):
    result = run_json("run", *TINY, "--method=base", "--alpha", alpha, "--report", tmp_path / "a")
    (warning,) = result["warnings"]
    assert (result["size"], warning[-8:], len(warning) < 130) == (5, "Raise α.", True)
    assert main(["sweep", *TINY, "--method=base", "--tau=1", "--alpha", alpha]) == 0


@pytest.mark.parametrize(("count", "runs"), [(1, 1), (1, 3), (100, 1), (7, 2)])
def test_the_small_print_is_true_under_every_rule(count, runs):
    resplits = draw_resplits(np.arange(41), 0, count=count)
    for rule in RULES:
        text, cuts = (
            sentences.small_print(rule, resplits, runs),
            how_it_cuts(rule, 0.2, resplits),
        )
        promised = rule.score != "uncalibrated"
        assert ("The promise" in text) == ("20 calibration" in text) == promised
        assert ("One class or" in text) == (promised and not rule.class_conditional)
        assert ("top class" in text) == (promised and rule.never_empty)
        assert (f"{count} random re-splits" in text) == ("re-split" in text + cuts) == (count > 1)
        assert ("bands" in text) == (count * runs > 1)
        assert ("its own threshold" in cuts) == rule.class_conditional
        assert ("top class" in cuts) == (rule.never_empty or not promised)


@given(
    st.lists(st.integers(-300, 300), min_size=1, max_size=5),
    st.lists(st.integers(0, 3), min_size=2, max_size=2),
    st.sampled_from([0.9, 0.903, 0.85]),
)
def test_a_comparison_follows_from_its_figures(changes, labels, coverage):
    change = over_runs(np.array(changes) / 100)
    sides = Side("A", labels[0], coverage), Side("b", labels[1], 0.9)
    said, fair = statements.verdict(*sides, change), statements.fairness(*sides)
    assert ("One run" in said) == (len(changes) == 1)
    assert ("smaller" in said, "larger" in said) == (change.high < 0, change.low > 0)
    assert all(f"from {count}" in fair for count in labels if count)
    assert ("cannot be compared fairly" in fair) == (coverage == 0.85)
