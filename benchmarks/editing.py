"""From an edit of one article to the paint of its answer, in Chromium, with a warm worker."""

from playwright.sync_api import Page

from benchmarks.latency import lap, open_at_rest, report, stopwatch
from tests.browser import driving

LINKED = (
    "Jazz",
    "Euro",
    "Chess",
    "Reggae",
    "Linux",
    "Beer",
    "Rice",
    "Calculus",
    "Baseball",
    "Radio",
)


def link_to(page: Page, title: str) -> float:
    page.get_by_label("Add one link to").fill(title)
    stopwatch(page, "keydown", ".st-key-node-pane")
    page.keyboard.press("Enter")
    return lap(page)


def main() -> None:
    with driving.running_app() as server, driving.chromium() as browser:
        for method in ("rcp-gnn", "rcp-plus"):
            address = f"graph?dataset=articles&method={method}&node=Stonehenge&pane=edit"
            with open_at_rest(browser, server, address) as page:
                first, *rest = (link_to(page, title) for title in LINKED)
            report(f"{method}, the first edit", [first])
            report(f"{method}, later edits", rest)
