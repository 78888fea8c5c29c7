"""Finding a value again after a program has written it in another way."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from rcp_core.data.columns import folded, whole

MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ Tt]00:00(:00(\.0+)?)?$")
PADDING = re.compile(r"^0+(?=\d+$)")
TRUTHS = {"true": "1", "false": "0"}


def by_value(text: str) -> str:
    """Return a key that is the same for `7.0` and `7`, and for a date with and without 00:00."""
    return whole(MIDNIGHT.sub("", text))


def loosely(text: str) -> str:
    """Like `by_value`, but also the same for `007` and `7`, `Oak` and `oak`, `TRUE` and `1`."""
    (key,) = folded([by_value(text)])
    return TRUTHS.get(key) or PADDING.sub("", key)


def positions(
    texts: Iterable[str], known: Iterable[str], key: Callable[[str], str] = loosely
) -> np.ndarray:
    """Find each text among the known ones, or give −1: exactly, or else by a unique `key`."""
    wanted, among = pd.Index(texts, dtype=object), pd.Index(known, dtype=object)
    found = among.get_indexer(wanted)
    if (lost := found < 0).any():
        keys = pd.Series(np.arange(len(among)), among.map(key))
        keys = keys[~keys.index.duplicated(keep=False)]
        found[lost] = keys.reindex(wanted[lost].map(key), fill_value=-1)
    return found
