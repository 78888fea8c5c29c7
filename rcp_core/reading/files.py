"""A user's file, from a path or an upload, as bytes of a bounded size."""

import gzip
import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from rcp_core.errors import RcpError
from rcp_core.reading.limits import Limits

PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".gpickle", ".joblib")


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes  # after gzip
    limits: Limits

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    def check(self, bound: str, count: int) -> None:
        self.limits.check(bound, count, self.name)

    def check_archive(self, bound: str) -> None:
        """Python's zipfile unpacks no more of a member than its entry declares."""
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            self.check(bound, sum(member.file_size for member in archive.infolist()))


def open_file(path: str | os.PathLike[str], limits: Limits) -> File:
    path = Path(path)
    try:
        limits.check("unpacked", path.stat().st_size, path.name)
        return received(path.name, path.read_bytes(), limits)
    except OSError as error:
        raise RcpError(f"Cannot read {path}: {error.strerror}.") from error


def received(name: str, data: bytes, limits: Limits) -> File:
    if name.lower().endswith(".gz"):
        with parsing(name, "gzip"), gzip.open(io.BytesIO(data)) as stream:
            limits.check("unpacked", stream.seek(limits.unpacked + 1), name)  # keeps nothing
            data = gzip.decompress(data)
    file = File(name, data, limits)
    if file.suffix in PICKLES:
        raise RcpError(
            f"{name} is a pickle, which can run code and is never opened. Save CSV tables, or use "
            "numpy.savez with the arrays edges, node_labels and node_features."
        )
    if not data or data.isspace():
        raise RcpError(f"{name} is empty.")
    return file


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Parsers raise all sorts on a damaged file. Users get one message, with the parser's words."""
    try:
        yield
    except RcpError:
        raise
    except UnicodeDecodeError as error:
        raise RcpError(
            f"{name} is not UTF-8 text. Save it with that encoding (in Excel: CSV UTF-8), or give "
            "it the ending of the format that it has."
        ) from error
    except Exception as error:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise RcpError(
            f"{name} cannot be read as {kind}; it may be cut off, or in another format. ({detail})"
        ) from error
