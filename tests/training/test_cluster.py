import os

import numpy as np
import psutil
import pytest

from rcp_core import Settings
from rcp_core.base.progress import silent
from rcp_core.cli import main
from rcp_core.evaluation.selection import grid
from rcp_core.models.settings import over_seeds
from rcp_core.training import cluster
from rcp_core.training.runs import train_all
from rcp_core.training.store import load_run
from tests.training.test_sweep import TINY
from tests.waiting import until

POINTS = grid(
    Settings(device="cpu", epochs=40, corrector_epochs=40), {"tau": (0.1, 1), "kappa": (0, 1)}
)
WANTED = [run for point in POINTS for run in over_seeds(point, 6)]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its workers' cache is a file, so that any use of a shared disk would fail."""
    blocked = tmp_path_factory.mktemp("workers") / "no-cache"
    blocked.touch()
    with cluster.connect(2, None) as client:
        client.run(lambda: os.environ.update(RCP_CACHE_DIR=str(blocked)))
        yield client


def busy_workers(client):
    states = client.run(lambda dask_worker: (os.getpid(), dask_worker.state.executing_count))
    return [pid for pid, executing in states.values() if executing]


def test_a_cluster_gives_the_local_results_also_after_losing_a_worker(client, cora, empty_cache):
    empty_cache()
    local = train_all(cora, WANTED)
    empty_cache()
    killed = []

    def kill_once(activity, share):
        if share > 0 and not killed:
            killed.append(until(lambda: busy_workers(client))[0])
            psutil.Process(killed[0]).kill()

    assert len(list(cluster.stream_runs_on(client, cora, WANTED, kill_once))) == len(WANTED)
    assert killed
    for run in local:
        remote = load_run(cora, run.settings)
        assert remote.chosen_epoch == run.chosen_epoch
        np.testing.assert_allclose(remote.probabilities, run.probabilities, atol=1e-3)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert "rcp-graph" not in str(plugins)


def test_one_task_for_each_base_model_and_none_carries_the_graph(client, small, monkeypatch):
    tasks, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda *task: tasks.append(task) or submit(*task))
    for _ in ("trained", "cached"):
        list(cluster.stream_runs_on(client, small, WANTED, silent))
    assert [{settings.seed for settings in task[2]} for task in tasks] == [{s} for s in range(6)]
    assert not any(part is small for task in tasks for part in task)


def test_the_scheduler_flag_gives_the_local_table(client, empty_cache, capsys):
    tables = []
    for flags in ([], ["--scheduler", client.scheduler.address]):
        empty_cache()
        assert main([*TINY.split(), "--tau", "0.3", "3", *flags]) == 0
        tables.append(capsys.readouterr().out)
    assert tables[0] == tables[1]


def test_a_bad_scheduler_address_is_explained(capsys):
    assert main([*TINY.split(), "--scheduler", "nonsense://127.0.0.1:1"]) == 2
    assert "Cannot reach a Dask scheduler" in capsys.readouterr().err
