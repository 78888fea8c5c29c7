"""The lessons on conformal prediction. All four use the base model on Cora."""

import numpy as np
import streamlit as st

from rcp_core import lessons, palette
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.diagnosis.chance import SHUFFLES
from rcp_core.evaluation.measuring import ALPHAS
from ui import controls, resources, status
from ui.charts import diagnosis
from ui.charts import lessons as pictures
from ui.lessons.scene import Scene
from ui.options import SLIDER_STEPS
from ui.result import Request
from ui.wording import lessons as wording

THR = Rule(score="thr")
STATE = {"method": "base", "score": "thr"}
SIZES = [size for size in SLIDER_STEPS["calibration"] if size <= 700]
STRICT_ALPHA = 0.05  # at 0.1 the three scores mostly agree on Cora


def one_guess() -> Scene | None:
    alpha = controls.draw("alpha")
    if not (result := status.obtain(Request(lessons.BASE))):
        return None
    trusting, conformal = result.chosen(Rule(score="uncalibrated")), result.chosen(THR)
    under, kept = (one.summary(alpha)["coverage"] for one in (trusting, conformal))
    over = lessons.reaching_coverage(conformal, (*ALPHAS, alpha))
    series = {
        ("softmax, reaching the total", palette.PINK): (over[:-1], over[-1]),
        ("softmax, staying within it", palette.RED): (trusting.curve["coverage"], under),
        ("conformal", palette.BLUE): (conformal.curve["coverage"], kept),
    }
    takeaway = wording.one_guess(alpha, under, over[-1], kept)
    state = STATE | {"score": "uncalibrated", "alpha": alpha}
    return Scene(pictures.promises(series, alpha), takeaway, "overview", state)


def calibration() -> Scene | None:
    with st.container(horizontal=True, gap="large"):
        alpha, size = controls.draw("alpha"), controls.draw("calibration", among=SIZES)
    if not (result := status.obtain(Request(lessons.BASE))):
        return None
    cut = lessons.cut(result.chosen(THR).lead_trials, size, alpha)
    takeaway = wording.calibration(cut, alpha)
    state = STATE | {"view": "chance", "alpha": alpha, "calibration": len(cut.scores)}
    return Scene(pictures.sorted_scores(cut), takeaway, "diagnose", state)


def three_scores() -> Scene | None:
    with st.container(horizontal=True, gap="large"):
        top = st.slider("Probability of class A", 0.15, 0.99, 0.6, 0.01, key="top")
        share = st.slider("Class B's share of the rest", 0.2, 0.99, 0.45, 0.01, key="runner-up")
    if not (result := status.obtain(Request(lessons.BASE))):
        return None
    node = lessons.made_up_node(top, share, result.graph.num_classes)
    names = np.array([chr(ord("A") + index) for index in range(len(node))])
    sets = {
        score: lessons.set_of(node, result.chosen(Rule(score=score)), STRICT_ALPHA)
        for score in ("thr", "aps", "rank")
    }
    kept = {score: names[one].tolist() for score, one in sets.items()}
    takeaway = wording.three_scores(kept, STRICT_ALPHA)
    state = STATE | {"alpha": STRICT_ALPHA}
    return Scene(pictures.three_sets(names.tolist(), node, sets), takeaway, "scores", state)


def guarantee() -> Scene | None:
    def reshuffle(times: int) -> None:
        st.session_state["shuffled"] = min(drawn + times, SHUFFLES) if times else 1

    drawn, alpha = st.session_state.get("shuffled", 10), ALPHA.default
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.button("Reshuffle", on_click=reshuffle, args=(1,), type="primary")
        st.button("50 times", on_click=reshuffle, args=(50,))
        st.button("Start again", on_click=reshuffle, args=(0,))
        size = controls.draw("calibration", among=SIZES)
    if not (result := status.obtain(Request(lessons.BASE))):
        return None
    shuffles = resources.shuffles(result.chosen(THR), alpha, size)
    takeaway = wording.guarantee(shuffles.coverages[:drawn], shuffles.calibration_size, alpha)
    picture = diagnosis.against_the_law(shuffles.histogram(drawn), 1 - alpha, pictures.HEIGHT)
    state = STATE | {"view": "chance", "calibration": shuffles.calibration_size}
    return Scene(picture, takeaway, "diagnose", state)
