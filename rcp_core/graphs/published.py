"""The paper's graphs: found in RCP_DATA_DIR, or downloaded once from where PyG gets them."""

import dataclasses
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rcp_core.cache import UNREADABLE, cache_dir
from rcp_core.errors import RcpError
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.matrices import from_arrays
from rcp_core.progress import Progress

TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class PublishedFile:
    """An npz file in the layout of PyG's CitationFull, Amazon and Coauthor datasets."""

    url: str
    nodes: int
    classes: int
    class_names: tuple[str, ...] = ()  # some files keep theirs only as a pickle

    @property
    def filename(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def download_path(self) -> Path:
        return cache_dir() / "downloads" / self.filename

    def local_path(self) -> Path | None:
        folder = os.environ.get("RCP_DATA_DIR")
        own = [Path(folder).expanduser() / self.filename] if folder else []
        return next((path for path in [*own, self.download_path] if path.is_file()), None)

    def load(self, name: str, progress: Progress) -> Graph:
        path = self.local_path()
        if path is None:
            return dataclasses.replace(self._download(progress), name=name)
        try:
            return dataclasses.replace(self._read(path), name=name)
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
        return Graph.from_edges(np.column_stack(links.coords), labels, words, class_names=names)

    def _download(self, progress: Progress) -> Graph:
        import pooch  # not needed on a host that already has its files

        bar = _Bar(f"Downloading {self.filename}", progress)
        fetch = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)
        folder = self.download_path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                draft = Path(drafts) / self.filename
                fetch(self.url, str(draft), None)
                graph = self._read(draft)
                draft.replace(self.download_path)
        except (OSError, RcpError) as error:  # requests' errors are OSErrors
            cause = error if isinstance(error, RcpError) else f"{type(error).__name__}."
            raise RcpError(
                f"Could not download {self.url}: {cause} Get {self.filename} another way and put "
                f"it in {folder}, or in a folder that RCP_DATA_DIR names."
            ) from error
        return graph


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch drives."""

    activity: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        before, self.done = self.done, self.done + count
        if self.total and 100 * before // self.total != 100 * self.done // self.total:
            self.progress(self.activity, min(self.done / self.total, 1))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        """There is nothing to release."""
