"""What is a class and what means no label, by every route."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from rcp_core import Graph, RcpError, read_graph, read_model
from tests.reading.asking import answers
from tests.reading.writers import Garden, ogb
from tests.samples import model_table, save, tables

WORDS, NUMBERS = ("cat", "dog", "émeu"), ("0", "1", "2")


def read(folder, classes, mark="", **options):
    nodes, edges = tables(classes)
    return read_graph(
        **save(folder, nodes=nodes.replace({"class": {"": mark}}), edges=edges), **options
    )


def labels_of(graph):
    return [[*graph.class_names, ""][label] for label in graph.labels]


def written(classes, mark=""):
    return [mark if row % 10 == 9 else classes[row % len(classes)] for row in range(90)]


@pytest.mark.parametrize(
    ("classes", "mark"),
    [
        *((WORDS, mark) for mark in ("-1", "NA", "<NA>", "\\N", "TBD", "nan", "NULL", "#N/A", "?")),
        *((NUMBERS, mark) for mark in ("-1", "-1.0", "-999", "NA", "missing", "unknown", "-")),
        (("-1", "1"), "NA"),
    ],
)
def test_a_plain_mark_means_no_label_unless_it_is_called_a_class(tmp_path, classes, mark):
    graph = read(tmp_path, classes, mark)
    assert (labels_of(graph), graph.class_names) == (written(classes), classes)
    assert any(note.startswith(f"Taken to mean no label: {mark!r}") for note in graph.notes)
    assert labels_of(read(tmp_path, classes, mark, unknown="")) == written(classes, mark)
    assert labels_of(Graph.from_edges([], written(classes, mark))) == written(classes)


@pytest.mark.parametrize(
    ("classes", "mark"),
    [
        (WORDS, "missing"),
        (WORDS, "Unknown"),
        (("mild", "severe"), "none"),
        (("0", "1"), "-1"),
        (("AS", "EU"), "NA"),
        (("Ca", "K"), "Na"),
    ],
)
def test_a_mark_that_may_be_a_class_is_asked_about(tmp_path, classes, mark):
    reading = partial(read, tmp_path, classes, mark)
    no_label, a_class = answers(reading, f"holds {mark!r} for 9 of its nodes")
    assert labels_of(reading(**no_label)) == written(classes)
    assert labels_of(reading(**a_class)) == written(classes, mark)


def test_calling_one_mark_a_class_leaves_a_plain_one_unlabelled(tmp_path):
    reading = partial(read, tmp_path, ("cat", "dog", "missing"), "NA")
    no_label, a_class = answers(reading, "holds 'missing'")
    assert reading(**no_label).class_names == ("cat", "dog")
    assert reading(**a_class).class_names == ("cat", "dog", "missing")


@pytest.mark.parametrize(
    "classes",
    [("-1", "1"), ("-2", "-1", "0", "1", "2"), ("NA", *(f"A{chr(65 + n)}" for n in range(22)))],
    ids=["signs", "a scale", "Namibia beside blanks"],
)
def test_what_only_looks_like_a_mark_stays_a_class(tmp_path, classes):
    assert labels_of(read(tmp_path, classes)) == written(classes)


@pytest.mark.parametrize("mark", ["-1", "NA", "missing"])
def test_in_a_models_table_a_mark_is_a_class_only_if_it_has_a_column(tmp_path, mark):
    table, _ = model_table()
    graph = read_model(**save(tmp_path, model=table.replace({"label": {"": mark}})))
    assert labels_of(graph) == table["label"].tolist()
    table, _ = model_table(("cat", "dog", mark))
    assert labels_of(read_model(**save(tmp_path, model=table))) == table["label"].tolist()


def network(labels, **options):
    graph = nx.path_graph(len(labels))
    nx.set_node_attributes(graph, dict(enumerate(labels)), "y")
    return Graph.from_networkx(graph, "y", **options)


def pyg(labels):
    return Graph.from_pyg(Data(edge_index=torch.tensor([[0], [1]]), y=torch.tensor(labels)))


@pytest.mark.parametrize("route", [partial(Graph.from_edges, []), network, pyg])
def test_graphs_in_memory_get_the_readers_checks(route):
    with pytest.raises(RcpError, match="a number with 500 values, not a class"):
        route(np.random.default_rng(0).normal(size=500))
    with pytest.raises(RcpError, match="no more than 300 classes"):
        route(np.arange(1000) % 301)
    assert route([-0.5, 0.5, 1.5]).labels.tolist() == [0, 1, 2]
    graph = route([0.0] * 5 + [1.0, -3.0, np.nan])
    assert graph.labels.tolist() == [0] * 5 + [1, -1, -1]
    notes = "\n".join(graph.notes)
    for note in ("no label: '-3.0'", "Unlabelled nodes: 2.", "labelled nodes: 1 ('1.0')"):
        assert note in notes


@pytest.mark.parametrize("route", [partial(Graph.from_edges, []), network])
def test_a_question_in_python_names_the_keyword(route):
    labels = ["a", "b", "missing"]
    with pytest.raises(
        RcpError, match=r"unknown=\['missing'\]\. If it is a class, add unknown=\[''\]"
    ):
        route(labels)
    assert route(labels, unknown=["missing"]).labels.tolist() == [0, 1, -1]
    assert route(labels, unknown=[""]).labels.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "classes",
    [("a;b", "b;a", "c"), ("a", "b", "a|b"), ("x, y", "y,x"), ("['a']", "['b']", "['a', 'b']")],
)
def test_several_classes_for_a_node_are_refused(tmp_path, classes):
    for reading in (partial(read, tmp_path, classes), partial(Graph.from_edges, [], classes)):
        with pytest.raises(RcpError, match="Each node can have only one"):
            reading()


@pytest.mark.parametrize("classes", [("Paris, TX", "Paris, TN", "Paris"), ("1,5", "5,1")])
def test_a_comma_in_a_name_makes_no_list(tmp_path, classes):
    assert labels_of(read(tmp_path, classes)) == written(classes)


@pytest.mark.parametrize(
    ("names", "right"),
    [
        (["oak", "", "elm"], ("oak", "1", "elm")),
        (["oak", "elm", "oak"], ("oak (0)", "elm", "oak (2)")),
    ],
)
def test_an_ogb_folder_keeps_the_class_names_that_it_has(tmp_path, names, right):
    assert read_graph(ogb(Garden.random(0, 60), tmp_path / "g", names=names)).class_names == right


def test_marks_of_databases_are_blanks_among_features_too(tmp_path):
    nodes, edges = tables()
    weights = nodes["weight"].astype(object).where(nodes.index % 4 > 0, pd.NA)
    prints = {
        read_graph(
            **save(tmp_path, nodes=nodes.assign(weight=weights.fillna(mark)), edges=edges)
        ).fingerprint
        for mark in ("", "\\N", "<NA>")
    }
    assert len(prints) == 1
