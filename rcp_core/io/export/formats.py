"""The format that a file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from rcp_core.base.errors import RcpError

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
SETS = (*TABLES, ".graphml")
REPORTS = (".html", ".htm")
# Endings that promise a format of their own. Any other, such as .txt, promises none.
NOT_WRITTEN = (
    *(".xls", ".xlsm", ".ods", ".feather", ".arrow", ".json", ".jsonl", ".npy", ".npz", ".pkl"),
    *(".gml", ".gexf", ".xml", ".pdf", ".docx", ".png", ".svg"),
    *(".zip", ".bz2", ".xz", ".zst", ".tar", ".tgz", ".7z"),
)


def format_of(path: Path, offered: Sequence[str] = TABLES) -> str:
    """Return the `offered` ending that the name asks for, or the first if it promises no format."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in offered:
        return ending
    if ending in (*SETS, *REPORTS, *NOT_WRITTEN):
        raise RcpError(
            f"{path} cannot be written as {ending}. End its name in {', '.join(offered[:-1])} or "
            f"{offered[-1]}, with or without .gz."
        )
    return offered[0]
