"""Goals, pins, levers and Overview's suggestions, against figures that are worked out here."""

import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rcp_core import Settings, evaluate, train
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.diagnosis.inspection import class_table
from rcp_core.evaluation.levers import ranked, without_and_with_loss
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import effective
from rcp_core.training.store import all_stored
from tests.waiting import until
from ui.jobs import resources
from ui.pages.diagnose.goals_view import WEIGHTS
from ui.pages.graph.inspector.wording import reason

SMALL = {"dataset": "synthetic", "size": "400", "classes": "4", "homophily": "0.7", "noise": "0.8"}
SMALL |= {"corrector-epochs": "40"}


def short(**changes):
    return Settings(corrector_epochs=40, **changes)


def traces(app, chart):
    (found,) = (one for one in app.blocks("chart") if one["name"] == chart)
    return {one.get("name"): one for one in map(json.loads, found["traces"])}


def test_a_pin_travels_in_the_link_and_says_what_changed(visit, small):
    app = visit(**SMALL).press("Pin")
    assert "pinned" not in traces(app, "inefficiency")
    app = visit(**app.set(score="thr", method="base").settle().link)
    before, after = train(small, short()), train(small, Settings(method="base"))
    sizes = evaluate(small, before)["size"], evaluate(small, after, score="thr")["size"]
    assert traces(app, "inefficiency")["pinned"]["y"][9] == pytest.approx(sizes[0])
    assert "Method went from RCP-GNN to Base model. Score went from RANK to THR." in app.text()
    assert f"{sizes[1] - sizes[0]:+.3f}" in app.text()
    old = Evaluation(small, [before], Rule()).first_split
    new = Evaluation(small, [after], Rule(score="thr")).first_split
    growth = (new.sets(0.1).sum(axis=1) - old.sets(0.1).sum(axis=1))[new.is_test]
    assert (
        f"grew for **{sum(growth > 0)}** test nodes and shrank for **{sum(growth < 0)}**"
        in app.text()
    )
    assert "Compared with the pinned result" in app.set(colour="change").open("graph").text()
    assert "pin" not in app.press("Unpin").link


def test_a_pin_keeps_its_alpha_and_its_graph_and_both_results_are_printed(visit, small, cora):
    def printed(graph, alpha):
        now = evaluate(graph, train(graph, short()), alpha)
        return (
            f"{now['coverage']:.1%} coverage with {now['size']:.3f} classes per node, at α = "
            f"{alpha}"
        )

    app = visit(**SMALL).press("Pin").set(alpha=0.2).run()
    pinned = f"**Pinned:** {printed(small, 0.1)}"
    for said in (pinned, f"**Now:** {printed(small, 0.2)}", "α went from 0.1 to 0.2"):
        assert said in app.text()
    app.widget("dataset").set_value("cora")
    for said in (pinned, f"**Now:** {printed(cora, 0.2)}", "went from Synthetic to Cora"):
        assert said in app.settle().text()
    assert "pinned" not in traces(app, "inefficiency")


def test_a_goal_lowers_the_very_cell_that_was_clicked_and_names_its_cost(visit, small):
    def cell(row, column):
        (drawn,) = traces(app, "sharing").values()
        return drawn["hovertext"][row][column]

    own, other = small.class_names[:2]
    app = visit("diagnose", **SMALL, view="confusion", method="base", score="thr", alpha="0.02")
    before, start = (cell(0, 1), cell(1, 1)), app.link
    app.widget("aim-class").set_value(own)
    app.run().widget("aim-other").set_value(other)
    said = app.settle().text()
    assert f"in their set from {before[0]} to {cell(0, 1)}" in said
    assert f"coverage of ` {other} ` goes from {before[1]} to {cell(1, 1)}" in said
    assert app.press("Clear the goal").link == start


@pytest.mark.parametrize(
    "pin", ["tau=0", "![x](y)=1", urlencode({"goal": "class", "goal-class": "?"})]
)
def test_a_bad_pin_gets_a_message_beside_the_result(visit, pin):
    app = visit(**SMALL, pin=pin)
    assert app.error[0].value.startswith("The pinned result cannot be shown: `")
    assert app.header[0].value.startswith("Asked for 90%")


def test_a_goal_is_chosen_drawn_beside_its_control_and_handed_to_it(visit, small):
    own, other = small.class_names[:2]
    app = visit("diagnose", **SMALL, view="confusion", method="base", score="thr")
    app.widget("aim-class").set_value(own)
    app.run().widget("aim-other").set_value(other)
    assert app.settle().link["goal"] == "confusion"
    goal = {"goal": "confusion", "goal_class": own, "goal_other": other, "lambda_": 10}
    for title, method in (("RCP-THR", "rcp-thr"), ("Cost weights", "cost-weighted")):
        size = evaluate(small, train(small, short(method=method, **goal)), score="thr")["size"]
        assert traces(app, "goal")[title]["x"][-1] == pytest.approx(size)
    app.press("Use Cost weights, with no training").open("overview")
    assert f"Cost weights takes the share of ` {own} ` nodes that have ` {other} `" in app.text()


def test_a_run_that_arrives_while_the_page_is_drawn_reaches_the_goals_chart(visit, monkeypatch):
    app = visit("diagnose", **SMALL, view="confusion", method="rcp-thr", goal="confusion")
    whole, stored, late = traces(app, "goal")["RCP-THR"], resources.runs, [max(WEIGHTS)]

    def runs(graph, wanted):
        if wanted[0].lambda_ in late:
            return late.clear()
        return stored(graph, wanted)

    monkeypatch.setattr(resources, "runs", runs)
    assert (traces(app.settle(), "goal")["RCP-THR"], late) == (whole, [])


@pytest.mark.parametrize("score", ["thr", "rank"])
def test_the_inspectors_reasons_hold_under_cost_weights(small, score):
    run = train(small, Settings(method="cost-weighted", goal="confusion", lambda_=10))
    evaluation = Evaluation(small, [run], Rule(score=score))
    for node in range(0, 400, 8):
        for row in class_table(evaluation, node, 0.05).to_dict("records"):
            worked_out = 1 - row["scored"] if score == "thr" else row["rank"] - row["scored"]
            assert row["score"] == pytest.approx(worked_out)
            assert ("reaching" in reason(row, evaluation.rule)) <= row["in_set"]


def test_levers_are_ranked_by_their_paired_gap():
    low, high = np.array([1.0, 1.3, 1.1]), np.array([1.5, 1.7, 1.8])
    small, more, large = (
        pd.DataFrame({"seed": range(3), "size": one}) for one in (low, low + 0.1, high)
    )
    table = ranked({"idle": {0: small, 1: small}, "strong": {1: more, 2: large[::-1], 3: small}})
    assert table[["lever", "best", "worst"]].to_numpy().tolist() == [
        ["strong", 3, 2],
        ["idle", 0, 1],
    ]
    interval = stats.ttest_rel(high, low).confidence_interval()
    assert table.loc[0, ["low", "high"]].tolist() == pytest.approx(interval)


def test_what_matters_shows_the_engines_sizes(visit, small, short_grid):
    app = visit("matters", **SMALL)
    runs = [train(small, short(seed=seed)) for seed in range(3)]
    rows = app.table[0].value.set_index("Setting")
    assert (
        rows["Largest size"]["Miss rate α"] == f"{evaluate(small, runs, 0.05)['size']:.3f} (0.05)"
    )
    assert "Free size κ" in rows.index


def test_flatness_is_claimed_on_cora_and_not_on_the_plane(visit):
    def said(app):
        until(lambda: all_stored(app.session_state["shown"].graph, probes(app)))
        return "hardly matter" in app.run().text()

    def probes(app):
        return without_and_with_loss(app.session_state["shown"].settings)

    assert said(visit(**{"lambda": "10"}))
    app = visit(dataset="plane", kappa="3").press("Use the Playground's model").settle()
    assert app.session_state["shown"].settings == effective(Settings.preset("plane", kappa=3))
    assert not said(app)  # κ = 3 is as good as λ = 0, but λ = 10 is not
