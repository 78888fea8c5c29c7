"""The table of pages. Those that answer one question are the tabs of one entry in the menu."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ui.shell.options import MAIN, MAIN_TRAINING

STREAMLITS_OWN = ("embed", "embed_options")  # names in an address that are no controls of ours


@dataclass(frozen=True)
class PageEntry:
    """One page, or one tab of a page. A new one is a folder in `ui/pages` and a row here."""

    name: str  # of its folder, and its address
    menu: str  # the entry of the menu that it belongs to, which opens the first of its pages
    tab: str = ""  # its title among those pages, if there are several
    # Those of MAIN that the sidebar and the bar above the page show. The sidebar folds the rest.
    # None: the page fills the sidebar itself.
    controls: tuple[str, ...] | None = MAIN
    own_controls: tuple[str, ...] = ()  # those of MAIN that stand on the page itself
    opening: Mapping[str, Any] = field(default_factory=dict)  # its defaults, where they differ
    only_classes: bool = False  # whether its tab is hidden while a number is predicted


PAGE_ENTRIES = (
    PageEntry(
        "start",
        "Start",
        controls=("dataset", "method", *MAIN_TRAINING),
        own_controls=("alpha", "score"),
        opening={"dataset": "articles", "score": "thr"},
    ),
    PageEntry("learn", "Learn", controls=None),
    PageEntry("playground", "Playground", controls=None),
    PageEntry("graph", "Graph"),
    PageEntry("overview", "Results", "Overview"),
    PageEntry("scores", "Results", "Scores", only_classes=True),
    PageEntry("training", "Results", "Training"),
    PageEntry("decide", "Results", "Decide", only_classes=True),
    PageEntry("export", "Results", "Export"),
    PageEntry("diagnose", "Diagnose", "Today's nodes"),
    PageEntry("shift", "Diagnose", "Later nodes", only_classes=True),
    PageEntry("compare", "Compare", "Methods", ("dataset", "alpha", *MAIN_TRAINING)),
    PageEntry("matters", "Compare", "What matters", only_classes=True),
    PageEntry("tune", "Compare", "Tune τ, λ and κ", only_classes=True),
    PageEntry("data", "Your data", "1 · Upload and check", ()),
    PageEntry("fit", "Your data", "2 · Fit and read the report", ("alpha",)),
    PageEntry("predict", "Your data", "3 · Predict and download", ("alpha",)),
)
ENTRIES = {entry.name: entry for entry in PAGE_ENTRIES}


def landing(names: Collection[str]) -> str:
    """Return the page that `/` leads to, when its address holds these names."""
    return "overview" if set(names) - set(STREAMLITS_OWN) else "start"


def tabs_of(entry: PageEntry) -> list[PageEntry]:
    """Return the pages that share this one's entry in the menu, itself among them."""
    return [one for one in PAGE_ENTRIES if one.menu == entry.menu]


def page_of(name: str) -> st.Page:
    """Return a page by its name. Making one looks for its script, so a visit makes each once."""
    pages: dict[str, st.Page] = st.session_state.setdefault("pages", {})
    if not pages:
        pages |= {entry.name: _page(entry) for entry in PAGE_ENTRIES}
    return pages[name]


def _page(entry: PageEntry) -> st.Page:
    script, is_first = f"ui/pages/{entry.name}/page.py", tabs_of(entry)[0] is entry
    if is_first:
        return st.Page(script, title=entry.menu, url_path=entry.name)
    return st.Page(script, title=entry.tab, url_path=entry.name, visibility="hidden")


def _home() -> None:
    """The logo leads here. A browser that asks for `/` is sent on by the web server instead."""
    query = st.query_params.to_dict()
    st.switch_page(page_of(landing(query)), query_params=query)


def draw() -> tuple[PageEntry, st.Page]:
    """Draw the menu, and return the page that is open."""
    home = st.Page(_home, default=True, visibility="hidden")
    page = st.navigation([home, *map(page_of, ENTRIES)], position="top")
    if not page.url_path:
        page.run()
    entry = ENTRIES[page.url_path]
    # Streamlit marks no entry while one of its further tabs is open.
    current = f'[data-testid="stTopNavLink"][href$="/{tabs_of(entry)[0].name}"]'
    st.html(f"<style>{current} {{ background: rgb(151 166 195 / 0.25); }}</style>")
    return entry, page
