from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from rcp_core import Settings
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all
from tests.browser.driving import download, settle


def test_a_comparison_shows_and_exports_the_engines_figures(page, cora):
    page.goto("compare?methods=ts&scores=thr&repeats=3&alpha=0.05&seed=60")
    page.locator(".st-key-methods input").fill("Same labels")
    page.get_by_role("option", name="Same labels").click()
    page.keyboard.press("Escape")
    rows = page.locator(".st-key-comparison").get_by_role("row")
    expect(rows.last).to_contain_text("Same labels")
    expect(page.get_by_text("over 3 runs")).to_be_visible()
    settle(page)

    base, control = (
        Evaluation(
            cora, train_all(cora, over_seeds(Settings(method=name, seed=60), 3)), Rule(score="thr")
        )
        for name in ("base", "same-labels")
    )
    summary, change = control.summary(0.05), control.size_difference(base, 0.05)
    interval = f"{change.mean:+.3f} ({change.low:+.3f} to {change.high:+.3f})"
    for text in (f"{summary['coverage']:.3f}", f"{summary['size']:.3f}", interval, change.verdict):
        expect(rows.last).to_contain_text(text)

    exported = pd.read_csv(download(page, "Download CSV")).set_index("method")
    assert exported["size"]["same-labels"] == pytest.approx(summary["size"])
    latex = download(page, "Download LaTeX").read_text()
    assert interval in latex
    assert r"95\% interval" in latex
    assert r"deviation in brackets, over 3 runs from seed 60, at $\alpha$ = 0.05" in latex
    assert exported["labels"]["same-labels"] > exported["labels"]["base"]

    drawing = ElementTree.parse(download(page, "Save this chart as SVG"))
    texts = list(drawing.iterfind(".//{*}text"))
    assert "Same labels, THR" in [text.text for text in texts]
    assert all("fill: rgb(24, 34, 46)" in text.get("style") for text in texts)

    page.get_by_text("Show where coverage is lowest").click()
    singletons = np.mean(
        [(t.covered(0.05) & (t.sizes(0.05) == 1))[~t.resplits.calibrates] for t in control.scored]
    )
    last = page.locator(".st-key-conditional").get_by_role("row").last
    expect(last).to_contain_text(f"{singletons:.3f}")
