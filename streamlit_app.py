"""RCP Explorer: the menu, address and sidebar that every page shares. Start it with `rcp app`."""

import streamlit as st

from ui import ASSETS, link, places, sidebar
from ui.live import visits
from ui.live.routes import routes
from ui.server import starting


def main() -> None:
    st.set_page_config("RCP Explorer", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    st.html(ASSETS / "app.css")
    place, page = places.menu()
    with visits.showing(place.name):
        link.read(place.name)
        if place.controls is not None:
            sidebar.show(place.controls)
        link.keep()
        with st.container():  # always there, so that a message moves no element's identity
            link.show_problems()
        page.run()


if __name__ == "__main__":  # a rerun
    main()
else:  # the server, which imports this once
    base = st.get_option("server.baseUrlPath")
    app = st.App(__file__, routes=routes(base), lifespan=starting)
