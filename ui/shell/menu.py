"""The table of pages, grouped by what people came to do. A new page is a script and a row here."""

from dataclasses import dataclass

import streamlit as st

from ui.shell.options import MAIN, MAIN_TRAINING

LEARN, PLAY, EXPLORE, USE = "Learn", "Playground", "Explore", "Use on your data"
HOME = "overview"
ALIAS = "/overview"  # the default page answers at / only, and leaves its name to this hidden one


@dataclass(frozen=True)
class PageEntry:
    """One page's row in the menu."""

    name: str  # of its script in ui/pages, and its address
    group: str
    title: str
    icon: str
    # Those of MAIN that act on it; the sidebar folds the rest. None: it fills the sidebar itself.
    controls: tuple[str, ...] | None = MAIN


PAGE_ENTRIES = (
    PageEntry("learn", LEARN, "Learn", "school", None),
    PageEntry("playground", PLAY, "Playground", "play_circle", None),
    PageEntry("overview", EXPLORE, "Overview", "dashboard"),
    PageEntry("scores", EXPLORE, "Scores", "leaderboard"),
    PageEntry("graph", EXPLORE, "Graph", "hub"),
    PageEntry("diagnose", EXPLORE, "Diagnose", "troubleshoot"),
    PageEntry("training", EXPLORE, "Training", "show_chart"),
    PageEntry("matters", EXPLORE, "What matters", "sort"),
    PageEntry("tune", EXPLORE, "Tune", "tune"),
    PageEntry(
        "compare", EXPLORE, "Compare", "compare_arrows", ("dataset", "alpha", *MAIN_TRAINING)
    ),
    PageEntry("data", USE, "Your data", "upload_file", ()),
    PageEntry("decide", USE, "Decide", "rule"),
    PageEntry("shift", USE, "Shift", "trending_down"),
    PageEntry("export", USE, "Export", "download"),
    PageEntry("predict", USE, "Predict", "online_prediction", ("alpha",)),
)


def page_of(name: str) -> st.Page:
    """Return a page by its name. Making one looks for its script, so a visit makes each once."""
    pages: dict[str, st.Page] = st.session_state.setdefault("pages", {})
    if not pages:
        pages |= {entry.name: _page(entry) for entry in PAGE_ENTRIES}
        pages[ALIAS] = st.Page(f"ui/pages/{HOME}/page.py", url_path=HOME, visibility="hidden")
    return pages[name]


def _page(entry: PageEntry) -> st.Page:
    is_home = entry.name == HOME
    return st.Page(
        f"ui/pages/{entry.name}/page.py",
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path="home" if is_home else entry.name,
        default=is_home,
    )


def draw() -> tuple[PageEntry, st.Page]:
    """Draw the menu, and return the page that is open. A group of one page is a plain link."""
    sections: dict[str, list[st.Page]] = {}
    for entry in PAGE_ENTRIES:
        alone = sum(other.group == entry.group for other in PAGE_ENTRIES) == 1
        sections.setdefault("" if alone else entry.group, []).append(page_of(entry.name))
    sections[EXPLORE].append(page_of(ALIAS))
    page = st.navigation(sections, position="top")
    return next(entry for entry in PAGE_ENTRIES if entry.name == (page.url_path or HOME)), page
