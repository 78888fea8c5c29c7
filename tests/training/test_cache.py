"""The cache touches only its own files, keeps them private, and never returns a damaged one."""

import io
import os
import stat
import sys
import time
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from rcp_core import Settings, fit, train
from rcp_core.base import cache
from rcp_core.base.npz import UNREADABLE, read_npz
from rcp_core.base.progress import silent
from rcp_core.cli import main
from rcp_core.data.layout import cached_layout
from rcp_core.data.similarity import store_similar
from rcp_core.training import store
from rcp_core.training.jobs.applying import Applying, apply
from ui.traces.trace import trace_path

BASE = Settings(method="base", epochs=2, device="cpu")
KEY = "0123456789abcdef" * 2
USERS = (
    *("results/thesis.npz", "results/notes.part", f"results/{KEY}.backup.npz"),
    *("graphs/roads.npz", f"graphs/my-{KEY}.npz", "layouts/2024.npz"),
    *("downloads/big.iso.part", "downloads/dblp.npz", f"{KEY}.npz"),
)
DRAFTS = (f"results/{KEY}.{KEY}.part", f"graphs/{KEY}.{KEY}.part", f"downloads/dblp.{KEY}.part")
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


def put(folder, names, hours=0, size=1):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(size))
        os.utime(folder / name, (time.time() - 3600 * hours,) * 2)


def listed(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def write_every_kind(graph):
    predictor = fit(graph, BASE)
    apply(silent, **Applying(predictor, predictor.prepare(graph)).share())
    cached_layout(graph.adjacency)
    store_similar(graph, 2, silent)
    cache.save_arrays(trace_path(graph, BASE), {})


@pytest.fixture
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_clearing_removes_every_kind_of_ours_and_nothing_else(small, empty_cache):
    put(folder := empty_cache(), USERS + DRAFTS)
    write_every_kind(small)
    assert len(listed(folder) - {*USERS, *DRAFTS}) == 7
    assert main(["cache", "clear"]) == 0
    assert listed(folder) == set(USERS)


def test_a_run_removes_old_drafts_and_evicts_only_our_files(small, empty_cache, monkeypatch):
    put(folder := empty_cache(), (*USERS, *DRAFTS, f"layouts/{KEY}.npz"), hours=99, size=2_000_000)
    put(folder, [being_written := f"layouts/{KEY}.{KEY}.part"])
    monkeypatch.setenv("RCP_CACHE_MB", "1")
    train(small, BASE)
    assert listed(folder) == {*USERS, being_written, f"results/{store.result_key(small, BASE)}.npz"}


def test_eviction_takes_the_oldest_and_spares_downloads_and_what_is_in_use(
    empty_cache, monkeypatch
):
    folder = empty_cache()
    hours = {"downloads/a": 99, "results/b": 50, "results/c": 40, "layouts/d": 30, "results/e": 20}
    for name, old in hours.items():
        put(folder, [f"{name}{KEY[1:]}.npz"], old, size=900_000)
    cache.load_arrays(folder / f"results/b{KEY[1:]}.npz")
    monkeypatch.setenv("RCP_CACHE_MB", "3")
    cache.trim()
    assert sorted(path.name[0] for path in folder.rglob("*.npz")) == ["a", "b", "d", "e"]
    cache.load_arrays(folder / f"results/e{KEY[1:]}.npz")
    monkeypatch.setenv("RCP_CACHE_MB", "1")
    cache.save_arrays(folder / f"results/f{KEY[1:]}.npz", {"bytes": np.zeros(2_000_000, np.uint8)})
    assert sorted(path.name[0] for path in folder.rglob("*.npz")) == ["a", "b", "e", "f"]


@posix
def test_clearing_does_not_fail_a_writer_that_is_at_work(empty_cache):
    folder = empty_cache()
    with cache.drafting(folder / "results" / f"{KEY}.npz"):
        cache.clear()
    assert listed(folder) == set()


@posix
def test_only_its_owner_can_read_the_cache(small, empty_cache, open_umask):
    folder = empty_cache()
    write_every_kind(small)
    with cache.drafting(folder / "downloads" / "dblp.npz") as draft:
        assert mode(draft) == 0o600
    modes = {(path.is_dir(), mode(path)) for path in (folder, *folder.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}


@posix
def test_an_older_cache_becomes_private_and_the_users_files_keep_their_modes(
    small, empty_cache, open_umask
):
    put(folder := empty_cache(), [f"graphs/{KEY}.npz", f"results/{KEY}.npz", "results/thesis.npz"])
    train(small, BASE)
    expected = {"graphs": 0o700, f"graphs/{KEY}.npz": 0o600, f"results/{KEY}.npz": 0o600}
    expected |= {".": 0o755, "results": 0o755, "results/thesis.npz": 0o644}
    assert {name: mode(folder / name) for name in expected} == expected


def with_each_bit_changed(data, start, stop):
    for bit in range(8 * start, 8 * stop):
        changed = bytearray(data)
        changed[bit // 8] ^= 1 << bit % 8
        yield bytes(changed)


def directory_of(data):
    return zipfile.ZipFile(io.BytesIO(data)).start_dir, len(data)


def contents(arrays):
    return {name: (one.dtype, one.shape, one.tobytes()) for name, one in arrays.items()}


def test_a_result_with_any_bit_of_its_directory_changed_is_whole_or_trained_again(
    small, empty_cache
):
    empty_cache()
    settings = replace(BASE, width=4)
    whole, path = (
        contents(store.arrays_of(train(small, settings))),
        store.result_path(small, settings),
    )
    data, refused = path.read_bytes(), []
    for changed in with_each_bit_changed(data, *directory_of(data)):
        path.write_bytes(changed)
        if run := store.read_run(small, path):
            assert contents(store.arrays_of(run)) == whole
        else:
            refused.append(changed)
    path.write_bytes(refused[-1])
    assert contents(store.arrays_of(train(small, settings))) == whole
    assert store.read_run(small, path)


@pytest.mark.filterwarnings("ignore")  # of Python and NumPy, about the damaged headers
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_changed_bit_in_a_header_never_changes_an_array(save):
    arrays = {
        "long": np.arange(3999.0),
        "table": np.asfortranarray(np.eye(2, 3)),
        "one": np.int8(3),
    }
    save(file := io.BytesIO(), **arrays)
    data = file.getvalue()
    assert contents(read_npz(file)) == contents(arrays)
    for start, stop in ((0, 200), directory_of(data)):
        for changed in with_each_bit_changed(data, start, stop):
            try:
                found = read_npz(io.BytesIO(changed))
            except UNREADABLE:
                continue
            assert contents(found) == contents(arrays)


def test_a_pickled_array_is_refused():
    np.savez(file := io.BytesIO(), objects=np.array([{}]))
    with pytest.raises(ValueError, match=r"objects\.npy"):
        read_npz(file)
