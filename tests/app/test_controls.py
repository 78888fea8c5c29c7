"""Who owns the controls, and which of them a page shows."""

import math
from collections import deque
from pathlib import Path

import pytest

from ui.live import visits
from ui.shell import ahead
from ui.shell.menu import PAGE_ENTRIES
from ui.shell.options import MAIN

TINY = {"dataset": "synthetic", "size": "200", "method": "base"}


def test_every_page_is_in_the_menu():
    scripts = (Path(__file__).parents[2] / "ui" / "pages").glob("*/page.py")
    assert sorted(place.name for place in PAGE_ENTRIES) == sorted(
        path.parent.name for path in scripts
    )


def test_a_late_message_undoes_no_button_but_a_late_move_counts(visit):
    app = visit("data", listening="2", **{"learning-rate": "0.001"})
    app.session_state["fold-backbone"] = True
    lagging = app.run()._tree  # what a browser shows that has not yet drawn the answer
    next(one for one in lagging.button if one.label == "Defaults").click()
    late = [lagging.get_widget_states()]
    next(one for one in lagging.button if one.label == "Defaults").set_value(False)
    late.append(lagging.get_widget_states())
    lagging.select_slider("listening").set_value(0.5)
    late.append(lagging.get_widget_states())
    assert [app._run(message).link for message in late] == [{}, {}, {"listening": "0.5"}]
    assert (app.widget("learning_rate").value, app.widget("listening").value) == (0.01, 0.5)


def test_a_page_shows_its_own_controls_and_folds_the_rest(visit):
    app = visit("data", tau="0.3")
    assert not app.sliders
    app.session_state["fold-others"] = True
    assert app.run().sliders["tau"]["value"] == 0.3
    assert [one.key for one in app.sidebar.selectbox if not one.disabled] == list(MAIN[:3])


@pytest.mark.parametrize(("field", "value"), [("dataset", "cora"), ("size", 100)])
def test_another_graph_clears_the_node_and_the_box(visit, field, value):
    app = visit("training", node="5", box="0,0,1,1", **TINY)
    assert {"node", "box"} <= app.widget("score").set_value("thr").run().link.keys()
    assert not {"node", "box"} & app.widget(field).set_value(value).run().link.keys()


def test_an_unknown_name_in_a_link_gets_a_message_until_a_control_moves(visit):
    app = visit(Score="thr", **TINY)
    (error,) = app.error
    assert "` Score `, which is no control, so it is ignored. Did you mean `score`?" in error.value
    assert app.run().error
    assert not app.widget("score").set_value("aps").run().error


@pytest.mark.parametrize("link", [{"device": "cuda"}, {"per-class": "1000"}])
def test_defaults_leads_out_of_a_device_or_a_split_that_cannot_be_had(visit, link):
    app = visit(**TINY, **link)
    assert app.error or "device" in link  # a machine may have a GPU
    assert not app.press("Defaults").settle().error
    assert app.link == TINY


def test_the_labels_fold_sets_how_many_nodes_train(visit):
    app = visit("training", **TINY)
    for field, value, trained in (("train_share", 0.4, "80"), ("per_class", 3, "15")):
        app.session_state["fold-train_share"] = True
        app.run().widget(field).set_value(value)
        settings = app.settle().dataframe[0].value.set_index("Setting")["Value"]
        assert settings["Train nodes"] == trained


def test_every_folded_setting_off_its_default_is_in_sight_and_can_be_cleared(visit):
    app = visit(**TINY, width="32", **{"never-empty": "true", "train-share": "0.4"})
    labels = {one.label for one in app.main.button}
    assert {"Width: 32", "Never empty: yes", "Train share: 0.4"} <= labels
    assert "width" not in app.press("Width: 32").link
    assert app.press("Clear all").link == TINY


def test_the_planes_model_stays_with_the_plane(visit):
    app = visit(dataset="plane").press("Use the Playground's model")
    on_the_plane = app.link
    assert on_the_plane["backbone"] == "mlp"
    assert app.widget("dataset").set_value("cora").run().link == {"alpha": "0.05", "score": "thr"}
    assert app.widget("dataset").set_value("plane").run().link == on_the_plane


def test_a_goal_ends_with_its_graph(visit):
    app = visit("graph", goal="confusion", method="rcp-thr", **{"goal-class": "Theory"})
    assert app.widget("dataset").set_value("digits").run().link == {"dataset": "digits"}


def test_what_a_link_to_the_playground_replaced_is_back_on_leaving_it(visit):
    app = visit(**TINY, alpha="0.2").press("Pin")
    before = app.link
    app.query_params["lambda"] = "10"
    assert "dataset" not in app.switch_page("playground").run().link
    app.query_params.clear()
    assert app.open("overview").link == before


def test_a_split_that_cannot_be_made_names_its_class(visit):
    assert "The class 'Neural Networks' has" in visit(**{"per-class": "1000"}).error[0].value


@pytest.mark.parametrize(
    ("page", "link", "used"),
    [("learn", {"lesson": "2"}, "1000"), ("diagnose", {"view": "chance"}, "711")],
)
def test_a_link_that_asks_for_more_calibration_nodes_than_exist_shows_those_used(
    visit, page, link, used
):
    app = visit(page, **link, calibration="2000")
    assert app.link["calibration"] == used
    assert used in app.text()


def test_frames_are_offered_ahead_only_where_they_hold_up_nobody(visit, monkeypatch):
    def offered(app):
        return any(b'"near"' in one.proto.bytes for one in app.run().components("rcp_live"))

    app = visit()
    monkeypatch.setattr(visits, "BUSY_SECONDS", 1000)
    monkeypatch.setattr(visits, "_rerun_times", deque([-math.inf], 3))
    assert [offered(app) for _ in range(3)] == [True, True, False]
    monkeypatch.setattr(visits, "BUSY_SECONDS", 0)
    assert offered(app)
    assert not offered(app.set(method="base"))
    monkeypatch.setattr(ahead, "MOST_SCORES", 10_000)
    assert not offered(app.set(method="rcp-gnn"))
