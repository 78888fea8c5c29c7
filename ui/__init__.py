"""The Streamlit app. It shows what `rcp_core` computes, and computes no statistics itself."""

from pathlib import Path

ASSETS = Path(__file__).parents[1] / "assets"
