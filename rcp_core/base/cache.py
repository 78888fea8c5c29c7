"""The cache folder. Everything in it but the downloads can be made again without a network.

It may be a folder that also holds the user's own files, so only names that we give are touched.
"""

import contextlib
import os
import re
import stat
import time
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from rcp_core.base.errors import RcpError
from rcp_core.base.npz import UNREADABLE, read_npz
from rcp_core.base.options import Number, Option
from rcp_core.base.writing import replacing

KEY = "[0-9a-f]{32}"
# The names that we give in each folder, up to their endings. A new kind of file is added here.
STEMS = {
    "results": rf"{KEY}(\.film\d+)?",
    "graphs": rf"{KEY}(-graph|-similar-\d+|-{KEY}-model|-{KEY}-probabilities)?",
    "layouts": KEY,
    "downloads": r"\w+",  # of these, only drafts are ever removed
}
WHOLE, DRAFT = r"\.npz", rf"\.{KEY}\.part"
SECTIONS = tuple(STEMS)
REGENERABLE = ("results", "graphs", "layouts")
LIMIT = Option(5000, Number(1, 10**9), "Cache limit", "In megabytes.", "RCP_CACHE_MB")
IN_USE_SECONDS = 3600
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700  # the cache holds features and labels
_bytes_until_trim: dict[Path, float] = {}  # for each cache folder that this process wrote to


def cache_dir() -> Path:
    """Return the folder that RCP_CACHE_DIR names, or else the user's usual cache folder."""
    chosen = os.environ.get("RCP_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("rcp-explorer")


def cached_files(section: str, ending: str = WHOLE) -> dict[Path, os.stat_result]:
    """List our files in one of the `SECTIONS`: the finished ones, or with `DRAFT` the others."""
    files, name = {}, re.compile(STEMS[section] + ending)
    for path in (cache_dir() / section).glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another process may have removed it
            if name.fullmatch(path.name) and stat.S_ISREG((status := path.lstat()).st_mode):
                files[path] = status
    return files


def _removable() -> dict[Path, os.stat_result]:
    """Every file that clearing or trimming may remove."""
    found = [*map(cached_files, REGENERABLE), *(cached_files(one, DRAFT) for one in SECTIONS)]
    return {path: status for files in found for path, status in files.items()}


def clear() -> None:
    """Remove all that we wrote, but for the finished downloads."""
    for path in _removable():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise RcpError(f"Cannot remove {path}: {error.strerror}.") from error


def limit_in_bytes() -> int:
    """Return the size to which the cache is trimmed, which RCP_CACHE_MB sets."""
    return int(LIMIT.from_environment(LIMIT.field, LIMIT.default)) * 10**6


def mark_used(path: Path) -> None:
    """Set a file's time to now, so that every process that shares the cache sees it as in use."""
    with contextlib.suppress(OSError):
        os.utime(path)


def trim() -> None:
    """Remove drafts that a killed writer left, then the longest unused files over the limit."""
    in_use_since = time.time() - IN_USE_SECONDS
    files = [(status.st_mtime, status.st_size, path) for path, status in _removable().items()]
    excess = sum(size for _, size, _ in files) - limit_in_bytes()
    for used, size, path in sorted(files):
        if used < in_use_since and (excess > 0 or path.suffix == ".part"):
            with contextlib.suppress(OSError):
                path.unlink()
                excess -= size


def _make_private() -> None:
    """Hide our files from other users, and also each folder that holds nothing but ours."""
    for section in REGENERABLE:
        folder, ours = cache_dir() / section, cached_files(section) | cached_files(section, DRAFT)
        with contextlib.suppress(OSError):
            if ours and ours.keys() == set(folder.iterdir()):
                folder.chmod(PRIVATE_FOLDER)
        for path, status in ours.items():
            if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                with contextlib.suppress(OSError):
                    path.chmod(PRIVATE_FILE)


def _make_room(size: int) -> None:
    """Trim at the first write, and after each 1% of the limit: listing a large cache is slow."""
    folder = cache_dir()
    if folder not in _bytes_until_trim:
        _make_private()
    _bytes_until_trim[folder] = _bytes_until_trim.get(folder, 0) - size
    if _bytes_until_trim[folder] <= 0:
        _bytes_until_trim[folder] = limit_in_bytes() / 100
        trim()


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an npz file that readers see either whole or not at all."""
    try:
        _make_room(sum(np.asarray(array).nbytes for array in arrays.values()))
        with drafting(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    except OSError as error:
        raise RcpError(
            f"Cannot write to the cache at {path.parent}: {error.strerror}. "
            "Make room there, or set RCP_CACHE_DIR to a writable folder."
        ) from error


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield an empty, private file to write to. It becomes `path` if nothing goes wrong."""
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    is_written = False
    try:
        with replacing(path, f"{path.stem}.{uuid.uuid4().hex}.part") as draft:
            draft.touch(PRIVATE_FILE)
            yield draft
            is_written = True
    except (FileNotFoundError, PermissionError) as error:
        # Two failures to rename are harmless. The cache may have been cleared meanwhile. And
        # Windows will not replace a file that is being read, which has the same content anyway.
        if not is_written or (isinstance(error, PermissionError) and not path.exists()):
            raise


def load_arrays(path: Path, prefix: str = "") -> dict[str, np.ndarray] | None:
    """The arrays of a cached file, or None where it is missing or damaged."""
    mark_used(path)
    try:
        with path.open("rb") as file:
            return read_npz(file, prefix)
    except UNREADABLE:
        return None
