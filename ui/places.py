"""The table of pages, grouped by what people came to do. A new page is a script and a row here."""

from dataclasses import dataclass

import streamlit as st

from ui.options import MAIN, MAIN_TRAINING

LEARN, PLAY, EXPLORE, USE = "Learn", "Playground", "Explore", "Use on your data"
HOME = "overview"
ALIAS = "/overview"  # the default page answers at / only, and leaves its name to this hidden one


@dataclass(frozen=True)
class Place:
    name: str  # of its script in ui/pages, and its address
    group: str
    title: str
    icon: str
    # Those of MAIN that act on it; the sidebar folds the rest. None: it fills the sidebar itself.
    controls: tuple[str, ...] | None = MAIN


PLACES = (
    Place("learn", LEARN, "Learn", "school", None),
    Place("playground", PLAY, "Playground", "play_circle", None),
    Place("overview", EXPLORE, "Overview", "dashboard"),
    Place("scores", EXPLORE, "Scores", "leaderboard"),
    Place("graph", EXPLORE, "Graph", "hub"),
    Place("diagnose", EXPLORE, "Diagnose", "troubleshoot"),
    Place("training", EXPLORE, "Training", "show_chart"),
    Place("matters", EXPLORE, "What matters", "sort"),
    Place("tune", EXPLORE, "Tune", "tune"),
    Place("compare", EXPLORE, "Compare", "compare_arrows", ("dataset", "alpha", *MAIN_TRAINING)),
    Place("data", USE, "Your data", "upload_file", ()),
    Place("decide", USE, "Decide", "rule"),
    Place("shift", USE, "Shift", "trending_down"),
    Place("export", USE, "Export", "download"),
    Place("predict", USE, "Predict", "online_prediction", ("alpha",)),
)


def page_of(name: str) -> st.Page:
    """A page looks for its script when it is made, so each visit makes it once."""
    pages: dict[str, st.Page] = st.session_state.setdefault("pages", {})
    if not pages:
        pages |= {place.name: _page(place) for place in PLACES}
        pages[ALIAS] = st.Page(f"ui/pages/{HOME}.py", url_path=HOME, visibility="hidden")
    return pages[name]


def _page(place: Place) -> st.Page:
    is_home = place.name == HOME
    return st.Page(
        f"ui/pages/{place.name}.py",
        title=place.title,
        icon=f":material/{place.icon}:",
        url_path="home" if is_home else place.name,
        default=is_home,
    )


def menu() -> tuple[Place, st.Page]:
    """Draw the menu, and return the page that is open. A group of one page is a plain link."""
    sections: dict[str, list[st.Page]] = {}
    for place in PLACES:
        alone = sum(other.group == place.group for other in PLACES) == 1
        sections.setdefault("" if alone else place.group, []).append(page_of(place.name))
    sections[EXPLORE].append(page_of(ALIAS))
    page = st.navigation(sections, position="top")
    return next(place for place in PLACES if place.name == (page.url_path or HOME)), page
