"""Overview: what was promised, what came of it, and at what cost."""

import streamlit as st

from rcp_core.base.options import off_default, options_of
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation import statements
from rcp_core.evaluation.reports.recipe import Recipe
from rcp_core.models.settings import Settings
from ui.intervals import overview as intervals
from ui.pages.overview import suggestions
from ui.pages.overview.view import overview
from ui.shell.ahead import Chosen, following
from ui.shell.page import offer_more_runs, show_result
from ui.shell.result import Result


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the result's figures, the suggestions and the charts."""
    base, chosen = result.evaluate(rule)["base"], result.chosen(rule)
    asked = Recipe.of(result.origin, chosen, base, alpha).settings
    notes = tuple(statements.ignored(result.graph, asked, off_default(asked), _label))
    show = following(result, overview, (base, Chosen(rule), notes, result.pinned), alpha)
    show("overview")
    with st.container():
        if chosen is not base:
            offer_more_runs(result)
        suggestions.why_flat(result, rule, alpha)
    suggestions.try_this()
    show("overview-charts")


def _label(field: str) -> str:
    return f"*{options_of(Settings)[field].label}*"


show_result(page, for_number=intervals.page, caveat=False, pins=True)
