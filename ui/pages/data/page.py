"""Upload: the first step of Your data. It takes files, and shows how they were read."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.graph import Graph
from rcp_core.data.split import Part
from rcp_core.data.splitter import Splitter, split_caveat
from rcp_core.evaluation.reports.recipe import ONLY_TO_FIT, Origin
from rcp_core.io.reading.assembly import assemble
from rcp_core.io.reading.files import encoding_for, file_from_bytes
from rcp_core.io.reading.formats import EXCEL, graph_source, table_source
from rcp_core.io.reading.limits import APP
from rcp_core.io.reading.plan import Columns, make_plan
from rcp_core.io.reading.sources import Source
from rcp_core.io.reading.tables import read_sheets
from rcp_core.models.applicable import default_settings
from rcp_core.models.settings import Settings
from rcp_core.predict.predictor import Predictor, check_size, from_file
from rcp_core.tasks import task_of
from ui.flow import state
from ui.flow.state import Flow
from ui.flow.terms import in_page_terms
from ui.pages.data import columns
from ui.pages.data.draft import Draft, Uploaded
from ui.shell import controls, link
from ui.shell.options import OWN
from ui.shell.result import Upload
from ui.text import count, literal

WARNING = "Warning: "  # how a note starts that should not be missed
PREVIEW_ROWS, PREVIEW_COLUMNS = 4, 12
SAVED = "upload-saved-predictor"
SAMPLES = {
    "nodes": "id,height,soil,class\nt1,18.4,sand,oak\nt2,20.6,clay,pine\nt3,25.9,clay,",
    "edges": "source,target\nt1,t2\nt1,t3\nt2,t3",
    "model": "id,oak,pine,label,trained\nt1,0.9,0.1,oak,yes\nt2,0.3,0.7,pine,no\nt3,0.4,0.6,,no",
}


@dataclass(frozen=True)
class Kind:
    """One kind of upload that the page offers, and the files that it needs."""

    title: str
    about: str
    files: dict[str, str]  # each file's label, by the argument that the readers call it
    optional: tuple[str, ...] = ()


KINDS = {
    "tables": Kind(
        "Two tables",
        "CSV, TSV, Parquet or Excel, where one workbook may hold both. Leave a node's class or "
        "number blank to have it predicted.",
        {
            "nodes": "Nodes: an id, a class or a number, and any features",
            "edges": "Edges: the ids of two nodes",
        },
    ),
    "file": Kind(
        "One file",
        "A workbook needs a sheet of nodes and a sheet of edges. A column or attribute of the "
        "nodes holds the class, and nodes without it are predicted.",
        {"graph": "Excel, GraphML, GML, GEXF, node-link JSON, npz or .mat"},
    ),
    "model": Kind(
        "Your model's output",
        "Sets or intervals for a model of your own, with no training. For a number, give its "
        "prediction and any two quantiles. Rows with a blank label are predicted.",
        {"model": "Its output, and the truth where you know it", "edges": "Edges (optional)"},
        ("edges",),
    ),
}


def page() -> None:
    """Draw the uploaders and, once the files are there, the review of their columns."""
    st.header("Use your own graph or model", anchor=False)
    name = st.segmented_control(
        "What do you have?",
        KINDS,
        default="tables",
        required=True,
        format_func=lambda one: KINDS[one].title,
        label_visibility="collapsed",
        key="upload-kind",
        persist_state="session",
    )
    kind, draft = KINDS[name], st.session_state.setdefault(f"draft-{name}", Draft())
    st.caption(f"{kind.about} Only you can open what you upload, and only during this visit.")
    saved, before = st.session_state.setdefault("draft-predictor", Draft()), state.current()
    arrived = [draft.take(role, f"upload-{name}-{role}") for role in (*kind.files, "labels")]
    if any(arrived) and before and before.saved_as and before.applying:
        saved.forget("predictor")  # it has been used, and was meant for the last graph
    saved.take("predictor", SAVED)
    is_complete = draft.files.keys() >= kind.files.keys() - set(kind.optional)
    _uploaders(name, draft, saved, is_complete)
    verdict = st.container(key="prose")  # above the details, so that it is in sight
    reading, asked, flow = st.container(horizontal=True), "encoding" in draft.choices.reading, None
    try:
        if saved.files and not saved.parsed:
            file = saved.files["predictor"]
            saved.parsed = from_file(file_from_bytes(file.name, file.data, APP))
        if is_complete or _is_workbook(draft):
            flow = _review(draft, saved, verdict)
    except Question as question:
        with verdict:
            columns.ask(question, draft.choices.answer)
    except RcpError as error:
        verdict.error(literal(in_page_terms(str(error))))
        asked |= "--encoding" in str(error)
    if not flow and before and before.key:  # it was read from files that are gone
        state.begin(None)
    with reading:
        if asked:
            chosen = draft.choices.reading.get("encoding")
            columns.choose_encoding(chosen, partial(draft.read_with, "encoding"))
        if is_complete:
            _choose_sheet(draft)


def _uploaders(name: str, draft: Draft, saved: Draft, is_complete: bool) -> None:
    labels, model = dict(KINDS[name].files), draft.files.get("model")
    if "labels" in draft.files or (model and model.name.lower().endswith(".npy")):
        labels["labels"] = "True labels: .npy, or one on each line"
    *for_graph, for_predictor = st.columns(len(labels) + 1)
    for column, (role, label) in zip(for_graph, labels.items(), strict=True):
        with column:
            draft.uploader(role, label, f"upload-{name}-{role}")
            if not is_complete and role not in draft.files and role in SAMPLES:
                st.caption("For example:")
                st.code(SAMPLES[role], language=None)
    with for_predictor:
        saved.uploader("predictor", "A saved predictor (optional)", SAVED)
        if not is_complete:
            st.caption(
                "With one from step 2 or `rcp fit`, nothing is trained. Give the whole graph as it "
                "is now: it needs no labels."
            )


def _is_workbook(draft: Draft) -> bool:
    """Whether the one table that was given has more sheets, and so may be the whole graph."""
    return len(draft.files) == 1 and len(_sheets(*draft.files.values())) > 1


def _sheets(file: Uploaded) -> list[str]:
    is_excel = file.name.lower().endswith(EXCEL)
    if is_excel and not file.sheets:
        file.sheets.extend(read_sheets(file_from_bytes(file.name, file.data, APP)))
    return file.sheets


def _choose_sheet(draft: Draft) -> None:
    file, edges = draft.files.get("nodes") or draft.files.get("model"), draft.files.get("edges")
    if file and not (edges and edges.digest == file.digest):
        with suppress(RcpError):  # the verdict says why it cannot be read
            chosen = draft.choices.reading.get("sheet")
            columns.choose_sheet(_sheets(file), chosen, partial(draft.read_with, "sheet"))


def _review(draft: Draft, saved: Draft, verdict: DeltaGenerator) -> Flow | None:
    """Show the choosers and a preview, and put a question or the way on in `verdict`."""
    with st.container(), st.spinner("Reading"):
        source = draft.parsed = draft.parsed or _parse(draft)
    chosen = draft.choices
    columns.forget_missing(source, chosen.columns)
    choosers = st.container()
    _preview(source)
    predictor: Predictor | None = saved.parsed
    unread = ONLY_TO_FIT if predictor else ()
    choices = {name: one for name, one in chosen.columns.items() if name not in unread}
    with choosers:
        try:
            choices |= _text_beside_features(source, choices)
            plan = make_plan(source, Columns(**choices), predictor)
        except RcpError:
            st.button("Undo my choices", on_click=chosen.columns.clear)
            raise
        columns.choose(source, plan, chosen.columns)
        as_base = not predictor and columns.offer_training(source, chosen)
        if chosen.answered:
            icon = ":material/undo:"
            st.button("Ask me again", on_click=chosen.forget_answers, type="tertiary", icon=icon)
    for question in plan.questions.values():
        verdict.warning(f"{literal(question)} Choose it below.")
        return None
    graph = assemble(source, plan, as_base=as_base)
    graph = replace(graph, notes=tuple(map(in_page_terms, graph.notes)))
    for warning in (note for note in graph.notes if note.startswith(WARNING)):
        verdict.warning(f"{literal(warning.removeprefix(WARNING))}.")
    notes = [f"{note}." for note in graph.notes if not note.startswith(WARNING)]
    st.text("\n".join(f"• {note}" for note in (*notes, *map(in_page_terms, graph.suggestions))))
    arguments: dict[str, Any] = {role: file.name for role, file in draft.files.items()}
    if len(arguments) == 1 and not source.is_model:
        arguments = {"graph": source.file.name}
    arguments |= choices | chosen.reading
    origin = Origin("read_graph", arguments)
    if source.is_model:
        origin = Origin("read_model", arguments | {"as_base": as_base})
    with verdict:
        return _offer(graph, origin, saved, (draft.key, saved.key, repr(origin.arguments)))


def _text_beside_features(source: Source, choices: dict[str, Any]) -> dict[str, Any]:
    """To a reader, named features are all that a model may read. Here, text has its own chooser."""
    if "feature_columns" not in choices or "text_columns" in choices:
        return {}
    unnamed = replace(Columns(**choices), feature_columns=None)
    found = make_plan(source, unnamed).chosen.text_columns
    return {"text_columns": found} if found else {}


def _preview(source: Source) -> None:
    tables = list(filter(None, (source.nodes, source.edges)))
    for column, table in zip(st.columns(len(tables)), tables, strict=True):
        shown = table.preview(PREVIEW_ROWS, PREVIEW_COLUMNS)
        column.dataframe(shown, hide_index=True, row_height=24, height="content")


def _parse(draft: Draft) -> Source:
    encoding, sheet = map(draft.choices.reading.get, ("encoding", "sheet"))
    files = {
        role: file_from_bytes(file.name, file.data, APP, encoding_for(role, encoding))
        for role, file in draft.files.items()
    }
    if len(files) == 1 and "model" not in files:
        return graph_source(*files.values())
    nodes, edges = files.get("nodes") or files["model"], files.get("edges")
    labels = files.get("labels")
    return table_source(nodes, edges, is_model="model" in files, labels=labels, sheet=sheet)


def _offer(graph: Graph, origin: Origin, saved: Draft, key: Hashable) -> Flow:
    """Draw the way on. A flow that was begun with these files and choices goes on as it is."""
    # Too few labels are refused here, not later.
    parts = None if saved.parsed else Splitter(graph, Settings()).split()
    if not (flow := state.current()) or flow.key != key:
        state.begin(flow := _new_flow(graph, origin, saved, key))
        controls.reset("find", "despite_shift")
        controls.reset(*(() if graph.class_names else ("group_by", "reweight")))
    if parts is None:
        _buttons(f"Predict with {literal(flow.saved_as)}", "predict", flow)
        return flow
    _buttons("Fit a predictor", "fit", flow)
    if caveat := split_caveat(graph, tested=Part.TEST in parts):
        st.warning(caveat)
    return flow


def _new_flow(graph: Graph, origin: Origin, saved: Draft, key: Hashable) -> Flow:
    if not (predictor := saved.parsed):
        return Flow.with_defaults(graph, origin, key)
    check_size(predictor, graph, APP)
    predictor.prepare(graph)  # a graph that does not suit it is refused here, not later
    return Flow(graph, origin, predictor=predictor, saved_as=saved.files["predictor"].name, key=key)


def _buttons(label: str, page: str, flow: Flow) -> None:
    def explore() -> None:
        if "upload" in st.session_state or "as_base" in flow.origin.arguments:
            controls.assign({"method": default_settings(graph).method})  # not the last file's
        st.session_state["upload"] = Upload(graph, flow.origin)
        controls.assign({"dataset": OWN})
        controls.reset(*controls.IN_GRAPH)

    graph = flow.graph
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(label, "next", type="primary", icon=":material/arrow_forward:"):
            link.go(page)
        about = "Use this graph on the other pages, which measure and compare the methods."
        if not flow.saved_as and st.button("Explore it", help=about, on_click=explore):
            link.go("overview")
        sizes = count(graph.num_nodes, "node"), count(graph.num_edges, "edge")
        st.markdown(f"**{', '.join(sizes)}, {task_of(graph).describe(graph)}**")


page()
