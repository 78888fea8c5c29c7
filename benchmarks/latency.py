"""From a key press or a click to the repaint, in Chromium: the median, and the range."""

import time

import numpy as np
import psutil
from playwright.sync_api import Page

from rcp_core import load_graph
from tests.browser import driving

LESSON_CONTROLS = ("alpha", "calibration", "top", "calibration", "tau", "epoch", "homophily")
# Resolves, in the page's own clock, one frame after every chart or canvas shows the new result.
STOPWATCH = """([input, part]) => {
  const host = [...document.querySelectorAll(".st-key-canvas *")].find((tag) => tag.shadowRoot);
  const canvas = host?.shadowRoot.querySelector("canvas");
  const charts = () => [...document.querySelectorAll(".js-plotly-plot:has(.main-svg .trace)")];
  const drawn = (chart) => [chart.data, chart.layout.shapes];
  const shown = () => [canvas?.view.painted?.[part], ...charts().map(drawn)];
  const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);
  const before = shown();
  window.repaint = new Promise((resolve, reject) => document.addEventListener(input, (event) => {
    setTimeout(reject, 60000, new Error("no repaint"));
    const check = () => {
      const now = shown();
      const changed = (one, i) => one === undefined || !same(one, before[i]);
      const done = now.length === before.length && now.every(changed);
      requestAnimationFrame(done ? () => resolve(performance.now() - event.timeStamp) : check);
    };
    check();
  }, { once: true, capture: true }));
}"""


def press(page: Page, field: str, key: str) -> float:
    page.evaluate(STOPWATCH, ["keydown", "sets"])
    driving.slider(page, field).press(key)
    return lap(page)


def select(page: Page, node: int) -> float:
    """Until the inspector shows the node. The canvas marks it sooner, without the server."""
    page.evaluate(STOPWATCH, ["pointerup", None])
    driving.click_node(page, node)
    return lap(page)


def lap(page: Page) -> float:
    milliseconds = page.evaluate("window.repaint")
    driving.idle(page)
    return float(milliseconds) / 1000


def open_at_rest(page: Page, server: driving.Server, address: str) -> None:
    page.goto(server.url + address)
    page.locator(".js-plotly-plot, canvas[data-drawn]").first.wait_for(timeout=600_000)
    driving.idle(page)
    (worker,) = psutil.Process(server.process.pid).children()
    while worker.cpu_percent(interval=1) > 5:  # it trains the neighbouring settings first
        pass


def report(title: str, seconds: list[float]) -> None:
    print(
        f"  {title}: {np.median(seconds):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})",
        flush=True,
    )


def main() -> None:
    with driving.running_app() as server, driving.chromium() as browser:
        started = time.perf_counter()
        page = browser.new_page(viewport=driving.LAPTOP)
        page.goto(server.url)
        page.locator(".js-plotly-plot").nth(3).wait_for()
        print(f"  first Overview, from an empty cache: {time.perf_counter() - started:.1f} s")
        unseen, prefetched = [], []
        for seed in range(1, 6):
            open_at_rest(page, server, f"?seed={seed}")
            prefetched.append(press(page, "tau", "ArrowRight"))
            unseen.append(press(page, "tau", "End"))
        report("cora, τ one step away", prefetched)
        report("cora, τ not seen before", unseen)
        for name in ("cora", "physics"):
            load_graph(name)
            for path in ("", "graph"):
                open_at_rest(page, server, f"{path}?dataset={name}")
                steps = [press(page, "alpha", "ArrowRight") for _ in range(11)]
                report(f"{name}, α on {path or 'overview'}", steps)
            select(page, 0)
            page.locator(".js-plotly-plot").wait_for()
            report(f"{name}, selecting a node", [select(page, 199 * i) for i in range(1, 12)])
        for number, field in enumerate(LESSON_CONTROLS, start=1):
            open_at_rest(page, server, f"learn?lesson={number}")
            steps = [press(page, field, key) for key in ["ArrowRight", "ArrowLeft"] * 5]
            report(f"lesson {number}, {field}", steps)
