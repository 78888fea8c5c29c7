"""The graph view in JupyterLab."""

import os
import socket
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from rcp_core import Settings, fit
from tests.browser import driving
from tests.waiting import until

TITLE = "<img src=x onerror=alert(1)> $x$"
CELLS = (
    "from dataclasses import replace; import pathlib, time; from rcp_core import *\n"
    "graph = load_graph('articles')\n"
    "predictor = fit(graph, Settings(method='base'), score='thr')\n"
    "first = explore(graph, predictor.predict(graph)); first",
    f"ids = [{TITLE!r}, *graph.node_ids[1:]]\n"
    "other = replace(graph, node_ids=__import__('numpy').array(ids))\n"
    "second = explore(other, fit(other, Settings(method='base')).predict(other)); second",
    "print('waiting', 'now')\nwhile not pathlib.Path('go').exists(): time.sleep(0.05)",
    "print('chosen:', first.selected, first.alpha)",
)


@pytest.fixture
def lab(tmp_path):
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    book.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / "a.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = (
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=test", "--expose-app-in-browser"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    )
    folders = {f"JUPYTER_{one}_DIR": str(tmp_path / one) for one in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *flags]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            until(lambda: list(tmp_path.glob("RUNTIME/jpserver-*-open.html")))
            yield f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token=test"
        finally:
            server.terminate()


def test_two_views_follow_alpha_while_the_kernel_is_busy_and_python_hears_the_selection(
    browser, lab, articles, tmp_path
):
    page, errors = browser.new_page(viewport={"width": 1366, "height": 2200}), []
    page.set_default_timeout(driving.PATIENCE_MILLISECONDS)
    page.on("dialog", errors.append)

    def command(name, **arguments):
        page.evaluate(
            "([name, given]) => void jupyterapp.commands.execute(name, given)", [name, arguments]
        )

    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    for _ in range(3):
        command("notebook:run-cell-and-select-next")
    first, second = (page.locator(".rcp-notebook").nth(place) for place in (0, 1))
    expect(page.get_by_text("waiting now")).to_be_visible()
    for view in (first, second):
        expect(view.locator("canvas")).to_have_attribute("data-drawn", "0.1")

    predictor = fit(articles, Settings(method="base"), score="thr")
    first.get_by_label("Find a node").fill("stoneh")
    first.get_by_role("button", name="Stonehenge").click()
    for key, alpha in (("End", 0.5), ("Home", 0.01)):
        first.get_by_role("slider").press(key)
        sets = predictor.answer(articles, alpha).table.set_index("node")
        expect(first.locator("canvas")).to_have_attribute("data-drawn", str(alpha))
        expect(first.locator(".about .rcp-set .rcp-chip")).to_have_count(
            int(sets["size"]["Stonehenge"])
        )
        expect(first).to_contain_text(f"holds {sets['size'].mean():.2f} classes")
    expect(second.locator("canvas")).to_have_attribute("data-drawn", "0.1")
    second.get_by_label("Find a node").fill("<img")
    second.get_by_label("Find a node").press("Enter")
    expect(second.locator(".about")).to_contain_text(TITLE)
    assert (second.locator("img").count(), errors) == (0, [])

    (tmp_path / "go").touch()
    page.get_by_text("'chosen:'").click()
    command("notebook:run-cell")
    expect(page.get_by_text("chosen: Stonehenge 0.01")).to_be_visible()
    expect(first.locator("canvas")).to_have_css("background-color", "rgb(255, 255, 255)")
    command("apputils:change-theme", theme="JupyterLab Dark")
    expect(first.locator("canvas")).to_have_css("background-color", "rgb(17, 17, 17)")
    page.close()
