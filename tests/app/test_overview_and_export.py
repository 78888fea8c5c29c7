from rcp_core.base.errors import RcpError
from rcp_core.evaluation.reports.recipe import Origin
from rcp_core.io.reading import read_model
from tests.samples import save
from tests.test_statements import rare_positives
from ui.shell.result import Request

TINY = {"dataset": "synthetic", "size": "100"}


def waiting(app):
    return [button.proto.disabled for button in app.get("download_button")]


def test_downloads_wait_while_the_figures_are_stale(visit, monkeypatch):
    def no_graph(*_):
        raise RcpError("There is none.")

    app = visit("export", method="base", **TINY)
    assert (waiting(app), len(app.code)) == ([False] * 4, 2)
    monkeypatch.setattr(Request, "graph", no_graph)
    assert (waiting(app.run()), len(app.code)) == ([True] * 4, 0)
    assert waiting(app.open("scores")) == [True]


def test_a_users_rare_class_is_named_on_overview_and_guarded_on_export(
    visit, tmp_path, monkeypatch
):
    table = rare_positives().rename(columns={"sick": "+ve"}).replace("sick", "+ve")
    graph = read_model(save(tmp_path, model=table)["model"])
    monkeypatch.setattr(Request, "graph", lambda *_: (graph, Origin("read_model", {})))
    app = visit(method="base")
    assert "class ` +ve ` (0%)" in app.warning[0].value
    assert "These come from your model" in app.text()
    assert "apostrophe goes before ` +ve `" in app.open("export").warning[0].value


def test_overview_and_export_keep_the_base_model_that_was_asked_for(visit):
    app = visit(method="fold-ensemble", backbone="gat", epochs="1", score="uncalibrated", **TINY)
    assert "ignores *Backbone*, *Epochs*" in app.text()
    assert "and the base model from 20." in app.text()
    assert "The promise" not in app.text()
    assert "--backbone gat --epochs 1" in app.open("export").code[0].value
