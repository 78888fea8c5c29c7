"""The same graph, as less usual programs lay it out."""

import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from rcp_core import RcpError, read_graph
from rcp_core.predict.groupings import groups_of
from tests.reading.asking import answers
from tests.reading.writers import put, workbook
from tests.samples import save, tables

NODES, EDGES = tables()
NODES = NODES.drop(columns="colour")
ROWS = np.arange(90)
DAYS = pd.Timestamp("2023-01-05") + pd.to_timedelta(
    np.random.default_rng(0).permutation(90) * 8, "D"
)


def read(folder, nodes=NODES, edges=EDGES, **options):
    return read_graph(**save(folder, nodes=nodes, edges=edges), **options)


def gexf(folder, values):
    nodes = "".join(
        f'<node id="{name}" {further}><attvalues>{inside}</attvalues></node>'
        for name, weight, kind in NODES.to_numpy()
        for further, inside in [values(int(name[1:]), weight, kind)]
    )
    edges = "".join(f'<edge source="{one}" target="{other}"/>' for one, other in EDGES.to_numpy())
    return put(
        folder / "a.gexf",
        '<gexf xmlns="http://gexf.net/1.3"><graph><attributes class="node"><attribute id="w" '
        'title="weight" type="float"/><attribute id="c" title="class" type="string"/></attributes>'
        f"<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>",
    )


@pytest.mark.parametrize(
    "form",
    [
        '<attvalue for="w" value="{}"/><attvalue for="c" value="{}" start="2000"/>',
        '<attvalue id="0" value="{}"/><attvalue id="1" value="{}"/>',
    ],
    ids=["with a time", "by position"],
)
def test_gexf_values(tmp_path, form):
    path = gexf(tmp_path, lambda _, weight, kind: ("", form.format(weight, kind)))
    assert read_graph(path).fingerprint == read(tmp_path).fingerprint


def test_a_gexf_class_that_changes_with_time_is_asked_about(tmp_path):
    form = '<attvalue for="c" value="{}" start="10"/><attvalue for="c" value="{}" start="9"/>'
    path = gexf(tmp_path, lambda row, _, kind: ("", form.format(kind, "ab"[row % 2])))
    answers(lambda: read_graph(path), r"could be 'class \(first\)', 'class \(last\)'")
    assert read_graph(path, label_column="class (first)").labels.tolist() == [0, 1] * 45
    last = read_graph(path, label_column="class (last)")
    np.testing.assert_array_equal(last.labels, read(tmp_path).labels)


def test_a_start_time_is_never_the_class_unasked(tmp_path):
    path = gexf(tmp_path, lambda row, *_: (f'start="{2000 + row % 4}"', ""))
    with pytest.raises(RcpError, match="'start', but that seems to be a time"):
        read_graph(path)
    assert read_graph(path, label_column="start").num_classes == 4


@pytest.mark.parametrize("first", [["node1", "node2"], ["id1", "id2"], ["source", "end"]])
def test_ids_that_are_usual_headers(tmp_path, first):
    ids = [*first, *(f"{first[0].rstrip('1')}{row + 1}" for row in ROWS[2:])]
    nodes, edges = tables(("0", "1", "2"), ids=ids)
    nodes = nodes[["id", "class"]]
    right = read(tmp_path, *tables(("0", "1", "2")), feature_columns=[]).fingerprint
    graph = read(tmp_path, nodes.set_axis(["name", "group"], axis=1), edges)
    assert (graph.node_ids.tolist(), graph.fingerprint) == (ids, right)


@pytest.mark.parametrize("index", [True, False])
def test_a_matrix_whose_names_are_usual_headers(tmp_path, index):
    nodes, edges = tables(ids=[f"node{row + 1}" for row in ROWS])
    right = read(tmp_path, nodes, edges)
    matrix = pd.DataFrame(right.adjacency.toarray().astype(int), right.node_ids, right.node_ids)
    assert read(tmp_path, nodes, matrix.to_csv(index=index)).fingerprint == right.fingerprint


VALUES = dict(zip(NODES["id"], NODES.drop(columns="id").to_dict("records"), strict=True))
LINKS, PAIRS = EDGES.to_dict("records"), EDGES.to_numpy().tolist()


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ([{"key": key, "attributes": one} for key, one in VALUES.items()], LINKS),
        (
            [{"key": key, "attributes": one | {"name": f"{key}!"}} for key, one in VALUES.items()],
            LINKS,
        ),
        ([{"key": key, **one} for key, one in VALUES.items()], PAIRS),
        ([{"id": key, "data": one} for key, one in VALUES.items()], [[*one, 2.5] for one in PAIRS]),
        (VALUES, PAIRS),
    ],
    ids=["nested", "nested with a name", "pairs", "weighted pairs", "by id"],
)
def test_json_layouts(tmp_path, nodes, edges):
    graph = read_graph(put(tmp_path / "a.json", json.dumps({"nodes": nodes, "edges": edges})))
    assert (graph.fingerprint, graph.node_ids.tolist()) == (
        read(tmp_path).fingerprint,
        list(VALUES),
    )


def test_the_sheets_with_the_usual_titles_are_taken_among_others(tmp_path):
    edges, nodes = (
        EDGES.set_axis(["Vertex 1", "Vertex 2"], axis=1),
        NODES.rename(columns={"id": "Vertex"}),
    )
    groups = pd.DataFrame({"Group": [f"G{row % 4}" for row in ROWS], "Vertex": NODES["id"]})
    sheets = {
        "Dated Edges": edges[:99],
        "Edges": edges,
        "Group Vertices": groups,
        "Vertices": nodes,
    }
    assert (
        read_graph(workbook(tmp_path / "a.xlsx", **sheets)).fingerprint
        == read(tmp_path).fingerprint
    )


def test_one_table_may_hold_both_nodes_and_edges(tmp_path):
    edges = EDGES.set_axis(["_start", "_end"], axis=1).assign(_type="NEAR")
    both = pd.concat([NODES.rename(columns={"id": "_id"}).assign(_labels=":Pet"), edges])
    path = put(tmp_path / "all.csv", both.to_csv(index=False, quoting=csv.QUOTE_ALL))
    assert read_graph(nodes=path, edges=path).fingerprint == read(tmp_path).fingerprint


@pytest.mark.parametrize(
    "form", ["%d%m%Y", "%m%d%Y", "%m%Y", "%d%m%y", "%d.%m.%Y", "{0.year}.{0.month}"]
)
def test_times_whose_order_would_be_wrong_are_refused(tmp_path, form):
    texts = [day.strftime(form.format(day)).lstrip("0") for day in DAYS]
    with pytest.raises(RcpError, match=r"row \d+, column 'born'.* Write dates as 2024-03-31"):
        read(tmp_path, NODES.assign(born=texts), time_column="born")


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("%Y%m%d", "D"),
        ("%Y-%m-%d", "D"),
        ("%Y%m", "M"),
        ("%Y.%m", "M"),
        ("%Y-%m", "M"),
        ("%Y", "Y"),
    ],
)
def test_times_that_start_with_the_year_are_in_order(tmp_path, form, unit):
    graph = read(tmp_path, NODES.assign(born=DAYS.strftime(form)), time_column="born")
    assert pd.Series(graph.times).rank().equals(pd.Series(DAYS.to_period(unit).asi8).rank())


def test_dates_are_called_dates_and_are_grouped_in_fifths(tmp_path):
    graph = read(tmp_path, NODES.assign(born=DAYS.strftime("%Y-%m-%d")))
    assert any("it is a date" in note and "(--time-column): 'born'" in note for note in graph.notes)
    groups, names = groups_of(graph, graph.labels, "born")
    assert names[0] == "from 2023-01-05"
    assert (np.diff(groups[DAYS.argsort()]) >= 0).all()
    assert np.bincount(groups) == pytest.approx([18] * 5, abs=1)


@pytest.mark.parametrize(("sign", "thousands", "separator"), [(",", ".", ";"), (".", ",", ",")])
def test_other_columns_tell_what_a_separator_in_a_number_means(
    tmp_path, sign, thousands, separator
):
    girths = 700 + 37 * ROWS % 901
    nodes = NODES.assign(girth=[f"{one:,}".replace(",", thousands) for one in girths])
    graph = read(tmp_path, nodes.to_csv(index=False, sep=separator, decimal=sign))
    assert graph.fingerprint == read(tmp_path, NODES.assign(girth=girths)).fingerprint


@pytest.mark.parametrize("space", ["\xa0", "\u2009", "\u202f"], ids=ascii)
@pytest.mark.parametrize("fraction", ["", ",5"])
def test_a_no_break_space_groups_thousands_and_makes_no_vector(tmp_path, space, fraction):
    girths = 1100 + 37 * ROWS % 899
    nodes = NODES.assign(girth=[f"{one:_}{fraction}".replace("_", space) for one in girths])
    graph = read(tmp_path, nodes.to_csv(index=False, sep=";", decimal=","))
    right = read(tmp_path, NODES.assign(girth=girths + 0.5 * bool(fraction)))
    assert graph.fingerprint == right.fingerprint


def test_a_long_cell_is_read_and_the_limit_of_the_process_stays(tmp_path):
    nodes = NODES.assign(text=["word " * 40_000, *map("text {}".format, ROWS[1:])])
    files = {name: str(path) for name, path in save(tmp_path, nodes=nodes, edges=EDGES).items()}
    code = (
        "import csv; limit = csv.field_size_limit(); import rcp_core; "
        f"print(rcp_core.read_graph(**{files}).num_nodes, csv.field_size_limit() - limit)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["90", "0"]
