"""A number to predict, and a user's predictions of it, as users really write them."""

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from rcp_core import Graph, RcpError, fit, read_graph, read_model
from rcp_core.base.questions import Question
from tests.regression.worlds import quick, street, tables

HOUSES, EDGES = tables(60)
PRICES = (HOUSES["price"] * 1000).round(2)


def with_cell(text, prices=PRICES):
    return HOUSES.assign(price=prices.astype(str).mask(HOUSES.index == 4, text))


@pytest.mark.parametrize(
    ("spell", "separator"),
    [
        ("${:,.2f}".format, ","),
        (lambda price: f"{price:,.2f} €".translate(str.maketrans(",.", ".,")), ";"),
        (" {:.8e} ".format, "\t"),
    ],
)
def test_a_spreadsheets_formats_give_the_same_values(spell, separator, tmp_path):
    HOUSES.assign(price=PRICES.map(spell)).to_csv(tmp_path / "n.csv", sep=separator, index=False)
    graph = read_graph(nodes=tmp_path / "n.csv", edges=EDGES, value_column=" PRICE")
    np.testing.assert_allclose(graph.values, PRICES)


@pytest.mark.parametrize("mark", ["", "NA", "#N/A", "unknown", "-"])
def test_a_mark_means_no_value(mark):
    np.testing.assert_array_equal(street(with_cell(mark)).values, PRICES.mask(HOUSES.index == 4))


@pytest.mark.parametrize(
    ("cell", "words"),
    [("about 90", "'about 90' is not a number"), ("inf", "infinite"), ("-1e40", "too large")],
)
def test_a_cell_that_is_no_finite_number_is_named(cell, words):
    with pytest.raises(RcpError, match=f"row 5, column 'price': .*{words}"):
        street(with_cell(cell))
    assert np.isnan(street(with_cell(cell), unknown=cell).values[4])


def test_a_row_of_totals_is_no_node():
    total = pd.DataFrame([{"id": "Total", "price": HOUSES["price"].sum().round()}])
    with pytest.raises(RcpError, match="row 61, column 'price' is the sum of the rows above"):
        read_graph(nodes=pd.concat([HOUSES, total]), edges=EDGES, value_column="price")
    assert street(HOUSES.assign(price=[5] + [0] * 58 + [5])).values[-1] == 5


def test_a_code_far_from_the_other_values_is_asked_about():
    with pytest.raises(Question, match="holds -999 for 1 of its nodes") as asked:
        street(with_cell("-999"))
    blank, kept = (
        street(with_cell("-999"), **one).values[4] for one in asked.value.answers.values()
    )
    assert (np.isnan(blank), kept) == (True, -999)
    assert street(with_cell("-1", HOUSES["price"] - 110)).values[4] == -1


def test_a_constant_or_an_empty_target_is_refused():
    for price, words in ((5, "is 5 wherever it is given"), (np.nan, "has no values")):
        with pytest.raises(RcpError, match=words):
            street(HOUSES.assign(price=price))
    with pytest.raises(RcpError, match="must be finite"):
        Graph.from_edges([(0, 1)], values=[1, np.inf])
    with pytest.raises(RcpError, match="not both"):
        street(HOUSES, label_column="side")


@pytest.mark.parametrize("named", [{}, {"label_column": "target"}])
def test_a_class_column_that_measures_something_gets_a_question(named):
    nodes = HOUSES.rename(columns={"price": "target"})
    with pytest.raises(Question, match=r"a number with 60 values.*--value-column target") as asked:
        read_graph(nodes=nodes, edges=EDGES, **named)
    (answer,) = asked.value.answers.values()
    np.testing.assert_array_equal(
        read_graph(nodes=nodes, edges=EDGES, **named | answer).values, HOUSES["price"]
    )


def test_a_copy_of_the_target_or_an_earlier_prediction_is_no_feature():
    graph = street(HOUSES.assign(log_price=np.log(PRICES), predicted=PRICES.round(-4)))
    assert list(graph.encoder.columns) == ["area", "side"]
    assert "Not a feature, as it copies the number to predict: 'log_price'" in graph.notes


def test_an_arrays_negative_whole_numbers_are_values():
    degrees = np.arange(60) * 7 % 41 - 20
    edges = torch.tensor([[*range(59)], [*range(1, 60)]])
    data = Data(
        x=torch.tensor(HOUSES[["area"]].to_numpy()), edge_index=edges, y=torch.tensor(degrees)
    )
    graph = read_graph(data, value_column="y")
    np.testing.assert_array_equal(graph.values, degrees)
    np.testing.assert_array_equal(fit(graph, quick("base")).predict(data, 0.3)["value"], degrees)
    own = read_model(degrees + 0.5, labels=degrees, value_column="labels")
    np.testing.assert_array_equal(own.values, degrees)


@pytest.mark.parametrize(
    "names",
    [
        ("y_pred", "y_lower", "y_upper"),
        ("Median", "q05", "q95"),
        ("0.5", "0.025", "0.975"),
        ("fit", "lwr", "upr"),
    ],
)
def test_a_models_columns_are_found_by_their_names_and_crossing_quantiles_change_places(names):
    low, high = PRICES - 5, PRICES + 9
    low[3], high[3] = high[3], low[3]
    middle, lower, upper = names
    rows = pd.DataFrame(
        {upper: high, "age": HOUSES["area"], middle: PRICES + 1, lower: low, "y": PRICES}
    )
    graph = read_model(rows, value_column="y")
    assert "Rows whose low quantile is above the high one, now swapped: 1" in graph.notes
    table = fit(graph).predict(graph)  # every score is −5
    np.testing.assert_allclose(
        table[["prediction", "low", "high"]].sub(PRICES, axis=0), [[1, 0, 4]] * 60, atol=1e-6
    )


def test_a_models_unclear_columns_are_asked_about_and_a_predictor_remembers_them():
    rows = pd.DataFrame({"a": PRICES + 2, "b": PRICES + 7, "y": PRICES})
    with pytest.raises(RcpError, match=r"Which columns .* --prediction-columns"):
        read_model(rows, value_column="y")
    predictor = fit(read_model(rows, value_column="y", prediction_columns=["b"]))
    table = predictor.predict(read_model(rows.drop(columns="y"), like=predictor))
    np.testing.assert_allclose(table["high"] - table["low"], 14)
    with pytest.raises(RcpError, match="row 2, column 'b' is blank"):
        read_model(rows.assign(b=rows["b"].mask(rows.index == 1)), like=predictor)
