"""Work other than training that a page needs from the worker, such as a layout."""

import streamlit as st

from rcp_core.execution.jobs import Job
from rcp_core.execution.orders import Order
from ui import resources
from ui.text import literal

POLL_SECONDS = 0.2


def follow(order: Order, part: int | None = None) -> None:
    """Have it done. Draw its progress and Cancel, or why it stopped, and rerun when it is over.

    With `part`, also rerun once so many of its parts are done.
    """
    queue, ticket = resources.job_queue(), resources.ticket(order.kind)
    stopped, reason = st.session_state.get("errand-stopped", (None, ""))
    if stopped != order:
        _watch(queue.submit(ticket, order), part)
        return
    queue.withdraw(ticket)
    with st.container(horizontal=True, vertical_alignment="center"):
        if reason:
            st.error(literal(reason))
        else:
            st.text(f"{order.title} was cancelled.", width="stretch")
        forget = st.session_state.pop
        st.button("Try again", key="errand-again", on_click=forget, args=("errand-stopped", None))


def drop(kind: str) -> None:
    """This visitor no longer waits for an order of this kind."""
    resources.job_queue().withdraw(resources.ticket(kind))


def progress_bar(job: Job) -> None:
    activity = job.activity if job.state != "waiting" else f"at place {job.ahead + 1} in the queue"
    st.progress(min(job.share, 1.0), f"{job.order.title}: {activity}")


@st.fragment(run_every=POLL_SECONDS)
def _watch(job: Job, part: int | None) -> None:
    if job.state == "failed":
        st.session_state["errand-stopped"] = (job.order, job.error)
    if job.over or (part and job.finished >= part):
        st.rerun()
    job.keep_alive()
    with st.container(horizontal=True, vertical_alignment="center"):
        progress_bar(job)
        if st.button("Cancel", key="errand-cancel", icon=":material/stop:"):
            st.session_state["errand-stopped"] = (job.order, "")
            st.rerun()
