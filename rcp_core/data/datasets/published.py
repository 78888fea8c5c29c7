"""The paper's graphs: found in RCP_DATA_DIR, or downloaded once from where PyG gets them."""

import http.client
import os
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from rcp_core.base.cache import cache_dir, drafting
from rcp_core.base.errors import RcpError
from rcp_core.base.npz import UNREADABLE
from rcp_core.base.progress import Progress
from rcp_core.data.graph import Graph
from rcp_core.data.matrices import from_arrays

TIMEOUT_SECONDS = 20
BYTES_BETWEEN_REPORTS = 100_000


@dataclass(frozen=True)
class PublishedFile:
    """An npz file in the layout of PyG's CitationFull, Amazon and Coauthor datasets."""

    url: str
    nodes: int
    classes: int
    class_names: tuple[str, ...] = ()  # some files keep theirs only as a pickle
    class_sizes: tuple[int, ...] = ()  # of those names, where copies order the classes differently

    @property
    def filename(self) -> str:
        """The last part of the URL, which is also the file's name on disk."""
        return self.url.rpartition("/")[2]

    @property
    def download_path(self) -> Path:
        """Where the cache keeps the file."""
        return cache_dir() / "downloads" / self.filename

    def local_path(self) -> Path | None:
        """Find the file in RCP_DATA_DIR, or else in the cache. Return None if neither has it."""
        folder = os.environ.get("RCP_DATA_DIR")
        own = [Path(folder).expanduser() / self.filename] if folder else []
        return next((path for path in [*own, self.download_path] if path.is_file()), None)

    def load(self, name: str, progress: Progress) -> Graph:
        """Read the graph and give it this name. The file is downloaded if it is not on disk."""
        path = self.local_path()
        if path is None:
            return replace(self.download(progress), name=name)
        try:
            return replace(self._read(path), name=name)
        except RcpError as error:
            raise RcpError(f"Cannot use {path}: {error} Replace it with {self.url}") from error

    def _read(self, path: Path) -> Graph:
        try:
            with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
                links, words = from_arrays(file, "adj").tocoo(), from_arrays(file, "attr")
                labels = file["labels"]
        except (*UNREADABLE, KeyError, TypeError) as error:
            raise RcpError(
                "it is not a whole npz file of plain arrays (adj_*, attr_* and labels). "
                "Pickled data is never read."
            ) from error
        if labels.shape != (self.nodes,) or len(np.unique(labels)) != self.classes:
            raise RcpError(
                f"it is not the graph of {self.nodes:,} nodes in {self.classes} classes."
            )
        words.sum_duplicates()
        words.data = np.where(words.data > 0, 1, words.data)  # as PyG does
        names = self.class_names or [f"Class {index}" for index in range(self.classes)]
        if self.class_sizes:
            by_size = dict(zip(self.class_sizes, names, strict=True))
            sizes = enumerate(np.bincount(labels).tolist())
            names = [by_size.get(size, f"Class {index}") for index, size in sizes]
        return Graph.from_edges(np.column_stack(links.coords), labels, words, class_names=names)

    def download(self, progress: Progress) -> Graph:
        """Download the file and return its graph. The cache keeps it only if it is valid."""
        import pooch  # not needed on a host that already has its files

        bar = _Bar(f"Downloading {self.filename}", progress)
        fetch = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)
        folder = self.download_path.parent
        progress(f"{bar.activity}, waiting for {urlsplit(self.url).hostname}", 0)
        try:
            with drafting(self.download_path) as draft:
                fetch(self.url, str(draft), None)
                graph = self._read(draft)
        except (OSError, RcpError) as error:  # requests' errors are OSErrors
            raise RcpError(
                f"Could not download {self.url}: {_cause(error)} Get {self.filename} another way "
                f"and put it in {folder}, or in a folder that RCP_DATA_DIR names."
            ) from error
        return graph


def _cause(error: BaseException) -> str:
    """Say in words why a download failed. requests wraps the system's error in several others."""
    if isinstance(error, RcpError):
        return str(error)
    if (response := getattr(error, "response", None)) is not None:
        phrase = http.client.responses.get(response.status_code, "")
        return f"the server answered HTTP {response.status_code} {phrase}".strip() + "."
    if isinstance(error, TimeoutError):
        return f"the server sent nothing for {TIMEOUT_SECONDS:g} s."
    if inner := error.__cause__ or error.__context__:
        return _cause(inner)
    if isinstance(error, http.client.IncompleteRead):
        return "the connection closed before the file was whole."
    return f"{getattr(error, 'strerror', None) or error}."


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch drives."""

    activity: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        before, self.done = self.done, self.done + count
        is_due = before // BYTES_BETWEEN_REPORTS != self.done // BYTES_BETWEEN_REPORTS
        if is_due or before < self.total <= self.done:
            share = min(self.done / self.total, 1) if self.total else 0  # a server need not say
            self.progress(f"{self.activity}, {self.done / 1e6:.1f} MB", share)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """There is nothing to release."""
