"""Results as files to take away."""

from pathlib import Path

from rcp_core.errors import RcpError


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise RcpError(f"Cannot write {path}: {error.strerror}.") from error
