"""Diagnose: who the guarantee fails, by how much chance moves it, and how to break it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from rcp_core import palette
from rcp_core.conformal.rule import Rule
from rcp_core.diagnosis import chance, confusion
from rcp_core.methods import METHODS
from ui import controls, resources
from ui.charts import diagnosis
from ui.options import SLIDER_STEPS
from ui.page import show_result, table
from ui.plot import chart
from ui.result import Result
from ui.wording import diagnosis as wording

MOST_GROUPS_DRAWN = 20


def page(result: Result, rule: Rule, alpha: float) -> None:
    views = {"groups": _groups, "chance": _chance, "confusion": _confusion, "bias": _bias}
    views[controls.draw_tabs("view")](result, rule, alpha)


def _groups(result: Result, rule: Rule, alpha: float) -> None:
    by, repair = controls.value("group"), controls.value("repair") and rule.calibrated
    rules = [replace(rule, class_conditional=each) for each in (False, True)] if repair else [rule]
    evaluations = list(map(result.chosen, rules))
    tables = [resources.group_table(evaluation, alpha, by) for evaluation in evaluations]
    headline, words = wording.worst_group(tables[0], by, alpha)
    st.header(headline, anchor=False)
    st.markdown(words + " That is with one threshold." * repair)
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.draw_tabs("group")
        controls.draw("repair", disabled=not rule.calibrated)
    if repair:
        sizes = [evaluation.summary(alpha)["size"] for evaluation in evaluations]
        caveat = evaluations[1].caveat(alpha) or ""
        st.markdown(f"{wording.repair(tables, sizes, by, alpha)} {caveat}")
    looks = list(map(_look, rules))
    drawn = tables[0].nlargest(MOST_GROUPS_DRAWN, "nodes").sort_index()[["group"]]
    series = {look: drawn.merge(one, "left") for look, one in zip(looks, tables, strict=True)}
    for column, metric in zip(st.columns([0.55, 0.45]), ("coverage", "size"), strict=True):
        with column:
            chart(diagnosis.by_group(series, metric, 1 - alpha), f"group-{metric}")
    st.caption(
        "Test nodes only, averaged over the re-splits, with 95% intervals. "
        + wording.promise(rules[0], by)
        + f" The {MOST_GROUPS_DRAWN} largest groups are drawn." * (len(tables[0]) > len(drawn))
    )
    rows = pd.concat(
        one.assign(calibration=look[0]) for look, one in zip(looks, tables, strict=True)
    )
    table(_readable(rows), "groups", rows)


def _look(rule: Rule) -> diagnosis.Look:
    if rule.by_class:
        return "a threshold for each class", palette.ORANGE
    return "one threshold" if rule.calibrated else "none", palette.BLUE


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


def _chance(result: Result, rule: Rule, alpha: float) -> None:
    evaluation, headline = result.chosen(Rule(score=rule.score)), st.container()
    most = evaluation.lead_trials.resplits.calibration_size
    steps = [step for step in SLIDER_STEPS["calibration"] if step < most] + [min(most, 10_000)]
    shuffles = resources.shuffles(evaluation, alpha, controls.draw("calibration", among=steps))
    title, words = wording.luck(shuffles, alpha, most)
    headline.header(title, anchor=False)
    headline.markdown(words)
    chart(
        diagnosis.against_the_law(shuffles.histogram(), 1 - alpha, law=shuffles.follows_law), "law"
    )
    st.caption(
        f"{chance.SHUFFLES} random re-splits of the first run, each testing {shuffles.test_size:,} "
        "nodes"
        + (", with one threshold and empty sets allowed." if rule.calibrated else ".")
        + " The law is beta-binomial." * shuffles.follows_law
    )


def _confusion(result: Result, rule: Rule, alpha: float) -> None:
    together = confusion.shared_sets(result.chosen(rule), alpha)
    st.header(wording.most_shared(together), anchor=False)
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
            f"Below the diagonal it is too sure. Mean gap: {errors}."
            + " The guarantee does not depend on that." * rule.calibrated
        )


def _bias(result: Result, rule: Rule, alpha: float) -> None:
    evaluation, headline = result.chosen(rule), st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        bias, share = controls.draw_tabs("bias"), controls.draw("share")
    outcome = chance.try_bias(evaluation, bias, share, alpha)
    title, words = wording.bias(outcome, rule, alpha)
    headline.header(title, anchor=False)
    (headline.warning if outcome.breaks_guarantee else headline.info)(words)
    broken = outcome.breaks_guarantee
    chart(diagnosis.fair_and_biased(outcome.fair, outcome.skewed, 1 - alpha, broken), "biased")


show_result(page)
