"""Tables as CSV in which text stays text."""

from pathlib import Path

import pandas as pd

from rcp_core.errors import RcpError

# A spreadsheet would run a cell that starts like this. A plain number such as -1 is harmless.
FORMULA = r"^(?=[\t\r]|\s*[=+\-@])(?![+-]?\d+(?:\.\d+)?$)"


def to_csv(table: pd.DataFrame) -> str:
    """An apostrophe goes before any text that a spreadsheet would take for a formula."""
    return table.replace(FORMULA, "'", regex=True).to_csv(index=False, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    try:
        path.write_text(to_csv(table), encoding="utf-8")
    except OSError as error:
        raise RcpError(f"Cannot write {path}: {error.strerror}.") from error
