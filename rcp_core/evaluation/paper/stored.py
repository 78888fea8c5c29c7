"""The results of a full `rcp reproduce` that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

FOLDER = Path(__file__).parent / "results"


@cache
def stored_table(preset: str, name: str) -> pd.DataFrame:
    """Read one of the tables that ship for this preset."""
    return pd.read_csv(FOLDER / preset / f"{name}.csv")


@cache
def provenance(preset: str) -> dict[str, Any]:
    """Read the command and the versions that made this preset's tables."""
    return json.loads((FOLDER / preset / "about.json").read_text(encoding="utf-8"))
