"""The tests for shift: when they sound, when they must not, and what follows an alarm."""

import html
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rcp_core import Graph, RcpError, Settings, fit, load_predictor, read_graph, read_model
from rcp_core.cli import main
from rcp_core.predict.policy import Policy
from rcp_core.predict.shift.permutation import compare_samples
from tests.predictions.worlds import as_table, drawn, first, holds, model, relabelled, rows
from tests.samples import flags, save, tables

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PROMISES = ("at most", "at least", "guarantee assumes", "guarantee is", "calibrated to hold")
QUICK = Settings(method="base", epochs=40)


def with_new_nodes(new, sharpness, old=2100, labelled=1400, seed=0):
    """The predictor, the later graph and the truth. The old nodes' sharpness is 6."""
    probabilities = rows(old + new, 6, np.repeat([6, sharpness], [old, new]), seed)
    truth = drawn(probabilities, seed)
    later = model(probabilities, truth, labelled)
    return fit(first(later, old), score="thr"), later, truth


@pytest.mark.parametrize("seed", range(3))
def test_forty_new_nodes_are_tested_and_sampled_on_their_own(seed):
    predictor, later, _ = with_new_nodes(40, 2, seed=seed)
    answer = predictor.answer(later, 0.1)
    assert (
        "the 40 new nodes differ from the calibration nodes in top" in answer.facts["warnings"][0]
    )
    sample = answer.report.to_label()["node"].astype(int)
    assert (len(sample), (sample >= 2100).sum(), sample.min() >= 1400) == (200, 40, True)


@pytest.mark.parametrize("command", ["fit", "predict"])
@pytest.mark.parametrize("more", [[], ["--reweight=covariates"], ["--pac"], ["--despite-shift"]])
def test_after_an_alarm_nothing_is_promised_and_nothing_decided_unasked(
    command, more, tmp_path, capsys
):
    _, later, _ = with_new_nodes(600, 2, old=1400)
    file, saved, out = (
        save(tmp_path, model=as_table(later))["model"],
        tmp_path / "a",
        tmp_path / "b",
    )
    asked = [f"--model={file}", "--max-error=0.1", f"--out={out}", *more]
    assert main(["fit", *asked, f"--save={saved}"]) == 0
    if command == "predict":
        capsys.readouterr()
        assert main(["predict", str(saved), *asked]) == 0
    printed = capsys.readouterr()
    assert [words for words in (*PROMISES, "probability 0") if words in printed.out] == []
    assert "No guarantee" in printed.out
    assert "--calibrate-on new" in printed.err
    table = pd.read_csv(out)[1400:]
    assert table["decision"].notna().any() == ("--despite-shift" in more)
    assert (table["decision"].isna() == table["shortlist"].notna()).all()


def test_after_a_split_by_time_nothing_is_decided_until_new_labels_calibrate():
    probabilities = rows(3000, sharpness=6)
    truth = drawn(probabilities, 0)
    graph = replace(model(probabilities, truth, 1500), times=np.arange(3000.0))
    predictor = fit(graph)
    facts = predictor.predict(graph, max_error=0.1).attrs
    assert (facts["shift_alarm"], facts["decided_share"]) == (False, 0)
    assert "--despite-shift" in facts["warnings"][-1]
    anyway = predictor.predict(graph, max_error=0.1, despite_shift=True).attrs
    assert (anyway["decided_share"] > 0.5, anyway["errors_to_expect"]) == (True, None)
    later = relabelled(graph, truth, np.arange(3000) < 2000)
    assert predictor.predict(later, max_error=0.1, calibrate_on="new").attrs["decided_share"] > 0.5


def test_the_sample_lifts_the_alarm_and_calibrates_each_kind_of_node_on_its_own():
    predictor, later, truth = with_new_nodes(1000, 1.5, old=9000)
    known = np.arange(10_000) < 1400
    known[predictor.answer(later, 0.1).report.to_label()["node"].astype(int)] = True
    table = predictor.predict(relabelled(later, truth, known), calibrate_on="new", max_error=0.2)
    assert (table.attrs["shift_alarm"], table.attrs["calibration_nodes"]) == (False, 200)
    for part in ("new", "unlabelled"):
        assert holds(table["set"][table["part"] == part], truth).mean() > 0.84
    decided = (table["decision"] != "").groupby(table["part"]).mean()
    assert decided["new"] < 0.2 < 0.8 < decided["unlabelled"]


def test_new_labels_that_are_no_random_sample_do_not_lift_the_alarm():
    predictor, later, truth = with_new_nodes(1000, 1.5)
    known = (np.arange(3100) < 1400) | (later.own_output.max(axis=1) > 0.7)
    facts = predictor.predict(
        relabelled(later, truth, known), calibrate_on="new", max_error=0.3
    ).attrs
    assert (facts["shift_alarm"], facts["decided_share"]) == (True, 0)
    assert "exact" not in facts["caveat"]


@pytest.mark.parametrize("asked", [{}, {"reweight": "labels"}, {"group_by": "class"}])
def test_fresh_labels_that_the_sets_miss_are_an_alarm(asked):
    predictor, later, truth = with_new_nodes(936, 6)
    changed = np.where(
        (np.arange(3036) >= 2100) & (np.arange(3036) % 3 == 0), (truth + 1) % 6, truth
    )
    known = (np.arange(3036) < 1400) | (np.arange(3036) >= 2100)
    table = predictor.predict(relabelled(later, changed, known), max_error=0.1, **asked)
    assert (table.attrs["shift_alarm"], table.attrs["decided_share"]) == (True, 0)
    said = " ".join(table.attrs["warnings"])
    assert "of the 936 nodes with a fresh label" in said
    assert "would be wrong, where 10% was allowed" in said
    assert not predictor.predict(relabelled(later, truth, known), max_error=0.1).attrs[
        "shift_alarm"
    ]


def test_fresh_labels_of_a_class_that_the_fit_never_saw_count_as_misses(small):
    predictor = fit(relabelled(small, small.labels, np.arange(400) % 4 > 0), QUICK)
    labels = np.where(np.arange(400) % 8 == 0, 4, small.labels)
    later = replace(small, labels=labels, class_names=(*small.class_names, "novel"))
    assert predictor.predict(later).attrs["shift_alarm"]


@pytest.mark.parametrize("count", [60, 10_000])
def test_labelling_the_review_queue_is_no_shift(count):
    predictor, later, truth = with_new_nodes(3000, 6)
    table = predictor.predict(later, max_error=0.1)
    queue = table[table["decision"] == ""].filter(like="probability:").max(axis=1).nsmallest(count)
    assert holds(table["set"][queue.index], truth).mean() < 0.85
    known = (np.arange(5100) < 1400) | table.index.isin(queue.index)
    assert not predictor.predict(relabelled(later, truth, known), max_error=0.1).attrs[
        "shift_alarm"
    ]


def test_with_few_calibration_nodes_and_many_fresh_labels_false_alarms_are_rare():
    """Here a binomial test against 1 − α would sound in about one fit of five."""
    alarms = []
    for seed in range(100):
        predictor, later, truth = with_new_nodes(500, 6, old=600, labelled=90, seed=seed)
        answer = predictor.answer(relabelled(later, truth, True), 0.1, Policy(max_error=0.2))
        alarms.append(answer.facts["shift_alarm"])
    assert sum(alarms) <= 3


def test_rare_traits_neither_sound_the_alarm_nor_hide_a_shift():
    random, is_second = np.random.default_rng(0), np.arange(1040) >= 1000
    p_values = {0: [], 1: []}
    for _ in range(30):
        rare, level = random.random((1040, 100)) < 0.002, random.normal(size=1040)
        for shift, found in p_values.items():
            traits = pd.DataFrame(rare, dtype=float).assign(level=level + shift * is_second)
            found.append(compare_samples(traits, is_second, random).iloc[0])
    # Ties among rare traits may make p-values too large, but never too small.
    assert stats.kstest(p_values[0], "uniform", alternative="greater").pvalue > 0.01
    assert np.mean(np.array(p_values[1]) <= 0.005) >= 0.9


NODES, EDGES = tables(count=600)
NODES = NODES.assign(height=np.random.default_rng(2).normal(20, 3, 600).round(1))
IS_NEW = np.random.default_rng(3).permutation(600) < 40
NODES.loc[IS_NEW, "class"] = ""


@pytest.fixture(scope="module")
def on_columns(tmp_path_factory):
    folder, old = tmp_path_factory.mktemp("columns"), NODES[~IS_NEW]
    edges = EDGES[EDGES.isin(set(old["id"])).all(axis=1)]
    fit(read_graph(**save(folder, nodes=old, edges=edges)), QUICK).save(folder / "a.rcp")
    predictor = load_predictor(folder / "a.rcp")

    def predict(height):
        files = save(folder, nodes=NODES.assign(height=height), edges=EDGES)
        return predictor.predict(read_graph(**files, like=predictor)).attrs

    return predict


@pytest.mark.parametrize(
    ("factor", "named"),
    [
        (100, "values of 'height' reach"),
        (np.nan, "'height' is blank in 40 of the rows, and was in"),
    ],
)
def test_a_column_that_is_far_out_or_blank_in_new_nodes_is_named(on_columns, factor, named):
    assert on_columns(NODES["height"])["warnings"] == []
    facts = on_columns(NODES["height"] * np.where(IS_NEW, factor, 1))
    assert (facts["shift_alarm"], named in facts["warnings"][0]) == (True, True)
    assert "the 40 new nodes differ" in facts["warnings"][-1]
    assert "'height'" in facts["warnings"][-1]


def test_a_column_in_another_unit_throughout_is_named_too(on_columns):
    try:
        said = on_columns(NODES["height"] * 100)["warnings"][0]
    except RcpError as refusal:  # if it makes the calibration nodes unrecognisable
        said = str(refusal)
    assert "The values of 'height' reach" in said


def test_one_feature_of_a_matrix_that_is_far_out_in_new_nodes_is_named(small):
    order = np.random.default_rng(0).permutation(400)
    later = relabelled(small.reordered(order), small.labels[order], np.arange(400) < 360)
    features = later.features.toarray()
    features[360:, 2] *= 100
    edges = np.column_stack(later.adjacency.nonzero())
    names = {"class_names": small.class_names, "node_ids": later.node_ids}
    broken = Graph.from_edges(edges, later.labels, features, **names)
    facts = fit(first(later, 360), QUICK).predict(broken).attrs
    assert (facts["shift_alarm"], "feature 3 reach" in facts["warnings"][0]) == (True, True)


@pytest.mark.parametrize("command", ["sets", "run"])
@pytest.mark.parametrize("is_biased", [False, True])
def test_whatever_gives_sets_to_unlabelled_nodes_tests_them(command, is_biased, tmp_path, run_json):
    _, later, _ = with_new_nodes(600, 2 if is_biased else 6, old=1400)
    table, report = as_table(later), tmp_path / "a.html"
    edges = pd.DataFrame({"source": table["id"], "target": np.roll(table["id"], 1)})
    files = save(tmp_path, model=table, edges=edges)
    inputs = [files["model"]] if command == "sets" else [*flags(files), "--method=base"]
    result = run_json(command, *inputs, "--out", tmp_path / "sets.csv", "--report", report)
    text = html.unescape(report.read_text(encoding="utf-8"))
    assert result["shift_alarm"] == bool(result["caveat"]) == is_biased
    for said in (" ".join(result["warnings"]), text):
        assert ("the 600 unlabelled nodes differ" in said) == is_biased
    assert ("The promise" in text) != is_biased


def test_a_column_that_mostly_the_labelled_nodes_have_is_named_by_rcp_run(tmp_path, run_json):
    is_blank = (NODES["class"] == "") ^ (np.arange(600) % 4 == 0)
    files = save(tmp_path, nodes=NODES.assign(height=NODES["height"].mask(is_blank)), edges=EDGES)
    result = run_json("run", *flags(files), "--method=base", "--epochs=20")
    assert "share with 'height' blank" in result["caveat"]


def without_ids(folder, table, like=None):
    return read_model(save(folder, model=table.drop(columns="id"))["model"], like=like)


@pytest.mark.parametrize("has_baseline", [True, False])
def test_other_rows_under_the_same_numbers_are_refused(tmp_path, has_baseline):
    ours, others = (as_table(with_new_nodes(0, 6, 1000, 1000, seed)[1]) for seed in (0, 1))
    predictor = fit(without_ids(tmp_path, ours))
    predictor = predictor if has_baseline else replace(predictor, baseline=None)
    with pytest.raises(RcpError, match="no longer look like themselves"):
        predictor.predict(without_ids(tmp_path, others.drop(columns="label"), predictor))
    both = without_ids(tmp_path, pd.concat([ours, others.assign(label="")]), predictor)
    assert predictor.predict(both).attrs["new_nodes"] == 1000


def test_a_row_dropped_from_a_table_without_ids_is_noticed(tmp_path):
    table = as_table(with_new_nodes(0, 6, 1000, 1000)[1])
    predictor = fit(without_ids(tmp_path, table))
    with pytest.raises(RcpError, match="no longer look like themselves"):
        predictor.predict(without_ids(tmp_path, table.drop(index=700), predictor))


def test_a_renumbered_graph_is_refused_and_one_that_has_grown_threefold_is_not(cora):
    order = np.random.default_rng(0).permutation(cora.num_nodes)
    predictor = fit(cora.reordered(order[:900]), QUICK)
    assert predictor.predict(cora).attrs["new_nodes"] == 1808
    with pytest.raises(RcpError, match="no longer look like themselves"):
        predictor.predict(replace(cora.reordered(order), node_ids=cora.node_ids))


def test_a_model_that_is_sure_and_knows_nothing_still_finds_its_own_nodes():
    graph = model(rows(1000, sharpness=9), np.random.default_rng(1).integers(6, size=1000), 800)
    assert fit(graph).predict(graph).attrs["calibration_nodes"] == 800
