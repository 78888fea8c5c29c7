"""Your data: upload files, check what each column is for, and measure or predict on them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rcp_core.base.errors import RcpError
from rcp_core.base.questions import Question
from rcp_core.data.graph import Graph
from rcp_core.data.split import PARTS, Part
from rcp_core.data.splitter import Splitter, split_caveat
from rcp_core.evaluation.reports.recipe import ONLY_TO_FIT, Origin
from rcp_core.io.reading.assembly import assemble
from rcp_core.io.reading.files import encoding_for, file_from_bytes
from rcp_core.io.reading.formats import EXCEL, graph_source, table_source
from rcp_core.io.reading.limits import APP
from rcp_core.io.reading.plan import Columns, make_plan
from rcp_core.io.reading.sources import Source
from rcp_core.models.applicable import default_settings
from rcp_core.models.settings import Settings
from rcp_core.predict.predictor import Predictor, check_size, from_file
from rcp_core.training.jobs.applying import Applying
from ui.pages.data import columns
from ui.shell import controls, link
from ui.shell.options import OWN
from ui.shell.result import ToPredict, Upload
from ui.text import count, literal

WARNING = "Warning: "  # how a note starts that should not be missed
PREVIEW_ROWS, PREVIEW_COLUMNS = 4, 12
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
        "CSV, TSV, Parquet or Excel, where one workbook may hold both. Leave a node's class blank "
        "to have it predicted.",
        {"nodes": "Nodes: an id, a class and any features", "edges": "Edges: the ids of two nodes"},
    ),
    "file": Kind(
        "One file",
        "A workbook needs a sheet of nodes and a sheet of edges. A column or attribute of the "
        "nodes holds the class, and nodes without it are predicted.",
        {"graph": "Excel, GraphML, GML, GEXF, node-link JSON, npz or .mat"},
    ),
    "model": Kind(
        "Your model's output",
        "Sets for a model of your own, with no training. Rows with a blank label are predicted.",
        {"model": "A column for each class, and the true label", "edges": "Edges (optional)"},
        ("edges",),
    ),
}


@dataclass
class Draft:
    """What has been uploaded and chosen, kept here as an uploader forgets on a change of page."""

    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    parsed: Any = None  # what the files hold, once they are read
    encoding: str | None = None
    answered: set[str] = field(default_factory=set)  # the choices that answer a question

    def answer(self, choices: Mapping[str, Any]) -> None:
        """Record the choices that answer a question."""
        self.choices |= choices
        self.answered |= choices.keys()

    def forget_answers(self) -> None:
        """Drop the answers, which were about these files and would be a guess about others."""
        for name in (*self.answered, "class_names"):
            self.choices.pop(name, None)
        self.answered.clear()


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
    saved = st.session_state.setdefault("draft-predictor", Draft())
    labels = dict(kind.files)
    if "labels" in draft.files or draft.files.get("model", ("",))[0].lower().endswith(".npy"):
        labels["labels"] = "True labels: .npy, or one on each line"
    *for_graph, for_predictor = st.columns(len(labels) + 1)
    complete = draft.files.keys() >= kind.files.keys() - set(kind.optional) or _is_workbook(draft)
    for column, (role, label) in zip(for_graph, labels.items(), strict=True):
        with column:
            _uploader(draft, role, label, f"upload-{name}-{role}")
            if not complete and role not in draft.files and role in SAMPLES:
                st.caption("For example:")
                st.code(SAMPLES[role], language=None)
    with for_predictor:
        _uploader(saved, "predictor", "A saved predictor (optional)", "upload-saved-predictor")
        if not complete:
            st.caption(
                "With one from Export or `rcp fit`, nothing is trained. Give the whole graph as it "
                "is now: it needs no labels."
            )
    verdict = st.container(key="prose")  # above the details, so that it is in sight
    encoding, asked = st.container(), bool(draft.encoding)
    try:
        if saved.files and not saved.parsed:
            file, data = saved.files["predictor"]
            saved.parsed = from_file(file_from_bytes(file, data, APP))
        if complete:
            _review(draft, saved, verdict)
    except Question as question:
        with verdict:
            columns.ask(question, draft.answer)
    except RcpError as error:
        verdict.error(literal(columns.in_page_terms(str(error))))
        asked |= "--encoding" in str(error)

    def read_as(name: str | None) -> None:
        draft.encoding, draft.parsed = name, None

    if asked:
        with encoding:
            columns.choose_encoding(draft.encoding, read_as)


def _is_workbook(draft: Draft) -> bool:
    """Whether the one table that was given has both sheets, and so is the whole graph."""
    if len(draft.files) != 1:
        return False
    [(name, data)] = draft.files.values()
    if draft.parsed is None and name.lower().endswith(EXCEL):
        draft.parsed = False
        with suppress(RcpError):  # its other table is still to come
            draft.parsed = graph_source(file_from_bytes(name, data, APP))
    return bool(draft.parsed)


def _uploader(draft: Draft, role: str, label: str, key: str) -> None:
    def forget() -> None:
        draft.files.pop(role, None)
        draft.parsed = None
        draft.forget_answers()

    def keep() -> None:
        forget()
        if file := st.session_state[key]:
            draft.files[role] = file.name, file.getvalue()

    if not st.file_uploader(label, key=key, on_change=keep) and role in draft.files:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Kept: {literal(draft.files[role][0])}")
            st.button("Remove", key=f"{key}-remove", on_click=forget, type="tertiary")


def _review(draft: Draft, saved: Draft, verdict: DeltaGenerator) -> None:
    """Show the choosers and a preview, and put a question or the button to go on in `verdict`."""
    with st.container(), st.spinner("Reading"):
        source = draft.parsed = draft.parsed or _parse(draft)
    columns.forget_missing(source, draft.choices)
    choosers = st.container()
    _preview(source)
    predictor: Predictor | None = saved.parsed
    unread = ONLY_TO_FIT if predictor else ()
    choices = {name: one for name, one in draft.choices.items() if name not in unread}
    with choosers:
        try:
            plan = make_plan(source, Columns(**choices), predictor)
        except RcpError:
            st.button("Undo my choices", on_click=draft.choices.clear)
            raise
        columns.choose(source, plan, draft.choices)
        as_base = not predictor and columns.offer_training(source)
        if draft.answered:
            icon = ":material/undo:"
            st.button("Ask me again", on_click=draft.forget_answers, type="tertiary", icon=icon)
    for question in plan.questions.values():
        verdict.warning(f"{literal(question)} Choose it below.")
        return
    graph = assemble(source, plan, as_base=as_base)
    graph = replace(graph, notes=tuple(map(columns.in_page_terms, graph.notes)))
    for warning in (note for note in graph.notes if note.startswith(WARNING)):
        verdict.warning(f"{literal(warning.removeprefix(WARNING))}.")
    st.text("\n".join(f"• {note}." for note in graph.notes if not note.startswith(WARNING)))
    arguments: dict[str, Any] = {role: name for role, (name, _) in draft.files.items()}
    if len(arguments) == 1 and not source.is_model:
        arguments = {"graph": source.file.name}
    arguments |= choices | ({"encoding": draft.encoding} if draft.encoding else {})
    origin = Origin("read_graph", arguments)
    if source.is_model:
        origin = Origin("read_model", arguments | {"as_base": as_base})
    with verdict:
        if predictor:
            _offer_to_predict(graph, origin, predictor, saved.files["predictor"][0])
        else:
            _offer(graph, origin)


def _preview(source: Source) -> None:
    tables = list(filter(None, (source.nodes, source.edges)))
    for column, table in zip(st.columns(len(tables)), tables, strict=True):
        shown = table.preview(PREVIEW_ROWS, PREVIEW_COLUMNS)
        column.dataframe(shown, hide_index=True, row_height=24, height="content")


def _parse(draft: Draft) -> Source:
    files = {
        role: file_from_bytes(*upload, APP, encoding_for(role, draft.encoding))
        for role, upload in draft.files.items()
    }
    if "graph" in files:
        return graph_source(files["graph"])
    nodes, edges = files.get("nodes") or files["model"], files.get("edges")
    return table_source(nodes, edges, is_model="model" in files, labels=files.get("labels"))


def _offer(graph: Graph, origin: Origin) -> None:
    def use() -> None:
        st.session_state["upload"] = Upload(graph, origin)
        controls.assign({"dataset": OWN})
        controls.reset(*controls.IN_GRAPH)
        if "as_base" in origin.arguments:
            controls.assign({"method": default_settings(graph).method})

    parts = Splitter(graph, Settings()).split()  # too few labels are refused here, not later
    _button("Use this data", use, "overview", graph)
    if caveat := split_caveat(graph, tested=Part.TEST in parts):
        counts = zip(PARTS[: Part.UNLABELLED], np.bincount(parts), strict=False)
        st.warning(f"{caveat} Nodes: {', '.join(f'{n:,} {part}' for part, n in counts if n)}.")


def _offer_to_predict(graph: Graph, origin: Origin, predictor: Predictor, file: str) -> None:
    check_size(predictor, graph, APP)
    task = ToPredict(Applying(predictor, predictor.prepare(graph)), origin, file)
    _button("Predict", lambda: st.session_state.update({"to-predict": task}), "predict", graph)


def _button(label: str, act: Callable[[], None], page: str, graph: Graph) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(label, type="primary", on_click=act):
            link.go(page)
        sizes = (graph.num_nodes, "node"), (graph.num_edges, "edge"), (graph.num_classes, "class")
        st.markdown("**" + ", ".join(count(*size) for size in sizes) + "**")


page()
