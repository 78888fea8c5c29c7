"""What a prediction promises with no flag, judged on labels withheld from the input. α = 0.1."""

import json
import operator
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, softmax

from benchmarks.auto_quality import user_file
from rcp_core import Graph, Predictor, Settings, fit, load_graph, read_graph
from rcp_core.conformal.rule import Rule
from rcp_core.data.split import Part
from rcp_core.predict.adjustments import adjusted
from rcp_core.predict.policy import PLAIN, Policy
from rcp_core.predict.prediction import Prediction
from rcp_core.predict.predictor import PredictorOutput

SEEDS, TRIALS, ALPHA, WITHHELD = 20, 500, 0.1, 0.3
SCORES = ("rank", "thr")


class Trial:
    """RCP-GNN, fitted without the labels of a random 30% of the nodes."""

    def __init__(self, graph: Graph, seed: int):
        self.truth = graph.labels
        hidden = np.random.default_rng(seed).random(graph.num_nodes) < WITHHELD
        self.nodes = np.flatnonzero(hidden & (graph.labels >= 0))
        given = replace(graph, labels=np.where(hidden, -1, graph.labels))
        method = "base" if graph.name == "simulated" else "rcp-gnn"
        self.predictor = fit(given, Settings(method=method, seed=seed))
        self.prepared = self.predictor.prepare(given)
        self.probabilities = self.predictor.model.predict(self.prepared.ordered)

    def answer(self, score: str, policy: Policy = PLAIN) -> PredictorOutput:
        scored = replace(self.predictor, rule=replace(self.predictor.rule, score=score))
        return scored.answer_from(self.prepared, self.probabilities, ALPHA, policy)

    def by_class(self, happened: np.ndarray) -> pd.Series:
        """The share of each class's withheld nodes."""
        return pd.Series(happened[self.nodes]).groupby(self.truth[self.nodes]).mean()

    def covered(self, sets: np.ndarray) -> np.ndarray:
        return sets[np.arange(len(sets)), self.truth]


def simulated(probabilities: np.ndarray, seed: int) -> Graph:
    """A user's own model, whose probabilities are the true ones."""
    random, nodes = np.random.default_rng([seed, 1]), len(probabilities)
    labels = (probabilities.cumsum(axis=1)[:, :-1] < random.random((nodes, 1))).sum(axis=1)
    names = [str(number) for number in range(probabilities.shape[1])]
    graph = Graph.from_edges([], labels, probabilities, class_names=names, name="simulated")
    output = {"own_output": probabilities, "trained": np.zeros(nodes, bool), "as_base": False}
    return replace(graph, **output)


def rare_positives(seed: int) -> Graph:
    """5% of 8,000 nodes, so that about 280 calibrate, and a weak model."""
    positive = expit(np.random.default_rng(seed).normal(-3.37, 1, 8000))
    return simulated(np.column_stack([1 - positive, positive]), seed)


def long_tail(seed: int) -> Graph:
    """100 classes, whose sizes fall as one over their rank."""
    logits = np.random.default_rng(seed).normal(0, 3, (12_000, 100)) - 1.5 * np.log(np.r_[1:101])
    return simulated(softmax(logits, axis=1), seed)


def published(folder: str, nodes: str, edges: str, **columns: str) -> Graph:
    path = user_file(folder)
    return read_graph(nodes=path / nodes, edges=path / edges, **columns)


def show(title: str, rows: list[dict[str, object]], by: list[str]) -> None:
    table = pd.DataFrame(rows).groupby(by, sort=False).mean()
    print(f"  {title}\n{table.round(3).to_string()}", flush=True)


def shortlists_and_cost(name: str, max_errors: tuple[float, ...]) -> None:
    graph, lists, sizes = load_graph(name), [], []
    for trial in (Trial(graph, seed) for seed in range(SEEDS)):
        for score in SCORES:
            safe = trial.answer(score).report.prediction
            plain = replace(safe, safe=False)
            topped = replace(plain, rule=replace(plain.rule, never_empty=True))
            kinds = {"plain": plain, "top class": topped, "and floor": safe}
            means = {k: one.sets(ALPHA)[trial.nodes].sum(axis=1).mean() for k, one in kinds.items()}
            sizes.append({"score": score, **means})
            for max_error in max_errors:
                policy = Policy(max_error=max_error, despite_shift=True)
                rows = trial.answer(score, policy).table.iloc[trial.nodes]
                waiting = rows[rows["decision"] == ""]
                names = np.array(graph.class_names)[trial.truth[waiting.index]]
                listed = waiting["shortlist"].map(json.loads)
                lists.append(
                    {
                        "score": score,
                        "E": max_error,
                        "for review": len(waiting) / len(rows),
                        "hold the truth": np.mean(list(map(operator.contains, listed, names))),
                        "size": listed.map(len).mean(),
                    }
                )
    show(f"{name}: shortlists, of {graph.num_classes} classes", lists, ["score", "E"])
    show(f"{name}: the size of the sets", sizes, ["score"])


def each_class(title: str, graphs: Iterable[Graph], max_errors: tuple[float, ...]) -> None:
    rows = []
    for trial in (Trial(graph, seed) for seed, graph in enumerate(graphs)):
        for score in SCORES:
            safe = trial.answer(score).report.prediction
            for kind, one in (("plain", replace(safe, safe=False)), ("safe", safe)):
                covered = trial.by_class(trial.covered(one.sets(ALPHA)))
                rows.append({"what": f"covered by {kind} {score} sets", **covered})
        for max_error in max_errors:
            report = trial.answer("thr", Policy(max_error=max_error, despite_shift=True)).report
            lost = trial.by_class(report.decided & (report.plain.top != trial.truth))
            decided = report.decided[trial.nodes].mean()
            rows.append({"what": f"lost at E = {max_error}", **lost, "decided": decided})
    show(f"{title}, by class", rows, ["what"])


def clusters(title: str, graphs: Iterable[Graph]) -> None:
    rows = []
    for trial in (Trial(graph, seed) for seed, graph in enumerate(graphs)):
        for score in SCORES:
            sets = trial.answer(score, Policy(group_by="cluster")).report.prediction
            covered = trial.covered(replace(sets, safe=False).sets(ALPHA))
            rows.append({"score": score, "coverage": covered[trial.nodes].mean()})
    show(f"{title}, by cluster, before the top class and the floor", rows, ["score"])


def sure_for_all_classes() -> None:
    """Coverage is judged on 100,000 nodes, which leaves next to no noise."""
    logits, held = np.random.default_rng(0).normal(0, 2, (103_000, 7)), []
    truth = simulated(softmax(logits, axis=1), 0)
    for seed in range(TRIALS):
        labelled = np.random.default_rng(seed).permutation(truth.num_nodes)[:3000]
        parts = np.full(truth.num_nodes, Part.TEST)
        parts[labelled] = Part.CALIBRATION
        rows = truth.probabilities
        plain = Prediction(truth, rows, parts, Rule(score="thr"), 1 - rows)
        sets = adjusted(plain, Policy(pac=True, group_by="class"), ALPHA)[0].sets(ALPHA)
        covered = pd.Series(sets[np.arange(len(sets)), truth.labels])[plain.is_test]
        held.append(covered.groupby(truth.labels[plain.is_test]).mean().min() >= 1 - ALPHA)
    print(f"  --pac for 7 classes, at 0.9: all held at once in {np.mean(held):.1%}", flush=True)


def with_rows(graph: Graph, rows: np.ndarray, features: sparse.csr_array) -> Graph:
    changed = graph.features.tolil()
    changed[rows] = features
    return replace(graph, features=sparse.csr_array(changed, dtype=np.float32))


def rewired(graph: Graph, rows: np.ndarray, random: np.random.Generator) -> Graph:
    """These nodes keep their number of edges, which now lead to random nodes."""
    edges = np.column_stack(sparse.triu(graph.adjacency).coords)
    is_theirs = np.isin(edges, rows)
    others = np.where(is_theirs, edges, random.integers(graph.num_nodes, size=edges.shape))
    edges = np.where(is_theirs.any(axis=1, keepdims=True), others, edges)
    return replace(graph, adjacency=Graph.from_edges(edges, graph.labels).adjacency)


def arriving(graph: Graph, new: np.ndarray, seed: int) -> tuple[Predictor, Graph, np.ndarray]:
    """Fitted without the `new` nodes, and without 30% of the others' labels; and the hidden."""
    hidden = np.random.default_rng([seed, 2]).random(graph.num_nodes) < WITHHELD
    hidden[new] = True
    later = replace(graph, labels=np.where(hidden, -1, graph.labels))
    old = later.reordered(np.setdiff1d(np.arange(graph.num_nodes), new))
    return fit(old, Settings(seed=seed)), later, hidden


def forty_new_nodes() -> None:
    cora, rows = load_graph("cora"), []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        new = random.permutation(cora.num_nodes)[:40]
        predictor, later, _ = arriving(cora, new, seed)
        words = sparse.csr_array(random.random((40, cora.features.shape[1])) < 0.0127)
        cases = {
            "no shift": later,
            "random edges": rewired(later, new, random),
            "random edges and words": with_rows(rewired(later, new, random), new, words),
            "features 100 times too large": with_rows(later, new, 100 * cora.features[new]),
        }
        answers = {name: (new, predictor.answer(one, ALPHA)) for name, one in cases.items()}
        alike = random.permutation(np.flatnonzero(cora.labels == seed % cora.num_classes))[:40]
        predictor, later, _ = arriving(cora, alike, seed)
        answers["all of one class"] = alike, predictor.answer(later, ALPHA)
        for name, (nodes, answer) in answers.items():
            covered = answer.report.prediction.sets(ALPHA)[nodes, cora.labels[nodes]].mean()
            rows.append({"case": name, "coverage": covered, "alarms": answer.facts["shift_alarm"]})
    show("cora, 40 new nodes beside about 800 unlabelled ones", rows, ["case"])


def false_alarms() -> None:
    """A fit for each trial. All four tests run: two kinds of nodes, fresh labels, and decisions."""
    cora, alarms = load_graph("cora"), []
    for seed in range(TRIALS):
        random = np.random.default_rng(seed)
        new = random.permutation(cora.num_nodes)[: (40, 200, 600)[seed % 3]]
        predictor, later, hidden = arriving(cora, new, seed)
        hidden &= random.random(cora.num_nodes) < 0.5
        later = replace(later, labels=np.where(hidden, -1, cora.labels))
        alarms.append(predictor.answer(later, ALPHA, Policy(max_error=0.1)).facts["shift_alarm"])
    print(f"  cora, with no shift: {sum(alarms)} alarms in {TRIALS} trials", flush=True)


def main() -> None:
    each_class("5% positives", map(rare_positives, range(SEEDS)), (0.05, 0.1, 0.2))
    clusters("a long tail", map(long_tail, range(SEEDS)))
    sure_for_all_classes()
    forty_new_nodes()
    shortlists_and_cost("cora", (0.05, 0.1))
    false_alarms()
    shortlists_and_cost("photo", (0.02, 0.03))
    shortlists_and_cost("dblp", (0.05, 0.1))
    tolokers = published("tolokers", "nodes.tsv", "edges.csv.gz", label_column="banned")
    each_class("Tolokers", [tolokers] * SEEDS, (0.1, 0.2))
    tables = (f"air-routes-latest-{kind}.csv" for kind in ("nodes", "edges"))
    routes = published("air-routes", *tables, label_column="country:string")
    clusters("air-routes", [routes] * SEEDS)
