"""If one of these fails after a change to training, run `python -m scripts.make_shipped`."""

import subprocess
import sys

import numpy as np
import pytest

from rcp_core import load_graph
from rcp_core.training.store import SHIPPED, load_run, result_path
from scripts.make_shipped import BUILT_IN, fresh_runs


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_shipped_result_is_what_training_gives(name, empty_cache):
    empty_cache()
    graph = load_graph(name)
    for fresh in fresh_runs(graph):
        shipped = load_run(graph, fresh.settings)
        assert result_path(graph, fresh.settings).exists()
        np.testing.assert_equal(vars(shipped.split), vars(fresh.split))
        np.testing.assert_allclose(shipped.history[:5], fresh.history[:5], atol=0.03)
        # Another processor rounds otherwise, and may keep another epoch. Other seeds are past 0.09.
        scale = 1 if graph.class_names else 3 * np.nanstd(graph.values)  # three numbers to a node
        assert np.abs(shipped.outputs - fresh.outputs).sum(axis=1).mean() < 0.03 * scale


def test_nothing_else_is_shipped():
    assert len(list(SHIPPED.iterdir())) == 2 * len(BUILT_IN)


def test_the_default_run_needs_no_torch(empty_cache):
    empty_cache()
    code = "import sys, rcp_core.cli as c; sys.exit(c.main(['run']) or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
