"""The paper's tables and figures as one HTML file."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from rcp_core.evaluation.paper.reported import SCORE_OF, TABLE_4
from rcp_core.evaluation.reports import palette
from rcp_core.evaluation.reports.document import document

DRAWN = [*((method, SCORE_OF[method]) for method in TABLE_4), ("base", "thr"), ("rcp-plus", "thr")]


def render(tables: Mapping[str, pd.DataFrame], about: Mapping[str, Any]) -> str:
    """Return the HTML report of `paper_tables`. `about` says how the tables were made."""
    sections = [
        ("Table 3: coverage at α = 0.05", _wide(tables["table3"], _coverage)),
        ("Table 4: mean set size at α = 0.1", _wide(tables["table4"], _size)),
        ("Table 5: coverage of the ablations at α = 0.05", _wide(tables["table5"], _coverage)),
        ("Table 5: their mean set size", _wide(tables["table5"], _size)),
        ("Figure 2: size against coverage, for α from 0.1 to 0.3", _figure_2(tables["figure2"])),
    ]
    for metric in ("size", "coverage"):
        figure = _figure_3(tables["figure3"], metric)
        sections.append((f"Figure 3: {metric} against τ and λ, at α = 0.1", figure))
    for claim, rows in tables["claims"].groupby("claim", sort=False):
        sections.append((f"Claim: {claim}", _wide(rows, _interval, ("contest", "alpha"))))
    paragraphs = [
        "Wang, Zhou and Luo, Enhancing Trustworthiness of Graph Neural Networks with Rank-Based "
        f"Conformal Training (arXiv 2501.02767), run again by “{about['command']}” with RCP "
        f"Explorer {about['version']} and torch {about['torch']}.",
        f"A cell is the mean of {about['runs']} runs of {about['resplits']} re-splits, ± the "
        "deviation over runs, with the paper's figure in [brackets]. ▼ marks coverage below 1 − α. "
        "Claims show the paired difference in mean set size with its 95% interval over runs.",
        *(f"Left out: {name}. {reason}" for name, reason in about["missing"].items()),
    ]
    return document("RCP-GNN, reproduced", paragraphs, sections)


def _wide(
    table: pd.DataFrame, cell: Callable[[Any], str], rows: tuple[str, str] = ("method", "score")
) -> pd.DataFrame:
    """Lay a table out as the paper does, with a column for each graph."""
    cells = table.assign(cell=[cell(row) for row in table.itertuples()])
    cells = cells.replace({"score": {"uncalibrated": "uncalibrated (no guarantee)"}})
    wide = cells.pivot_table("cell", list(rows), "dataset", aggfunc="first", sort=False)
    return wide.rename_axis(columns=None).reset_index()


def _cell(ours: float, deviation: float, paper: float, under_covers: bool) -> str:
    spread = "" if pd.isna(deviation) else f" ± {deviation:.3f}"
    reported = "" if pd.isna(paper) else f" [{paper:g}]"
    return f"{ours:.3f}{spread}{' ▼' if under_covers else ''}{reported}"


def _coverage(row: Any) -> str:
    return _cell(row.coverage, row.coverage_sd, row.paper_coverage, row.under_covers)


def _size(row: Any) -> str:
    return _cell(row.size, row.size_sd, row.paper_size, row.under_covers)


def _interval(row: Any) -> str:
    ends = "" if pd.isna(row.low) else f" ({row.low:+.3f} to {row.high:+.3f})"
    return f"{row.mean:+.3f}{ends}: {row.verdict}"


def _figure_2(curves: pd.DataFrame) -> go.Figure:
    drawn = pd.DataFrame(DRAWN, columns=["method", "score"]).merge(curves[curves["alpha"] >= 0.1])
    colours = {f"{method} / {score}": palette.of_method(method) for method, score in DRAWN}
    figure = px.line(
        drawn.assign(sets=drawn["method"] + " / " + drawn["score"]),
        "coverage",
        "size",
        color="sets",
        color_discrete_map=colours,
        facet_col="dataset",
        facet_col_wrap=4,
        facet_col_spacing=0.05,
        markers=True,
        log_y=True,
        height=620,
    )
    return figure.update_yaxes(matches=None, showticklabels=True)


def _figure_3(summary: pd.DataFrame, metric: str) -> go.Figure:
    rows = summary[(summary["metric"] == metric) & (summary["alpha"] == 0.1)]
    return px.line(
        rows.assign(margin=rows["high"] - rows["mean"]),
        "value",
        "mean",
        error_y="margin",
        color="dataset",
        color_discrete_sequence=palette.CATEGORIES,
        facet_col="setting",
        labels={"mean": metric},
        log_x=True,
        markers=True,
        height=400,
    )
