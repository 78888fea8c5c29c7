"""Compare: any methods and scores against the base model, trained now or from stored results."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from rcp_core.conformal.rule import Rule
from rcp_core.conformal.scores import SCORES
from rcp_core.evaluation.comparison import KEYS, compare
from rcp_core.export.spreadsheet import to_csv
from rcp_core.methods import METHODS
from rcp_core.own_model import usable_methods
from rcp_core.paper.experiments import TABLE_ALPHAS
from rcp_core.paper.reported import beside_the_paper
from rcp_core.paper.stored import provenance, stored_table
from rcp_core.settings import Settings, over_seeds, with_method
from ui import controls
from ui.batch import Batch
from ui.charts import comparison
from ui.options import DESCRIBED, TITLES
from ui.page import csv_link, download, show_result
from ui.plot import chart
from ui.result import Result
from ui.text import count

HIGHEST_ALPHA_DRAWN = 0.3


def page(result: Result, rule: Rule, alpha: float) -> None:
    st.header("Which method makes smaller sets?", anchor=False)
    widths = [0.42, 0.24, 0.21, 0.13]
    for column, field in zip(
        st.columns(widths), ("methods", "scores", "source", "repeats"), strict=True
    ):
        with column:
            controls.draw(field, disabled=field == "repeats" and not _is_live())
    methods = list(dict.fromkeys(["base", *controls.value("methods")]))
    scores = list(controls.value("scores") or [rule.score])
    if _is_live():
        _live(result, methods, [replace(rule, score=score) for score in scores], alpha)
    else:
        _stored(controls.value("source"), methods, scores, alpha)
    with st.expander("What these methods and scores are"):
        for field, names in (("method", methods), ("score", scores)):
            for entry in map(DESCRIBED[field].__getitem__, names):
                st.markdown(f"**{entry.title}.** {entry.description} ({entry.source})")


def _is_live() -> bool:
    return controls.value("source") == "live"


def _live(result: Result, methods: list[str], rules: list[Rule], alpha: float) -> None:
    start, repeats = controls.chosen(Settings), controls.value("repeats")
    usable = usable_methods(result.graph)
    if left_out := [METHODS[name].title for name in methods if name not in usable]:
        st.info(f"Left out, as they cannot start from your model's output: {', '.join(left_out)}.")
    methods = [name for name in methods if name in usable]
    rounds = list(
        zip(*(over_seeds(with_method(start, name), repeats) for name in methods), strict=True)
    )
    batch = Batch(result.graph, tuple(settings for one in rounds for settings in one))
    by_rule = [batch.tables(rule, alpha) for rule in rules]
    batch.follow(len(by_rule[0]), rounds)
    arrived = [one for one in rounds if by_rule[0].keys() >= set(one)]
    if arrived:
        runs = pd.concat(
            tables[settings] for one in arrived for settings in one for tables in by_rule
        )
        drawn = runs[runs["alpha"] <= max(alpha, HIGHEST_ALPHA_DRAWN)]
        curves = drawn.groupby(KEYS, sort=False)[["coverage", "size"]].mean().reset_index()
        _show(beside_the_paper(compare(runs[runs["alpha"] == alpha])), curves)


def _stored(preset: str, methods: list[str], scores: list[str], alpha: float) -> None:
    about, nearest = provenance(preset), min(TABLE_ALPHAS, key=lambda stored: abs(stored - alpha))
    chosen = pd.MultiIndex.from_product([methods, scores], names=["method", "score"]).to_frame(
        False
    )
    runs, curves = (chosen.merge(stored_table(preset, name)) for name in ("runs", "figure2"))
    table = beside_the_paper(compare(runs[runs["alpha"] == nearest]))
    st.info(
        f"**Stored results** at α = {nearest:g}, the nearest stored to yours; the sidebar's other "
        f"settings do not apply. Made by version {about['version']} with `{about['command']}`."
    )
    graphs, titles = table["dataset"].unique().tolist(), TITLES["dataset"]
    sizes = table.assign(cell=[_cell(row, "size") for row in table.itertuples()])
    wide = sizes.pivot_table("cell", ["method", "score"], "dataset", aggfunc="first", sort=False)
    wide.index = pd.Index([comparison.name_of(*pair) for pair in wide.index], name="Mean size (sd)")
    st.table(wide.rename(columns=titles).reset_index(), hide_index=True, border="horizontal")
    csv_link(table, "stored")
    own = controls.value("dataset")
    graph = st.pills(
        "In detail",
        graphs,
        default=own if own in graphs else graphs[0],
        required=True,
        format_func=titles.__getitem__,
    )
    _show(table[table["dataset"] == graph], curves[curves["dataset"] == graph])


def _show(table: pd.DataFrame, curves: pd.DataFrame) -> None:
    others, runs = table[table["method"] != "base"], table["runs"].iloc[0]
    if runs == 1:
        st.warning("With one run no interval is possible, and so no verdict.")
    if len(others):
        chart(comparison.differences(others), "differences")
    shown = _readable(table)
    st.container(key="comparison").table(shown, hide_index=True, border="horizontal")
    st.caption(
        f"Mean (deviation) over {count(runs, 'run')} of 100 re-splits. A change is from the base "
        "model with the same score and seed. Its interval is over runs: one run's re-splits share "
        "a model, so they are not independent. ▼ marks coverage below 1 − α."
    )
    with st.container(horizontal=True):
        latex = shown.replace({"▼": "(too low)"}, regex=True).to_latex(index=False, escape=True)
        download("Download CSV", lambda: to_csv(table), "comparison.csv")
        download("Download LaTeX", lambda: latex, "comparison.tex")
    chart(comparison.size_curves(curves), "compared-curves")


def _cell(row: pd.Series, metric: str) -> str:
    deviation, paper = getattr(row, f"{metric}_sd"), getattr(row, f"paper_{metric}")
    spread = "" if pd.isna(deviation) else f" ({deviation:.3f})"
    reported = "" if pd.isna(paper) else f", paper {paper:g}"
    return f"{getattr(row, metric):.3f}{spread}{' ▼' * row.under_covers}{reported}"


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    def change(row: pd.Series) -> str:
        ends = (
            "" if pd.isna(row.change_low) else f" ({row.change_low:+.3f} to {row.change_high:+.3f})"
        )
        return "" if row.method == "base" else f"{row.change:+.3f}{ends}"

    return pd.DataFrame(
        {
            "Method": METHODS[row.method].title,
            "Score": SCORES[row.score].title,
            "Coverage": _cell(row, "coverage"),
            "Mean size": _cell(row, "size"),
            "Empty": f"{row.empty_share:.1%}",
            "Change (95% interval)": change(row),
            "Verdict": row.verdict,
        }
        for row in table.itertuples()
    )


show_result(page)
