"""The queue between the app's visitors and its two worker processes."""

import math
import os
import sys
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

from rcp_core.base import cores
from rcp_core.base.errors import RcpError
from rcp_core.training.jobs.process import WorkerProcess
from rcp_core.training.jobs.specs import JobSpec
from rcp_core.training.memory_estimate import IDLE_BYTES, MOST_BYTES

# A hidden browser tab asks about once a minute. After longer than this, its visitor has left.
ABANDONED_AFTER_SECONDS = 150
ATTEMPTS = 2
MOST_JOBS = 64  # of each priority, so that sweeps cannot take the sliders' places
WORKERS = 2  # one for new jobs, and one for those that have proved long
FIRST_TURN_SECONDS = 6.0
GRACE_SECONDS = 1.5  # a worker that has not given way by then is ended
TICK_SECONDS = 0.1


class Priority(IntEnum):
    """A new job interrupts a new one of a later priority, which then resumes from the cache."""

    INTERACTIVE = 0
    SWEEP = 1
    PREFETCH = 2


@dataclass(eq=False)
class Job:
    """One piece of work in the queue, and how far it has come."""

    spec: JobSpec
    priority: Priority
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    activity: str = "starting"
    share: float = 0.0
    finished: int = 0  # how many of its runs are in the cache
    result: dict[str, Any] = field(default_factory=dict)  # one that is small enough for no file
    error: str = ""
    crashes: int = 0
    ahead: int = 0  # how many jobs come before it in its line
    asked_at: float = field(default_factory=time.monotonic)
    queued_at: float = field(default_factory=time.monotonic)
    turns: int = 0  # how many turns it has used up
    spent: float = 0.0  # seconds of this turn

    @property
    def over(self) -> bool:
        """Whether the job is done or has failed."""
        return self.state in ("done", "failed")

    def keep_alive(self) -> None:
        """Note that somebody still waits for this job, so that it is not dropped."""
        self.asked_at = time.monotonic()


def lines(jobs: Sequence[Job], now: float) -> tuple[list[Job], list[Job]]:
    """End the turns that are up, and give the new jobs and the long ones. Each line's first runs.

    A job that outlasts its first turn joins the long ones, so no later turn delays a newcomer.
    Making way loses the model under way, so each turn is twice as long as the one before.
    """
    asked = [job for job in jobs if job.priority != Priority.PREFETCH]
    for job in sorted(asked, key=lambda job: job.turns):
        due = job.spent > FIRST_TURN_SECONDS * 2**job.turns
        if due and (not job.turns or any(one.turns for one in asked if one is not job)):
            job.turns, job.spent, job.queued_at = job.turns + 1, 0.0, now
    new = [job for job in asked or jobs if not job.turns]  # prefetching has idle time only
    return (
        sorted(new, key=lambda job: (job.priority, job.queued_at)),
        sorted((job for job in asked if job.turns), key=lambda job: (job.queued_at, job.turns)),
    )


@dataclass(eq=False)
class _Worker:
    process: WorkerProcess
    ready: bool = False  # whether it has loaded torch
    job: Job | None = None
    called_off_at: float = math.inf
    ended: bool = False  # whether the queue killed it, so that its job is not to blame
    most_bytes: float = math.inf  # the memory that it may hold during this job

    def begin(self, spec: JobSpec) -> None:
        room = MOST_BYTES - IDLE_BYTES if spec.watched else math.inf
        self.most_bytes = self.process.memory() + room
        self.process.send(spec)

    def end_if_too_large(self) -> None:
        if self.job and self.ready and self.process.memory() > self.most_bytes:
            self.job.error = (
                f"{self.job.spec.title} took more than the {MOST_BYTES / 1e6:,.0f} MB that the "
                "app allows. The rcp command has no such bound."
            )
            self.job.state, self.job, self.ended = "failed", None, True
            self.process.kill()


class JobQueue:
    """Runs the visitors' jobs on the worker processes.

    Each ticket, such as one visitor's sidebar, holds one job. A job lives while it is held.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[Hashable, Job] = {}
        self._workers: list[_Worker] = []
        self._followers: list[threading.Thread] = []
        self._closed = threading.Event()
        self._considered_at = time.monotonic()
        # Workers import from where the server does, which in a clone is no installed package.
        path = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._environment = os.environ | path | cores.leaving_room(others=1)  # for the server
        with self._lock:
            self._start_worker()
        threading.Thread(target=self._keep_time, daemon=True).start()

    def worker_pid(self, job: Job) -> int | None:
        """Return the id of the process that is working on this job, if any is."""
        with self._lock:
            return next((one.process.pid for one in self._workers if one.job is job), None)

    def submit(
        self, ticket: Hashable, spec: JobSpec, priority: Priority = Priority.INTERACTIVE
    ) -> Job:
        """Return the job for this spec, queued if it is new. It replaces the ticket's last job."""
        with self._lock:
            own = self._held.get(ticket)
            # A failure stays until it is withdrawn, so that it is shown and not tried for ever.
            failed = [own] if own and own.state == "failed" else []
            known = failed + self._unfinished()
            same = (job for job in known if (job.spec, job.priority) == (spec, priority))
            if not (job := next(same, None)):
                self._held.pop(ticket, None)
                if sum(one.priority == priority for one in self._unfinished()) >= MOST_JOBS:
                    raise RcpError(f"The server is busy with {MOST_JOBS} jobs. Try again shortly.")
                job = Job(spec, priority)
            self._held[ticket] = job
            job.keep_alive()
            self._reconsider()
            return job

    def withdraw(self, ticket: Hashable) -> None:
        """Give up the ticket's job. It is cancelled unless another ticket holds it."""
        with self._lock:
            self._held.pop(ticket, None)
            self._reconsider()

    def close(self) -> None:
        """Kill the workers, and wait until they have ended."""
        with self._lock:
            self._closed.set()
            for worker in self._workers:
                worker.process.kill()
        for follower in self._followers:
            follower.join()

    def _unfinished(self) -> list[Job]:
        """The jobs that somebody still waits for."""
        deadline = time.monotonic() - ABANDONED_AFTER_SECONDS
        self._held = {ticket: job for ticket, job in self._held.items() if job.asked_at > deadline}
        return list(dict.fromkeys(job for job in self._held.values() if not job.over))

    def _keep_time(self) -> None:
        """Check memory and turns at every tick, since a worker may be silent for long."""
        while not self._closed.wait(TICK_SECONDS):
            with self._lock:
                for worker in self._workers:
                    worker.end_if_too_large()
                self._reconsider()

    def _reconsider(self) -> None:
        if self._closed.is_set():
            return
        now = time.monotonic()
        for worker in self._workers:
            if worker.job and worker.ready and worker.called_off_at > now:
                worker.job.spent += now - self._considered_at
        self._considered_at = now
        new, long = lines(self._unfinished(), now)
        for ahead, job in (*enumerate(new), *enumerate(long)):
            job.ahead = ahead
        chosen = new[:1] + long[:1]
        for worker in self._workers:
            if worker.job and (worker.job not in chosen or worker.called_off_at <= now):
                self._call_off(worker, now)
        for job in chosen:
            if job.state == "waiting":
                self._assign(job)

    def _call_off(self, worker: _Worker, now: float) -> None:
        assert worker.job
        if not worker.ready:  # it has not been sent its job
            worker.job.state, worker.job = "waiting", None
        elif worker.called_off_at > now:
            worker.called_off_at = now
            worker.process.send(None)
        elif now > worker.called_off_at + GRACE_SECONDS:
            worker.ended = True
            worker.process.kill()

    def _assign(self, job: Job) -> None:
        """Give a job to an idle worker.

        A worker that is giving way is waited for, since starting a new one takes longer.
        """
        idle = [one for one in self._workers if not one.job and not one.ended]
        leaving = any(one.called_off_at < math.inf for one in self._workers)
        if not idle and (leaving or len(self._workers) == WORKERS):
            return
        worker = max(idle, key=lambda one: one.ready) if idle else self._start_worker()
        worker.job, job.state, job.activity = job, "running", "starting"
        if worker.ready:
            worker.begin(job.spec)

    def _start_worker(self) -> _Worker:
        worker = _Worker(WorkerProcess(self._environment))
        follower = threading.Thread(target=self._follow, args=(worker,), daemon=True)
        self._workers.append(worker)
        self._followers = [*filter(threading.Thread.is_alive, self._followers), follower]
        follower.start()
        return worker

    def _follow(self, worker: _Worker) -> None:
        for answer in worker.process.answers():
            with self._lock:
                self._reconsider()  # so that time is charged as things stood
                if not worker.ready:
                    worker.ready = True
                    if worker.job:
                        worker.begin(worker.job.spec)
                elif job := worker.job:
                    vars(job).update(answer)
                    if job.state != "running":
                        worker.job, worker.called_off_at = None, math.inf
                        self._reconsider()
        cause = worker.process.wait_and_close()
        with self._lock:
            self._workers.remove(worker)
            if job := worker.job:
                if not worker.ended:
                    job.crashes += 1
                job.error, job.state = cause, "waiting" if job.crashes < ATTEMPTS else "failed"
            if worker.ended and not self._closed.is_set():
                self._start_worker()
            self._reconsider()
