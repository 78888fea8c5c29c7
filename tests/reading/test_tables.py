import gzip
import re

import numpy as np
import pandas as pd
import pytest

from rcp_core import RcpError, read_graph
from tests.samples import save, tables

NODES, EDGES = tables()


def read(folder, nodes=NODES, edges=EDGES, **columns):
    return read_graph(**save(folder, nodes=nodes, edges=edges), **columns)


def csv(frame, **details):
    return frame.to_csv(index=False, **details)


SAVED_AS = {
    "semicolons and decimal commas": lambda frame: csv(frame, sep=";", decimal=","),
    "quoted decimal commas": lambda frame: csv(frame, decimal=","),
    "tabs": lambda frame: csv(frame, sep="\t"),
    "byte-order mark": lambda frame: "\ufeff" + csv(frame),
    "CRLF": lambda frame: csv(frame, lineterminator="\r\n"),
    "empty rows": lambda frame: "\n" + csv(frame).replace("\n", "\n\n", 5) + ",\n\n",
    "title": lambda frame: "My data, spring\n\n" + csv(frame),
    "padded title": lambda frame: "My data" + "," * (frame.shape[1] - 1) + "\n" + csv(frame),
    "comments": lambda frame: "# made by a script\n# 2 parts\n" + csv(frame),
    "padded headers": lambda frame: csv(frame.rename(columns=lambda name: f" {name.upper()} ")),
    "space after commas": lambda frame: csv(frame).replace(",", ", "),
    "no header": lambda frame: csv(frame, header=False),
    "an index column": lambda frame: frame.to_csv(),
    "a Markdown fence": lambda frame: f"```csv\n{csv(frame)}```\n",
    "negatives in brackets": lambda frame: re.sub(r"-([\d.]+)", r"(\1)", csv(frame)),
    "a minus at the end": lambda frame: re.sub(r"-([\d.]+)", r"\1-", csv(frame)),
    "full-width signs": lambda frame: csv(frame).replace(".", "．").replace("-", "－"),
    "no last newline": lambda frame: csv(frame).removesuffix("\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it_gives_the_clean_graph(tmp_path, form):
    clean, graph = read(tmp_path), read(tmp_path, *map(SAVED_AS[form], (NODES, EDGES)))
    assert graph.fingerprint == clean.fingerprint
    assert graph.class_names == ("cat", "dog", "émeu")
    assert graph.node_ids.tolist() == NODES["id"].tolist()


def test_a_worked_example_with_every_clean_up_counted(tmp_path):
    nodes = "name,age,class\n007,30,NA\n7,,None\nx,50,\ny,40,NA\n"
    edges = "from,to,weight\n007,7,1\n7,007,2\n007,7,1\nx,x,1\nx,ghost,1\ny,x,5\n"
    graph = read(tmp_path, nodes, edges, unknown="")
    assert graph.node_ids.tolist() == ["007", "7", "x", "y"]
    assert (graph.class_names, graph.labels.tolist()) == (("NA", "None"), [0, 1, -1, 0])
    assert np.argwhere(np.triu(graph.adjacency.toarray())).tolist() == [[0, 1], [2, 3]]
    assert np.sign(graph.features.toarray()[:, 0]).tolist() == [-1, 0, 1, 0]
    for note in (
        "Self-loops dropped: 1",
        "edges merged: 2",
        "unknown or blank nodes dropped: 1, such as 'ghost'",
        "columns ignored: 'weight'",
        "Direction ignored",
        "as no category: 1",
        "Unlabelled nodes: 1",
        "labelled nodes: 2 ('NA', 'None')",
    ):
        assert note in "\n".join(graph.notes)


def test_row_order_does_not_change_which_node_gets_what(tmp_path):
    order = np.random.default_rng(0).permutation(len(NODES))
    clean, mixed = read(tmp_path), read(tmp_path, NODES.iloc[order], EDGES[::-1])
    np.testing.assert_array_equal(mixed.labels, clean.labels[order])
    np.testing.assert_allclose(mixed.features.toarray(), clean.features.toarray()[order], atol=1e-6)
    assert (mixed.adjacency != clean.adjacency[order][:, order]).nnz == 0


def test_ids_and_ends_are_chosen_by_the_values_that_match(tmp_path):
    nodes = NODES.rename(columns={"id": "key"}).assign(id=np.arange(len(NODES)))
    edges = EDGES.set_axis(["a", "b"], axis=1).assign(id=np.arange(len(EDGES)))[["id", "a", "b"]]
    assert read(tmp_path, nodes, edges).fingerprint == read(tmp_path).fingerprint


def test_ids_free_text_and_copies_of_the_class_are_no_features(tmp_path):
    numbers = np.arange(len(NODES))
    more = NODES.assign(user_id=numbers * 7, bio=[f"a {n}" for n in numbers], code=numbers % 3)
    graph = read(tmp_path, more)
    assert graph.fingerprint == read(tmp_path).fingerprint
    assert "Not a feature, as it copies the class: 'code'" in graph.notes
    assert any("flatters" in note for note in read(tmp_path, more, feature_columns=["code"]).notes)
    with pytest.raises(RcpError, match="'bio' cannot be a feature: it is free text"):
        read(tmp_path, more, feature_columns=["bio"])


def test_without_features_the_adjacency_stands_in(tmp_path):
    graph = read(tmp_path, feature_columns=[])
    expected = graph.adjacency.toarray() + np.eye(len(NODES))
    np.testing.assert_array_equal(graph.features.toarray(), expected)


def test_an_unclear_class_lists_the_candidates_and_the_flag(tmp_path):
    nodes = NODES.rename(columns={"class": "animal"})
    with pytest.raises(RcpError, match=r"'colour', 'animal'. Name it with --label-column"):
        read(tmp_path, nodes)
    assert read(tmp_path, nodes, label_column=" Animal").num_classes == 3


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("", "is empty"),
        ("id,class\n", "no row beneath"),
        (csv(NODES)[:-12], "cut off"),
        ("<html><body>Not found</body></html>", "not a table"),
        (csv(NODES["id"]), "one column only"),
        (csv(pd.concat([NODES, NODES[3:4]])), "duplicate id 'n3' in column 'id', in rows 5 and 92"),
        (csv(NODES.assign(**{"class": "cat"})), "one class only"),
        (csv(NODES.assign(**{"class": ""})), "has no labels"),
        (csv(NODES.replace({NODES["weight"][4]: np.inf})), "row 6, column 'weight' is infinite"),
        (csv(NODES.assign(id="x" + NODES["id"])), "seems to hold the ids"),
        (csv(NODES).replace("n5,", "n5,one,more,"), "row 7 has more cells"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_gets_a_message_that_names_the_cause(tmp_path, nodes, message):
    with pytest.raises(RcpError, match=message):
        read(tmp_path, nodes)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("nodes.csv", csv(NODES).encode("latin-1"), "not UTF-8"),
        ("nodes.csv.gz", gzip.compress(csv(NODES).encode())[:-20], "may be cut off"),
        ("nodes.xlsx", csv(NODES).encode(), "cannot be read as Excel"),
        ("nodes.parquet", NODES.to_parquet()[:-50], "cannot be read as Parquet"),
        ("nodes.pkl", b"anything", "is a pickle"),
        ("nodes.pt", b"anything", "is a pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_what_it_should_be(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RcpError, match=message):
        read_graph(nodes=tmp_path / name, **save(tmp_path, edges=EDGES))


def test_a_category_is_the_same_in_any_case(tmp_path):
    typed = NODES.assign(
        colour=[text.upper() if n % 3 else text for n, text in enumerate(NODES["colour"])]
    )
    assert (read(tmp_path, typed).features != read(tmp_path).features).nnz == 0


@pytest.mark.parametrize("twin", ["Cat", "e\u0301meu"])
def test_classes_that_look_alike_are_pointed_out(tmp_path, twin):
    graph = read(tmp_path, NODES.assign(**{"class": [twin, *NODES["class"][1:]]}))
    assert graph.num_classes == 4
    assert any("spelled alike: 2" in note for note in graph.notes)


def test_a_row_of_totals_is_pointed_out(tmp_path):
    assert (
        "Nodes without an edge: 1 ('Total')" in read(tmp_path, csv(NODES) + "Total,87.5,,\n").notes
    )


def test_reading_reports_its_progress_through_both_files(tmp_path, monkeypatch):
    monkeypatch.setattr("rcp_core.io.reading.tables.ROWS_AT_ONCE", 20)
    heard = {}
    read(tmp_path, csv(NODES), progress=heard.__setitem__)
    assert {f"reading the nodes: row 20 of {len(NODES) + 1}", "building the graph"} <= heard.keys()
    assert any(activity.startswith("reading the edges") for activity in heard)
    assert [0, *heard.values(), 1] == sorted([0, *heard.values(), 1])
