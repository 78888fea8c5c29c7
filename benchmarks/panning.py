"""The time of one frame while the graph is panned and zoomed, in Chromium without a GPU."""

from benchmarks.latency import open_at_rest, report
from rcp_core import load_graph
from tests.browser import driving

ZOOMS, FRAMES = (1, 4, 8, 16, 32, 64), 30
# Around one node, so that there is something to draw at every zoom.
MOVE = """async ({ view }, [zoom, frames]) => {
  const { camera } = view;
  const frame = () => new Promise(requestAnimationFrame);
  camera.fit();
  camera.project(view.positions, ...view.size);
  camera.zoomBy(zoom, ...camera.at(1000));
  const times = [];
  for (let step = 0; step <= frames; step++) {
    step % 2 ? camera.panBy(step % 4 === 1 ? 5 : -5, 0) : camera.zoomBy(step % 4 ? 1 / 1.02 : 1.02);
    await frame();
    const start = performance.now();
    view.draw();
    view.canvas.getContext("2d").getImageData(0, 0, 1, 1); // waits for the pixels
    times.push(performance.now() - start);
  }
  return times.slice(1);
}"""


def main() -> None:
    with driving.running_app() as server, driving.chromium() as browser:
        for name in ("articles", "physics"):
            load_graph(name)
            with open_at_rest(browser, server, f"graph?dataset={name}") as page:
                for zoom in ZOOMS:
                    report(
                        f"{name}, zoom {zoom}", driving.canvas(page).evaluate(MOVE, [zoom, FRAMES])
                    )
