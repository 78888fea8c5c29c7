"""The one way that a page waits for the worker: it polls the job, and draws how that is going."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from rcp_core.training.jobs.queue import Job, Priority
from rcp_core.training.jobs.specs import JobSpec
from ui.jobs import resources
from ui.text import literal

# Each result of a sweep redraws its page, so that is asked for less often.
POLL_SECONDS = {Priority.INTERACTIVE: 0.2, Priority.SWEEP: 1.0}


@dataclass(frozen=True)
class Stop:
    """Why a visitor's job was given up."""

    subject: object  # as `Poller.subject`
    title: str
    error: str = ""  # blank if the visitor cancelled it


@dataclass(frozen=True)
class Poller:
    """One visitor's job for one purpose, such as the sidebar's training.

    A job that failed or was cancelled is left alone until the `subject`, which is what the page
    asks for, changes, or until the visitor tries again.
    """

    purpose: str
    subject: object = None
    priority: Priority = Priority.INTERACTIVE

    @property
    def stop(self) -> Stop | None:
        """Why the job for this subject was given up, if it was."""
        stop: Stop | None = st.session_state.get(f"stop-{self.purpose}")
        return stop if stop and stop.subject == self.subject else None

    def submit(self, spec: JobSpec) -> Job:
        """Queue the job, in place of the earlier one for this purpose."""
        return resources.job_queue().submit(resources.ticket(self.purpose), spec, self.priority)

    def withdraw(self) -> None:
        """The visitor no longer waits for the job."""
        resources.job_queue().withdraw(resources.ticket(self.purpose))

    def watch(
        self, job: Job, parts: float = math.inf, bar: Callable[[Job], None] | None = None
    ) -> None:
        """Draw its progress, and rerun the page when it is over or has finished so many `parts`."""
        st.fragment(_poll, run_every=POLL_SECONDS[self.priority])(self, job, parts, bar or _bar)

    def watch_unseen(self, job: Job) -> None:
        """Rerun the page when it is over. Nobody asked for it, so nothing is drawn."""
        st.fragment(_poll, run_every=POLL_SECONDS[self.priority])(self, job, math.inf, None)

    def give_up(self, title: str, error: str = "") -> None:
        """Remember that the job failed with this error or, with none, was cancelled."""
        st.session_state[f"stop-{self.purpose}"] = Stop(self.subject, title, error)

    def forget_stop(self) -> None:
        """Let the job be tried again."""
        st.session_state.pop(f"stop-{self.purpose}", None)

    def show_stop(self, cancelled: str = "", again: str = "Try again") -> None:
        """Draw why it stopped, and a button. `cancelled` replaces the usual words for that."""
        assert self.stop
        self.withdraw()
        with st.container(horizontal=True, vertical_alignment="center"):
            if self.stop.error:
                st.error(literal(self.stop.error))
            else:
                st.text(cancelled or f"{self.stop.title} was cancelled.", width="stretch")
            st.button(again, key=f"again-{self.purpose}", on_click=self.forget_stop)


def follow(purpose: str, spec: JobSpec, parts: float = math.inf) -> None:
    """Have a job done, and draw its progress or why it stopped. `parts` is as for `watch`."""
    poller = Poller(purpose, spec)
    if poller.stop:
        poller.show_stop()
    else:
        poller.watch(poller.submit(spec), parts)


def _bar(job: Job) -> None:
    activity = job.activity if job.state != "waiting" else f"at place {job.ahead + 1} in the queue"
    st.progress(min(job.share, 1.0), f"{job.spec.title}: {activity}")


def _poll(poller: Poller, job: Job, parts: float, bar: Callable[[Job], None] | None) -> None:
    if job.state == "failed":
        poller.give_up(job.spec.title, job.error)
    if job.over or job.finished >= parts or poller.stop:
        st.rerun()
    job.keep_alive()
    if not bar:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        bar(job)
        # A callback, because a rerun for a new result would come before the button is read.
        cancel, key = partial(poller.give_up, job.spec.title), f"cancel-{poller.purpose}"
        st.button("Cancel", key=key, icon=":material/stop:", on_click=cancel)
