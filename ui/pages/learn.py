"""Learn: short lessons on the real engine."""

import streamlit as st

from ui import controls, lessons, link
from ui.lessons.text import glossary, lesson_text
from ui.plot import chart


def learn() -> None:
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
    playing = st.session_state.get("playing") and lessons.LESSONS[number - 1] is lessons.training
    st.fragment(_experiment, run_every=lessons.FRAME_SECONDS if playing else None)(number)
    with st.expander("The formula"):
        st.markdown(text.formula)
    with st.container(horizontal=True):
        for label, other in (("Previous", number - 1), ("Next lesson", number + 1)):
            if other in numbers:
                st.button(label, on_click=controls.assign, args=({"lesson": other},))


def _experiment(number: int) -> None:
    if scene := lessons.LESSONS[number - 1]():
        chart(scene.picture, f"lesson-{number}")
        with st.container(
            key="takeaway", border=True, horizontal=True, vertical_alignment="center"
        ):
            st.markdown(scene.takeaway, width="stretch")
            st.page_link(
                f"ui/pages/{scene.page}.py",
                label=f"Open in {scene.page.capitalize()}",
                icon=":material/arrow_forward:",
                query_params=link.parameters(scene.state),
            )
    link.write()


learn()
