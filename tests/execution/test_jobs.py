from dataclasses import replace

import numpy as np
import psutil
import pytest

from rcp_core import Graph, RcpError, Settings, train
from rcp_core.execution import jobs
from rcp_core.execution.jobs import JobQueue, Priority
from rcp_core.execution.store import load_run
from tests.waiting import until

QUICK = Settings(epochs=20, corrector_epochs=20, seed=500)
SLOW = Settings(method="base", epochs=10_000, patience=10_000, width=256, layers=4)


@pytest.fixture(scope="module")
def queue():
    queue = JobQueue()
    yield queue
    queue.close()


def under_way(job):
    until(lambda: job.state == "running" and "epoch" in job.activity)
    return job


def finished(job):
    until(lambda: job.over)
    return job


def test_the_worker_gives_the_result_of_training_here(queue, small, empty_cache):
    job = queue.request("ann", small, [QUICK])
    assert queue.request("bob", small, [QUICK]) is job
    assert (finished(job).state, job.finished) == ("done", 1)
    theirs = load_run(small, QUICK)
    empty_cache()
    np.testing.assert_array_equal(train(small, QUICK).logits, theirs.logits)


def test_a_new_request_supersedes_the_old(queue, cora):
    under_way(queue.request("ann", cora, [SLOW]))
    assert finished(queue.request("ann", cora, [QUICK])).state == "done"
    assert load_run(cora, SLOW) is None


def test_a_job_stops_when_its_last_holder_withdraws(queue, cora):
    job = under_way(queue.request("ann", cora, [SLOW]))
    queue.request("bob", cora, [SLOW])
    queue.withdraw("ann")
    epoch = job.activity
    until(lambda: job.activity != epoch)
    assert job.state == "running"
    queue.withdraw("bob")
    until(lambda: job.state == "waiting")


def test_a_slider_interrupts_background_work_which_then_resumes(queue, cora):
    background = under_way(queue.request("sweep", cora, [SLOW], Priority.SWEEP))
    assert finished(queue.request("ann", cora, [replace(QUICK, seed=501)])).state == "done"
    until(lambda: background.state == "running")
    queue.withdraw("sweep")


def test_a_failure_is_reported_until_it_is_withdrawn(queue):
    tiny = Graph.from_edges([(0, 1)], [0, 1])
    job = finished(queue.request("ann", tiny, [QUICK]))
    assert (job.state, "at least 20 labelled nodes" in job.error) == ("failed", True)
    assert queue.request("ann", tiny, [QUICK]) is job
    queue.withdraw("ann")
    assert queue.request("ann", tiny, [QUICK]) is not job


def test_a_killed_worker_is_replaced_and_its_job_tried_once_more(queue, cora):
    job = under_way(queue.request("ann", cora, [SLOW]))
    first = queue.worker_pid
    psutil.Process(first).kill()
    until(lambda: queue.worker_pid != first and job.state == "running")
    psutil.Process(queue.worker_pid).kill()
    assert "was stopped" in finished(job).error
    assert finished(queue.request("ann", cora, [replace(QUICK, seed=502)])).state == "done"


def test_jobs_wait_in_order_and_know_their_place(queue, cora, monkeypatch):
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 1000)
    monkeypatch.setattr(jobs, "MOST_JOBS", 3)
    waiting = [queue.request(seed, cora, [replace(SLOW, seed=seed)]) for seed in range(3)]
    sweep = queue.request("sweep", cora, [SLOW], Priority.SWEEP)
    assert [job.ahead for job in (*waiting, sweep)] == [0, 1, 2, 3]
    with pytest.raises(RcpError, match="busy"):
        queue.request("late", cora, [QUICK])
    assert queue.request("late", cora, [SLOW]) is waiting[0]  # joining a job takes no place
    moved = queue.request(1, cora, [replace(SLOW, seed=9)])
    assert (waiting[2].ahead, moved.ahead) == (1, 2)
    for ticket in (0, 1, 2, "late", "sweep"):
        queue.withdraw(ticket)


def test_a_long_job_makes_way_for_another_visitors(queue, cora, monkeypatch):
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 0.5)
    long = under_way(queue.request("ann", cora, [SLOW]))
    assert finished(queue.request("bob", cora, [replace(QUICK, seed=503)])).state == "done"
    until(lambda: long.state == "running")
    assert long.turns >= 1
    queue.withdraw("ann")


def test_work_that_nobody_asks_after_is_dropped(queue, cora):
    job = under_way(queue.request("ann", cora, [SLOW]))
    job.asked_at -= jobs.ABANDONED_AFTER_SECONDS
    until(lambda: job.state == "waiting")
    assert queue.request("ann", cora, [SLOW]) is not job
    queue.withdraw("ann")
