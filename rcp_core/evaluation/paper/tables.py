"""The paper's tables and figures as data, ours beside the paper's, and its claims as intervals."""

from collections.abc import Iterable, Iterator

import pandas as pd

from rcp_core.conformal.intervals import over_runs
from rcp_core.evaluation.comparison import KEYS, against_base
from rcp_core.evaluation.pairing import paired
from rcp_core.evaluation.paper import reported
from rcp_core.evaluation.paper.experiments import TABLE_ALPHAS
from rcp_core.evaluation.paper.reported import CALIBRATORS, SCORE_OF, beside_the_paper

Pair = tuple[str, str]  # a method and a score
BASELINES = (*CALIBRATORS, "cf-gnn")
RCP: Pair = ("rcp-gnn", "rank")
# What the paper leaves out: the same baselines calibrated, the controls, and our own method.
ADDED = [
    *((method, "rank") for method in (*BASELINES, "base", "same-labels")),
    *((method, "thr") for method in ("base", "rcp-gnn", "same-labels", "rcp-plus")),
    ("correct-smooth", "thr"),
]
# A claim holds where the first pair's sets are smaller than the second's.
CLAIMS: dict[str, list[tuple[Pair, Pair]]] = {
    "smaller than each baseline, as the paper scores it": [
        (RCP, (method, SCORE_OF[method])) for method in BASELINES
    ],
    "smaller than each baseline, given the same score": [
        (RCP, (name, "rank")) for name in BASELINES
    ],
    "RANK beats THR and APS": [
        *((RCP, ("rcp-gnn", score)) for score in ("thr", "aps", "aps-fixed")),
        *((RCP, (method, SCORE_OF[method])) for method in ("rcp-thr", "rcp-aps")),
    ],
    "conformal training helps": [
        (RCP, (method, "rank")) for method in ("no-conftr", "base", "same-labels")
    ],
    "ours: RCP-Plus beats the controls": [
        (("rcp-plus", "thr"), (method, "thr"))
        for method in ("base", "same-labels", "fold-ensemble", "correct-smooth")
    ],
}


def paper_tables(runs: pd.DataFrame, sensitivity: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Make the data of each table, figure and claim, keyed by the name of its file."""
    summary = beside_the_paper(against_base(runs))

    def rows(methods: Iterable[str], added: list[Pair], alpha: float) -> pd.DataFrame:
        own = [(method, SCORE_OF[method]) for method in methods]
        pairs = pd.DataFrame(own + added, columns=["method", "score"])
        return pairs.merge(summary[summary["alpha"] == alpha])[summary.columns]

    coverage = ["coverage", "coverage_sd", "paper_coverage", "under_covers"]
    size = ["size", "size_sd", "paper_size", "empty_share"]
    return {
        "table3": rows(reported.TABLE_3, ADDED, 0.05)[KEYS + coverage],
        "table4": rows(reported.TABLE_4, ADDED, 0.1)[[*KEYS, *size, "coverage", "under_covers"]],
        "table5": rows(reported.TABLE_5_SIZE, ADDED[-5:], 0.05)[KEYS + coverage + size],
        "figure2": summary[[*KEYS, "coverage", "size"]],
        "figure3": _figure_3(sensitivity),
        "claims": pd.concat([*_claims(runs), *_insensitivity(sensitivity)]),
        "runs": runs[runs["alpha"].isin(TABLE_ALPHAS)],
    }


def _figure_3(sensitivity: pd.DataFrame) -> pd.DataFrame:
    by = ["dataset", "alpha", "setting", "value"]
    return pd.DataFrame(
        dict(zip(by, key, strict=True)) | {"metric": metric} | vars(over_runs(values))
        for metric in ("coverage", "size")
        for key, values in sensitivity.groupby(by, sort=False)[metric]
    )


def _claims(runs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    sets = runs[runs["alpha"].isin(TABLE_ALPHAS)].groupby(["method", "score"])
    for claim, contests in CLAIMS.items():
        for first, second in contests:
            name = f"{'/'.join(first)} less {'/'.join(second)}"
            yield _contest(claim, name, sets.get_group(first), sets.get_group(second))


def _insensitivity(sensitivity: pd.DataFrame) -> Iterator[pd.DataFrame]:
    by_tau = dict(list(sensitivity[sensitivity["setting"] == "tau"].groupby("value")))
    papers_own = by_tau.pop(1.0)
    for tau, rows in by_tau.items():
        yield _contest("τ does not matter", f"τ = {tau:g} less τ = 1", rows, papers_own)


def _contest(claim: str, name: str, first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    changes = paired(first, second, ["dataset", "alpha"], on=["dataset", "alpha"])
    return pd.DataFrame({"claim": claim, "contest": name, **changes.drop(columns="p_value")})
