import pytest

from rcp_core import evaluate, read_model, train
from tests.samples import model_table, save, tables
from ui import memory

NODES, EDGES = tables()


def test_an_unclear_class_is_asked_for_and_the_choice_enters_the_recipe(visit):
    app = visit("data").upload("tables", nodes=NODES.rename(columns={"class": "pet"}), edges=EDGES)
    assert "It could be 'colour', 'pet'" in app.warning[0].value
    app.selectbox("column-label_column").set_value("pet").run()
    app.multiselect("column-feature_columns").unselect("colour").run()
    assert "Features: 'weight'." in app.text()
    app.press("Use this data").open("export")
    assert app.code[0].value == (
        "rcp run --nodes nodes.csv --edges edges.csv --label-column pet --feature-columns weight "
        "--alpha 0.1"
    )


def test_a_bad_upload_leaves_the_previous_result(visit):
    app = visit("data").upload("tables", nodes=NODES, edges=EDGES).press("Use this data")
    headline = app.open("overview").header[0].value
    app.open("data").upload("tables", nodes=NODES.assign(**{"class": "cat"}))
    assert "one class only" in app.error[0].value
    assert app.open("overview").header[0].value == headline


@pytest.mark.parametrize("as_base", [False, True])
def test_every_page_works_on_a_users_model(visit, tmp_path, as_base):
    frames = dict(zip(["model", "edges"][: 1 + as_base], model_table(), strict=False))
    app = visit("data").upload("model", **frames)
    if as_base:
        app.toggle("as-base").set_value(True).run()
    app.press("Use this data")
    graph = read_model(**save(tmp_path, **frames), as_base=as_base)
    assert app.open("overview").metric[1].value == f"{evaluate(graph, train(graph))['size']:.3f}"
    app.set(node="n9", corrector_epochs=10)
    for page in ("scores", "graph", "diagnose", "training", "tune", "compare", "export"):
        assert not app.open(page).error
    assert app.code[0].value.startswith("rcp run --model" if as_base else "rcp sets model.csv")


def test_memory_is_bounded_in_bytes_and_keeps_what_is_used():
    made = []

    @memory.remembered
    def large(number):
        made.append(number)
        return bytes(memory.MOST_BYTES // 4)  # zeros, which take no real memory

    for number in (1, 2, 3, 1, 4, 1, 2):
        large(number)
    assert made == [1, 2, 3, 4, 2]
