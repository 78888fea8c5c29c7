"""A hurried person on a slow machine, and what the app owes them. The benchmark walks far."""

import random
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from rcp_core import Settings
from tests.browser.driving import canvas, open_page, settle, slider

THROTTLE = 4
PAUSES_MILLISECONDS = (0, 0, 100, 350, 500, 900)
STEPS_BETWEEN_CHECKS = 5
PAGES = {"/overview": "Overview", "/scores": "Scores", "/graph": "Graph", "/diagnose": "Diagnose"}
PRESETS = {"default": "Defaults", "authors": "The RCP-GNN paper's settings"}
NOTE_ARRIVALS = "addEventListener('popstate', () => (window.arrivedAt = location.href), true)"
TRAVEL = """by => new Promise((arrived) => {
    const to = navigation.currentEntry.index + by;
    if (to < 0 || to >= navigation.entries().length) return arrived(null);
    addEventListener('popstate', () => arrived(window.arrivedAt), { once: true });
    history.go(by);
})"""
CLICK_SPOT = """(canvas, share) => {
    const { camera } = canvas.view;
    const all = Array.from({ length: camera.points.length / 2 }, (_, node) => camera.at(node));
    const clear = all.filter(([x, y]) => camera.sees(x, y, -60));
    const [x, y] = clear[Math.floor(share * clear.length)];
    return { x, y };
}"""
WHEEL = """(canvas, deltaY) => {
    const before = canvas.view.camera.zoom;
    const { x, y, width, height } = canvas.getBoundingClientRect();
    const middle = { clientX: x + width / 2, clientY: y + height / 2 };
    canvas.dispatchEvent(new WheelEvent('wheel', { deltaY, ...middle }));
    return [before, canvas.view.camera.zoom];
}"""
SELECTED = "({ view }) => view.geometry.ids[view.selected] ?? null"
ZOOM = "({ view }) => view.camera.zoom"


def preset_link(name):
    """The settings that the authors' preset changes, as a link spells them under this preset."""
    default, authors, chosen = (vars(Settings.preset(one)) for one in (*PRESETS, name))
    return {
        field.replace("_", "-"): str(chosen[field]) if chosen[field] != default[field] else None
        for field in default
        if authors[field] != default[field]
    }


class Walk:
    """It never waits for an answer, except at the checks."""

    def __init__(self, page, link, seed):
        self.page, self.chance, self.taken, self.trail = page, random.Random(seed), Counter(), []
        # No step changes the colouring, so an address that lacks it has lost something.
        self.path, self.link, self.zoom = "/graph", dict(parse_qsl(f"{link}&colour=label")), 1
        page.add_init_script(NOTE_ARRIVALS)
        page.goto(f"graph?{link}&colour=label")
        settle(page)
        expect(canvas(page)).to_be_visible()
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": THROTTLE})

    def take(self, steps):
        kinds = [self.alpha, self.alpha, self.wheel, self.select, self.preset, self.menu]
        kinds += [self.back, self.back, self.forward]
        bag = []
        for number in range(1, steps + 1):
            bag = bag or self.chance.sample(kinds, len(kinds))
            (step := bag.pop())()
            self.taken[step.__name__] += 1
            self.trail.append(f"{number} {step.__name__}: {self.path} {self.link}")
            self.page.wait_for_timeout(self.chance.choice(PAUSES_MILLISECONDS))
            if number % STEPS_BETWEEN_CHECKS == 0 or number == steps:
                try:
                    self.check()
                except AssertionError as error:
                    error.add_note("\n".join(self.trail[-2 * STEPS_BETWEEN_CHECKS :]))
                    raise

    def alpha(self):
        key = self.chance.choice(["ArrowLeft", "ArrowRight"])
        thumb = self.page.locator(".st-key-alpha input")  # finding by role is slow when throttled
        thumb.focus()
        for _ in range(self.chance.randint(1, 3)):
            self.page.keyboard.press(key)
        shown = thumb.get_attribute("aria-valuetext")
        self._change({"alpha": None if shown == "0.1" else shown})

    def wheel(self):
        self._open("/graph")
        before, after = canvas(self.page).evaluate(WHEEL, 80 if self.zoom > 2 else -80)
        assert self.zoom == before != after
        self.zoom = after

    def select(self):
        self._open("/graph")
        canvas(self.page).click(
            position=canvas(self.page).evaluate(CLICK_SPOT, self.chance.random())
        )
        self._change({"node": canvas(self.page).evaluate(SELECTED)})

    def preset(self):
        name = "default" if "tau" in self.link else "authors"
        self.page.locator("button:visible", has_text=PRESETS[name]).dispatch_event("click")
        self._change(preset_link(name))

    def menu(self):
        self._open(self.chance.choice([path for path in PAGES if path != self.path]))

    def back(self):
        self._travel(-1)

    def forward(self):
        self._travel(1)

    def check(self):
        page = self.page

        def agrees(address):
            return _parts(address) == (self.path, self.link)

        page.wait_for_url(agrees, wait_until="commit")
        for field, default in (("alpha", 0.1), ("tau", Settings.tau)):
            shown = f"{float(self.link.get(field, default)):g}"
            expect(slider(page, field)).to_have_attribute("aria-valuetext", shown)
        if self.path == "/graph":
            expect(page.get_by_placeholder("Find by name or id")).to_have_value(
                self.link.get("node", "")
            )
            expect(canvas(page)).to_have_attribute("data-drawn", self.link.get("alpha", "0.1"))
            page.wait_for_function(
                f"([canvas, id]) => ({SELECTED})(canvas) === id",
                arg=[canvas(page).element_handle(), self.link.get("node")],
            )
            assert canvas(page).evaluate(ZOOM) == self.zoom
        assert agrees(page.url), page.url
        assert not page.get_by_test_id("stException").or_(page.get_by_role("dialog")).count()

    def _open(self, path):
        if path != self.path:
            open_page(self.page, PAGES[path])
            self.path = path

    def _travel(self, by):
        if address := self.page.evaluate(TRAVEL, by):
            self.path, self.link = _parts(address)
            assert self.link.get("colour") == "label", f"the history holds {address}"

    def _change(self, values):
        self.link = {name: value for name, value in (self.link | values).items() if value}


def _parts(address):
    return urlsplit(address).path, dict(parse_qsl(urlsplit(address).query))
