"""Fitting, predicting and measuring intervals. The promises are checked on withheld values."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rcp_core import (
    Graph,
    RcpError,
    Settings,
    compare,
    evaluate,
    explore,
    fit,
    load_graph,
    load_predictor,
    read_graph,
    read_model,
    train,
)
from rcp_core.cli import main
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.diagnosis.groups import Grouped, by_column
from rcp_core.evaluation.measured_sets import PLAIN_SETS, SetMaker
from rcp_core.evaluation.measuring import Evaluation
from tests.regression.worlds import covered, quick, street, tables

METHODS = ["base", "cf-gnn", "auto"]
ENDS = ["prediction", "low", "high"]


def predicted(graph, method="auto", alpha=0.1, **policy):
    return fit(graph, quick(method)).predict(graph, alpha, **policy)


def own_model(nodes=4000, seed=0):
    """A model that knows the mean, and not that one of two groups has three times the noise."""
    random = np.random.default_rng(seed)
    mean, group = random.normal(size=nodes), random.choice(["calm", "wild"], nodes)
    truth = mean + np.where(group == "wild", 3, 1) * random.normal(size=nodes)
    return pd.DataFrame({"id": np.arange(nodes), "prediction": mean, "group": group, "y": truth})


@pytest.mark.parametrize("method", METHODS)
def test_withheld_values_are_covered_and_the_saved_predictor_gives_the_same(method, tmp_path):
    houses = tables(2400)[0]
    is_hidden = np.random.default_rng(2).random(2400) < 0.4
    graph = street(houses.assign(price=houses["price"].mask(is_hidden)))
    predictor = fit(graph, quick(method))
    table = predictor.predict(graph, 0.2)
    assert table.columns.tolist() == ["node", "part", "value", *ENDS]
    assert table["value"].isna().tolist() == is_hidden.tolist()
    assert covered(table, houses["price"])[is_hidden].mean() == pytest.approx(0.8, abs=0.06)
    blind = np.ptp(houses["price"].quantile([0.1, 0.9]))  # only auto reads the neighbours' prices
    assert (table["high"] - table["low"]).mean() < (0.4 if method == "auto" else 1.1) * blind

    predictor.save(tmp_path / "a.rcp")
    again = load_predictor(tmp_path / "a.rcp")
    shuffled = street(houses.drop(columns="price").sample(frac=1, random_state=0), like=again)
    later = again.predict(shuffled, 0.2).set_index("node").loc[table["node"]].reset_index()
    pd.testing.assert_frame_equal(later, table)


def test_auto_is_the_default_and_is_wider_where_the_noise_is():
    houses, graph = tables()[0], street()
    predictor = fit(graph)
    table = predictor.predict(graph)
    widths = table["high"] - table["low"]
    assert repr(predictor) == "Predictor('auto', intervals)"
    assert widths[houses["area"] > 0.8].mean() > 2 * widths[houses["area"] < 0.3].mean()
    facts = predictor.report.facts()
    errors = (table["prediction"] - table["value"])[table["part"] == "calibration"].abs()
    assert facts["mean_absolute_error"]["mean"] == pytest.approx(errors.mean(), rel=1e-3)
    assert facts["interval_width"]["mean"] == pytest.approx(widths.mean(), rel=0.15)
    assert facts["beats_guessing"]
    assert facts["graph_help"]["low"] > 0.5  # only the neighbours tell the place
    assert train(graph, Settings(epochs=5, corrector_epochs=5)).settings.method == "cf-gnn"


def test_noise_is_no_better_than_guessing_and_no_node_reads_its_own_value():
    houses = tables()[0].assign(price=np.random.default_rng(1).normal(size=600))
    predictor = fit(graph := street(houses), quick("auto"))
    table = predictor.predict(graph)
    assert predictor.report.beats_guessing is False
    trained = table[table["part"] == "train"]
    assert trained["prediction"].corr(trained["value"]) < 0.25


@pytest.mark.parametrize("method", METHODS)
def test_calibration_values_reach_no_model_and_units_do_not_matter(method):
    graph = street()
    table = predicted(graph, method)
    values, calibrates = graph.values.copy(), table["part"] == "calibration"
    values[calibrates] = 1e6 * np.random.default_rng(0).normal(size=calibrates.sum())
    scrambled = predicted(replace(graph, values=values), method)
    assert scrambled["prediction"].equals(table["prediction"])
    assert (scrambled["high"] > table["high"]).all()
    for factor, offset in ((1e-7, 0), (1609.344, 0), (1.8, 32)):
        other = predicted(replace(graph, values=factor * graph.values + offset), method)
        np.testing.assert_allclose((other[ENDS] - offset) / factor, table[ENDS], rtol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_very_long_tail_keeps_the_promise_and_useful_intervals(method):
    houses = tables(1500)[0]
    truth = np.exp(houses["price"] / 8)
    truth[7] = 1e25
    is_hidden = np.random.default_rng(2).random(1500) < 0.3
    table = predicted(street(houses.assign(price=truth.mask(is_hidden))), method, 0.2)
    assert np.isfinite(table[ENDS]).all(axis=None)
    assert covered(table, truth)[is_hidden].mean() == pytest.approx(0.8, abs=0.08)
    assert (table["high"] - table["low"]).median() < 2 * truth.quantile(0.9)


@pytest.mark.parametrize("method", METHODS)
def test_few_values_no_features_and_mostly_zeros_still_give_intervals(method):
    houses = tables(60)[0]
    zeros = houses.assign(price=houses["price"].where(np.arange(60) % 7 == 1, 0))
    for graph in (street(houses, feature_columns=[]), street(zeros)):
        with pytest.warns(
            UserWarning, match="at least 99 calibration .* every interval is infinite"
        ):
            table = predicted(graph, method, 0.01)
        assert (table[["low", "high"]] == [-np.inf, np.inf]).all(axis=None)
        assert np.isfinite(predicted(graph, method, 0.3)[ENDS]).all(axis=None)


def test_a_target_that_is_constant_among_the_training_nodes_is_refused():
    graph = Graph.from_edges([(at, at + 1) for at in range(99)], values=np.full(100, 7.0))
    with pytest.raises(RcpError, match="have the value 7, so it has nothing to learn"):
        fit(graph)


def test_groups_and_the_extra_margin_keep_their_promises():
    rows = own_model()
    is_hidden = rows["id"] % 2 == 0
    graph = read_model(rows.assign(y=rows["y"].mask(is_hidden)), value_column="y")
    predictor = fit(graph)

    def by_group(**policy):
        hits = covered(predictor.predict(graph, 0.2, **policy), rows["y"])
        return hits[is_hidden].groupby(rows["group"]).mean()

    assert by_group()["wild"] < 0.7
    assert by_group(group_by="group").tolist() == pytest.approx([0.8, 0.8], abs=0.04)
    assert (by_group(group_by="group", pac=True) > by_group(group_by="group")).all()


def test_new_nodes_that_differ_raise_the_alarm_and_fresh_values_repair_them():
    rows = own_model()
    is_new = rows["id"] >= 2000
    rows.loc[is_new, "y"] += 4 * np.random.default_rng(1).normal(size=2000)
    predictor = fit(read_model(rows[~is_new], value_column="y"))
    is_hidden = is_new & (rows["id"] % 4 > 0)
    graph = read_model(rows.assign(y=rows["y"].mask(is_hidden)), like=predictor)
    with pytest.warns(UserWarning, match="the intervals cover .* of the 500 nodes with a fresh"):
        stale = predictor.predict(graph)
    assert stale.attrs["shift_alarm"]
    assert (stale["part"] == "new").equals(is_new)
    assert covered(stale, rows["y"])[is_hidden].mean() < 0.7
    fresh = predictor.predict(graph, calibrate_on="new")
    assert covered(fresh, rows["y"])[is_hidden].mean() == pytest.approx(0.9, abs=0.04)


def test_weights_repair_a_shift_that_the_prediction_explains():
    random = np.random.default_rng(0)
    mean = random.uniform(0, 1, 6000)
    truth, is_hidden = mean + (0.1 + mean) * random.normal(size=6000), random.random(6000) < mean
    rows = pd.DataFrame({"prediction": mean, "y": np.where(is_hidden, np.nan, truth)})
    predictor = fit(graph := read_model(rows, value_column="y"))
    with pytest.warns(UserWarning, match="unlabelled nodes differ .* rank of the prediction"):
        plain, weighted = (
            predictor.predict(graph, 0.2, reweight=one) for one in (None, "covariates")
        )
    assert covered(plain, truth)[is_hidden].mean() < 0.65
    assert covered(weighted, truth)[is_hidden].mean() == pytest.approx(0.8, abs=0.04)


def test_a_neighbourhood_calibrates_each_node_on_the_nodes_within_two_hops():
    graph = street()
    predictor = fit(graph, quick("base"))
    plain = predictor.predict(graph, 0.3)
    local = predictor.predict(graph, 0.3, reweight="neighbourhood")
    scores = np.maximum(plain["low"] - plain["value"], plain["value"] - plain["high"])
    for node in range(10, 590, 40):
        near = np.sort(scores[plain["part"] == "calibration"].loc[node - 6 : node + 6])
        rank = int(np.ceil(round(0.7 * (len(near) + 1), 9)))
        shift = near[rank - 1] if rank <= len(near) else np.inf
        assert local["high"][node] == pytest.approx(
            max(plain["high"][node] + shift, plain["prediction"][node])
        )


def test_other_nodes_under_the_same_ids_are_refused():
    rows = own_model(600)
    predictor = fit(read_model(rows, value_column="y"))
    with pytest.raises(RcpError, match="no longer look like themselves"):
        predictor.predict(read_model(rows.assign(id=rows["id"].to_numpy()[::-1]), like=predictor))


@pytest.mark.parametrize("method", ["cf-gnn", "auto"])
def test_the_fast_path_measures_what_a_predictor_gives(method):
    graph = street()
    evaluation = Evaluation(graph, [train(graph, quick(method))], Rule())
    fast, alphas = evaluation.first_scored, [0.001, 0.05, 0.5, 0.97]
    slow = replace(fast, maker=SetMaker(evaluation.plain[0], PLAIN_SETS))
    for figure in ("coverage", "size"):
        np.testing.assert_allclose(
            *(getattr(curves(one, alphas), figure) for one in (fast, slow)), atol=1e-9
        )
    np.testing.assert_array_equal(fast.covered(0.1), slow.covered(0.1))
    repaired = Grouped(evaluation, by_column("side")).table(0.1, "group")
    asked = evaluate(graph, evaluation.runs, group_by="side")
    assert asked.keys() == {"mean_absolute_error", "coverage", "interval_width"}
    assert np.average(repaired["size"], weights=repaired["nodes"]) == pytest.approx(
        asked["interval_width"], rel=1e-2
    )


def test_compare_takes_our_methods_and_a_users_trainer_which_sees_no_pool_value():
    graph = street()

    def mean(seen, split):
        assert np.isnan(seen.values[split.pool]).all()
        return np.full(seen.num_nodes, np.nanmean(seen.values))

    table = compare(graph, {"auto": quick("auto"), "mean": mean}, runs=3).set_index("method")
    assert table["verdict"][["base", "auto"]].tolist() == ["reference", "smaller"]
    blind = 2 * abs(graph.values - graph.values.mean())
    assert table["interval_width"]["mean"] == pytest.approx(np.quantile(blind, 0.9), rel=0.05)
    assert table["coverage"].tolist() == pytest.approx([0.9] * 3, abs=0.01)
    assert {"interval_width", "mean_absolute_error"} <= set(table)
    assert not {"size", "score", "empty_share"} & set(table)


def test_cf_gnn_corrects_a_users_own_quantiles_with_the_edges():
    houses, edges = tables()
    rows = houses[["id", "price"]].assign(q05=houses["price"] + 20, q95=houses["price"] + 90)
    graph = read_model(rows, edges=edges, value_column="price", as_base=True)
    runs = [train(graph, Settings(method=one)) for one in ("base", "cf-gnn")]
    before, after = (evaluate(graph, run)["interval_width"] for run in runs)
    assert before == pytest.approx(110)
    assert after < 50


def test_what_is_about_classes_is_refused_with_a_reason():
    graph = street()
    predictor, run = fit(graph, quick("base")), train(graph, quick("base"))
    refused = {
        "--kappa": lambda: train(graph, Settings(kappa=2)),
        "--goal": lambda: fit(graph, Settings(goal="class")),
        "--score": lambda: evaluate(graph, run, score="rank"),
        "--score .*RANK": lambda: fit(graph, score="thr"),
        "--score .*classes": lambda: compare(graph, {}, scores=["aps"]),
        "--class-conditional": lambda: fit(graph, class_conditional=True),
        "--max-error": lambda: predictor.predict(graph, max_error=0.1),
        "--find": lambda: predictor.predict(graph, find="7", recall=0.9),
        "--group-by Class": lambda: predictor.predict(graph, group_by="Class"),
        "--reweight labels": lambda: predictor.predict(graph, reweight="labels"),
        "rcp-plus predicts classes": lambda: fit(graph, Settings(method="rcp-plus")),
        "no probabilities": lambda: run.probabilities,
        "holds the truth": lambda: predictor.predict(graph, group_by="price"),
        "gives each node a value": lambda: predictor.predict(load_graph("synthetic", size=100)),
        "use the app": lambda: explore(graph, predictor.predict(graph)),
    }
    for words, call in refused.items():
        with pytest.raises(RcpError, match=words):
            call()


def test_the_commands_give_intervals(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for table, name in zip(tables(), ("nodes.csv", "edges.csv"), strict=True):
        table.to_csv(name, index=False)
    files = "--nodes nodes.csv --edges edges.csv"

    def facts(words):
        assert main([*words.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    run = facts("run --dataset counties --out a.graphml --report a.html")
    assert (run["method"], run["coverage"]) == ("cf-gnn", pytest.approx(0.9, abs=0.01))
    assert not {"size", "score", "classes", "kappa"} & {*run, *run["base"], *run["settings"]}
    assert f"a mean width of {run['interval_width']:,.0f}" in (tmp_path / "a.html").read_text()
    assert facts("run --dataset counties --alpha 0.0001")["interval_width"] is None

    fitted = facts(f"fit {files} --value-column price --epochs 40 --save a.rcp")
    later = facts(f"predict a.rcp {files} --out a.csv")
    written = pd.read_csv("a.csv")
    assert written.columns.tolist() == ["node", "part", "value", *ENDS]
    assert (
        fitted["interval_width"]
        == later["interval_width"]
        == pytest.approx((written["high"] - written["low"]).mean())
    )
    assert main(f"predict a.rcp {files} --group-by width".split()) == 0
    assert "the mean width is" in capsys.readouterr().out
    sweep = f"sweep {files} --value-column price --epochs 20 --corrector-epochs 10 --lambda 0 1"
    assert main(sweep.split()) == 0
    assert "base_interval_width" in capsys.readouterr().out
    for flag in ("--kappa 1", "--score rank", "--never-empty"):
        assert main(f"run --dataset counties {flag}".split()) == 2
        assert f"Leave out {flag.split()[0]} when you predict a number" in capsys.readouterr().err


def test_the_built_in_counties_are_what_their_table_gives():
    graph = load_graph("counties")
    assert (graph.num_nodes, graph.values[graph.node_ids == "01001"].item()) == (3139, 54487)
    rows = pd.DataFrame({name: column.texts() for name, column in graph.raw.items()})
    edges = pd.DataFrame(
        graph.node_ids[np.column_stack(graph.adjacency.nonzero())], columns=["source", "target"]
    )
    read = read_graph(
        nodes=rows.drop(columns=["name", "state"]), edges=edges, value_column="median_income"
    )
    assert read.fingerprint == graph.fingerprint
