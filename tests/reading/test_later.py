"""At `predict`, every column, id and class is read the way that the fit read it."""

import numpy as np
import pandas as pd
import pytest

from rcp_core import Graph, RcpError, Settings, fit, load_predictor, read_graph, read_model
from rcp_core.cli import main
from rcp_core.data.split import Part
from tests.reading.asking import answers
from tests.reading.writers import Garden, ogb, workbook
from tests.samples import model_table, save, tables

ROWS = np.arange(150)
NODES, EDGES = tables(("0", "1", "2"), 150, list(map(str, ROWS)))
QUICK = Settings(method="base", epochs=2, width=4)


def read(folder, nodes=NODES, edges=EDGES, **options):
    return read_graph(**save(folder, nodes=nodes, edges=edges), **options)


def saved(folder, graph, settings=QUICK):
    fit(graph, settings).save(folder / "p.rcp")
    return load_predictor(folder / "p.rcp")


@pytest.fixture(params=[True, False], ids=["like", "alone"])
def later(request, tmp_path):
    """Read a later graph, with the predictor's help or without, and prepare it."""

    def prepared(predictor, *tables, **options):
        like = predictor if request.param else None
        return predictor.prepare(read(tmp_path, *tables, like=like, **options))

    return prepared


def assert_as_fitted(prepared, predictor, graph):
    """The model is given what it was given at the fit."""
    back = prepared.back
    np.testing.assert_array_equal(
        prepared.ordered.features[back].toarray(), graph.features.toarray()
    )
    np.testing.assert_array_equal(prepared.ordered.node_ids[back], graph.node_ids)
    np.testing.assert_array_equal(prepared.current_labels, graph.labels)
    np.testing.assert_array_equal(prepared.parts, predictor.model.nodes.parts)
    assert prepared.warnings == []


GIRTHS = 900 + 37 * ROWS % 3001


@pytest.mark.parametrize("others", [["weight"], []], ids=["beside decimals", "alone"])
@pytest.mark.parametrize(("thousands", "form"), [(".", {"sep": ";", "decimal": ","}), (",", {})])
def test_thousands_are_read_by_the_size_of_the_fits_numbers(
    tmp_path, later, thousands, form, others
):
    nodes = NODES[["id", "class", *others]]
    predictor = saved(tmp_path, graph := read(tmp_path, nodes.assign(girth=GIRTHS)))
    grouped = nodes.assign(girth=[f"{one:,}".replace(",", thousands) for one in GIRTHS])
    assert_as_fitted(later(predictor, grouped.to_csv(index=False, **form)), predictor, graph)


@pytest.mark.parametrize("zeros", [0, 100])
def test_three_decimals_stay_decimals(tmp_path, later, zeros):
    lengths = np.where(zeros > ROWS, 0, np.geomspace(1, 999, 150) ** 0.9)
    lengths[zeros:-2] = 1 + ROWS[zeros:-2] / 100
    nodes = NODES[["id", "class"]].assign(length=[f"{one:.3f}" if one else "0" for one in lengths])
    predictor = saved(tmp_path, graph := read(tmp_path, nodes))
    assert_as_fitted(later(predictor, nodes), predictor, graph)
    commas = nodes.assign(length=nodes["length"].str.replace(".", ","))
    assert_as_fitted(later(predictor, commas), predictor, graph)


@pytest.mark.parametrize(
    ("column", "value", "why"),
    [
        ("weight", "", "is blank in every row"),
        ("weight", "NA", "is blank in every row"),
        ("colour", "", "is blank in every row"),
        ("colour", "rot", "has none of the fit's categories"),
    ],
)
def test_a_column_with_nothing_in_it_is_refused(tmp_path, later, column, value, why):
    predictor = saved(tmp_path, read(tmp_path))
    with pytest.raises(RcpError, match=f"needs the column {column!r}, which in nodes.csv {why}"):
        later(predictor, NODES.assign(**{column: value}))


def classed(names):
    return NODES.replace({"class": dict(zip(("0", "1", "2", ""), names, strict=False))})


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (("0.0", "1.0", "2.0"), ("0", "1", "2")),
        (("0", "1", "2"), ("0.0", "1.0", "2.0")),
        (("False", "True", "maybe"), ("FALSE", "TRUE", "Maybe")),
        (("01", "02", "03"), ("1", "2", "3", "-1")),
    ],
)
def test_a_class_in_another_spelling_is_the_fits(tmp_path, later, then, now):
    predictor = saved(tmp_path, graph := read(tmp_path, classed(then)))
    assert_as_fitted(later(predictor, classed(now)), predictor, graph)


def test_fresh_labels_in_another_spelling_calibrate(tmp_path):
    floats = classed(("0.0", "1.0", "2.0"))
    predictor = saved(tmp_path, read(tmp_path, floats.assign(**{"class": floats["class"][:90]})))
    sets, right = (
        predictor.predict(read(tmp_path, nodes, like=predictor), calibrate_on="new")
        for nodes in (NODES, floats)
    )
    pd.testing.assert_frame_equal(sets, right)
    assert "Calibrated on 54 labels that the fit never saw" in sets.attrs["caveat"]


def test_a_column_that_is_newly_blank_in_the_nodes_to_predict_is_an_alarm(tmp_path):
    nodes = NODES.assign(**{"class": NODES["class"][:110]}).fillna("")
    predictor, is_labelled = saved(tmp_path, read(tmp_path, nodes)), nodes["class"] != ""
    blanked = nodes.assign(weight=nodes["weight"].where(is_labelled))
    with pytest.warns(UserWarning, match="'weight'"):
        facts = predictor.predict(read(tmp_path, blanked, like=predictor)).attrs
    assert facts["shift_alarm"]
    assert facts["caveat"].count("No guarantee") == 1
    said = "Column 'weight' is blank in 51 of the rows, and was in none at the fit."
    assert facts["warnings"][0] == said


def test_a_mark_that_was_a_class_at_the_fit_is_one_later(tmp_path, later):
    nodes = classed(("NA", "oak", "pine"))
    predictor = saved(tmp_path, graph := read(tmp_path, nodes, unknown=""))
    del predictor.read_with["unknown"]  # it was once a class with no flag
    assert_as_fitted(later(predictor, nodes), predictor, graph)


def test_what_meant_no_label_at_the_fit_means_it_later(tmp_path, later):
    nodes = classed(("elm", "oak", "pine", "to do"))
    predictor = saved(tmp_path, graph := read(tmp_path, nodes, unknown="to do"))
    assert_as_fitted(later(predictor, nodes), predictor, graph)


@pytest.mark.parametrize("like", [True, False])
def test_classes_fitted_as_numbers_are_found_under_their_titles(tmp_path, like):
    garden = Garden.random(0, 150)
    predictor = saved(tmp_path, graph := read_graph(ogb(garden, tmp_path / "a")))
    titled = read_graph(
        ogb(garden, tmp_path / "b", names=["oak", "", "elm"]), like=predictor if like else None
    )
    assert_as_fitted(predictor.prepare(titled), predictor, graph)


def spelled(form):
    def ids(cells):
        return cells.map(lambda cell: form.format(int(cell)))

    return NODES.assign(id=ids(NODES["id"])), EDGES.apply(ids)


@pytest.mark.parametrize("features", [None, []], ids=["features", "none"])
@pytest.mark.parametrize(("then", "now"), [("{}", "{}.0"), ("{}.0", "{}")])
def test_an_id_written_as_a_float_finds_its_node(tmp_path, later, then, now, features):
    predictor = saved(tmp_path, graph := read(tmp_path, *spelled(then), feature_columns=features))
    assert_as_fitted(later(predictor, *spelled(now)), predictor, graph)


@pytest.mark.parametrize(
    ("then", "now", "count"), [("{:03}", "{}", 100), ("{}", "{:03}", 100), ("t{}", "T{}", 150)]
)
def test_ids_that_are_only_alike_are_asked_about(tmp_path, later, then, now, count):
    predictor = saved(tmp_path, graph := read(tmp_path, *spelled(then)))
    doubt = f"node {now.format(0)!r} of nodes.csv the fit's {then.format(0)!r}. {count} of"
    same, different = answers(lambda: later(predictor, *spelled(now)), doubt)
    assert_as_fitted(later(predictor, *spelled(now), **same), predictor, graph)
    assert (later(predictor, *spelled(now), **different).parts == Part.NEW).sum() == count


def test_a_new_id_beside_its_look_alike_is_a_new_node(tmp_path, later):
    predictor = saved(tmp_path, read(tmp_path))
    prepared = later(predictor, pd.concat([NODES, NODES[7:8].assign(id="007")]))
    assert prepared.labelled.node_ids[prepared.parts == Part.NEW].tolist() == ["007"]


def test_graphs_from_arrays_are_matched_in_the_same_way(tmp_path):
    def built(kind, ids):
        return Graph.from_edges(
            EDGES.astype(int), (ROWS % 3).astype(kind), np.eye(150), node_ids=ids
        )

    predictor = saved(tmp_path, graph := built(float, ROWS))
    assert_as_fitted(predictor.prepare(built(int, ROWS.astype(float))), predictor, graph)
    with pytest.raises(RcpError, match="Spell the old nodes' ids as at the fit"):
        predictor.prepare(built(int, [f"{row:03}" for row in ROWS]))


@pytest.mark.parametrize("first", ["csv", "xlsx"])
def test_a_date_from_excel_is_the_same_category(tmp_path, first):
    nodes = NODES.assign(born=pd.to_datetime([f"2024-{1 + row % 7:02}-01" for row in ROWS]))
    files = save(tmp_path, csv=nodes, edges=EDGES) | {
        "xlsx": workbook(tmp_path / "a.xlsx", a=nodes)
    }
    edges, then = files.pop("edges"), files.pop(first)
    predictor = saved(tmp_path, graph := read_graph(nodes=then, edges=edges))
    now = read_graph(nodes=files.popitem()[1], edges=edges, like=predictor)
    assert "born" in predictor.encoder.columns
    assert_as_fitted(predictor.prepare(now), predictor, graph)


def test_a_predictor_remembers_the_answers_of_its_fit(tmp_path):
    edges = EDGES.assign(knows=np.arange(450) % 2)
    predictor = saved(tmp_path, graph := read(tmp_path, edges=edges, weight_column="knows"))
    assert (read(tmp_path, edges=edges, like=predictor).adjacency != graph.adjacency).nnz == 0

    table = model_table(("0", "1", "2"))[0]
    swapped = table.rename(columns={"0": "1", "1": "0"})
    fitted = read_model(**save(tmp_path, model=swapped), class_names=["0", "1", "2"])
    predictor = saved(tmp_path, fitted, None)
    now = read_model(**save(tmp_path, model=swapped.iloc[:, ::-1]), like=predictor)
    np.testing.assert_allclose(predictor.prepare(now).labelled.own_output, table[["0", "1", "2"]])


def test_predict_runs_on_the_device_that_it_is_given(tmp_path, monkeypatch, capsys):
    saved(tmp_path, read(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    command = ["predict", "p.rcp", "--nodes", "nodes.csv", "--edges", "edges.csv", "--device"]
    assert [main([*command, device]) for device in ("cpu", "cuda")] == [0, 2]
    assert "finds no GPU here" in capsys.readouterr().err
