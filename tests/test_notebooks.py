"""The example notebooks run, and long work behaves in a kernel."""

import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

from rcp_core import RcpError, Settings, explore, fit

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["tables_to_decisions", "your_model_to_sets"])
def test_the_notebook_runs_and_is_stored_without_output(name):
    book = nbformat.read(EXAMPLES / f"{name}.ipynb", 4)
    assert not any(cell.get("outputs") for cell in book.cells)
    NotebookClient(book, timeout=300, resources={"metadata": {"path": EXAMPLES}}).execute()
    kinds = {
        kind
        for cell in book.cells
        for one in cell.get("outputs", ())
        for kind in one.get("data", ())
    }
    assert {"text/html", "application/vnd.jupyter.widget-view+json"} <= kinds


def test_a_fit_shows_a_bar_and_an_interrupt_leaves_the_kernel_usable(empty_cache):
    empty_cache()
    kernel, client = start_new_kernel()
    bars = []

    def interrupt_in_training(message):
        if "<progress" in (html := message["content"].get("data", {}).get("text/html", "")):
            bars.append(html)
            if sum("epoch" in bar for bar in bars) == 1 and "epoch" in html:
                kernel.interrupt_kernel()

    try:
        code = "from rcp_core import *; graph = load_graph('articles'); fit(graph)"
        reply = client.execute_interactive(
            code, output_hook=interrupt_in_training, timeout=120, stop_on_error=False
        )
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        code = (
            "import torch; assert torch.is_grad_enabled(); fit(graph, "
            "Settings(epochs=2)).predict(graph)"
        )
        reply = client.execute_interactive(code, output_hook=lambda _: None, timeout=120)
        assert reply["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def test_explore_takes_rows_in_any_order_and_says_what_it_lacks(small, monkeypatch):
    sets = fit(small, Settings(method="base", epochs=3)).predict(small)
    view = explore(small, sets[::-1])
    assert view.members == explore(small, sets).members
    view.selected = "17"
    assert view.position == 17
    with pytest.raises(RcpError, match="selected takes the id of a node"):
        view.selected = 17
    assert view.selected == "17"
    with pytest.raises(RcpError, match="one row for each of the graph's 400 nodes"):
        explore(small, sets[1:])
    monkeypatch.delitem(sys.modules, "rcp_core.view.widget")
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(RcpError, match=r"pip install 'rcp-explorer\[notebook\]'"):
        explore(small, sets)
