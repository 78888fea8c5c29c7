"""The lessons, Overview, Graph and Playground as static files, from the app's own parts."""

import dataclasses
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from rcp_core import __version__
from rcp_core.base.progress import Progress, portion
from ui import ASSETS, PLOTLY, WEB
from ui.glossary import glossary
from ui.live.frames import FrameCache, View
from ui.site.pages import PAGES, Page
from ui.site.prose import prose

FOLDER = Path(__file__).parent
STATIC = (PLOTLY, ASSETS / "icon.svg", ASSETS / "logo.svg", FOLDER / "site.js", FOLDER / "site.css")
THEME = ASSETS.parent / ".streamlit" / "config.toml"


def files(progress: Progress) -> dict[str, bytes]:
    """Every file of the site, by its name. It trains what the cache lacks."""
    share = 0.5 / len(PAGES)  # half is for the models, and half for the frames
    pages = [
        make(portion(progress, done * share, (done + 1) * share, ""))
        for done, make in enumerate(PAGES)
    ]
    made = {path.name: path.read_bytes() for path in (*STATIC, *sorted(WEB.iterdir()))}
    for done, page in enumerate(pages):
        progress(f"frames of {page.title}", 0.5 + done * share)
        made[f"{page.name}.html"] = _html(page, pages).encode()
        if page.view:
            made[f"{page.name}.frames"] = FrameCache(page.view).advance()
        made |= page.payloads
    return made


def _html(page: Page, pages: Sequence[Page]) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), autoescape=True)
    return environment.get_template("page.html").render(
        page=page,
        pages=pages,
        siblings=[one for one in pages if one.group == page.group],
        data=page.view and _data(page, page.view),
        glossary=prose(glossary()),
        theme=tomllib.loads(THEME.read_text(encoding="utf-8"))["theme"],
        version=__version__,
    )


def _data(page: Page, view: View) -> dict[str, Any]:
    """Return the data for `site.js`, with the first frame, so that the page need not wait."""
    at = {one.field: one.default for one in view.controls}
    return {
        "controls": list(map(dataclasses.asdict, view.controls)),
        "view": f"{page.name}.frames",
        "at": at,
        "slots": list(view.frame(at).items()),
        "context": {"plotly": PLOTLY.name, **page.context},
    }
