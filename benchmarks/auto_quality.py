"""The default of `fit` beside RCP-Plus and boosted trees, on labels withheld from the input."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.preprocessing import normalize

from rcp_core import Graph, Settings, fit, load_graph, read_graph
from rcp_core.conformal.intervals import over_runs
from rcp_core.predict.policy import Policy

SEEDS, ALPHAS, LABELLED, TREES_TRAIN_ON = 10, (0.05, 0.1), 0.5, 0.7
COMPONENTS = 24
# The trees take whichever is best on the labels that they do not train on.
TREE_SETTINGS: tuple[dict[str, Any], ...] = (
    {},
    {"max_depth": 4, "max_iter": 50, "l2_regularization": 5, "max_features": 0.3},
    {"max_depth": 3, "max_iter": 30, "l2_regularization": 5, "min_samples_leaf": 5},
)


def user_file(name: str) -> Path:
    return Path(os.environ["RCP_DATA_DIR"]).parent / "user-files" / name


def tolokers() -> Graph:
    nodes, edges = user_file("tolokers/nodes.tsv"), user_file("tolokers/edges.csv.gz")
    return read_graph(nodes=nodes, edges=edges, label_column="banned")


def twitch(label_column: str) -> Graph:
    nodes, edges = user_file("twitch/PTBR_target.csv"), user_file("twitch/PTBR_edges.csv")
    return read_graph(nodes=nodes, edges=edges, label_column=label_column)


def squirrel(directed: bool) -> Graph:
    return read_graph(user_file("squirrel_filtered_directed.npz"), directed=directed)


def articles_as_text() -> Graph:
    folder = user_file("").parent / "articles"
    with tempfile.TemporaryDirectory() as scratch:
        nodes = Path(scratch, "nodes.csv")
        pd.read_csv(folder / "nodes.csv").drop(columns="other_subjects").to_csv(nodes, index=False)
        return read_graph(nodes=nodes, edges=folder / "edges.csv.gz", label_column="subject")


def with_some_labels(graph: Graph, seed: int, count: int = 0) -> Graph:
    """Keep `count` labels, or half of them."""
    order = np.random.default_rng([seed, 7]).permutation(graph.num_nodes)
    kept = order < (count or LABELLED * graph.num_nodes)
    return replace(graph, labels=np.where(kept, graph.labels, -1), given_parts=None)


def boosted_trees(graph: Graph, seed: int) -> np.ndarray:
    """What a user would write: trees on features, neighbours' means and neighbours' labels."""
    known = np.random.default_rng(seed).permutation(np.flatnonzero(graph.labels >= 0))
    train, rest = np.split(known, [int(TREES_TRAIN_ON * len(known))])
    if graph.features.shape[1] > 2 * COMPONENTS:
        own = TruncatedSVD(COMPONENTS, random_state=seed).fit_transform(normalize(graph.features))
    else:
        own = graph.features.toarray()
    labels = np.zeros((graph.num_nodes, graph.num_classes))
    labels[train, graph.labels[train]] = 1
    columns, kinds = [own], [] if graph.links is None else [graph.links, graph.links.T]
    for links in (sparse.csr_array(one, dtype=float) for one in (graph.adjacency, *kinds)):
        counts = links @ labels
        columns += [
            normalize(links, "l1") @ own,
            links.sum(axis=1),
            counts,
            normalize(counts, "l1"),
        ]
    table, answers = np.column_stack(columns), []
    for settings in TREE_SETTINGS:
        model = HistGradientBoostingClassifier(random_state=seed, **settings)
        model.fit(table[train], graph.labels[train])
        answers.append(np.zeros_like(labels))
        answers[-1][:, model.classes_] = model.predict_proba(table)
    classes = range(graph.num_classes)
    return min(answers, key=lambda one: log_loss(graph.labels[rest], one[rest], labels=classes))


def exact_size(probabilities: np.ndarray, truth: np.ndarray, alpha: float) -> float:
    """The mean size of THR sets at the threshold that covers exactly 1 − α of these nodes."""
    own = probabilities[np.arange(len(truth)), truth]
    least = -np.quantile(-own, 1 - alpha, method="inverted_cdf")
    return float((probabilities >= least).sum(axis=1).mean())


def trial(graph: Graph, seed: int, count: int, rivals: bool) -> Iterator[dict[str, float]]:
    given = with_some_labels(graph, seed, count)
    withheld = given.labels < 0
    truth, predictor = graph.labels[withheld], fit(given, Settings(seed=seed))
    predictors = {"auto": predictor}
    if rivals:
        predictors["rcp-plus"] = fit(given, Settings(method="rcp-plus", seed=seed), score="thr")
    predictions = {
        name: one.answer(given, 0.1).report.prediction for name, one in predictors.items()
    }
    answers = {name: one.probabilities for name, one in predictions.items()}
    answers |= {"trees": boosted_trees(given, seed)} if rivals else {}
    for alpha in ALPHAS:
        covered = predictions["auto"].sets(alpha)[withheld, truth].mean()
        sizes = {name: exact_size(one[withheld], truth, alpha) for name, one in answers.items()}
        yield {"alpha": alpha, "coverage": covered, **sizes}


def compare(title: str, graph: Graph, count: int = 0, rivals: bool = True) -> None:
    rows = pd.DataFrame(row for seed in range(SEEDS) for row in trial(graph, seed, count, rivals))
    for alpha, cell in rows.groupby("alpha"):
        means = cell.drop(columns="alpha").mean()
        line = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
        if rivals:
            better = cell[means[["rcp-plus", "trees"]].idxmin()]
            change = over_runs(100 * (cell["auto"] - better) / better.mean())
            line += f"; {change.mean:+.1f}% ({change.low:+.1f} to {change.high:+.1f})"
        print(f"  {title}, α = {alpha}: {line}", flush=True)


def shares(name: str, count: int) -> None:
    """What the share of the labels that calibrates does to `auto`'s own sets and decisions."""
    graph = load_graph(name)
    for share in (0.2, 0.55, 0.7):
        rows = []
        for seed in range(SEEDS // 2):
            given = with_some_labels(graph, seed, count)
            predictor, withheld = (
                fit(given, Settings(seed=seed, train_share=share)),
                given.labels < 0,
            )
            report = predictor.answer(given, 0.1, Policy(max_error=0.05)).report
            sizes = {a: report.plain.sets(a)[withheld].sum(axis=1).mean() for a in (0.1, 0.02)}
            calibrating = len(report.plain.calibration_nodes) / count
            rows.append(
                {"calibrating": calibrating, **sizes, "decided": report.decided[withheld].mean()}
            )
        print(
            f"  {name}, {count:,} labels: {pd.DataFrame(rows).mean().round(2).to_dict()}",
            flush=True,
        )


def main() -> None:
    shares("cora-ml", 300)
    shares("citeseer", 1000)
    for count in (100, 300, 1000):
        compare(f"cora, {count:,} labels", load_graph("cora"), count)
    compare("Twitch", twitch("mature"))
    compare("Squirrel, directed", squirrel(directed=True))
    compare("Squirrel, undirected", squirrel(directed=False), rivals=False)
    compare("articles", load_graph("articles"))
    compare("articles, from its CSV", articles_as_text(), rivals=False)
    compare("photo", load_graph("photo"))
    compare("Tolokers", tolokers())
