"""Decisions, groups and weights, judged on labels that were withheld from the input."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.new_nodes import featureless
from rcp_core import Graph, Settings, fit, load_graph
from rcp_core.data.measures import degrees
from rcp_core.predict.policy import PLAIN, Policy
from rcp_core.predict.predictor import PredictorOutput
from rcp_core.predict.report import sample_to_label

SEEDS, ALPHA, MAX_ERROR, LABELLED = 20, 0.1, 0.05, 0.8
LARGE_GROUP = 100


class Trial:
    """The method same-labels, fitted with only the `labelled` nodes' labels."""

    def __init__(self, graph: Graph, labelled: np.ndarray, seed: int, new: bool = False):
        self.truth, self.withheld = graph.labels, ~labelled
        self.given = replace(graph, labels=np.where(labelled, graph.labels, -1), times=None)
        fitted = self.given.reordered(np.flatnonzero(labelled)) if new else self.given
        fitted = featureless(fitted) if graph.name == "featureless" else fitted
        self.predictor = fit(fitted, Settings(method="same-labels", seed=seed), score="thr")
        self.ordered = self.predictor.model.predict(self.predictor.prepare(self.given).ordered)

    def answer(self, policy: Policy = PLAIN) -> PredictorOutput:
        prepared = self.predictor.prepare(self.given)
        return self.predictor.answer_from(prepared, self.ordered, ALPHA, policy)

    def covered(self, answer: PredictorOutput) -> np.ndarray:
        return answer.report.prediction.sets(ALPHA)[np.arange(len(self.truth)), self.truth]

    def outcome(self, policy: Policy, nodes: np.ndarray) -> dict[str, float]:
        answer = self.answer(policy)
        figures = {"coverage": self.covered(answer), "size": answer.table["size"]}
        shift = {"alarms": answer.facts["shift_p_value"] <= 0.01}
        return {name: values[nodes].mean() for name, values in figures.items()} | shift


def at_random(graph: Graph, seed: int, new: bool = False) -> Trial:
    return Trial(graph, np.random.default_rng(seed).random(graph.num_nodes) < LABELLED, seed, new)


def decisions_and_groups(graph: Graph) -> None:
    decisions, groups = [], []
    for trial in (at_random(graph, seed) for seed in range(SEEDS)):
        report = trial.answer(Policy(max_error=MAX_ERROR)).report
        wrong = (report.plain.top != trial.truth)[report.decided & trial.withheld]
        surely_over = stats.binom.sf(wrong.sum() - 1, len(wrong), MAX_ERROR) < 0.05
        error = wrong.sum() / max(len(wrong), 1)
        decisions.append([len(wrong) / trial.withheld.sum(), error, error > MAX_ERROR, surely_over])
        answer = trial.answer(Policy(group_by="degree"))
        table = answer.table.assign(
            plain=trial.covered(trial.answer()),
            repaired=trial.covered(answer),
            calibrating=(answer.table["part"] == "calibration")
            .groupby(answer.table["group"])
            .transform("sum"),
        )
        groups.append(
            table[trial.withheld].groupby("group")[["plain", "repaired", "calibrating"]].mean()
        )
    share, error, over, surely = np.mean(decisions, axis=0)
    means = pd.concat(groups).groupby("group").mean().query(f"calibrating >= {LARGE_GROUP}")
    ranges = {name: f"{means[name].min():.3f} to {means[name].max():.3f}" for name in means}
    print(
        f"  {graph.name}: {share:.1%} decided, error {error:.3f}; over {MAX_ERROR} in {over:.0%} "
        f"of the seeds, and beyond the test nodes' noise in {surely:.0%}\n    degree groups: "
        f"{ranges['plain']} with one threshold, {ranges['repaired']} with one each",
        flush=True,
    )


def favouring_high_degree(graph: Graph) -> None:
    """A node is labelled with a chance that rises with its degree's rank, from 0 to 0.8."""
    chances, rows = 0.8 * (stats.rankdata(degrees(graph)) / graph.num_nodes) ** 2, []
    for seed in range(SEEDS):
        trial = Trial(graph, np.random.default_rng(seed).random(len(chances)) < chances, seed)
        for reweight in ("none", "covariates"):
            outcome = trial.outcome(Policy(reweight=reweight), trial.withheld)
            rows.append({"repair": reweight, **outcome})
    show(f"{graph.name}, labels in favour of high degree", rows)


def over_the_years() -> None:
    graph, rows = load_graph("pubmed-years"), []
    policies = {
        "none": PLAIN,
        "each class": Policy(group_by="class"),
        **{name: Policy(reweight=name) for name in ("covariates", "labels", "neighbourhood")},
    }
    for seed in range(SEEDS):
        trial = Trial(graph, graph.times <= 1990, seed)
        rows += [{"repair": k, **trial.outcome(one, trial.withheld)} for k, one in policies.items()]
        sample = sample_to_label(trial.answer().report.plain, seed)
        trial.withheld[sample] = False
        trial.given = replace(trial.given, labels=np.where(trial.withheld, -1, graph.labels))
        outcome = trial.outcome(Policy(calibrate_on="new"), trial.withheld)
        rows.append({"repair": f"{len(sample)} new labels", **outcome})
    show("pubmed-years, labelled up to 1990, on all later papers", rows)


def false_alarms() -> None:
    cora = load_graph("cora")
    for graph in (cora, replace(featureless(cora), name="featureless")):
        for new, case in enumerate(("unlabelled nodes", "new nodes")):
            scored = (at_random(graph, seed, bool(new)) for seed in range(2 * SEEDS))
            p_values = np.array([trial.answer().facts["shift_p_value"] for trial in scored])
            print(
                f"  {graph.name}, random {case}: mean p {p_values.mean():.2f}, "
                f"{(p_values <= 0.05).sum()} of {len(p_values)} at most 0.05; against a uniform "
                f"law, Kolmogorov-Smirnov p = {stats.kstest(p_values, 'uniform').pvalue:.2f}",
                flush=True,
            )


def show(title: str, rows: list[dict[str, object]]) -> None:
    table = pd.DataFrame(rows).groupby("repair", sort=False).mean()
    print(f"  {title}\n{table.round(3).to_string()}", flush=True)


def main() -> None:
    decisions_and_groups(load_graph("cora"))
    false_alarms()
    over_the_years()
    for graph in map(load_graph, ("dblp", "photo")):
        decisions_and_groups(graph)
        favouring_high_degree(graph)
