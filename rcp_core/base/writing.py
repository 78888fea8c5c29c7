"""Files that are written whole or not at all, and never over an input."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from rcp_core.base.errors import RcpError

DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
MANIFEST = ".rcp-files"  # in a folder that we wrote, the names of its files
Content = bytes | Iterable[bytes]  # a large file comes in pieces


def check_outputs(
    outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None] = ()
) -> None:
    """Refuse outputs that would replace an input or each other. None stands for no file."""
    read = {_identity(Path(path)) for path in inputs if path}
    written: dict[object, Path] = {}
    for path in map(Path, filter(None, outputs)):
        with _reporting_errors(path):
            if path.exists() and not path.is_file():
                continue  # a device or a pipe holds nothing that could be lost
            if (file := _identity(path)) in read:
                raise RcpError(
                    f"{path} is an input, and would be overwritten. Choose another name."
                )
            if file in written:
                raise RcpError(f"{written[file]} and {path} are one file. Give each its own name.")
            written[file] = path
            _check_permission(path)


def write_whole(path: Path, content: Content) -> None:
    """Write a file so that a failure leaves the old one. A name that ends in .gz is gzipped."""
    write_together({path: content})


def write_together(files: Mapping[Path, Content]) -> None:
    """Write several files. No old file is replaced until every new one is on the disk."""
    with _unwinding_on_sigterm(), ExitStack() as drafts:
        for path, content in files.items():
            pieces = [content] if isinstance(content, bytes) else content
            pieces = _gzipped(pieces) if path.suffix.lower() == ".gz" else pieces
            drafts.enter_context(_reporting_errors(path))
            if _is_stream(path):
                _write_stream(path, pieces)
            else:
                _check_permission(path)
                draft = drafts.enter_context(replacing(_target(path), f".rcp-{uuid4().hex}.part"))
                _write_draft(draft, path, pieces)


@contextmanager
def replacing(path: Path, name: str) -> Iterator[Path]:
    """Yield a draft called `name`, beside `path`. It becomes `path` if nothing goes wrong."""
    draft = path.with_name(name)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but what `write_folder` put there."""
    with _reporting_errors(folder):
        _check_permission(_target(folder) / MANIFEST)
        if not folder.exists():
            return
        if folder.samefile(Path.cwd()):
            raise RcpError(f"{folder} is the current folder, and would be replaced. Name another.")
        present = {path.name for path in folder.iterdir()}
        listed = (folder / MANIFEST).read_text("utf-8", "replace") if MANIFEST in present else ""
    if others := sorted(present - {MANIFEST, *listed.splitlines()}):
        raise RcpError(
            f"{folder} holds {others[0]}, which would be lost. Choose a new or empty folder."
        )


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace a folder with one that holds these files. A failure leaves the old folder."""
    target = _target(folder)
    with _unwinding_on_sigterm(), _reporting_errors(folder):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".part", ".rcp-", target.parent) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            if target.exists():
                _copy_access(target, new)
            for name, content in {**files, MANIFEST: "\n".join(files).encode()}.items():
                _write_draft(new / name, target / name, [content])
            check_folder(folder)
            try:
                if target.exists():
                    target.rename(old)
                new.rename(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)  # 16 asks for gzip's header
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _write_draft(draft: Path, old: Path, pieces: Iterable[bytes]) -> None:
    with draft.open("xb") as file:
        if old.exists():
            _copy_access(old, draft)
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())


def _copy_access(old: Path, new: Path) -> None:
    """Copy a file's permissions, and its owner and group too where the system allows that."""
    if hasattr(os, "chown"):
        status = old.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    shutil.copymode(old, new)


def _write_stream(path: Path, pieces: Iterable[bytes]) -> None:
    """Write to a device or a pipe. Stdout is not reopened, or the next print would overwrite it."""
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "wb") if str(path) == "/dev/stdout" else path.open("wb") as stream:
        stream.writelines(pieces)


def _is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor, which must not be replaced."""
    return str(path).startswith(DESCRIPTORS) or (path.exists() and not path.is_file())


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> object:
    """Return a value that is the same for every name of one file, hard links included."""
    try:
        status = path.stat()
    except OSError:
        return _target(path)
    return status.st_dev, status.st_ino


def _check_permission(path: Path) -> None:
    """Refuse a read-only file, which renaming would replace anyway, and a read-only folder."""
    if _is_stream(path):
        return
    for place in (_target(path), _target(path).parent):
        if place.exists() and not os.access(place, os.W_OK):
            raise RcpError(f"Cannot write {path}: {place} is read-only.")


@contextmanager
def _reporting_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, which is no fault
    except OSError as error:
        raise RcpError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into an exception. By default it ends Python at once, and leaves drafts."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
