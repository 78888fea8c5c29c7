"""Decide or find: the last step of Your data, with a predictor that was fitted or uploaded."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.floor import FLOOR_FROM
from rcp_core.conformal.scores import SCORES
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.reports.recipe import predict_command
from rcp_core.io.export.spreadsheet import to_csv, to_parquet
from rcp_core.models.applicable import title_of
from rcp_core.predict import promises
from rcp_core.predict.policy import Policy
from rcp_core.predict.predictor import Predictor, PredictorOutput
from rcp_core.predict.set_table import as_lists
from rcp_core.tasks.regression import spell
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.applying import Applying
from ui.flow import state
from ui.flow.state import Flow
from ui.flow.terms import in_page_terms
from ui.jobs import polling, resources
from ui.live.parts import drawn_at
from ui.pages.predict import asking
from ui.shell import controls
from ui.shell.page import download, set_column, warn_of_formulas
from ui.text import count, literal
from ui.wording import shift_alarm, shifted_traits

PREVIEW_ROWS = 200
TO_LABEL = "Random nodes to predict. Label them, upload again, and calibrate on new labels."


def page(flow: Flow, alpha: float) -> None:
    """Draw what can be asked for, and under it the answer with its downloads."""
    with st.container():
        if not (predictor := state.fitted(flow)):
            return
    flow.applying = flow.applying or Applying(predictor, predictor.prepare(flow.graph))
    if predictor.class_names:
        with st.container(border=True):
            policy = asking.draw(flow.graph, predictor.class_names, _rarest(predictor))
    else:
        policy = asking.draw_for_number(flow.graph)
    if output := _output(flow.applying, alpha, policy):
        _answer(output, predictor)
        _details(flow, output, predictor)


def _rarest(predictor: Predictor) -> str:
    """The rarest class that has enough calibration nodes to be found, or else the commonest."""
    nodes, names = predictor.model.nodes, predictor.class_names
    counts = np.bincount(nodes.labels[nodes.parts == Part.CALIBRATION], minlength=len(names))
    return names[np.where(counts >= min(FLOOR_FROM, counts.max()), counts, np.inf).argmin()]


def _output(applying: Applying, alpha: float, policy: Policy) -> PredictorOutput | None:
    """Return the predictor's output, or None while the worker computes it."""
    predictor, prepared = applying.predictor, applying.prepared
    with st.container():
        if (probabilities := applying.probabilities()) is None:
            polling.follow("prediction", specs.prediction(applying))
        elif resources.needs_search(prepared.ordered, predictor.rule.score):
            polling.follow("similar_nodes", specs.similar_nodes(prepared.ordered))
        else:
            return predictor.answer_from(prepared, probabilities, alpha, policy)
    return None


def _headline(output: PredictorOutput) -> str:
    facts, report = output.facts, output.report
    if (unlabelled := int(report.is_unlabelled.sum())) and report.found is not None:
        return f"Found {report.found.sum():,} among {count(unlabelled, 'node')} without a label"
    if unlabelled and report.decided is not None:
        made = report.decided[report.is_unlabelled].sum()
        return f"Decided {made:,} of {count(unlabelled, 'node')} without a label"
    new = f", {facts['new_nodes']:,} of them new" if facts["new_nodes"] else ""
    regions = f"{report.plain.task.words.region.capitalize()}s"
    return f"{regions} at α = {facts['alpha']:g} for {count(facts['nodes'], 'node')}{new}"


def _lists(output: PredictorOutput, predictor: Predictor) -> dict[tuple[str, str], pd.DataFrame]:
    """Return the short tables that were asked for and are not empty, by their title and file."""
    table, report, lists = output.table, output.report, {}
    if report.finder and report.found is not None:
        chance = f"probability:{predictor.class_names[report.finder.label]}"
        rows = table.loc[report.found, ["node", chance]]
        lists["The list", "found.csv"] = rows.sort_values(chance, ascending=False)
    if report.decided is not None:
        rows = table.assign(top_probability=report.plain.certainty)
        rows = rows[report.is_unlabelled].sort_values("top_probability", kind="stable")
        is_open = rows["decision"] == ""
        decided = rows.loc[~is_open, ["node", "decision", "top_probability"]]
        lists["Decided nodes", "decided.csv"] = decided[::-1]
        waiting = rows.loc[is_open, ["node", "shortlist", "top_probability"]]
        lists["Review queue", "review.csv"] = waiting
    return {names: rows for names, rows in lists.items() if len(rows)}


def _answer(output: PredictorOutput, predictor: Predictor) -> None:
    table, report, lists = output.table, output.report, _lists(output, predictor)
    st.header(_headline(output), anchor=False)
    files = [(title, partial(to_csv, rows), file) for (title, file), rows in lists.items()]
    regions = f"{report.plain.task.words.region}s"
    files.append((f"{regions.capitalize()} as CSV", partial(to_csv, table), f"{regions}.csv"))
    with st.container(horizontal=True):
        for place, file in enumerate(files):
            download(*file, type="secondary" if place else "primary")
        download(
            f"{regions.capitalize()} as Parquet", partial(to_parquet, table), f"{regions}.parquet"
        )
        if len(report.plain.to_predict):
            sample = "Sample to label", lambda: to_csv(report.to_label()), "to-label.csv"
            download(*sample, help=TO_LABEL)
    with st.container(key="prose"):
        if decisions := promises.on_decisions(report, literal):
            st.markdown("\n\n".join(decisions))
        for warning in output.facts["warnings"]:
            st.warning(literal(in_page_terms(warning)))
        if report.is_withheld or report.policy.despite_shift:
            controls.draw("despite_shift")
    names = {*predictor.class_names, *report.plain.graph.class_names, *table.get("label", ())}
    warn_of_formulas([*sorted(names), *table["node"].tolist()], has_parquet=True)


def _details(flow: Flow, output: PredictorOutput, predictor: Predictor) -> None:
    facts, report = output.facts, output.report
    _preview(output, predictor.class_names)
    st.info(literal(facts["caveat"]))
    if report.is_promised and report.plain.rule.calibrated:
        st.caption(report.plain.safeguards(report.alpha))
    if report.shift:
        st.subheader("Are the nodes to predict like the calibration nodes?", anchor=False)
        st.markdown(shift_alarm(report.shift))
        st.dataframe(shifted_traits(report.shift), key="traits", hide_index=True)
    method = title_of(flow.graph, predictor.model.settings.method)
    score = [SCORES[facts["score"]].title] if "score" in facts else []
    about = " · ".join([literal(flow.file), method, *score, f"on {literal(flow.graph.name)}"])
    st.caption(f"{about}. The same in a terminal:")
    command = predict_command(flow.file, flow.origin, facts["alpha"], report.policy)
    st.code(command, "bash", wrap_lines=True)


def _preview(output: PredictorOutput, classes: tuple[str, ...]) -> None:
    table, report = output.table, output.report
    is_new = (table["part"] == PARTS[Part.NEW]).to_numpy()
    is_found = np.zeros_like(is_new) if report.found is None else report.found
    first = np.lexsort([~report.is_unlabelled, ~is_new, ~is_found])[:PREVIEW_ROWS]
    lead = f"The table shows {len(first):,} of {count(len(table), 'node')}, and starts with those"
    if not classes:
        numbers = table.iloc[first].loc[:, "value":"high"].map(spell)
        st.dataframe(
            table.iloc[first].assign(**numbers), key="predicted", hide_index=True, height=280
        )
        st.caption(f"{lead} whose value is unknown. Each interval runs from low to high.")
        return
    optional = table.columns.intersection(["decision", "group", "shortlist", "found"])
    shown = table.iloc[first][[*table.loc[:, :"set"], *optional]]
    sets = table.columns.intersection(["set", "shortlist"])
    shown = shown.assign(**{one: as_lists(shown[one]) for one in sets})
    looks = {one: set_column(one, classes) for one in sets}
    # Streamlit would size it by its first few rows.
    looks["prediction"] = st.column_config.TextColumn(
        width=min(max(90, 20 + 7 * max(map(len, classes))), 250)
    )
    st.dataframe(shown, key="predicted", hide_index=True, height=280, column_config=looks)
    st.caption(
        f"{lead} that have no label. The files of sets add each class's probability and its "
        "p-value. A class is in the set as long as α is below its p-value."
        + (" A blank decision means review." if "decision" in table else "")
    )


with st.container(key="result"):
    try:
        if current := state.current():
            page(current, controls.value("alpha"))
        else:
            about = "This step gives every node its set or interval, and decides the surest nodes."
            state.invite("Predict", about)
    except RcpError as error:
        st.error(literal(str(error)))
    drawn_at(alpha=controls.value("alpha"))
