"""Learn: short lessons on the real engine."""

from typing import Any

import streamlit as st

from ui.glossary import glossary
from ui.live import parts
from ui.live.frames import Control
from ui.pages.learn import lessons
from ui.pages.learn.lessons.scene import Model
from ui.pages.learn.lessons.text import lesson_text
from ui.shell import controls, link, status
from ui.shell.options import CONTROLS
from ui.shell.result import Request
from ui.traces import loading


def learn() -> None:
    """Draw the list of lessons, and the lesson that is chosen."""
    numbers = range(1, len(lessons.LESSONS) + 1)
    number = controls.value("lesson")
    with st.sidebar:
        st.radio(
            "**Lessons**",
            numbers,
            number - 1,
            format_func=lambda one: f"{one}\\. {lesson_text(one).title}",
            **controls.bound("lesson"),
        )
        with st.expander("Glossary"):
            st.markdown(glossary())
    text = lesson_text(number)
    st.header(text.question, anchor=False)
    st.markdown(text.words)
    with st.container(key="result"):
        _experiment(number)
    with st.expander("The formula"):
        st.markdown(text.formula)
    with st.container(horizontal=True):
        for label, other in (("Previous", number - 1), ("Next lesson", number + 1)):
            if other in numbers:
                st.button(label, on_click=controls.assign, args=({"lesson": other},))
    link.write()
    parts.scroll_to_top_of(f"lesson {number}")


def _experiment(number: int) -> None:
    lesson, models = lessons.LESSONS[number - 1], []
    needs = lesson.needs(controls.values())
    with st.container():
        configs = [need.settings for need in needs]
        if lesson.traced and not loading.ready(loading.plane(needs[0].params.layout), configs):
            return
        for need in needs:
            if not (result := status.obtain(Request(*need))):
                return
            models.append(Model(need, result.graph, result.first_run))
    view = lesson.view(tuple(models))
    with st.container(horizontal=True, gap="large"):
        values = {one.field: _control(one, number) for one in view.controls}
    show = parts.following(view, **values)
    show("picture")
    with st.container(key="takeaway", border=True, horizontal=True, vertical_alignment="center"):
        show("takeaway")
        scene = lesson.scene(tuple(models), **values)
        link.page_link(f"Open in {scene.page.capitalize()}", scene.page, scene.state)
    show("after")
    parts.drawn_at(**values)


def _control(of: Control, number: int) -> Any:
    """Place a control and return its value: the link's, or else one that ends with the lesson."""
    if st.session_state.get("lesson-values", (None,))[0] != number:
        st.session_state["lesson-values"] = number, {}
    own = st.session_state["lesson-values"][1]
    value = (controls.values() | own).get(of.field, of.default)

    if of.field == "calibration" and value > of.steps[-1]:  # a link may ask for more than exist
        controls.assign({of.field: (value := of.steps[-1])})

    def keep(new: Any) -> None:
        if controls.value("lesson") == number:
            (controls.assign if of.field in CONTROLS else own.update)({of.field: new})

    parts.control(of, value, keep, key=f"{number}-{of.field}")
    return value


learn()
