"""Diagnose: who the guarantee fails, by how much chance moves it, and how to break it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.law import CONFIDENCE, calibration_nodes_needed
from rcp_core.conformal.rule import Rule
from rcp_core.diagnosis import chance, confusion, groups
from rcp_core.methods import METHODS
from ui import controls, resources
from ui.charts import diagnosis
from ui.options import SLIDER_STEPS
from ui.page import show_result, table
from ui.plot import chart
from ui.result import Result
from ui.text import count, literal, percent

MOST_GROUPS_DRAWN = 20
MARGIN = 0.01


def page(result: Result, rule: Rule, alpha: float) -> None:
    views = {"groups": _groups, "chance": _chance, "confusion": _confusion, "bias": _bias}
    views[controls.draw_tabs("view")](result, rule, alpha)


def _groups(result: Result, rule: Rule, alpha: float) -> None:
    by, repair = controls.value("group"), controls.value("repair")
    rules = [replace(rule, class_conditional=each) for each in (False, True)] if repair else [rule]
    tables = [resources.group_table(result.chosen(one), alpha, by) for one in rules]
    # An empty set always misses; naming it would say nothing.
    judged = tables[0][tables[0]["group"] != "empty"] if by == "size" else tables[0]
    _name_the_worst(groups.worst_group(judged, alpha), groups.GROUPINGS[by].title, alpha)
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.draw_tabs("group")
        controls.draw("repair")
    if repair:
        st.markdown(_repairs_and_costs(result, rules, alpha))
    looks = [
        ("a threshold for each class", palette.ORANGE)
        if one.class_conditional
        else ("one threshold", palette.BLUE)
        for one in rules
    ]
    drawn = tables[0].nlargest(MOST_GROUPS_DRAWN, "nodes").sort_index()[["group"]]
    series = {look: drawn.merge(one, "left") for look, one in zip(looks, tables, strict=True)}
    for column, metric in zip(st.columns([0.55, 0.45]), ("coverage", "size"), strict=True):
        with column:
            chart(diagnosis.by_group(series, metric, 1 - alpha), f"group-{metric}")
    st.caption(
        "Pool nodes only, averaged over the re-splits, with 95% intervals. The promise is about "
        "the average node, so a group may fall short while it holds."
        + f" The {MOST_GROUPS_DRAWN} largest groups are drawn."
        * (len(tables[0]) > len(drawn))
    )
    rows = pd.concat(
        one.assign(calibration=look[0]) for look, one in zip(looks, tables, strict=True)
    )
    table(_readable(rows), "groups", rows)


def _readable(rows: pd.DataFrame) -> pd.DataFrame:
    def spelled(metric: str, style: str) -> list[str]:
        ends = zip(rows[metric], rows[f"{metric}_low"], rows[f"{metric}_high"], strict=True)
        return [f"{mean:{style}} ({low:{style}} to {high:{style}})" for mean, low, high in ends]

    return pd.DataFrame(
        {
            "Group": rows["group"].tolist(),
            "Nodes": rows["nodes"].tolist(),
            "Coverage (95% interval)": spelled("coverage", ".1%"),
            "Mean size (95% interval)": spelled("size", ".2f"),
            "Calibration": rows["calibration"].tolist(),
        }
    )


def _name_the_worst(worst: groups.Worst | None, title: str, alpha: float) -> None:
    if worst is None:
        st.header("Every group is too small to judge", anchor=False)
        return
    name, nodes = literal(worst.group), count(worst.nodes, "node")
    if worst.beyond_chance:
        st.header(f"Worst covered: {title.lower()} {name}, at {worst.coverage:.0%}", anchor=False)
        st.markdown(
            f"Over {nodes}, that is further below {percent(1 - alpha)} than chance explains."
        )
    else:
        st.header(f"By {title.lower()}, no group clearly falls short", anchor=False)
        st.markdown(f"The lowest is {name}, at {worst.coverage:.0%} over {nodes}: within chance.")


def _repairs_and_costs(result: Result, rules: list[Rule], alpha: float) -> str:
    evaluations = [result.chosen(rule) for rule in rules]
    gaps = [
        groups.coverage_gap(resources.group_table(e, alpha, "class"), alpha) for e in evaluations
    ]
    sizes = [evaluation.summary(alpha)["size"] for evaluation in evaluations]
    return (
        f"**What it repairs:** a class's coverage is on average {100 * gaps[0]:.1f} → "
        f"{100 * gaps[1]:.1f} points from the promise. **What it costs:** the mean set size goes "
        f"{sizes[0]:.2f} → {sizes[1]:.2f}. {evaluations[1].caveat(alpha) or ''}"
    )


def _chance(result: Result, rule: Rule, alpha: float) -> None:
    evaluation, headline = result.chosen(Rule(score=rule.score)), st.container()
    most = evaluation.lead_trials.resplits.calibration_size
    steps = [step for step in SLIDER_STEPS["calibration"] if step < most] + [min(most, 10_000)]
    shuffles = resources.shuffles(evaluation, alpha, controls.draw("calibration", among=steps))
    low, high = shuffles.law_quantiles()
    headline.header(
        f"With {count(shuffles.calibration_size, 'calibration node')}, nine draws in ten cover "
        f"{low:.1%} to {high:.1%}",
        anchor=False,
    )
    headline.markdown(
        f"**How many for ±{MARGIN:.0%}?** From **{calibration_nodes_needed(alpha, MARGIN):,}** "
        f"calibration nodes on, {CONFIDENCE:.0%} of draws give a true coverage within one point of "
        f"{percent(1 - alpha)}, whatever the model. This graph has {most:,}."
    )
    chart(diagnosis.against_the_law(shuffles.histogram(), 1 - alpha), "law")
    st.caption(
        f"{chance.SHUFFLES} re-splits of the first run, each testing {shuffles.test_size:,} nodes, "
        "with one threshold and empty sets allowed. The law is beta-binomial. Tied scores put the "
        "bars to its right, and uncalibrated sets do not follow it at all."
    )


def _confusion(result: Result, rule: Rule, alpha: float) -> None:
    together = confusion.shared_sets(result.chosen(rule), alpha)
    row, column = np.unravel_index(together.to_numpy().argmax(), together.shape)
    pair = f"{literal(together.index[row])} and {literal(together.index[column])}"
    most = together.iloc[row, column]
    st.header(f"{pair} share the most sets" if most else "No two classes share a set", anchor=False)
    tables = {name: confusion.reliability(one) for name, one in result.evaluate(rule).items()}
    looks = {name: (METHODS[name].title, palette.of_method(name)) for name in tables}
    left, right = st.columns(2)
    with left:
        chart(diagnosis.sharing(together), "sharing")
        st.caption("On the first re-split. Lower α for larger sets, and more pairs.")
    with right:
        chart(diagnosis.reliability({looks[name]: tables[name] for name in tables}), "reliability")
        errors = ", ".join(
            f"{looks[name][0]} {confusion.calibration_error(one):.1%}"
            for name, one in tables.items()
        )
        st.caption(
            f"Below the diagonal it is too sure. Mean gap: {errors}. Coverage holds either way."
        )


def _bias(result: Result, rule: Rule, alpha: float) -> None:
    evaluation, headline = result.chosen(rule), st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        bias, share = controls.draw_tabs("bias"), controls.draw("share")
    trials = chance.biased(evaluation, bias, share)
    fair, skewed = (chance.coverages(one, alpha) for one in (evaluation.lead_trials, trials))
    headline.header(
        f"Asked for {percent(1 - alpha)}, got {skewed.mean():.1%}; a random choice gets "
        f"{fair.mean():.1%}",
        anchor=False,
    )
    allowed = np.count_nonzero(np.asarray(trials.eligible))
    headline.warning(
        f"**This breaks exchangeability on purpose: there is no guarantee here.** Only "
        f"{chance.BIASES[bias].chosen} calibrate ({allowed:,} of {len(trials.true_scores):,} "
        "pool nodes), while any node is tested. Easier ones lower coverage; harder ones raise it."
    )
    chart(diagnosis.fair_and_biased(fair, skewed, 1 - alpha), "biased")


show_result(page)
