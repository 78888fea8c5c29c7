"""The lessons on conformal training, and on graphs."""

import streamlit as st

from rcp_core import lessons
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.graphs.built_in import Dials
from ui import controls, status
from ui.charts import lessons as pictures
from ui.lessons.scene import Scene
from ui.result import Request
from ui.wording import lessons as wording

FRAME_SECONDS = 0.25
FRAMES = 40


def smoothing() -> Scene:
    with st.container(horizontal=True, gap="large"):
        tau, kappa = controls.draw("tau"), controls.draw("kappa")
    size, takeaway = lessons.example_size(tau), wording.smoothing(tau, kappa)
    picture = pictures.steps_and_slopes(*lessons.smoothing(tau), size, kappa)
    return Scene(picture, takeaway, "training", {"tau": tau, "kappa": kappa})


def training() -> Scene | None:
    state, row = st.session_state, st.container(horizontal=True, vertical_alignment="center")
    starts = {"replacing": "from scratch, as the paper does", "residual": "from the base model"}
    with row:
        corrector = st.selectbox("Start", starts, format_func=starts.__getitem__, width=250)
    results = []
    for settings in lessons.with_control(corrector):
        if not (result := status.obtain(Request(settings))):
            return None
        results.append(result)
    run, control = (one.lead for one in results)
    last, playing = len(run.history) - 1, state.get("playing", False)
    epoch = min(state.get("epoch", last // 4) + playing * max(last // FRAMES, 1), last)
    with row:
        pressed = st.button("Pause" if playing else "Play", type="primary", key="play", width=80)
        state["epoch"] = 0 if pressed and not playing and epoch == last else epoch
        st.slider("Epoch", 0, last, key="epoch")
    if pressed or (playing and epoch == last):
        state["playing"] = not playing
        st.rerun()  # only a whole rerun starts or stops the clock
    evaluations = [*(one.chosen(Rule()) for one in results), results[0].evaluate(Rule())["base"]]
    ending = wording.credit(*(one.summary(ALPHA.default)["size"] for one in evaluations))
    takeaway = f"{wording.replay(run.history, control.history, epoch)} {ending}"
    picture = pictures.epochs(run.history, control.history, epoch)
    return Scene(picture, takeaway, "training", {"corrector": corrector})


def graphs() -> Scene | None:
    with st.container(horizontal=True, gap="large"):
        homophily = controls.draw("homophily", among=lessons.HOMOPHILIES)
        share = controls.draw("share")
    evaluations = {}
    for level in sorted({*lessons.HOMOPHILIES, homophily}):
        if not (
            result := status.obtain(Request(lessons.BASE, "synthetic", Dials(homophily=level)))
        ):
            return None
        evaluations[level] = result.chosen(Rule(score="thr"))
    table = lessons.by_homophily(evaluations, ALPHA.default, share)
    takeaway = wording.graphs(homophily, share, table.loc[homophily].to_dict())
    state = {"dataset": "synthetic", "homophily": homophily, "method": "base", "score": "thr"}
    state |= {"view": "bias", "bias": "degree", "share": share}
    picture = pictures.homophily(table, homophily, 1 - ALPHA.default)
    return Scene(picture, takeaway, "diagnose", state)
