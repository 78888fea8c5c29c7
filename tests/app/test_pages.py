import dataclasses
import socket

import pytest

from rcp_core import Settings, train
from rcp_core.base.options import options_of
from rcp_core.conformal.rule import Rule
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.evaluation.experiment import table_to_choose_by
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.selection import PAPER_GRID, grid
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import changed, over_seeds
from rcp_core.training.runs import train_all
from ui.shell import sidebar
from ui.shell.options import MAIN_TRAINING
from ui.text import chart_text, literal


def charts(app):
    return app.blocks("chart")


def test_overview_shows_the_engines_figures_for_the_link(visit, cora):
    app = visit(alpha="0.125", score="aps", tau="0.2")
    run = train(cora, Settings(tau=0.2))
    expected = Evaluation(cora, [run], Rule(score="aps")).summary(0.125)
    assert app.header[0].value == (
        f"Asked for 87.5% coverage and got {expected['coverage']:.1%}, "
        f"with {expected['size']:.2f} classes per node"
    )
    assert app.metric[2].value == f"{expected['empty_share']:.1%}"
    assert len(charts(app)) == 4


@pytest.mark.parametrize("page", ["start", "overview", "scores", "graph", "diagnose", "training"])
@pytest.mark.parametrize(
    "link",
    [
        {"method": "base", "node": "35", "colour": "covered"},
        {"dataset": "digits", "runs": "2", "class-conditional": "true", "node": "5"},
        {"dataset": "synthetic", "size": "100", "alpha": "0.01", "node": "0", "colour": "part"},
    ],
    ids=["base", "digits", "too-few"],
)
def test_every_page_draws(visit, page, link):
    app = visit(page, **link)
    assert not app.error
    assert charts(app) or app.blocks("graph")
    assert ("at least 99 calibration nodes" in app.text()) == (link.get("size") == "100")


@pytest.mark.parametrize(
    ("name", "value"), [("alpha", "1.5"), ("tau", "0"), ("dataset", "![x](y)"), ("runs", "1000")]
)
def test_a_bad_link_gets_one_message_and_the_default(visit, name, value):
    app = visit(**{name: value})
    (error,) = app.error
    assert f"` {name} must be" in error.value
    assert app.header[0].value.startswith("Asked for 90%")


def test_controls_are_written_to_the_link(visit):
    app = visit().set(lambda_=0.0)
    app.selectbox("score").set_value("thr")
    assert app.settle().link == {"lambda": "0.0", "score": "thr"}


def test_every_setting_has_a_control():
    drawn = {"method", "score", *MAIN_TRAINING}.union(*sidebar.FOLDED.values())
    assert drawn >= {*options_of(Settings), *options_of(Rule)}


def test_the_old_result_stays_marked_stale_while_training_and_after_a_cancel(visit):
    app = visit()
    headline = app.header[0].value
    app.set(epochs=10_000, patience=10_000).run()
    assert app.get("progress")
    assert (app.header[0].value, "Earlier result" in app.text()) == (headline, True)
    app.press("Cancel")
    assert not app.get("progress")
    assert "cancelled" in app.text()
    assert (app.header[0].value, "Earlier result" in app.text()) == (headline, True)


def test_offline_it_names_the_file_and_stays_usable(visit, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        source = PublishedFile(f"http://127.0.0.1:{closed.getsockname()[1]}/absent.npz", 3, 2)
        monkeypatch.setitem(DATASETS, "dblp", dataclasses.replace(DATASETS["dblp"], source=source))
        app = visit()
        app.selectbox("dataset").set_value("dblp")
        app.settle()
    assert (
        f"absent.npz another way and put it in {source.download_path.parent}" in app.error[0].value
    )
    app.set(alpha=0.2).run()
    assert app.header[0].value.startswith("Asked for 80%")
    assert not app.selectbox("dataset").set_value("cora").run().error


def test_users_text_stays_text():
    assert literal("a `b`\n\n![x](y)") == "`` a `b` ![x](y) ``"
    assert chart_text("<b>$x$</b>") == "&lt;b&gt;&#36;x&#36;&lt;/b&gt;"


def test_compare_says_that_one_run_gives_no_interval_and_marks_no_guarantee(visit):
    app = visit("compare", methods="ts", scores="uncalibrated", repeats="1")
    assert "so there is no verdict" in app.text()
    assert set(app.table[0].value["Score"]) == {"Uncalibrated (no guarantee)"}


def test_comparisons_cannot_be_downloaded_while_they_are_stale(visit):
    app = visit("compare", methods="ts", repeats="1", dataset="synthetic", size="200")
    assert [button.proto.disabled for button in app.get("download_button")] == [False, False]
    app.set(corrector_epochs=10_000)  # the sidebar's method, which the table lacks
    app.run()
    assert [button.proto.disabled for button in app.get("download_button")] == [True, True]


@pytest.mark.parametrize("source", ["default", "authors"])
def test_stored_results_are_labelled_and_stand_beside_the_papers(visit, source):
    app = visit("compare", source=source, methods="rcp-gnn", scores="rank")
    assert "Stored results" in app.text()
    assert app.table[1].value["Labels"].tolist() == ["20.0%", "37.5%"]
    assert app.table[1].value["Mean set size"].iloc[-1].endswith("paper 1.18")


def test_recommend_applies_the_validation_choice(visit, small):
    params = {"size": "400", "classes": "4", "homophily": "0.7", "noise": "0.8"}
    app = visit("tune", dataset="synthetic", **params, **{"corrector-epochs": "40"})
    sizes = {
        point: sum(
            table_to_choose_by(small, run, Rule(), [0.1])["validation_size"][0]
            for run in train_all(small, over_seeds(point, 3))
        )
        for point in [Settings(method="base"), *grid(Settings(corrector_epochs=40), PAPER_GRID)]
    }
    assert "on the validation nodes" in app.text()
    app.press("Use this setting").settle()
    applied = changed(
        Settings(corrector_epochs=40),
        {field: app.controls[field] for field in ("method", *PAPER_GRID)},
    )
    assert sizes[applied] == pytest.approx(min(sizes.values()))
    assert (app.success[0].value, len(app.info)) == ("In use", 0)
    app.set(method="base").settle()  # as when the advice is to take the base model
    assert {"map-0", "map-1"} <= {one["name"] for one in charts(app)}


def test_a_method_that_fixes_kappa_has_one_map_and_shows_the_kappa_in_use(visit, short_grid):
    app = visit(
        "tune", dataset="synthetic", size="200", method="cf-gnn", **{"corrector-epochs": "5"}
    )
    (drawn,) = (one for one in charts(app) if one["name"].startswith("map"))
    assert (drawn["name"], "…" in str(drawn["traces"])) == ("map-0", False)
    kappa = app.sliders["kappa"]
    assert (kappa["value"], kappa["disabled"], "κ = 0" in app.text()) == (0, True, True)


def test_the_authors_preset_sets_the_controls(visit):
    app = visit(seed="4").press("The RCP-GNN paper's settings")
    assert Settings(**{f: app.controls[f] for f in options_of(Settings)}) == Settings.preset(
        "authors", seed=4
    )
    app.press("Cancel")


@pytest.mark.parametrize("method", METHODS)
def test_every_methods_training_can_be_seen(visit, method):
    app = visit("training", method=method, dataset="synthetic", size="200")
    assert METHODS[method].title.lower() in app.header[0].value.lower()
    assert app.dataframe[0].value.set_index("Setting")["Value"]["Method"] == method
