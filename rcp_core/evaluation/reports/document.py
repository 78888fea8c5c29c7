"""One HTML file of text, tables and figures, which needs nothing else to open."""

from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

Section = tuple[str, str | pd.DataFrame | go.Figure]
CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False}


def document(title: str, paragraphs: Sequence[str], sections: Sequence[Section]) -> str:
    """Return one HTML page that holds the paragraphs and then the sections.

    Text and tables are escaped. Figures are not, so they must hold no user's text.
    """
    source = (Path(__file__).parent / "document.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True).from_string(source)
    return template.render(
        title=title, paragraphs=paragraphs, sections=sections, embed=_embed, plotly=get_plotlyjs()
    )


def _embed(body: pd.DataFrame | go.Figure) -> str:
    if isinstance(body, pd.DataFrame):
        return body.to_html(index=False, border=0, float_format="{:.3f}".format, na_rep="")
    body.update_layout(template="plotly_white")
    body.for_each_annotation(lambda note: note.update(text=note.text.partition("=")[2]))
    return body.to_html(full_html=False, include_plotlyjs=False, config=CHART_CONFIG)
