"""The Playground in Chromium: from a new setting to its first frames and to its whole run."""

import time

from playwright.sync_api import Page, expect

from benchmarks.latency import report
from tests.browser import driving

# Each is new to the cache. The last three also need a new control, and a new model to start from.
MOVES = (
    *[("lambda_", "ArrowRight")] * 2,
    *[("tau", "ArrowRight")] * 3,
    ("kappa", "ArrowRight"),
    *[("plane_listening", "ArrowRight")] * 3,
)
SAME_CONTROL = 6
# Times from the next key to each paint that changes the planes' words, until a whole run is shown.
STOPWATCH = """() => {
  const words = () => document.querySelector(".st-key-live-planes")?.innerText ?? "";
  let last = words();
  window.paints = new Promise((resolve) => document.addEventListener("keydown", (event) => {
    const times = [];
    const look = () => {
      const now = words();
      if (now && now !== last) times.push(performance.now() - event.timeStamp);
      last = now || last;
      if (times.length && !last.includes("still training")) resolve(times);
      else requestAnimationFrame(look);
    };
    look();
  }, { once: true, capture: true }));
}"""


def framed(page: Page) -> None:
    expect(page.locator(".st-key-live-planes [data-framed]")).to_be_visible()
    driving.idle(page)


def press(page: Page, field: str, key: str) -> list[float]:
    driving.slider(page, field).focus()
    page.evaluate(STOPWATCH)
    page.keyboard.press(key)
    return list(page.evaluate("window.paints"))


def main() -> None:
    with driving.running_app() as server, driving.chromium() as browser:
        page = browser.new_page(viewport=driving.LAPTOP)
        page.goto(f"{server.url}playground")
        expect(page.get_by_role("heading", name="the size loss")).to_be_visible()
        laps = []
        for move in MOVES:
            framed(page)
            time.sleep(0.3)
            laps.append(press(page, *move))
        for title, own in (("τ, λ or κ", laps[:SAME_CONTROL]), ("model", laps[SAME_CONTROL:])):
            report(f"a new {title}, first frames", [one[0] for one in own])
            report(f"a new {title}, whole run", [one[-1] for one in own])
        framed(page)
        server.process.terminate()
        server.process.wait()
        steps = [press(page, "epoch", "ArrowLeft")[0] for _ in range(20)]
        report("a step of the epoch, with the server ended", steps)
