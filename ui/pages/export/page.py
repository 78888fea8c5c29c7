"""Export: the result as files, the lines that give it again, and a predictor."""

from collections.abc import Callable

import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.evaluation.reports import report
from rcp_core.evaluation.reports.recipe import Recipe
from rcp_core.io.export import graphml
from rcp_core.io.export.spreadsheet import to_csv, to_parquet
from rcp_core.models.applicable import base_name
from ui.flow import state
from ui.shell import link
from ui.shell.page import download, show_result, warn_of_formulas
from ui.shell.result import Result


def export(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the downloads, the lines that reproduce the result, and the predictor."""
    chosen, base = result.chosen(rule), result.evaluate(rule)["base"]
    recipe = Recipe.of(result.origin, chosen, base, alpha)
    written, words = chosen.exported, chosen.task.words
    regions = f"{words.region}s"
    files: dict[str, tuple[str, str, Callable[[], str | bytes]]] = {
        f"{regions}.csv": (
            f"{regions.capitalize()} as CSV",
            f"A row for each node: its id, its role (such as train or test), true {words.target}, "
            f"prediction and {words.region}.",
            lambda: to_csv(written.table(alpha)),
        ),
        f"{regions}.parquet": (
            f"{regions.capitalize()} as Parquet",
            "The same table. Unlike the CSV, it puts no apostrophe before a name that looks like a "
            "formula.",
            lambda: to_parquet(written.table(alpha)),
        ),
        f"{regions}.graphml": (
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
    if result.stale:
        st.info("The downloads wait for the result that the sidebar asks for.")
    columns = st.columns(len(files))
    for column, (name, (label, about, make)) in zip(columns, files.items(), strict=True):
        with column.container(border=True, height="stretch"):
            download(label, make, name)
            st.caption(about)
    if result.stale:
        return
    warn_of_formulas([*result.graph.class_names, *result.graph.node_ids.tolist()], has_parquet=True)
    st.caption(_which_sets(chosen, alpha))
    _reproduce(result, recipe, chosen, base)
    st.subheader("A predictor, for nodes that come later", anchor=False)
    st.markdown(
        f"A predictor is one file that makes {regions} on a newer graph. It is trained afresh with "
        f"these settings, and calibrated on all the labels that are left, so its {regions} may "
        "differ from those above."
    )
    if st.button("Fit a predictor"):
        state.begin(state.Flow(result.graph, result.origin, result.settings, rule))
        link.go("fit")


def _which_sets(chosen: Evaluation, alpha: float) -> str:
    regions = f"{chosen.task.words.region}s"
    if not chosen.exported.safe:
        first = (
            ", from one random choice of calibration nodes"
            if chosen.first_scored.resplits.count > 1
            else ""
        )
        return f"The files hold the same {regions} that the graph shows{first}."
    if not chosen.rule.calibrated:
        return "The files hold the same sets that the graph shows."
    said = f"The files hold a predictor's {regions}. {chosen.exported.safeguards(alpha)}"
    if chosen.split_caveat:
        return said
    return (
        f"{said} They are calibrated on all labelled rows that did not train your model. The other "
        "pages calibrate on half of them, to measure coverage on the rest."
    )


def _reproduce(result: Result, recipe: Recipe, chosen: Evaluation, base: Evaluation) -> None:
    alpha = recipe.alpha
    st.subheader("Reproduce this", anchor=False)
    now, amount = chosen.summary(alpha), chosen.task.amount
    beside = f", beside {amount(base.summary(alpha)['size'])} for {base_name(result.graph)}"
    said = f"Either gives coverage **{now['coverage']:.3f}** and a {chosen.task.words.size} of "
    said += f"**{amount(now['size'])}**"
    said += "." if result.settings.method == "base" else f"{beside}."
    if result.origin.function != "load_graph":
        said += " Run it in the folder that holds your files."
    st.markdown(said)
    st.code(recipe.command(), "bash", wrap_lines=True)
    st.code(recipe.python(), "python", wrap_lines=True)


show_result(export, for_number=export)
