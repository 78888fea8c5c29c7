"""The method auto: when it applies, what it reads, and what it must never read."""

import re
import subprocess
import sys
import types
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

from rcp_core import Graph, RcpError, Settings, fit, load_predictor, read_graph, read_model
from rcp_core.data.split import Part
from rcp_core.models import auto_members
from rcp_core.models.applicable import settings_to_fit
from rcp_core.models.learning.auto import trees
from tests.samples import flags, model_table, save, tables

BRIEF = Settings(epochs=30)
LETTERS = "abcdefghijklmnopqrst"


def with_text(count=300):
    """Tables in which only the text tells the class. The edges are random."""
    random, (nodes, edges) = np.random.default_rng(0), tables(count=count)
    texts = [
        " ".join(f"{'xyz'[row % 3]}word{one}" for one in random.choice(list(LETTERS), 4))
        for row in range(count)
    ]
    edges["target"] = random.permutation(edges["target"])
    return nodes.drop(columns="weight").assign(about=texts), edges


def probabilities(predictor, graph):
    return predictor.answer(graph, 0.1).report.plain.probabilities


@pytest.mark.parametrize(
    ("given", "method", "share"),
    [
        (Settings(), "auto", 0.55),
        (Settings(seed=1, epochs=5), "auto", 0.55),
        (Settings(train_share=0.2), "auto", 0.2),
        (Settings(method="auto"), "auto", 0.55),
        (Settings(method="rcp-gnn"), "rcp-gnn", 0.2),
        (Settings(tau=0.1), "rcp-gnn", 0.2),
        (Settings(backbone="gat"), "rcp-gnn", 0.2),
        (Settings.preset("default"), "rcp-gnn", 0.2),
    ],
)
def test_auto_applies_unless_another_method_is_asked_for(small, given, method, share):
    settings = settings_to_fit(small, given)
    assert (settings.method, settings.train_share) == (method, share)


def test_a_users_own_probabilities_stay_as_they_are(tmp_path):
    table = model_table()[0]
    graph = read_model(**save(tmp_path, model=table))
    np.testing.assert_allclose(probabilities(fit(graph), graph), table.iloc[:, :3], atol=1e-6)


@pytest.mark.parametrize("classes", [(0, 2), (0, 1, 3)])
def test_the_stored_trees_answer_as_scikit_learns_do(classes):
    random = np.random.default_rng(0)
    rows = random.normal(size=(400, 5)).round(1).astype(np.float32)
    labels = np.array(classes)[
        ((rows[:, 0] > 0) * 1 + (rows[:, 1] * rows[:, 2] > 0.2)) % len(classes)
    ]
    model = HistGradientBoostingClassifier(max_depth=trees.DEPTH, max_iter=20).fit(rows, labels)
    arrays = {name: torch.tensor(one).float() for name, one in trees.as_arrays(model, 4).items()}
    ours = trees.log_probabilities(arrays, torch.tensor(rows)).exp().numpy()
    np.testing.assert_allclose(ours[:, classes], model.predict_proba(rows), atol=2e-4)


def test_scrambling_the_calibration_labels_changes_no_probability(tmp_path):
    nodes, edges = with_text()
    graph = read_graph(**save(tmp_path, nodes=nodes, edges=edges), directed=True)
    predictor, labels = fit(graph, BRIEF), graph.labels.copy()
    held_out = predictor.model.nodes.parts == Part.CALIBRATION
    assert held_out.sum() / (labels >= 0).sum() == pytest.approx(0.3, abs=0.06)
    labels[held_out] = (labels[held_out] + 1) % 3
    again = fit(scrambled := replace(graph, labels=labels), BRIEF)
    np.testing.assert_array_equal(probabilities(again, scrambled), probabilities(predictor, graph))
    assert again.report.accuracy.mean < 0.1 < 0.9 < predictor.report.accuracy.mean


def test_text_is_found_and_a_new_process_reads_new_nodes_words_and_categories(tmp_path):
    nodes, edges = with_text()
    early = edges[edges.isin(set(nodes["id"][:270])).all(axis=1)]
    predictor = fit(read_graph(**save(tmp_path, nodes=nodes[:270], edges=early)), BRIEF)
    assert predictor.report.helps["text"].low > 0.3
    predictor.save(saved := tmp_path / "a.rcp")
    nodes.loc[299, ["colour", "about"]] = "mauve", "words that nobody has seen"
    paths, out = save(tmp_path, nodes=nodes, edges=edges), tmp_path / "sets.csv"
    command = ["predict", saved, *flags(paths), "--out", out]
    subprocess.run([sys.executable, "-m", "rcp_core", *command], check=True, capture_output=True)
    got, expected = pd.read_csv(out), predictor.answer(read_graph(**paths, like=predictor), 0.1)
    assert got["set"].tolist() == expected.table["set"].tolist()
    assert got["prediction"][270:299].tolist() == [("cat", "dog", "émeu")[n % 3] for n in range(29)]


def test_words_are_weighed_as_scikit_learn_weighs_them(tmp_path):
    nodes, edges = with_text()
    paths = save(tmp_path, nodes=nodes, edges=edges)
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(nodes["about"])
    for named in (None, ["about", "colour"]):
        graph = read_graph(**paths, feature_columns=named)
        np.testing.assert_allclose(graph.text.toarray(), theirs.toarray(), atol=1e-4)
    without = read_graph(**paths, feature_columns=["colour"])
    assert without.text is None
    assert without.fingerprint == graph.plain_fingerprint != graph.fingerprint


def test_a_text_model_is_loaded_only_when_the_user_names_it(tmp_path, monkeypatch):
    loaded = []

    class Encoder:
        def __init__(self, name, trust_remote_code, model_kwargs):
            loaded.append((name, trust_remote_code, model_kwargs))

        def encode(self, texts, normalize_embeddings):
            return np.array([[text[:1] == one for one in "xyz"] for text in texts], np.float32)

    module = types.SimpleNamespace(SentenceTransformer=Encoder)
    monkeypatch.setitem(sys.modules, "sentence_transformers", module)
    paths = save(tmp_path, **dict(zip(("nodes", "edges"), with_text(), strict=True)))
    fit(read_graph(**paths, text_model="mine"), BRIEF).save(tmp_path / "a.rcp")
    predictor = load_predictor(tmp_path / "a.rcp")
    with pytest.raises(RcpError, match="give it again with --text-model"):
        read_graph(**paths, like=predictor)
    assert loaded == [("mine", False, {"use_safetensors": True})]
    graph = read_graph(**paths, like=predictor, text_model="mine")
    assert (probabilities(predictor, graph).argmax(axis=1) == np.arange(300) % 3).mean() > 0.95


@pytest.mark.parametrize("flag", [{"directed": True}, {"weight_column": "strength"}])
def test_direction_and_weights_are_suggested_and_used_only_when_asked_for(tmp_path, flag):
    """Every node has the same neighbours in kind. Only direction or weight tells its class."""
    random, count = np.random.default_rng(0), 300
    ends = random.integers(count, size=(1800, 2))
    ends = np.where(ends[:, :1] % 2, ends[:, ::-1], ends)
    ends = np.vstack([ends, ends[:60, ::-1]])
    edges = pd.DataFrame(ends, columns=["source", "target"])
    edges["strength"] = 1 + 20 * (ends % 2).all(axis=1)
    nodes = pd.DataFrame({"id": range(count), "class": np.array(["a", "b"])[np.arange(count) % 2]})
    paths = save(tmp_path, nodes=nodes, edges=edges)
    plain, flagged = (fit(read_graph(**paths, **one), BRIEF).report for one in ({}, flag))
    assert plain.accuracy.mean < 0.7 < 0.85 < flagged.accuracy.mean
    spelled = "--" + next(iter(flag)).replace("_", "-")
    assert spelled in repr(plain)
    assert spelled not in repr(flagged)


@pytest.mark.parametrize(("cell", "said"), [("-2", "'-2'"), ("heavy", "'heavy'"), ("inf", "'inf'")])
def test_a_weight_that_is_no_strength_is_refused_with_its_row(tmp_path, cell, said):
    nodes, edges = tables()
    edges = edges.assign(w="1.5")
    edges.loc[7, "w"] = cell
    with pytest.raises(RcpError, match=f"(?i)row 9.*{said}.*not negative"):
        read_graph(**save(tmp_path, nodes=nodes, edges=edges), weight_column="w")


def test_a_blank_weight_is_no_edge_and_that_is_said(tmp_path):
    nodes, edges = tables()
    edges = edges.assign(w=["", "2", "3"] * 90)
    graph = read_graph(**save(tmp_path, nodes=nodes, edges=edges), weight_column="w")
    assert "Rows that are no edge, as 'w' is 0 or blank there: 90" in graph.notes


@pytest.mark.parametrize("noise", [True, False])
def test_the_structure_is_used_and_credited_with_weak_features_or_none(noise):
    random, labels = np.random.default_rng(0), np.arange(300) % 5
    alike = sparse.coo_array((labels[:, None] == labels) & (random.random((300, 300)) < 0.1))
    graph = Graph.from_edges(
        np.column_stack(alike.coords), labels, random.normal(size=(300, 1)) if noise else None
    )
    report = fit(graph, BRIEF).report
    assert report.accuracy.mean > 0.97
    assert "The graph helped a lot" in repr(report)


@pytest.mark.parametrize(
    ("bound", "said"), [("MOST_TREE_CELLS", "trees were left out"), ("MOST_CELLS", "one plain")]
)
def test_a_member_that_is_too_large_is_left_out_and_that_is_said(
    small, monkeypatch, empty_cache, tmp_path, bound, said
):
    empty_cache()
    monkeypatch.setattr(auto_members, bound, 100)
    predictor = fit(small, BRIEF)
    assert said in repr(predictor.report)
    assert predictor.report.beats_guessing
    predictor.save(tmp_path / "a.rcp")
    monkeypatch.undo()  # the file says which members there are
    again = probabilities(load_predictor(tmp_path / "a.rcp"), small)
    np.testing.assert_array_equal(again, probabilities(predictor, small))


def test_a_predictor_with_any_array_lost_or_cut_answers_or_is_refused(tmp_path):
    paths = save(tmp_path, **dict(zip(("nodes", "edges"), with_text(90), strict=True)))
    fit(graph := read_graph(**paths), Settings(epochs=3)).save(tmp_path / "a.rcp")
    whole, refused = dict(np.load(tmp_path / "a.rcp")), 0
    names = [
        name for name in whole if name.startswith("stage") and not re.search(r"\.[1-4]\.", name)
    ]
    for name in names:
        rest = {other: array for other, array in whole.items() if other != name}
        for arrays in (rest, rest | {name: np.atleast_1d(whole[name])[1:]}):
            np.savez(tmp_path / "bad.npz", **arrays)
            try:
                assert np.isfinite(probabilities(load_predictor(tmp_path / "bad.npz"), graph)).all()
            except RcpError:
                refused += 1
    assert refused > len(names)
