"""The cache folder. Everything in it but the downloads can be made again without a network."""

import contextlib
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from rcp_core.errors import RcpError
from rcp_core.options import Number, Option

REGENERABLE = ("results", "graphs", "layouts")
SECTIONS = (*REGENERABLE, "downloads")
LIMIT = Option(5000, Number(1, 10**9), "Cache limit", "In megabytes.", "RCP_CACHE_MB")
IN_USE_SECONDS = 3600
# What numpy raises for a file that is missing, cut off, of another kind or pickled.
UNREADABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def cache_dir() -> Path:
    chosen = os.environ.get("RCP_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("rcp-explorer")


def cached_files(section: str, pattern: str = "*.npz") -> dict[Path, os.stat_result]:
    files = {}
    for path in (cache_dir() / section).glob(pattern):
        with contextlib.suppress(FileNotFoundError):  # another process may have removed it
            files[path] = path.stat()
    return files


def limit_in_bytes() -> int:
    try:
        return int(LIMIT.parse(os.environ.get(LIMIT.field) or str(LIMIT.default))) * 10**6
    except RcpError as error:
        raise RcpError(f"{LIMIT.field} must be {LIMIT.expected()}.") from error


def mark_used(path: Path) -> None:
    """A file's time is that of its last use, by any process that shares the cache."""
    with contextlib.suppress(OSError):
        os.utime(path)


def trim() -> None:
    """Remove drafts that a killed writer left, then the longest unused files over the limit."""
    in_use_since = time.time() - IN_USE_SECONDS
    files = [
        (about.st_mtime, about.st_size, path)
        for section in SECTIONS
        for pattern in (("*.npz", "*.part") if section in REGENERABLE else ("*.part",))
        for path, about in cached_files(section, pattern).items()
    ]
    excess = sum(size for _, size, _ in files) - limit_in_bytes()
    for used, size, path in sorted(files):
        if used < in_use_since and (excess > 0 or path.suffix == ".part"):
            with contextlib.suppress(OSError):
                path.unlink()
                excess -= size


class _Trimmer:
    """Listing a large cache is slow, so it is done at the first write and then at every 1%."""

    def __init__(self) -> None:
        self._allowance: dict[Path, float] = {}

    def before_writing(self, size: int) -> None:
        folder = cache_dir()
        self._allowance[folder] = self._allowance.get(folder, 0) - size
        if self._allowance[folder] <= 0:
            self._allowance[folder] = limit_in_bytes() / 100
            trim()


_trimmer = _Trimmer()


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an npz file that readers see either whole or not at all."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}.part")
    try:
        _trimmer.before_writing(sum(np.asarray(array).nbytes for array in arrays.values()))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            _publish(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RcpError(
            f"Cannot write to the cache at {path.parent}: {error.strerror}. "
            "Make room there, or set RCP_CACHE_DIR to a writable folder."
        ) from error


def _publish(draft: Path, path: Path) -> None:
    """Windows will not replace a file that is being read. Its name says that it holds the same."""
    try:
        draft.replace(path)
    except PermissionError:
        if not path.exists():
            raise


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """The arrays of a cached file, or None where it is missing or damaged."""
    mark_used(path)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except UNREADABLE:
        return None
