"""Tables as CSV in which text stays text."""

import re

import pandas as pd

# A spreadsheet would run a cell that starts like this. A plain number such as -1 is harmless.
FORMULA = re.compile(r"^(?=[\t\r]|\s*[=+\-@])(?![+-]?\d+(?:\.\d+)?$)")


def to_csv(table: pd.DataFrame) -> str:
    """An apostrophe goes before any text that a spreadsheet would take for a formula."""
    header = [FORMULA.sub("'", str(name)) for name in table.columns]
    inert = table.replace(FORMULA, "'", regex=True)
    return inert.to_csv(index=False, header=header, lineterminator="\n")
