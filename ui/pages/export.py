"""Export: the result as files, and the lines that give it again."""

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.export import graphml, report
from rcp_core.export.recipe import Recipe
from rcp_core.export.spreadsheet import to_csv
from ui.page import download, show_result
from ui.result import Result


def export(result: Result, rule: Rule, alpha: float) -> None:
    chosen, base = result.chosen(rule), result.evaluate(rule)["base"]
    recipe = Recipe(result.origin, result.settings, len(result.runs), rule, alpha)
    written = chosen.exported
    files = {
        "sets.csv": (
            "Sets as CSV",
            "A row for each node: its id, part, true class, prediction and set.",
            lambda: to_csv(written.table(alpha)),
        ),
        "sets.graphml": (
            "Graph as GraphML",
            "The edges, with the same columns as node attributes, for Gephi.",
            lambda: graphml.to_graphml(result.graph, written.table(alpha)),
        ),
        "report.html": (
            "Report as HTML",
            "Figures, curves, settings and versions in one file that opens offline.",
            lambda: report.render(chosen, base, recipe),
        ),
    }
    st.header("Take the result away", anchor=False)
    for column, (name, (label, about, make)) in zip(st.columns(3), files.items(), strict=True):
        with column.container(border=True, height="stretch"):
            download(label, make, name)
            st.caption(about)
    st.caption(
        "The files' sets are calibrated on all labelled rows that did not train your model. The "
        "other pages calibrate on half of them, to measure coverage on the rest."
        if written is not chosen.example
        else "The sets are those of the Graph page: the first run's first re-split."
    )
    st.subheader("Reproduce this", anchor=False)
    now = chosen.summary(alpha)
    st.markdown(
        f"Either gives coverage **{now['coverage']:.3f}** and size **{now['size']:.3f}**."
        + " Run it in the folder that holds your files." * (result.origin.function != "load_graph")
    )
    st.code(recipe.command(), "bash", wrap_lines=True)
    st.code(recipe.python(), "python", wrap_lines=True)


show_result(export)
