"""RCP Explorer: the menu, address and sidebar that every page shares. Start it with `rcp app`."""

import streamlit as st

from ui import ASSETS
from ui.live import visits
from ui.live.routes import routes
from ui.shell import link, menu, sidebar, top
from ui.shell.server import starting


def main() -> None:
    """Draw the menu and the sidebar, and run the page that is open."""
    st.set_page_config("RCP Explorer", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    entry, page = menu.draw()
    with visits.showing(entry.name):
        link.read(entry.name)
        if entry.controls is not None:
            sidebar.show(entry.controls, entry.own_controls)
        link.keep()
        top.show(entry)
        with st.container():  # always there, so that a message moves no element's identity
            link.show_problems()
        page.run()


if __name__ == "__main__":  # a rerun
    main()
else:  # the server, which imports this once
    base = st.get_option("server.baseUrlPath")
    app = st.App(__file__, routes=routes(base), lifespan=starting)
