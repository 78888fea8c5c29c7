"""The queue between the app's visitors and the worker process."""

import contextlib
import json
import math
import subprocess
import sys
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Literal

from rcp_core.errors import RcpError
from rcp_core.execution.store import share_graph
from rcp_core.graphs.graph import Graph
from rcp_core.settings import Settings, used_values

# A hidden browser tab asks about once a minute. After longer than this, its visitor has left.
ABANDONED_AFTER_SECONDS = 150
ATTEMPTS = 2
MOST_JOBS = 64  # of each priority, so that sweeps cannot take the sliders' places
FIRST_TURN_SECONDS = 10.0


class Priority(IntEnum):
    """A job interrupts any of a later priority, which then resumes from the cache."""

    INTERACTIVE = 0
    SWEEP = 1
    PREFETCH = 2


@dataclass(eq=False)
class Job:
    graph: Path
    settings: tuple[Settings, ...]
    priority: Priority
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    activity: str = "starting"
    share: float = 0.0
    finished: int = 0  # how many of its runs are in the cache
    error: str = ""
    crashes: int = 0
    ahead: int = 0  # how many jobs come before it
    asked_at: float = field(default_factory=time.monotonic)
    queued_at: float = field(default_factory=time.monotonic)
    turns: int = 0  # how often it has made way for its equals

    @property
    def over(self) -> bool:
        return self.state in ("done", "failed")

    def keep_alive(self) -> None:
        self.asked_at = time.monotonic()


class JobQueue:
    """Each ticket, such as one visitor's sidebar, holds one job. A job lives while it is held.

    Jobs of one priority go in order of arrival. A long one makes way for the others when its turn
    is up. That loses the model under way, so each turn is twice as long as the one before.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: dict[Hashable, Job] = {}
        self._current: Job | None = None
        self._turn_ends = 0.0
        self._closed = False
        self._process = _start_worker()
        self._dispatcher = threading.Thread(target=self._dispatch, daemon=True)
        self._dispatcher.start()

    @property
    def worker_pid(self) -> int:
        return self._process.pid

    def request(
        self,
        ticket: Hashable,
        graph: Graph,
        settings: Sequence[Settings],
        priority: Priority = Priority.INTERACTIVE,
    ) -> Job:
        """The ticket's job for these runs. It supersedes the ticket's earlier one."""
        wanted = (share_graph(graph), tuple(settings), priority)
        with self._changed:
            own = self._held.get(ticket)
            # A failure stays until it is withdrawn, so that it is shown and not tried for ever.
            failed = [own] if own and own.state == "failed" else []
            known = failed + self._unfinished()
            same = (job for job in known if (job.graph, job.settings, job.priority) == wanted)
            if not (job := next(same, None)):
                self._held.pop(ticket, None)
                if sum(one.priority == priority for one in self._unfinished()) >= MOST_JOBS:
                    raise RcpError(f"The server is busy with {MOST_JOBS} jobs. Try again shortly.")
                job = Job(*wanted)
            self._held[ticket] = job
            job.keep_alive()
            self._reconsider()
            return job

    def withdraw(self, ticket: Hashable) -> None:
        with self._changed:
            self._held.pop(ticket, None)
            self._reconsider()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._process.kill()
            self._changed.notify()
        self._dispatcher.join()
        self._bury_worker()

    def _unfinished(self) -> list[Job]:
        """The jobs that somebody still waits for, the most urgent first."""
        deadline = time.monotonic() - ABANDONED_AFTER_SECONDS
        self._held = {ticket: job for ticket, job in self._held.items() if job.asked_at > deadline}
        jobs = dict.fromkeys(job for job in self._held.values() if not job.over)
        return sorted(jobs, key=lambda job: (job.priority, job.queued_at))

    def _reconsider(self) -> None:
        jobs, current, now = self._unfinished(), self._current, time.monotonic()
        if (
            current
            and now > self._turn_ends
            and [j.priority for j in jobs].count(current.priority) > 1
        ):
            current.queued_at, current.turns, self._turn_ends = now, current.turns + 1, math.inf
            jobs = self._unfinished()
        for ahead, job in enumerate(jobs):
            job.ahead = ahead
        if current and jobs[:1] != [current]:
            self._send(None)
        self._changed.notify()

    def _send(self, order: dict[str, object] | None) -> None:
        """None calls the current order off. A dead worker is noticed when its answers end."""
        with contextlib.suppress(OSError):
            print(json.dumps(order), file=self._process.stdin, flush=True)

    def _dispatch(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._unfinished())
                if self._closed:
                    return
                job = self._current = self._unfinished()[0]
                job.state = "running"
                self._turn_ends = time.monotonic() + FIRST_TURN_SECONDS * 2**job.turns
                self._reconsider()
                settings = [used_values(item) for item in job.settings]
                self._send({"graph": str(job.graph), "settings": settings})
            self._follow(job)

    def _follow(self, job: Job) -> None:
        assert self._process.stdout is not None
        for line in self._process.stdout:
            with self._changed:
                vars(job).update(json.loads(line))
                if job.state != "running":
                    self._current = None
                    return
                self._reconsider()
        with self._changed:
            self._current = None
            job.crashes += 1
            job.error = "The training process was stopped, perhaps for lack of memory."
            job.state = "waiting" if job.crashes < ATTEMPTS else "failed"
            if not self._closed:
                self._bury_worker()
                self._process = _start_worker()

    def _bury_worker(self) -> None:
        with contextlib.suppress(OSError), self._process:  # closes its pipes and waits for it
            self._process.kill()


def _start_worker() -> "subprocess.Popen[str]":
    # -P: a folder named rcp_core where the user happens to stand must not be imported.
    command = [sys.executable, "-P", "-m", "rcp_core.execution.worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
