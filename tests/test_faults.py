"""Each ends in recovery or in one clear message.

A killed worker is in training/test_jobs.py, a killed server's worker in browser/test_explore.py,
and a taken port in test_cli.py.
"""

import errno
import os
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from rcp_core import RcpError, Settings, load_graph, train
from rcp_core.base import cache
from rcp_core.cli import main
from rcp_core.data.layout import cached_layout
from rcp_core.tasks.classification.losses import SizeLoss
from rcp_core.training import store
from rcp_core.training.jobs import specs
from rcp_core.training.jobs.queue import JobQueue
from tests.waiting import until

QUICK = Settings(epochs=20, corrector_epochs=20)
TINY = ["--dataset=synthetic", "--size=200", "--epochs=20", "--corrector-epochs=20"]
RCP = [sys.executable, "-m", "rcp_core"]
DIE_WHILE_WRITING = """
import os, signal, numpy
from rcp_core.base import cache

def write_half(file, **arrays):
    file.write(b"PK")
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)

numpy.savez = write_half
cache.save_arrays(next(iter(cache.cached_files("results"))), {})
"""


def age(path, hours):
    os.utime(path, (time.time() - 3600 * hours,) * 2)


def test_a_process_killed_while_writing_loses_no_result(small, empty_cache):
    folder, base = empty_cache(), Settings(method="base", epochs=20)
    before = train(small, base)
    assert subprocess.run([sys.executable, "-c", DIE_WHILE_WRITING]).returncode == -signal.SIGKILL
    np.testing.assert_array_equal(store.load_run(small, base).logits, before.logits)
    (draft,) = folder.rglob("*.part")
    age(draft, 2)
    cache.trim()
    assert not draft.exists()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-100], lambda data: data[:2000] + bytes(50) + data[2050:]]
)
def test_a_cut_off_or_damaged_result_is_trained_again(small, damage):
    whole, path = train(small, QUICK), store.result_path(small, QUICK)
    path.write_bytes(damage(path.read_bytes()))
    assert store.load_run(small, QUICK) is None
    np.testing.assert_array_equal(train(small, QUICK).logits, whole.logits)


def test_a_result_from_a_newer_format_is_refused_and_kept(small, empty_cache, monkeypatch):
    empty_cache()
    with monkeypatch.context() as newer:
        newer.setattr(store, "FORMAT", store.FORMAT + 1)
        train(small, QUICK)
    with pytest.raises(RcpError, match="newer RCP Explorer"):
        train(small, QUICK)
    assert store.result_path(small, QUICK).exists()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def test_a_cache_that_takes_nothing_costs_one_warning(code, empty_cache, monkeypatch, capsys):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    main(["run", *TINY])
    expected, folder = capsys.readouterr().out, empty_cache()
    monkeypatch.setattr(np, "savez", refuse)
    assert main(["run", *TINY]) == 0
    output = capsys.readouterr()
    assert output.out == expected
    assert output.err.count("rcp: ") == output.err.count(os.strerror(code)) == 1
    assert [path for path in folder.rglob("*") if path.is_file()] == []
    assert cached_layout(load_graph("synthetic", size=100).adjacency).shape == (100, 2)


def test_the_apps_worker_reports_a_cache_that_takes_nothing(small, empty_cache):
    empty_cache().mkdir()
    (cache.cache_dir() / "results").write_text("a file where the folder should be")
    queue = JobQueue()
    job = queue.submit("ann", specs.training(small, [QUICK]))
    until(lambda: job.over)
    queue.close()
    assert (job.state, "RCP_CACHE_DIR" in job.error) == ("failed", True)


def stored_run(path, dataset="synthetic", **params):
    return store.read_run(load_graph(dataset, **params), path)


def test_two_processes_share_one_cache(empty_cache, capsys):
    sweep = ["sweep", *TINY, "--tau=0.1,1", "--runs=4"]
    main(sweep)
    expected, folder = capsys.readouterr().out, empty_cache()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    both = [subprocess.Popen([*RCP, *sweep], **pipes) for _ in range(2)]
    assert [process.communicate()[0] for process in both] == [expected] * 2
    assert len([stored_run(path, size=200).logits for path in (folder / "results").iterdir()]) == 12


def test_a_loss_that_turns_nan_is_one_message_and_no_result(empty_cache, monkeypatch, capsys):
    empty_cache()
    monkeypatch.setattr(SizeLoss, "penalty", lambda self, sizes, *_: sizes.mean(-1) * np.nan)
    assert main(["run", *TINY]) == 2
    output = capsys.readouterr()
    assert (output.out, output.err.count("rcp: Training diverged")) == ("", 1)
    kept = [stored_run(path, size=200).settings.method for path in cache.cached_files("results")]
    assert kept == ["base"]


@pytest.mark.parametrize("workers", [[], ["--workers=2"]], ids=["alone", "with workers"])
def test_ctrl_c_stops_a_sweep_and_keeps_what_is_finished(empty_cache, workers):
    empty_cache()
    sweep = subprocess.Popen(
        [
            *RCP,
            "sweep",
            "--runs=100",
            "--tau=0.1,1",
            "--epochs=20",
            "--corrector-epochs=20",
            *workers,
        ],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    )
    finished = until(lambda: cache.cached_files("results"))
    children = psutil.Process(sweep.pid).children(recursive=True)
    os.killpg(sweep.pid, signal.SIGINT)  # as a terminal does
    errors = sweep.communicate()[1]
    assert (sweep.returncode, "Traceback" in errors) == (130, False), errors
    assert errors.endswith("the same command resumes.\n")
    assert all(stored_run(path, "cora") for path in finished)
    until(lambda: not any(one.is_running() and one.status() != "zombie" for one in children))


def test_a_result_that_windows_will_not_replace_is_kept(empty_cache, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    cache.save_arrays(path := empty_cache() / "results" / "a.npz", {"x": [1]})
    monkeypatch.setattr(type(path), "replace", refuse)
    cache.save_arrays(path, {"x": [1]})
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(RcpError, match="Access is denied"):
        cache.save_arrays(path.with_stem("b"), {"x": [1]})
