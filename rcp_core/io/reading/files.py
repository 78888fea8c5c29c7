"""A user's file, from a path or an upload, as bytes of a bounded size."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import BinaryIO

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, silent
from rcp_core.io.reading.limits import Limits

PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".gpickle", ".joblib")
# After .parquet, the name of a compression speaks of the file's inside.
PACKED = re.compile(r"\.gz(ip)?$|(?<=\.parquet)\.(snappy|zstd?|br|brotli|lz4)$")
NO_TEXT = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an old Office file",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
TABLES = "CSV, TSV, Excel (.xlsx) or Parquet"


@dataclass(frozen=True, eq=False)
class File:
    """A user's file or folder, with the limits and the encoding to read it by."""

    name: str
    content: bytes | Path  # after gzip. Large arrays stay on the disk until they are wanted.
    limits: Limits
    encoding: str | None = None
    progress: Progress = field(default=silent, kw_only=True)

    @property
    def suffix(self) -> str:
        """The ending that names the format, in lower case and without any for compression."""
        return PurePath(PACKED.sub("", self.name.lower())).suffix

    @property
    def is_folder(self) -> bool:
        """Whether the path that was given names a folder."""
        return isinstance(self.content, Path) and self.content.is_dir()

    @cached_property
    def data(self) -> bytes:
        """The whole content as bytes."""
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def open(self) -> BinaryIO:
        """Open the content as a binary stream."""
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.data)

    def text(self) -> io.TextIOWrapper:
        """Open the content as text, and refuse a known binary format or an unknown encoding."""
        for start, kind in NO_TEXT.items():
            if self.data.startswith(start):
                raise RcpError(
                    f"{self.name} is {kind}, not text. Give it the ending of its format, or save "
                    f"its table as {TABLES}."
                )
        try:
            return io.TextIOWrapper(self.open(), self.encoding or "utf-8-sig", newline="")
        except (LookupError, ValueError) as error:
            raise RcpError(
                f"{self.encoding!r} is no encoding. Give --encoding a name such as cp1252, latin-1 "
                "or utf-16."
            ) from error

    def check(self, bound: str, count: int) -> None:
        """Refuse this file if `count` exceeds the limit that `bound` names."""
        self.limits.check(bound, count, self.name)

    def check_archive(self, bound: str) -> None:
        """Refuse a zip archive whose members would unpack to more than the limit.

        The declared sizes can be trusted, as Python's zipfile unpacks no more than they say.
        """
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            self.check(bound, sum(member.file_size for member in archive.infolist()))


def open_file(path: str | os.PathLike[str], limits: Limits, encoding: str | None = None) -> File:
    """Open a path within the limits. Folders, npz and .mat files are left on the disk."""
    path = Path(path)
    try:
        size = path.stat().st_size
        if path.is_dir() or (size and path.suffix.lower() in (".npz", ".mat")):
            limits.check("arrays", size, path.name)
            return File(Path(os.path.abspath(path)).name, path, limits)  # noqa: PTH100 (keeps links)
        limits.check("unpacked", size, path.name)
        return file_from_bytes(path.name, path.read_bytes(), limits, encoding)
    except OSError as error:
        raise RcpError(f"Cannot read {path}: {error.strerror}.") from error


def file_from_bytes(name: str, data: bytes, limits: Limits, encoding: str | None = None) -> File:
    """Make a `File` from bytes, such as an upload. Gzip is unpacked, and pickles are refused."""
    if name.lower().endswith((".gz", ".gzip")) and not data.startswith(b"PAR1"):
        with parsing(name, "gzip"), gzip.open(io.BytesIO(data)) as stream:
            limits.check("unpacked", stream.seek(limits.unpacked + 1), name)  # keeps nothing
            data = gzip.decompress(data)
    file = File(name, data, limits, encoding)
    if file.suffix in PICKLES:
        raise RcpError(
            f"{name} is a pickle, which can run code and is never opened. Save CSV tables, or use "
            "numpy.savez with the arrays edges, node_labels and node_features."
        )
    if not data or data.isspace():
        raise RcpError(f"{name} is empty.")
    return file


def encoding_for(role: str, encodings: str | None) -> str | None:
    """Return the encoding for the file with this role. Of two names, the second is the edges'."""
    return encodings.split(",")[-1 if role == "edges" else 0] if encodings else None


@contextmanager
def parsing(name: str, kind: str, encoding: str | None = None) -> Iterator[None]:
    """Turn whatever a parser raises on a damaged file into one message that quotes the parser."""
    try:
        yield
    except RcpError:
        raise
    except UnicodeError as error:
        message = f"{name} is not {encoding or 'UTF-8'} text. Name its encoding with --encoding"
        if encoding:
            how = ": for two files that differ, the nodes' and then the edges', as in utf-16,utf-8."
        else:
            how = ", such as cp1252 or utf-16, or save it as UTF-8 (in Excel: CSV UTF-8)."
        raise RcpError(message + how) from error
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise RcpError(
            f"{name} cannot be read as {kind}; it may be cut off, or in another format. ({detail})"
        ) from error
