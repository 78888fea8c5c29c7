"""From a key press, a click or a visit to the paint, in Chromium."""

from collections.abc import Sequence

import numpy as np
import psutil
from playwright.sync_api import Browser, Page

from rcp_core import load_graph
from tests.browser import driving

LESSON_CONTROLS = ("alpha", "calibration", "alpha", "calibration", "tau", "lambda_", "homophily")
CHARTS = {
    "start": 1,
    "overview": 4,
    "scores": 5,
    "graph": 1,
    "diagnose": 2,
    "learn": 1,
}  # a canvas counts as one
STEPS, VISITS = 15, 5
# What every chart and canvas shows, and a wait for the paint that changes it.
WATCHING = """
  const canvases = () => [...document.querySelectorAll("canvas[data-drawn]")];
  const charts = () => [...document.querySelectorAll(".js-plotly-plot:has(.main-svg .trace)")];
  const shown = (place) => place ? [document.querySelector(place)?.textContent] : [
    ...canvases().map((one) => one.dataset.drawn),
    ...charts().map((one) => JSON.stringify([one.data, one.layout.shapes]) + one.querySelector(".rcp-marks")?.innerHTML),
  ];
  // Looks after each frame, and stops the clock at the start of the frame after the one it sought.
  const painted = (isDone) => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => requestAnimationFrame(isDone() ? () => resolve(performance.now()) : () => port2.postMessage(0));
    requestAnimationFrame(() => port2.postMessage(0));
  });
"""  # noqa: E501
STOPWATCH = f"""([input, place]) => {{ {WATCHING}
  const before = shown(place);
  const changed = (now) =>
    now.length === before.length && now.every((one, i) => one && one !== before[i]);
  window.repaint = new Promise((resolve, reject) => document.addEventListener(input, (event) => {{
    setTimeout(reject, 60000, new Error("no repaint"));
    painted(() => changed(shown(place))).then((time) => resolve(time - event.timeStamp));
  }}, {{ once: true, capture: true }}));
}}"""
FIRST_PAINT = f"""(count) => {{ {WATCHING}
  return painted(() => canvases().length + charts().length >= count);
}}"""


def stopwatch(page: Page, event: str, place: str = "") -> None:
    """Time from the next such event until the text of `place`, or else every chart, has changed."""
    page.evaluate(STOPWATCH, [event, place])


def press(page: Page, field: str, key: str, place: str = "") -> float:
    driving.slider(page, field).focus()
    stopwatch(page, "keydown", place)
    page.keyboard.press(key)
    return lap(page)


def select(page: Page, node: int) -> float:
    """Until the inspector shows the node's set."""
    stopwatch(page, "pointerup", ".st-key-node-set")
    driving.click_node(page, node)
    return lap(page)


def lap(page: Page) -> float:
    milliseconds = float(page.evaluate("window.repaint"))
    page.wait_for_timeout(100)
    driving.idle(page)
    return milliseconds


def open_at_rest(browser: Browser, server: driving.Server, address: str) -> Page:
    page = browser.new_page(viewport=driving.LAPTOP)
    page.goto(server.url + address)
    page.locator(".js-plotly-plot, canvas[data-drawn], .rcp-bars").first.wait_for(timeout=600_000)
    driving.idle(page)
    process = psutil.Process(server.process.pid)
    for one in (process, *process.children()):  # frames, and the neighbouring settings' training
        while one.cpu_percent(interval=0.4) > 5:
            pass
    return page


def first_paint(browser: Browser, server: driving.Server, path: str) -> float:
    """With nothing in the browser's cache, until every chart is there."""
    with browser.new_page(viewport=driving.LAPTOP) as page:
        page.goto(server.url + path, wait_until="commit")
        return float(page.evaluate(FIRST_PAINT, CHARTS[path]))


def report(title: str, times: Sequence[float]) -> None:
    spread, digits = f"{min(times):,.0f} to {max(times):,.0f}", int(np.median(times) < 100)
    print(f"  {title}: {np.median(times):,.{digits}f} ms ({spread})", flush=True)


def steps_of_alpha(browser: Browser, server: driving.Server) -> None:
    for name in ("cora", "counties", "physics"):
        load_graph(name)
        for path in ("overview", "graph"):
            with open_at_rest(browser, server, f"{path}?dataset={name}") as page:
                steps = [step_at_rest(page) for _ in range(STEPS)]
            report(f"{name}, α on {path}", steps)


def step_at_rest(page: Page) -> float:
    """Its rerun is over before the next step."""
    before, milliseconds = page.url, press(page, "alpha", "ArrowRight")
    page.wait_for_url(lambda url: url != before)
    driving.idle(page)
    page.wait_for_timeout(150)
    return milliseconds


def first_paints(browser: Browser, server: driving.Server) -> None:
    for path in CHARTS:
        open_at_rest(browser, server, path).close()
        visits = [first_paint(browser, server, path) for _ in range(VISITS)]
        report(f"first paint of {path}", visits)


def other_inputs(browser: Browser, server: driving.Server) -> None:
    unseen, prefetched = [], []
    for seed in range(1, 6):
        with open_at_rest(browser, server, f"overview?seed={seed}") as page:
            prefetched.append(press(page, "tau", "ArrowRight"))
            page.wait_for_url(lambda url: "tau" in url)
            unseen.append(press(page, "tau", "End"))
    report("cora, τ one step away", prefetched)
    report("cora, τ not seen before", unseen)
    for name in ("cora", "physics"):
        with open_at_rest(browser, server, f"graph?dataset={name}") as page:
            driving.click_node(page, 0)
            page.get_by_text("Each bar is").wait_for()
            report(f"{name}, selecting a node", [select(page, 199 * i) for i in range(1, 12)])
    for number, field in enumerate(LESSON_CONTROLS, start=1):
        with open_at_rest(browser, server, f"learn?lesson={number}") as page:
            steps = [
                press(page, field, key, ".st-key-takeaway")
                for key in ["ArrowRight", "ArrowLeft"] * 5
            ]
        report(f"lesson {number}, {field}", steps)


def main() -> None:
    with driving.running_app() as ours, driving.chromium() as browser:
        steps_of_alpha(browser, ours)
        first_paints(browser, ours)
        other_inputs(browser, ours)
