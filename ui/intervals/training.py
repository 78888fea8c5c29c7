"""Training: how each stage went, epoch by epoch."""

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.reports import palette
from rcp_core.models.applicable import description_of
from rcp_core.models.run import Run
from ui.live.plot import chart
from ui.pages.training.charts import history
from ui.pages.training.settings_table import settings_table
from ui.shell.page import table
from ui.shell.result import Result

# By the method: what its chart is of, and its training and validation curves.
CURVES = {"base": ("Loss", "loss"), "cf-gnn": ("Mean width", "width")}


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the first run's curves, and its settings."""
    run = result.first_run
    if run.history.empty:
        st.header("Your model was trained elsewhere", anchor=False)
        st.markdown("Its predictions are used as they are, so there is no training to show.")
        return
    st.header(f"How {result.title} learned", anchor=False)
    st.markdown(description_of(result.graph, run.settings.method))
    stages = [one for one in dict.fromkeys([result.base_runs[0], run]) if len(one.history) > 1]
    for column, stage in zip(st.columns(2), stages, strict=False):
        with column:
            _curves(stage)
    st.caption(
        "The epoch with the lowest validation curve is used. Training works on values that are "
        "centred and scaled, so these curves are not in the number's own units."
    )
    st.markdown("**The settings of this run**")
    table(settings_table(result.graph, run), "settings", height=250)


def _curves(run: Run) -> None:
    method = run.settings.method
    measure, column = CURVES[method]
    columns = {
        column: ("in training", palette.of_method(method), "solid"),
        "validation": ("on the validation nodes", palette.ORANGE, "solid"),
    }
    title = "Base model" if method == "base" else "Corrector"
    chart(history(title, measure, run.history, columns, run.chosen_epoch, 0), f"loss-{method}")
