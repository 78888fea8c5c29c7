import contextlib
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_core import Graph, RcpError, Settings, train
from rcp_core.conformal.scores import SNAPS_SIMILAR
from rcp_core.data import similarity
from rcp_core.data.layout import layout, stored_layout
from rcp_core.training.jobs import process, specs
from rcp_core.training.jobs import queue as jobs
from rcp_core.training.jobs.queue import Job, JobQueue, Priority
from rcp_core.training.jobs.sharing import share_graph
from rcp_core.training.store import load_run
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
    job = queue.submit("ann", specs.training(small, [QUICK]))
    assert queue.submit("bob", specs.training(small, [QUICK])) is job
    assert (finished(job).state, job.finished) == ("done", 1)
    theirs = load_run(small, QUICK)
    empty_cache()
    np.testing.assert_array_equal(train(small, QUICK).logits, theirs.logits)


def test_a_new_request_supersedes_the_old(queue, cora):
    under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    assert finished(queue.submit("ann", specs.training(cora, [QUICK]))).state == "done"
    assert load_run(cora, SLOW) is None


def test_a_job_stops_when_its_last_holder_withdraws(queue, cora):
    job = under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    queue.submit("bob", specs.training(cora, [SLOW]))
    queue.withdraw("ann")
    epoch = job.activity
    until(lambda: job.activity != epoch)
    assert job.state == "running"
    queue.withdraw("bob")
    until(lambda: job.state == "waiting")


def test_a_slider_interrupts_background_work_which_then_resumes(queue, cora, monkeypatch):
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 1000)
    background = under_way(queue.submit("sweep", specs.training(cora, [SLOW]), Priority.SWEEP))
    assert (
        finished(queue.submit("ann", specs.training(cora, [replace(QUICK, seed=501)]))).state
        == "done"
    )
    until(lambda: background.state == "running")
    queue.withdraw("sweep")


def test_a_failure_is_reported_until_it_is_withdrawn(queue):
    tiny = Graph.from_edges([(0, 1)], [0, 1])
    graph, settings = str(share_graph(tiny)), [vars(QUICK)]
    spec = specs.JobSpec.calling(specs._train, "Training", graph=graph, settings=settings)
    job = finished(queue.submit("ann", spec))
    assert (job.state, "at least 20 labelled nodes" in job.error) == ("failed", True)
    assert queue.submit("ann", spec) is job
    queue.withdraw("ann")
    assert queue.submit("ann", spec) is not job


def test_a_killed_worker_is_replaced_and_its_job_tried_once_more(queue, cora):
    job = under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    first = queue.worker_pid(job)
    psutil.Process(first).kill()
    until(lambda: queue.worker_pid(job) not in (first, None))
    psutil.Process(queue.worker_pid(job)).kill()
    assert "was stopped" in finished(job).error
    assert (
        finished(queue.submit("ann", specs.training(cora, [replace(QUICK, seed=502)]))).state
        == "done"
    )


def test_jobs_wait_in_order_and_know_their_place(queue, cora, monkeypatch):
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 1000)
    monkeypatch.setattr(jobs, "MOST_JOBS", 3)
    waiting = [
        queue.submit(seed, specs.training(cora, [replace(SLOW, seed=seed)])) for seed in range(3)
    ]
    sweep = queue.submit("sweep", specs.training(cora, [SLOW]), Priority.SWEEP)
    assert [job.ahead for job in (*waiting, sweep)] == [0, 1, 2, 3]
    with pytest.raises(RcpError, match="busy"):
        queue.submit("late", specs.training(cora, [QUICK]))
    assert (
        queue.submit("late", specs.training(cora, [SLOW])) is waiting[0]
    )  # joining a job takes no place
    moved = queue.submit(1, specs.training(cora, [replace(SLOW, seed=9)]))
    assert (waiting[2].ahead, moved.ahead) == (1, 2)
    for ticket in (0, 1, 2, "late", "sweep"):
        queue.withdraw(ticket)


def test_a_long_job_goes_on_beside_another_visitors(queue, cora, monkeypatch):
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 0.5)
    long = under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    until(lambda: long.turns)
    monkeypatch.setattr(jobs, "FIRST_TURN_SECONDS", 1000)
    worker = queue.worker_pid(long)
    assert (
        finished(queue.submit("bob", specs.training(cora, [replace(QUICK, seed=503)]))).state
        == "done"
    )
    assert (long.state, queue.worker_pid(long)) == ("running", worker)
    queue.withdraw("ann")


def test_a_worker_that_does_not_give_way_is_ended_and_its_job_not_blamed(queue, cora):
    job = under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    silent = psutil.Process(queue.worker_pid(job))
    silent.suspend()  # as in an epoch that never ends
    queue.withdraw("ann")
    until(lambda: job.state == "waiting")
    assert (silent.is_running(), job.crashes) == (False, 0)
    assert (
        finished(queue.submit("bob", specs.training(cora, [replace(QUICK, seed=504)]))).state
        == "done"
    )


def test_the_worker_lays_out_and_searches_as_this_process_would(queue, small, monkeypatch):
    for spec in (specs.layout(small), specs.similar_nodes(small)):
        assert finished(queue.submit("ann", spec)).state == "done"
    np.testing.assert_array_equal(stored_layout(small.adjacency), layout(small.adjacency))
    expected = similarity._search(small, SNAPS_SIMILAR, lambda *_: None)
    monkeypatch.delattr(similarity, "_search")
    # The last bit of a cosine depends on how many threads each process gives its BLAS.
    assert abs(similarity.most_similar(small, SNAPS_SIMILAR) - expected).max() < 1e-6


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 400)), min_size=1, max_size=5))
def test_every_job_ends_and_a_newcomer_waits_only_for_first_turns(arrivals):
    """On a clock of whole seconds, where a job that makes way loses all of its work."""
    due = {Job(None, Priority.INTERACTIVE, queued_at=at): (at, work) for at, work in arrivals}
    done = dict.fromkeys(due, 0)
    for now in range(300 + 8 * sum(work for _, work in arrivals)):
        present = [job for job in due if due[job][0] <= now and not job.over]
        new, long = jobs.lines(present, now)
        for job in present:
            if job in new[:1] + long[:1]:
                done[job], job.spent = done[job] + 1, job.spent + 1
                job.state = "done" if done[job] == due[job][1] else "running"
            else:
                done[job] = 0
            if not job.turns:
                assert now - due[job][0] <= len(due) * (jobs.FIRST_TURN_SECONDS + 1)
    assert all(job.over for job in due)


def test_a_worker_that_cannot_start_says_why(small, monkeypatch):
    monkeypatch.setattr(process, "COMMAND", (sys.executable, "-c", "import a_missing_library"))
    with contextlib.closing(JobQueue()) as queue:
        error = finished(queue.submit("ann", specs.training(small, [QUICK]))).error
    assert "No module named 'a_missing_library'" in error
    assert "memory" not in error


def test_a_worker_imports_from_where_the_server_does(small, tmp_path, monkeypatch):
    """Streamlit finds a clone's package through sys.path, which no child inherits."""
    (tmp_path / "only_here.py").write_text("raise SystemExit('found in the clone')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(process, "COMMAND", (*process.COMMAND[:-1], "only_here"))
    with contextlib.closing(JobQueue()) as queue:
        assert (
            "found in the clone"
            in finished(queue.submit("ann", specs.training(small, [QUICK]))).error
        )


def test_work_that_nobody_asks_after_is_dropped(queue, cora):
    job = under_way(queue.submit("ann", specs.training(cora, [SLOW])))
    job.asked_at -= jobs.ABANDONED_AFTER_SECONDS
    until(lambda: job.state == "waiting")
    assert queue.submit("ann", specs.training(cora, [SLOW])) is not job
    queue.withdraw("ann")
