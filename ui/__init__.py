"""The Streamlit app. It shows what `rcp_core` computes, and computes no statistics itself."""

from pathlib import Path

import plotly

ASSETS = Path(__file__).parents[1] / "assets"
WEB = Path(__file__).parent / "web"
PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
