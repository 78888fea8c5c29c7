"""The cache folder. Everything in it can be made again."""

import os
import uuid
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from rcp_core.errors import RcpError

SECTIONS = ("results", "graphs", "layouts", "downloads")
# What numpy raises for a file that is missing, cut off, of another kind or pickled.
UNREADABLE = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def cache_dir() -> Path:
    chosen = os.environ.get("RCP_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("rcp-explorer")


def cached_files(section: str) -> list[Path]:
    return sorted((cache_dir() / section).glob("*.npz"))


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an npz file that readers see either whole or not at all."""
    draft = path.with_suffix(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RcpError(
            f"Cannot write to the cache at {path.parent}: {error.strerror}. "
            "Make room there, or set RCP_CACHE_DIR to a writable folder."
        ) from error


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """The arrays of a cached file, or None where it is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)
    except UNREADABLE:
        return None
