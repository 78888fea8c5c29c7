"""Predict: the sets of a saved predictor, on the graph that came with it under Your data."""

import streamlit as st

from rcp_core.base.errors import RcpError
from rcp_core.conformal.scores import SCORES
from rcp_core.data.split import PARTS, Part
from rcp_core.evaluation.reports.recipe import predict_command
from rcp_core.io.export.spreadsheet import to_csv, to_parquet
from rcp_core.models.applicable import title_of
from rcp_core.predict import promises
from rcp_core.predict.policy import Policy
from rcp_core.predict.predictor import PredictorOutput
from rcp_core.predict.report import PredictionReport
from rcp_core.training.jobs import specs
from ui.jobs import polling, resources
from ui.live.parts import drawn_at
from ui.shell import controls, menu, policies
from ui.shell.page import as_lists, download, set_column, warn_of_formulas
from ui.shell.result import ToPredict
from ui.text import count, literal
from ui.wording import shift_alarm, shifted_traits

PREVIEW_ROWS = 200


def page() -> None:
    """Draw the policy's controls, and the uploaded predictor's sets under them."""
    if not (task := st.session_state.get("to-predict")):
        _invitation()
        return
    predictor, graph = task.applying.predictor, task.applying.prepared.given
    method, alpha = title_of(graph, predictor.model.settings.method), controls.value("alpha")
    st.caption(
        f"{literal(task.file)} · {method} · {SCORES[predictor.rule.score].title} · "
        f"on {literal(graph.name)}"
    )
    with st.container(key="result"):
        try:
            with st.container(border=True):
                policy = policies.draw(graph)
            if output := _output(task, alpha, policy):
                _show(task, output)
        except RcpError as error:
            st.error(literal(str(error)))
        drawn_at(alpha=alpha)


def _invitation() -> None:
    st.header("Predict for nodes that came later", anchor=False)
    st.markdown(
        "Take a predictor from Export or from `rcp fit`. Upload it under Your data, with the whole "
        "graph as it is now. Both are kept for that visit only."
    )
    for name, label in (("export", "Get a predictor"), ("data", "Upload it with a graph")):
        st.page_link(menu.page_of(name), label=label, icon=":material/arrow_forward:")


def _output(task: ToPredict, alpha: float, policy: Policy) -> PredictorOutput | None:
    """Return the predictor's output, or None while the worker computes it."""
    predictor, prepared = task.applying.predictor, task.applying.prepared
    with st.container():
        if (probabilities := task.applying.probabilities()) is None:
            polling.follow("prediction", specs.prediction(task.applying))
        elif resources.needs_search(prepared.ordered, predictor.rule.score):
            polling.follow("similar_nodes", specs.similar_nodes(prepared.ordered))
        else:
            return predictor.answer_from(prepared, probabilities, alpha, policy)
    return None


def _show(task: ToPredict, output: PredictorOutput) -> None:
    facts, table, report = output.facts, output.table, output.report
    st.header(
        f"Sets at α = {facts['alpha']:g} for {count(facts['nodes'], 'node')}, "
        f"{facts['new_nodes']:,} of them new",
        anchor=False,
    )
    with st.container(key="prose"):
        st.info(literal(facts["caveat"]))
        for warning in facts["warnings"]:
            st.warning(literal(warning))
        if report.is_promised and report.plain.rule.calibrated:
            st.markdown(promises.on_floor(report.alpha))
        if decisions := promises.on_decisions(report, literal):
            st.markdown(" ".join(decisions))
    is_new = table["part"] == PARTS[Part.NEW]
    with st.container(horizontal=True):
        st.metric("Calibration nodes found", f"{facts['calibration_nodes']:,}", border=True)
        st.metric("Mean set size", f"{table['size'].mean():.3f}", border=True)
        if is_new.any():
            st.metric("Mean size on new nodes", f"{table['size'][is_new].mean():.3f}", border=True)
        if (share := facts["decided_share"]) is not None:
            st.metric("Decided, of the unlabelled nodes", f"{share:.1%}", border=True)
    with st.container(horizontal=True):
        download("Sets as CSV", lambda: to_csv(table), "sets.csv", type="primary")
        download("Sets as Parquet", lambda: to_parquet(table), "sets.parquet")
        if len(report.plain.to_predict):
            about = (
                "Random nodes to predict. Label them, upload again, and calibrate on new labels."
            )
            download(
                "Sample to label", lambda: to_csv(report.to_label()), "to-label.csv", help=about
            )
    names = {*task.applying.predictor.class_names, *task.applying.prepared.given.class_names}
    warn_of_formulas([*sorted(names), *table["node"].tolist()], has_parquet=True)
    first = is_new.sort_values(ascending=False, kind="stable").index[:PREVIEW_ROWS]
    optional = table.columns.intersection(["decision", "group", "shortlist"])
    columns = [*table.loc[:, :"set"], *optional]
    shown, sets = table.loc[first, columns], table.columns.intersection(["set", "shortlist"])
    shown = shown.assign(**{one: as_lists(shown[one]) for one in sets})
    looks = {one: set_column(one, task.applying.predictor.class_names) for one in sets}
    st.dataframe(shown, key="predicted", hide_index=True, height=280, column_config=looks)
    order = ", new ones first" if is_new.any() else ""
    st.caption(
        f"{len(first):,} of {count(len(table), 'node')}{order}. "
        "The files add each class's probability and p-value."
        + (" A blank decision means review." if "decision" in table else "")
    )
    _shift(report)
    command = predict_command(task.file, task.origin, facts["alpha"], report.policy)
    st.code(command, "bash", wrap_lines=True)
    st.caption("Add `--to-label FILE` for the sample.")


def _shift(report: PredictionReport) -> None:
    if report.shift:
        st.subheader("Are the nodes to predict like the calibration nodes?", anchor=False)
        st.markdown(shift_alarm(report.shift))
        st.dataframe(shifted_traits(report.shift), key="traits", hide_index=True)


page()
