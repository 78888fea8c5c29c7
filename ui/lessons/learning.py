"""The lessons on conformal training, and on graphs."""

import streamlit as st

from rcp_core import lessons
from rcp_core.conformal.rule import Rule
from rcp_core.conformal.threshold import ALPHA
from rcp_core.graphs.built_in import Dials
from rcp_core.settings import Settings
from ui import controls, status
from ui.charts import lessons as pictures
from ui.lessons.scene import Scene
from ui.result import Request
from ui.text import percent

FRAME_SECONDS = 0.25
FRAMES = 40


def smoothing() -> Scene:
    with st.container(horizontal=True, gap="large"):
        tau, kappa = controls.draw("tau"), controls.draw("kappa")
    size = lessons.example_size(tau)
    takeaway = (
        f"The example's set holds {lessons.EXAMPLE_SIZE} classes. At τ = {tau:g} the loss counts "
        f"**{size:.2f}**, so past the {kappa:g} that κ leaves free it charges "
        f"**{lessons.size_loss(size, kappa, 1):.3f}** × λ. A small τ counts truly, but has little "
        "slope to learn from."
    )
    picture = pictures.steps_and_slopes(*lessons.smoothing(tau), size, kappa)
    return Scene(picture, takeaway, "training", {"tau": tau, "kappa": kappa})


def training() -> Scene | None:
    state, row = st.session_state, st.container(horizontal=True, vertical_alignment="center")
    starts = {"replacing": "from scratch, as the paper does", "residual": "from the base model"}
    with row:
        corrector = st.selectbox("Start", starts, format_func=starts.__getitem__, width=250)
    if not (result := status.obtain(Request(Settings(corrector=corrector)))):
        return None
    run = result.runs[0]
    last, playing = len(run.history) - 1, state.get("playing", False)
    epoch = min(state.get("epoch", last // 4) + playing * max(last // FRAMES, 1), last)
    with row:
        pressed = st.button("Pause" if playing else "Play", type="primary", key="play", width=80)
        state["epoch"] = 0 if pressed and not playing and epoch == last else epoch
        st.slider("Epoch", 0, last, key="epoch")
    if pressed or (playing and epoch == last):
        state["playing"] = not playing
        st.rerun()  # only a whole rerun starts or stops the clock
    base, final = (one.summary(ALPHA.default)["size"] for one in result.evaluate(Rule()).values())
    now = run.history.iloc[epoch]
    takeaway = (
        f"At epoch {epoch} the loss counts {now['soft_size']:.2f} classes, and real sets hold "
        f"**{now['hard_size']:.2f}**. Training keeps epoch {run.chosen_epoch}, whose test sets "
        f"hold **{final:.2f}**, against the base model's **{base:.2f}**."
    )
    picture = pictures.epochs(run.history, epoch, base)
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
    now = table.loc[homophily]
    takeaway = (
        f"With {percent(homophily)} of edges inside a class, sets hold **{now['size']:.2f}** "
        f"classes and cover **{now['fair']:.1%}**. Calibrated on the best-connected "
        f"{percent(share)} alone (and any that tie), they cover **{now['biased']:.1%}**."
    )
    state = {"dataset": "synthetic", "homophily": homophily, "method": "base", "score": "thr"}
    state |= {"view": "bias", "bias": "degree", "share": share}
    picture = pictures.homophily(table, homophily, 1 - ALPHA.default)
    return Scene(picture, takeaway, "diagnose", state)
