"""Decisions, groups and shift as users ask for them, on a model whose probabilities are true."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax

from rcp_core import RcpError, fit, load_graph, read_model
from rcp_core.cli import main
from rcp_core.data.encoding import AdjacencyEncoder
from rcp_core.data.split import Part
from rcp_core.predict.groupings import by_community
from rcp_core.predict.shift import shift_of
from tests.samples import flags, save

CLASSES, COUNT = ["a", "b", "c"], 9000
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def world():
    """Nodes of the region "far" are harder, and are the ones with few edges."""
    random, far = np.random.default_rng(0), np.arange(COUNT) % 3 == 0
    rows = softmax(np.where(far, 1, 4)[:, None] * random.normal(size=(COUNT, 3)), axis=1)
    truth = (rows.cumsum(axis=1) < random.random((COUNT, 1))).sum(axis=1)
    table = pd.DataFrame(rows, columns=CLASSES).assign(
        id=[f"n{number}" for number in range(COUNT)],
        label=np.array(CLASSES)[truth],
        region=np.where(far, "far", "near"),
    )
    ends = random.choice(table["id"], (3 * COUNT, 2), p=np.where(far, 1, 4) / (3 * COUNT))
    return table, pd.DataFrame(ends, columns=["source", "target"])


TABLE, EDGES = world()
IS_FAR = (TABLE["region"] == "far").to_numpy()
DRAWS = np.random.default_rng(1).random(COUNT)
FAIR, BIASED = DRAWS < 0.5, np.where(IS_FAR, 0.1, 0.7) > DRAWS


def files(folder, labelled, table=TABLE):
    return save(folder, model=table.assign(label=table["label"].where(labelled)), edges=EDGES)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    graphs = [read_model(**files(tmp_path_factory.mktemp("own"), one)) for one in (FAIR, BIASED)]
    return [(fit(graph, score="thr"), graph) for graph in graphs]


def covered(sets):
    return np.array(
        [
            one in (json.loads(kept) if isinstance(kept, str) else kept)
            for one, kept in zip(TABLE["label"], sets["set"], strict=True)
        ]
    )


def test_decisions_keep_their_bound_on_withheld_labels(tmp_path, run_json):
    paths, saved, out = files(tmp_path, FAIR), tmp_path / "own.rcp", tmp_path / "sets.csv"
    run_json("fit", *flags(paths), "--method=base", "--save", saved)
    facts = run_json("predict", saved, *flags(paths), "--max-error=0.05", "--out", out)
    decisions = pd.read_csv(out)["decision"][~FAIR]
    assert 0.03 < (decisions != TABLE["label"][~FAIR])[decisions.notna()].mean() < 0.055
    assert facts["decided_share"] == pytest.approx(decisions.notna().mean())
    assert (facts["warnings"], facts["shift_p_value"] > 0.01) == ([], True)


def test_a_bound_for_each_predicted_class_shares_the_level(fitted):
    predictor, graph = fitted[0]
    each, alone = (
        predictor.predict(graph, max_error=0.05, group_by="class", confidence=level)
        for level in (0.9, 0.7)  # 0.7 gives each of three classes what one bound gets at 0.9
    )
    decided = each[~FAIR & (each["decision"] != "")]
    errors = (decided["decision"] != TABLE["label"][decided.index]).groupby(decided["decision"])
    assert (len(errors), errors.mean().max() < 0.055) == (3, True)
    assert each.attrs["decided_share"] < alone.attrs["decided_share"]


def test_with_too_few_labels_nothing_is_decided_and_it_says_how_many_more(tmp_path):
    graph = read_model(**files(tmp_path, np.arange(COUNT) < 30))
    sets = fit(graph).predict(graph, max_error=0.05, pac=True, alpha=0.05)
    assert (set(sets["decision"][30:]), set(sets["size"])) == ({""}, {3})
    assert sum("15 more" in warning for warning in sets.attrs["warnings"]) == 2


@pytest.mark.parametrize("by", ["Region", "degree"])
def test_a_threshold_for_each_group_covers_each(fitted, by):
    predictor, graph = fitted[0]
    plain, repaired = (predictor.predict(graph, group_by=one) for one in (None, by))
    groups = repaired["group"][~FAIR]
    large = groups.value_counts().loc[lambda counts: counts > 700].index
    before, after = (
        pd.Series(covered(one))[~FAIR].groupby(groups).mean() for one in (plain, repaired)
    )
    assert before.min() < 0.85
    np.testing.assert_allclose(after[large], 0.9, atol=0.025)


@pytest.mark.parametrize(
    "asked",
    [
        *({"group_by": by} for by in ("class", "cluster", "community", "agreement", "a")),
        *({"reweight": how} for how in ("covariates", "labels", "neighbourhood")),
        {"pac": True},
        {"group_by": "region", "reweight": "labels"},
    ],
    ids=str,
)
def test_no_policy_harms_a_random_sample_or_minds_the_order_of_rows(fitted, tmp_path, asked):
    predictor, graph = fitted[0]
    sets = predictor.predict(graph, max_error=0.1, **asked)
    assert covered(sets)[~FAIR].mean() > 0.885
    other = read_model(**files(tmp_path, FAIR[::-1], TABLE[::-1]), like=predictor)
    again = predictor.predict(other, max_error=0.1, **asked)
    columns = ["node", "set", "decision"]
    assert again[columns][::-1].reset_index(drop=True).equals(sets[columns])
    assert again.attrs["shift_p_value"] == sets.attrs["shift_p_value"]


def test_a_biased_sample_fails_sounds_the_alarm_and_is_repaired(fitted, tmp_path, run_json):
    predictor, graph = fitted[1]
    plain, weighted = (predictor.predict(graph, reweight=how) for how in (None, "covariates"))
    assert covered(plain)[~BIASED].mean() < 0.83
    assert covered(weighted)[~BIASED].mean() == pytest.approx(0.9, abs=0.025)
    assert "approximate" in weighted.attrs["caveat"]
    assert plain.attrs["shift_p_value"] == 0.001
    assert "log degree" in plain.attrs["warnings"][-1]
    assert weighted.attrs["shift_alarm"]

    predictor.save(saved := tmp_path / "own.rcp")
    run_json("predict", saved, *flags(files(tmp_path, BIASED)), "--to-label", tmp_path / "ask.csv")
    asked = TABLE["id"].isin(pd.read_csv(tmp_path / "ask.csv")["node"]).to_numpy()
    later = read_model(**files(tmp_path, BIASED | asked), like=predictor)
    fresh = predictor.predict(later, calibrate_on="new")
    np.testing.assert_array_equal(fresh["part"] == "calibration", asked & ~BIASED)
    assert (fresh.attrs["calibration_nodes"], fresh.attrs["warnings"]) == (200, [])
    assert covered(fresh)[~BIASED & ~asked].mean() == pytest.approx(0.9, abs=0.045)
    assert "exact if they are a random sample" in fresh.attrs["caveat"]


@pytest.mark.parametrize("has_features", [True, False])
def test_on_random_splits_the_alarms_p_value_is_uniform(small, has_features):
    encoder = small.encoder if has_features else AdjacencyEncoder(small.node_ids)
    plain = fit(small).answer(small, 0.1).report.plain
    pool, p_values = plain.calibration_nodes, []
    for seed in range(100):
        parts = plain.parts.copy()
        parts[np.random.default_rng(seed).permutation(pool)[:80]] = Part.NEW
        p_values.append(shift_of(replace(plain, parts=parts), seed, encoder).p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.05


def test_a_lone_or_unlabelled_group_gets_every_class_and_a_word(fitted, tmp_path):
    regions = TABLE["region"].mask(~FAIR & (DRAWS > 0.99), "moon").mask(TABLE.index == 1, "")
    graph = read_model(**files(tmp_path, FAIR, TABLE.assign(region=regions)))
    sets = fitted[0][0].predict(graph, group_by="region", max_error=0.1)
    odd = sets[sets["group"].isin(["moon", "blank"])]
    assert (set(odd["size"]), set(odd["decision"])) == ({3}, {""})
    assert "holds every class, which touches" in sets.attrs["warnings"][0]
    assert "'moon', 'blank'" in sets.attrs["warnings"][0]


def test_extreme_weights_and_an_absent_class_are_safe_and_named(tmp_path):
    surest = (TABLE[CLASSES].max(axis=1) > 0.98).to_numpy() & (TABLE["label"] != "c")
    graph = read_model(**files(tmp_path, surest | (DRAWS < 0.0005) & (TABLE["label"] != "c")))
    predictor = fit(graph, score="thr")
    by_covariates, by_labels = (
        predictor.predict(graph, reweight=k) for k in ("covariates", "labels")
    )
    assert covered(by_covariates)[~surest & IS_FAR].mean() > 0.9
    assert any("weights are extreme" in one for one in by_covariates.attrs["warnings"])
    assert any("estimated for 'c'" in one for one in by_labels.attrs["warnings"])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"group_by": "colour"}, "Cannot group by 'colour'.*'region'"),
        ({"group_by": "label"}, "holds the truth"),
        ({"calibrate_on": "new"}, "No node has a label that the fit never saw"),
        ({"max_error": 0}, "max-error must be"),
        ({"pac": True, "reweight": "labels"}, "ask for one of them"),
    ],
)
def test_what_cannot_be_done_is_refused(fitted, asked, message):
    with pytest.raises(RcpError, match=message):
        fitted[0][0].predict(fitted[0][1], **asked)


def test_communities_find_the_blocks_of_a_block_model():
    graph = load_graph("synthetic", size=400, classes=4, homophily=0.97)
    codes, _ = by_community(graph)
    assert (pd.crosstab(codes, graph.labels).max(axis=1).sum() > 390, codes.max()) == (True, 3)


def test_pubmed_years_is_pubmed_with_its_classes_shifting(paper_folder):
    dated = load_graph("pubmed-years")
    assert replace(dated, times=None).fingerprint == load_graph("pubmed").fingerprint
    shares = [
        np.bincount(dated.labels[era]) / era.sum()
        for era in (dated.times <= 1995, dated.times >= 2006)
    ]
    np.testing.assert_allclose(shares, [[0.34, 0.20, 0.46], [0.12, 0.58, 0.30]], atol=0.01)


def test_the_terminal_says_what_the_test_for_shift_cannot_see(fitted, tmp_path, capsys):
    fitted[0][0].save(saved := tmp_path / "own.rcp")
    assert main(["predict", str(saved), *flags(files(tmp_path, FAIR)), "--max-error=0.1"]) == 0
    printed = capsys.readouterr().out
    assert "No shift is found" in printed
    assert "cannot see a shift in the labels alone" in printed
