import html
import io
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pandas as pd
import plotly.graph_objects as go
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from rcp_core.evaluation.levers import LEVERS
from rcp_core.evaluation.selection import PAPER_GRID
from tests.waiting import until
from ui.charts import common
from ui.charts.common import Figure
from ui.jobs import resources
from ui.shell import ahead

SCRIPT = Path(__file__).parents[2] / "streamlit_app.py"


@pytest.fixture(autouse=True)
def checked_figures(monkeypatch):
    """The app skips Plotly's check of every property, for speed. Here it runs."""

    def checked(*pieces):
        figure = Figure(*pieces)
        sent = json.loads(figure.json)
        understood = go.Figure(json.loads(figure.json), layout_template={}).to_dict()
        # Python's shorthands, such as marker_color, pass the check and mean nothing to plotly.js.
        assert names(sent) <= names(understood)
        return figure

    monkeypatch.setattr(common, "Figure", checked)


def names(spec):
    if isinstance(spec, list):
        return set().union(*(names(one) for one in spec if isinstance(one, dict)))
    if not isinstance(spec, dict):
        return set()
    given = {key: value for key, value in spec.items() if value not in (None, [], {})}
    return {*given, *(f"{key}.{name}" for key in given for name in names(given[key]))}


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes its script `__main__`, which a process spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(autouse=True)
def no_prefetch(monkeypatch):
    """It would keep a core busy throughout. A browser test covers it."""
    monkeypatch.setattr(ahead, "prefetch", lambda *_: None)


@pytest.fixture
def short_grid(monkeypatch):
    """Tune trains 9 runs in place of 99, and What matters as many."""
    for field in ("tau", "lambda_"):
        monkeypatch.setitem(PAPER_GRID, field, (1.0,))
    for field in ("lambda_", "tau", "method", "train_share", "backbone"):
        monkeypatch.delitem(LEVERS, field)


@pytest.fixture(scope="session", autouse=True)
def worker():
    yield
    resources.job_queue.clear()


MARKDOWN = {
    '<span class="rcp-term"[^>]*>(.*?)</span>': r"\1",
    "<code>": "` ",
    "</code>": " `",
    "</?em>": "*",
    "</?strong>": "**",
}


def with_framed(kind, pattern):
    """Streamlit's elements of a kind, after their like in the frame that the server sent."""
    return property(lambda app: [*app.framed(pattern), *app.get(kind)])


def leaves(blocks):
    for block in blocks:
        yield from leaves(block["blocks"]) if "blocks" in block else [block]


class App(AppTest):
    header = with_framed("header", "<h2>(.*?)</h2>")
    warning = with_framed("warning", '"rcp-warning"[^>]*>(.*?)</p>')
    metric = with_framed("metric", "</dt><dd>(.*?)</dd>")

    def blocks(self, kind):
        parts = [json.loads(one.proto.bytes) for one in self.components("rcp_live")]
        every = leaves(block for part in parts for block in part.get("blocks", []))
        return [block for block in every if block["kind"] == kind]

    def framed(self, pattern):
        source = "".join(block["html"] for block in self.blocks("html"))
        for tag, mark in MARKDOWN.items():
            source = re.sub(tag, mark, source)
        return [SimpleNamespace(value=html.unescape(one)) for one in re.findall(pattern, source)]

    def settle(self):
        """Rerun, as the browser's polling would, until nothing is training."""
        until(lambda: not self.run().get("progress"))
        assert not self.exception
        return self

    def text(self):
        kinds = ("header", "subheader", "markdown", "caption", "text", "error", "warning", "info")
        elements = [element for kind in kinds for element in self.main.get(kind)]
        return "\n".join(element.value for element in elements + self.framed(">([^<]+)<"))

    @property
    def controls(self):
        return self.session_state["controls"]

    def set(self, **changes):
        """As a button would, so also those whose widgets are folded away."""
        self.session_state["controls"] = self.controls | changes
        return self

    def widget(self, name):
        """Its present edition."""
        return next(one for one in self if (getattr(one, "key", None) or "").rstrip() == name)

    @property
    def sliders(self):
        """What is sent to each of those that the browser draws itself, by field."""
        parts = [json.loads(one.proto.bytes) for one in self.components("rcp_live")]
        return {part["field"]: part for part in parts if part["part"] == "control"}

    @property
    def link(self):
        (*_, last) = self.components("rcp_address")
        return dict(parse_qsl(json.loads(last.proto.json)["query"]))

    def components(self, name):
        return [one for one in self.get("bidi_component") if one.proto.component_name == name]

    def open(self, page):
        return self.switch_page(page).settle()

    def switch_page(self, name):
        """By its address. Streamlit's own goes by the script's name, which all pages share."""
        self._page_hash = calc_hash(name)
        return self

    def upload(self, kind, **frames):
        self.session_state["upload-kind"] = kind
        for role, frame in frames.items():
            file = (f"{role}.csv", frame.to_csv(index=False).encode(), "text/csv")
            self.run().file_uploader(f"upload-{kind}-{role}").set_value(file)
        return self.run()

    def press(self, label):
        next(button for button in self.button if button.label == label).click()
        return self.run()


@pytest.fixture
def visit():
    def open_page(page="overview", **link):
        app = App(SCRIPT, default_timeout=120)
        app.query_params.update(link)
        app.open(page).query_params.clear()  # the menu opens a page with a bare address
        return app

    return open_page


@pytest.fixture
def files(monkeypatch):
    """Reads a download of the page by its name."""
    makers = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, make, name, **__: makers.update({name: make})
    )

    def read(name):
        made = makers[name]()
        return (
            made
            if name.endswith(".rcp")
            else pd.read_csv(
                io.BytesIO(made if isinstance(made, bytes) else made.encode()), na_filter=False
            )
        )

    return read
