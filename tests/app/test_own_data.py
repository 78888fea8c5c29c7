import re
import shlex

import numpy as np
import pytest

from rcp_core import evaluate, read_model, train
from rcp_core.models.setting_groups import SPLIT
from tests.samples import model_table, save, tables
from ui.jobs import memory
from ui.pages.data.columns import SPLITS
from ui.shell.options import VIEWS

NODES, EDGES = tables()


def test_an_unclear_class_is_asked_for_and_the_choice_enters_the_recipe(visit):
    app = visit("data").upload("tables", nodes=NODES.rename(columns={"class": "pet"}), edges=EDGES)
    assert "It could be 'colour', 'pet'" in app.warning[0].value
    app.widget("column-label_column").set_value("pet").run()
    app.widget("column-feature_columns").unselect("colour").run()
    assert "Features: 'weight'." in app.text()
    app.press("Explore it").open("export")
    assert app.code[0].value == (
        "rcp run --nodes nodes.csv --edges edges.csv --label-column pet --feature-columns weight "
        "--alpha 0.1"
    )


def test_marks_unlisted_nodes_and_a_found_split_have_controls_that_enter_the_recipe(visit):
    nodes = NODES.replace({"class": {"": "missing"}}).assign(part=["train", "train", "test"] * 30)
    app = visit("data").upload("tables", nodes=nodes[:40], edges=EDGES)
    assert "holds 'missing' for 4 of its nodes" in app.warning[0].value
    app.press("It means no label")
    assert "set “Nodes only in the edges” to keep" in app.error[0].value
    app.selectbox("column-unlisted_nodes").set_value("keep").run()
    app.widget("column-split_column").set_value("").run()
    assert "Unlabelled nodes: 54." in app.text()
    app.press("Explore it").open("export")
    assert "--unknown=missing --unlisted-nodes keep --split-column ''" in app.code[0].value


def test_a_mark_that_is_plain_is_shown_and_can_be_made_a_class(visit):
    app = visit("data").upload("tables", nodes=NODES.replace({"class": {"": "NA"}}), edges=EDGES)
    assert "If that is a class, take it out of “Values that mean no label”." in app.text()
    assert "3 classes" in app.text()
    assert "4 classes" in app.widget("column-unknown").unselect("NA").run().text()
    assert "--unknown ''" in app.press("Explore it").open("export").code[0].value


def test_each_question_has_buttons_whose_answers_enter_the_recipe(visit):
    nodes = NODES.assign(
        in_train=np.arange(90) < 70, age=NODES["weight"].where(NODES["class"] != "")
    )
    edges = EDGES.assign(knows=(np.arange(270) % 3 > 0).astype(int))
    app = visit("data").upload("tables", nodes=nodes, edges=edges)
    for question, answer in (
        ("Is every row of edges.csv an edge?", "A 0 or a blank in ` 'knows' ` means no edge"),
        ("seems to split the rows", "The split should be random"),
        ("goes with whether it has a label", "It should be left out"),
    ):
        assert question in app.warning[0].value
        app.press(answer)
    assert app.press("Explore it").open("export").code[0].value == (
        "rcp run --nodes nodes.csv --edges edges.csv --weight-column knows --split-column '' "
        "--feature-columns weight colour --alpha 0.1"
    )


def test_an_answer_can_be_taken_back_and_is_not_carried_to_another_file(visit):
    table = model_table(("0", "1"))[0].drop(columns="1").rename(columns={"0": "healthy"})
    app = visit("data").upload("model", model=table)
    for undo in (lambda: app.press("Ask me again"), lambda: app.upload("model", model=table[::-1])):
        assert "speak for the class '0'." in app.press("It speaks for ` '0' `").text()
        assert "seems to speak for the other class" in undo().warning[0].value


def test_a_bad_upload_leaves_the_previous_result(visit):
    app = visit("data").upload("tables", nodes=NODES, edges=EDGES).press("Explore it")
    headline = app.open("overview").header[0].value
    app.open("data").upload("tables", nodes=NODES.assign(**{"class": "cat"}))
    assert "one class only" in app.error[0].value
    assert app.open("overview").header[0].value == headline


@pytest.mark.parametrize("as_base", [False, True])
def test_every_page_works_on_a_users_model(visit, tmp_path, as_base, short_grid):
    frames = dict(zip(["model", "edges"][: 1 + as_base], model_table(), strict=False))
    app = visit("data").upload("model", **frames)
    if as_base:
        app.widget("as-base").set_value(True).run()
    app.press("Explore it")
    graph = read_model(**save(tmp_path, **frames), as_base=as_base)
    assert app.open("overview").metric[1].value == f"{evaluate(graph, train(graph))['size']:.3f}"
    assert app.widget("method").options[0] == "Your model"
    app.set(node="n9", corrector_epochs=10)
    for page in ("scores", "graph", "diagnose", "training", "tune", "compare", "decide", "export"):
        assert not app.open(page).error
        assert as_base or "Base model" not in app.text() + str(app.blocks("chart")), page
    assert app.code[0].value.startswith("rcp run --model" if as_base else "rcp sets model.csv")


def test_a_choice_outlives_other_files_until_its_column_is_gone(visit):
    table, edges = model_table()
    table = table.rename(columns={"trained": "seen"})
    app = visit("data").upload("model", model=table)
    app.widget("column-trained_column").set_value("seen").run()
    for frames in ({"edges": edges}, {"model": table[::-1]}):
        assert "by 'seen', and never calibrate: 60" in app.upload("model", **frames).text()
        assert app.widget("column-trained_column").value == "seen"
    assert "No row is marked" in app.upload("model", model=table.drop(columns="seen")).text()


def test_an_error_names_the_pages_choosers_and_no_flag(visit):
    table, _ = model_table()
    app = visit("data").upload("model", model=table.assign(cat=table["cat"] * 9))
    assert "say so (“These are logits”)" in app.error[0].value
    assert not app.widget("column-logits").set_value(True).run().error


@pytest.mark.parametrize("split", ["split_column", "time_column"])
def test_every_page_on_the_users_own_split(
    visit, tmp_path, monkeypatch, run_json, split, short_grid
):
    nodes, edges = tables(count=300)
    periods = np.arange(300) // 60
    parts = np.array(["train", "train", "train", "calibration", "test"])[periods]
    nodes["when"] = parts if split == "split_column" else periods
    link = {"epochs": "5", "corrector-epochs": "5", "methods": "ts", "repeats": "2"}
    app = visit("data", **link).upload("tables", nodes=nodes, edges=edges)
    for field in sorted(SPLITS, key=split.__eq__):  # the later choice replaces the earlier
        app.widget(f"column-{field}").set_value("when").run()
    assert app.warning[0].value.startswith("No guarantee")
    assert "Features: 'weight', 'colour'." in app.text()
    app.press("Explore it")
    views = [("diagnose", {"view": view}) for view in VIEWS]
    pages = ("overview", "scores", "graph", "training", "tune", "compare", "export")
    for page, view in [*views, *((page, {}) for page in pages)]:
        text = app.set(**view).open(page).text()
        assert not app.error
        assert "No guarantee" in text
        assert not re.search("first re-split|over the re-splits|The guarantee (does|surv)", text)
    monkeypatch.chdir(save(tmp_path, nodes=nodes, edges=edges)["nodes"].parent)
    report = run_json(*shlex.split(app.code[0].value)[1:])
    assert f"{split}='when'" in app.code[1].value
    said = f"coverage **{report['coverage']:.3f}** and a mean set size of **{report['size']:.3f}**"
    assert said in text
    app.session_state["fold-train_share"] = True
    usable = [not app.run().widget(field).disabled for field in SPLIT]
    assert usable == ([False, False, True] if split == "split_column" else [True, True, False])


def test_memory_is_bounded_in_bytes_and_keeps_what_is_used():
    made = []

    @memory.remembered
    def large(number):
        made.append(number)
        return bytes(memory.MOST_BYTES // 4)  # zeros, which take no real memory

    for number in (1, 2, 3, 1, 4, 1, 2):
        large(number)
    assert made == [1, 2, 3, 4, 2]
