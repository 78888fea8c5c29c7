"""Compare: any methods and scores against the base model, trained now or from stored results."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rcp_core.base.errors import RcpError
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation import presentation
from rcp_core.evaluation.comparison import KEYS, against_base, label_share
from rcp_core.evaluation.conditional import CONDITIONAL, conditional_figures
from rcp_core.evaluation.experiment import Experiment
from rcp_core.evaluation.measuring import score_resplits
from rcp_core.evaluation.paper.experiments import TABLE_ALPHAS
from rcp_core.evaluation.paper.reported import beside_the_paper
from rcp_core.evaluation.paper.stored import provenance, stored_table
from rcp_core.evaluation.presentation import UNDER_COVERS, caption, readable, table_notes
from rcp_core.io.export.latex import to_latex
from rcp_core.io.export.spreadsheet import to_csv
from rcp_core.models.applicable import description_of, is_given, title_of, usable_methods
from rcp_core.models.methods import METHODS
from rcp_core.models.settings import Settings, with_method
from rcp_core.tasks import CLASSIFICATION, Task, task_of
from rcp_core.training.store import load_run
from ui.charts.common import MARKS
from ui.jobs import batch
from ui.jobs.memory import by_content, remembered
from ui.live import parts
from ui.live.blocks import text
from ui.live.plot import chart
from ui.pages.compare import charts
from ui.shell import controls
from ui.shell.options import DESCRIBED, TITLES
from ui.shell.page import csv_link, download, show_result
from ui.shell.result import Result
from ui.text import count, literal

HIGHEST_ALPHA_DRAWN = 0.3
SIGNIFICANT = 0.05
BASE = METHODS["base"].title
FINDINGS = {
    "smaller": "the {}s are smaller for",
    "larger": "the {}s are larger for",
    "infinite: no comparison": "the {}s are infinite for",
    "no detectable difference": "no difference can be detected for",
}


def page(result: Result, rule: Rule, alpha: float) -> None:
    """Draw the choosers, and then the live or the stored comparison."""
    st.header("Which method makes smaller sets?", anchor=False)
    verdict = st.container()  # above the choosers, so that it is in sight on a phone
    widths = {"methods": 0.42, "scores": 0.24, "source": 0.21, "repeats": 0.13}
    for column, field in zip(st.columns(list(widths.values())), widths, strict=True):
        if field != "repeats" or _is_live():  # stored results have their own number of runs
            with column:
                controls.draw(field)
    methods = list(dict.fromkeys(["base", *controls.value("methods")]))
    scores = list(controls.value("scores") or [rule.score])
    if _is_live():
        _live(result, methods, [replace(rule, score=score) for score in scores], alpha, verdict)
    else:
        _stored(controls.value("source"), methods, scores, alpha, verdict)
    with st.expander("What these methods and scores are"):
        for field, names in (("method", methods), ("score", scores)):
            for entry in map(DESCRIBED[field].__getitem__, names):
                if entry is METHODS["base"] and _is_live() and is_given(result.graph, "base"):
                    continue  # the user's own model stands in its place
                st.markdown(f"**{entry.title}.** {entry.description} ({entry.source})")


def for_number(result: Result, rule: Rule, alpha: float) -> None:
    """Compare all the methods for a number. They are few, and have no score to choose."""
    st.header("Which method makes narrower intervals?", anchor=False)
    verdict, methods = st.container(), usable_methods(result.graph)
    controls.draw("repeats", width=150)
    _live(result, methods, [rule], alpha, verdict)
    with st.expander("What these methods are"):
        for name in (one for one in methods if not is_given(result.graph, one)):
            about = description_of(result.graph, name)
            st.markdown(f"**{METHODS[name].title}.** {about} ({METHODS[name].source})")


def _is_live() -> bool:
    return controls.value("source") == "live"


def _live(
    result: Result, methods: list[str], rules: list[Rule], alpha: float, verdict: DeltaGenerator
) -> None:
    start, repeats = controls.chosen(Settings), controls.value("repeats")
    usable = usable_methods(result.graph)
    if left_out := [METHODS[name].title for name in methods if name not in usable]:
        st.info(f"Left out, as they cannot start from your model's output: {', '.join(left_out)}.")
    methods = [name for name in methods if name in usable]
    if start.goal != "size" and any("goal" in METHODS[name].uses for name in methods):
        st.info(
            "Methods that can pursue the sidebar's goal do so, at a cost in the mean size here."
        )
    graph, closer = result.graph, st.session_state.get("closer", False)
    experiment = Experiment(graph, tuple(with_method(start, name) for name in methods), repeats)
    by_rule = [batch.arrived(experiment, rule, alpha) for rule in rules]
    batch.follow(experiment, len(by_rule[0]), experiment.rounds)
    whole = [run for one in experiment.rounds if by_rule[0].keys() >= set(one) for run in one]
    if not whole:
        return
    rows = {run: pd.concat(tables[run] for tables in by_rule) for run in whole}
    runs = experiment.table(rows)
    drawn = runs[runs["alpha"] <= max(alpha, HIGHEST_ALPHA_DRAWN)]
    curves = drawn.groupby(KEYS, sort=False)[["coverage", "size"]].mean().reset_index()
    chosen = runs[runs["alpha"] == alpha]
    if closer:
        keys = pd.DataFrame(
            {"method": run.method, "seed": run.seed, "score": rule.score}
            | _conditional(graph, run, rule, alpha)
            for run in whole
            for rule in rules
        )
        chosen = chosen.merge(keys)
    table = beside_the_paper(against_base(chosen))
    base, task = title_of(graph, "base"), task_of(graph)
    _show(table, verdict, base, task)
    if st.toggle("Show where coverage is lowest", key="closer") and closer:
        cells = _readable(table, base, task).filter(
            ["Method", "Score", *presentation.CONDITIONAL_TITLES.values()]
        )
        st.container(key="conditional").table(cells, hide_index=True, border="horizontal")
        st.caption(presentation.conditional_note(task))
    chart(charts.size_curves(curves, base, task), "compared-curves")


@partial(remembered, key=by_content)
def _conditional(graph: Graph, settings: Settings, rule: Rule, alpha: float) -> dict[str, float]:
    if not (run := load_run(graph, settings)):
        raise RcpError("A run of this comparison has left the cache. Choose another seed.")
    scored = score_resplits(graph, run, rule)
    return conditional_figures(scored, graph.features, alpha, settings.seed)


def _stored(
    preset: str, methods: list[str], scores: list[str], alpha: float, verdict: DeltaGenerator
) -> None:
    about, nearest = provenance(preset), min(TABLE_ALPHAS, key=lambda stored: abs(stored - alpha))
    pairs = pd.MultiIndex.from_product([methods, scores], names=["method", "score"])
    chosen = pairs.to_frame(index=False)
    if absent := [METHODS[name].title for name in methods if not METHODS[name].reproduced]:
        st.info(f"Left out, as they have no stored results: {', '.join(absent)}.")
    runs, curves = (chosen.merge(stored_table(preset, name)) for name in ("runs", "figure2"))
    runs = runs.assign(settings=f"the preset {preset}", resplits=about["resplits"])
    table = beside_the_paper(against_base(runs[runs["alpha"] == nearest]))
    table["label_share"] = table["method"].map(label_share)
    st.info(
        f"**Stored results** at α = {nearest:g}, the nearest stored to yours; the sidebar's other "
        f"settings do not apply. Made by version {about['version']} with `{about['command']}`."
    )
    _every_graph(table)
    csv_link(table, "stored")
    graphs, own = table["dataset"].unique().tolist(), controls.value("dataset")
    graph = st.pills(
        "In detail",
        graphs,
        default=own if own in graphs else graphs[0],
        required=True,
        format_func=TITLES["dataset"].__getitem__,
    )
    _show(table[table["dataset"] == graph], verdict, BASE, CLASSIFICATION)
    chart(
        charts.size_curves(curves[curves["dataset"] == graph], BASE, CLASSIFICATION),
        "compared-curves",
    )


def _every_graph(table: pd.DataFrame) -> None:
    """One short figure to a cell, so that all the graphs fit side by side."""
    cells = [
        f"{row.size:.3f}{MARKS.get(row.verdict, '')}"
        + (f" {UNDER_COVERS}" if row.under_covers else "")
        for row in table.itertuples()
    ]
    long = table.assign(cell=[cell.replace(" ", "\N{NO-BREAK SPACE}") for cell in cells])
    wide = long.pivot_table("cell", ["method", "score"], "dataset", aggfunc="first", sort=False)
    wide.index = pd.Index([charts.name_of(*pair) for pair in wide.index], name="Mean size")
    titled = wide.fillna("").rename(columns=TITLES["dataset"]).reset_index()
    st.table(titled, hide_index=True, border="horizontal")
    mark = f" {UNDER_COVERS} marks coverage below 1 − α." if table["under_covers"].any() else ""
    st.caption(
        f"Over {table['runs'].iloc[0]} runs. ↓ is smaller and ↑ larger than the base model with "
        f"the same score, by more than chance explains.{mark}"
    )


def _verdict(others: pd.DataFrame, task: Task) -> str:
    said = []
    for score, rows in others.groupby("score", sort=False):
        found = [
            f"{FINDINGS[verdict].format(task.words.region)} "
            f"{', '.join(f'**{METHODS[one].title}**' for one in methods)}"
            for verdict, methods in rows.groupby("verdict", sort=False)["method"]
        ]
        lead = f"With {TITLES['score'][score]}," if task.public_name("score") else "Against it,"
        said.append(f"{lead} {'; '.join(found)}.")
    if (others["p_holm"][others["verdict"].isin(MARKS)] > SIGNIFICANT).any():
        said.append(
            "With so many comparisons at once, some of these differences could still be chance. "
            "More runs would settle that."
        )
    return " ".join(said)


def _readable(table: pd.DataFrame, base: str, task: Task) -> pd.DataFrame:
    """`base` is the title of the reference, which may be the user's own model."""
    return readable(table, task).replace({"Method": {BASE: base}})


def _show(table: pd.DataFrame, verdict: DeltaGenerator, base: str, task: Task) -> None:
    others, name = table[table["method"] != "base"], table["dataset"].iloc[0]
    title = TITLES["dataset"].get(name) or literal(name)
    with verdict:
        if table["runs"].iloc[0] == 1:
            st.warning("One run cannot tell a difference from chance, so there is no verdict.")
        elif len(others):
            lead = f"On {title}, each method is compared with the base model."
            lead += f" This is after {count(table['runs'].iloc[0], 'run')} of each."
            parts.place("compare-verdict", text(f"{lead} {_verdict(others, task)}"))
    if len(others):
        chart(charts.differences(others, task), "differences")
    cells = _readable(table.drop(columns=list(CONDITIONAL), errors="ignore"), base, task)
    st.container(key="comparison").table(cells, hide_index=True, border="horizontal")
    st.caption(table_notes(table, task))
    with st.container(horizontal=True):
        download("Download CSV", lambda: to_csv(pd.DataFrame(task.public(table))), "comparison.csv")
        download(
            "Download LaTeX",
            lambda: to_latex(_readable(table, base, task), caption(table, task)),
            "comparison.tex",
        )


show_result(page, for_number=for_number)
