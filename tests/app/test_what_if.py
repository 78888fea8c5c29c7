"""Editing one node, against the model's answer on a graph that is built anew from the edit."""

import html
import re

import numpy as np
import pytest

from rcp_core import Graph, Settings, conformal_threshold, score_matrix, train
from rcp_core.base.cache import cache_dir
from rcp_core.evaluation.resplits import draw_resplits
from tests.samples import model_table, tables

ARTICLES = {"dataset": "articles", "pane": "edit", "node": "Stonehenge"}


def answer(app):
    """The set after the edits, and each drawn class's probability after them."""
    source = html.unescape("".join(block["html"] for block in app.settle().blocks("html")))
    if "Set after your edits" not in source:
        return None
    said = source.split("Set after your edits")[1]
    members = re.findall(r"rcp-chip[^>]*>(.*?)<", said.split("</p>")[0])
    rows = re.findall(r"listitem.*?rcp-chip[^>]*>(.*?)<.*?([\d.]+)%</span> <b>", said)
    return set(members), {name: float(percent) / 100 for name, percent in rows}


def check(app, graph, run, rebuilt, node, score, alpha):
    probabilities, pool = run.model.predict(rebuilt), run.split.pool
    calibration = pool[draw_resplits(pool, 0).calibrates[0]]
    held = score_matrix(run, score, graph=graph)[calibration, graph.labels[calibration]]
    kept = score_matrix(probabilities, score, graph=rebuilt)[node] <= conformal_threshold(
        held, alpha
    )
    members, shown = answer(app)
    assert members == set(np.array(graph.class_names)[kept])
    assert len(shown) >= min(5, graph.num_classes)
    for name, value in shown.items():
        assert value == pytest.approx(probabilities[node, graph.class_names.index(name)], abs=6e-4)


def built(graph, links, features):
    labels = np.resize(graph.labels, len(links))
    return Graph.from_edges(np.argwhere(links), labels, features, class_names=graph.class_names)


@pytest.mark.parametrize(("score", "alpha"), [("thr", 0.1), ("aps", 0.03), ("daps", 0.2)])
def test_links_and_words_are_edited_and_undone(visit, articles, score, alpha):
    node, bach = map(articles.node_ids.tolist().index, ("Stonehenge", "Johann Sebastian Bach"))
    links, words = articles.adjacency.astype(bool).toarray(), articles.features.toarray()
    app, run = visit("graph", **ARTICLES, score=score, alpha=str(alpha)), train(articles)
    geography = links[node] & (articles.labels == articles.class_names.index("Geography"))
    app.widget("cut-links").set_value(f"all {geography.sum()} in Geography")
    links[node, geography] = links[geography, node] = False
    check(app, articles, run, built(articles, links, words), node, score, alpha)
    after_one = answer(app)

    app.widget("link-name").set_value("sebastian bach")
    app.settle().widget("flags").unselect("bronze").select("jazz")
    links[node, bach] = True
    words[node, [articles.vocabulary.index(one) for one in ("bronze", "jazz")]] = 0, 1
    check(app, articles, run, built(articles, links, words), node, score, alpha)
    assert answer(app.press("Undo").press("Undo").press("Undo")) == after_one
    assert answer(app.press("Reset")) is None


def test_a_new_article_is_typed_and_linked(visit, articles):
    app = visit("graph", **ARTICLES, score="rank").press("Make a new article")
    app.widget("typed-text").set_value("zzz qqq")
    assert "has none of them" in app.run().warning[0].value
    app.widget("typed-text").set_value("JAZZ, and a band!")
    app.settle().widget("link-name").set_value("Euro")
    links = np.pad(articles.adjacency.astype(bool).toarray(), (0, 1))
    links[-1, :-1] = articles.node_ids == "Euro"
    words = np.vstack([articles.features.toarray(), np.isin(articles.vocabulary, ["jazz", "band"])])
    check(app, articles, train(articles), built(articles, links, words), -1, "rank", 0.1)


def test_a_second_visitor_and_the_cache_see_nothing_of_an_edit(visit):
    first, second = (visit("graph", **ARTICLES) for _ in range(2))
    before = second.text()
    first.widget("link-class").set_value("Art")
    assert answer(first)
    files = set(cache_dir().rglob("*"))
    first.widget("link-class").set_value("Music")
    assert answer(first)
    assert second.run().text() == visit("graph", **ARTICLES).text() == before
    assert set(cache_dir().rglob("*")) == files
    assert first.link == second.link


@pytest.mark.parametrize("method", ["base", "rcp-plus"])
def test_a_value_is_edited_in_the_users_own_units(visit, method):
    nodes, edges = tables()
    app = visit("data", method=method, score="thr", epochs="20")
    app.upload("tables", nodes=nodes, edges=edges).press("Explore it")
    app.open("graph").set(node="n3", pane="edit").settle()
    assert app.widget("feature-value").value == pytest.approx(nodes["weight"][3])
    graph = app.session_state["upload"].graph
    app.widget("feature-value").set_value(7.5)
    features = graph.features.toarray()
    features[3, 0] = graph.encoder.columns["weight"].apply(np.array([7.5]))[0]
    run = train(graph, Settings(method=method, epochs=20))
    check(app, graph, run, built(graph, graph.adjacency.toarray(), features), 3, "thr", 0.1)


def test_a_users_own_output_cannot_be_edited_and_says_why(visit):
    app = visit("data").upload("model", model=model_table()[0]).press("Explore it")
    assert "not the model" in app.open("graph").set(node="n3", pane="edit").run().info[0].value
