"""RCP Explorer: navigation and the sidebar that every page shares. Start it with `rcp app`."""

import streamlit as st

from ui import ASSETS, link, sidebar

PAGES = {
    "overview": ("Overview", ":material/dashboard:"),
    "scores": ("Scores", ":material/leaderboard:"),
    "graph": ("Graph", ":material/hub:"),
    "diagnose": ("Diagnose", ":material/troubleshoot:"),
    "training": ("Training", ":material/show_chart:"),
    "tune": ("Tune", ":material/tune:"),
    "compare": ("Compare", ":material/compare_arrows:"),
    "data": ("Your data", ":material/upload_file:"),
    "export": ("Export", ":material/download:"),
    "learn": ("Learn", ":material/school:"),
}


def main() -> None:
    st.set_page_config("RCP Explorer", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    pages = [
        st.Page(f"ui/pages/{name}.py", title=title, icon=icon, default=name == "overview")
        for name, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    link.read(page.title)
    if page.title != "Learn":  # a lesson draws the one or two controls that it needs
        sidebar.show()
    link.write()
    with st.container():  # always there, so that a message moves no element's identity
        link.show_problems()
    page.run()


main()
