import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from rcp_core import Graph, load_graph
from rcp_core.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """Tests share results with each other, never with the user."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RCP_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """Call it to move to a cache that holds nothing."""
    folders = (tmp_path / f"cache-{number}" for number in range(100))

    def move():
        folder = next(folders)
        monkeypatch.setenv("RCP_CACHE_DIR", str(folder))
        return folder

    return move


@pytest.fixture(scope="session")
def paper_folder():
    if not os.environ.get("RCP_DATA_DIR"):
        pytest.skip("set RCP_DATA_DIR to a folder with the paper's graphs")
    return Path(os.environ["RCP_DATA_DIR"])


@pytest.fixture(scope="session")
def cora():
    return load_graph("cora")


@pytest.fixture(scope="session")
def articles():
    return load_graph("articles")


@pytest.fixture(scope="session")
def small():
    return load_graph("synthetic", size=400, classes=4, homophily=0.7, noise=0.8)


@pytest.fixture(scope="session")
def worded(small):
    """Well-filled features of 0 and 1, which are multiplied as patterns."""
    words = np.random.default_rng(0).random((12, 40))[small.labels * 3 + np.arange(400) % 3] < 0.4
    return Graph.from_edges(np.transpose(small.adjacency.nonzero()), small.labels, words)


@pytest.fixture(scope="session")
def six():
    """A triangle with a tail, a node with no edge and a node with no feature."""
    features = np.random.default_rng(0).random((6, 5))
    features[features < 0.4] = features[2] = 0
    return Graph.from_edges([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4)], [0, 1, 2] * 2, features)


@pytest.fixture(scope="session")
def user_files(paper_folder):
    if not (folder := paper_folder.parent / "user-files").is_dir():
        pytest.skip("there is no folder user-files beside RCP_DATA_DIR")
    return folder


@pytest.fixture
def run_json(capsys):
    """Run `rcp … --json`, and return its object."""

    def run(*words):
        status = main([*map(str, words), "--json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out)

    return run
