"""A column of text, and the numbers that it may spell."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

BLANK = -1
# Among numbers these mean "unknown". As an id or a class they are names like any other.
NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."})
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
DECIMAL_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][+-]?\d+)?")
NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?")
FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?")


def folded(texts: Iterable[str]) -> np.ndarray:
    """Spellings that people take for one: any case, and any encoding of an accent."""
    return np.array([unicodedata.normalize("NFKC", text).casefold() for text in texts], object)


def plain(name: str) -> str:
    """A header as people mean it: ` ~From`, `from:string` and `FROM` are all `from`."""
    untyped = re.sub(r":(string|int|long|float|double|bool|boolean)$", "", name.strip().casefold())
    return re.sub(r"[\s_-]+", "_", untyped.strip("~#: "))


def listing(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(repr(name[:60]) for name in every[:most]) + more


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct text is kept once, so that a long column is examined quickly."""

    name: str
    codes: np.ndarray  # (rows,) positions in values, or BLANK
    values: np.ndarray  # the distinct texts, without the spaces around them
    semicolons: bool = False  # its file's separator, which tells what a comma in a number means

    @classmethod
    def of(cls, name: str, cells: Any, *, semicolons: bool = False) -> "Column":
        codes, distinct = pd.factorize(cells)
        raw = distinct.tolist()
        texts = [str(value).strip() for value in raw]
        values = np.array(texts, dtype=object)
        if texts != raw or "" in texts:
            merged, values = pd.factorize(np.where(values == "", np.array(None), values))
            codes = np.append(merged, BLANK)[codes]
        return cls(name, codes.astype(np.int32), values, semicolons)

    def take(self, rows: np.ndarray) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes + 1, minlength=len(self.values) + 1)[1:] > 0
        renumbered = np.append(used.cumsum() - 1, BLANK).astype(np.int32)
        return Column(self.name, renumbered[codes], self.values[used], self.semicolons)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def filled(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.values, dtype=object)

    def spread(self, by_value: Any, blank: Any) -> np.ndarray:
        """(rows,) from one entry for each distinct value."""
        return np.append(by_value, blank)[self.codes]

    def texts(self) -> np.ndarray:
        return self.spread(self.values, "")

    @property
    def has_fractions(self) -> bool:
        return all(map(NUMBER.fullmatch, self.values[:50])) and any(
            map(FRACTION.fullmatch, self.values[:50])
        )

    @cached_property
    def _readings(self) -> list[np.ndarray]:
        """The values as numbers, NaN for other text. Two where a comma can mean either thing."""
        if "," not in "".join(self.values):
            return [_floats(self.values)]
        grouped = _floats(
            [t.replace(",", "") if THOUSANDS.fullmatch(t) else t for t in self.values]
        )
        decimal = _floats(
            [
                t.replace(".", "").replace(",", ".") if DECIMAL_COMMA.fullmatch(t) else ""
                for t in self.values
            ]
        )
        decimal = np.where(np.isinf(grouped), grouped, decimal)
        lead = np.isnan(grouped).sum() - np.isnan(decimal).sum()
        if lead > 0 or (lead == 0 and self.semicolons):
            return [decimal]
        return [grouped] if lead else [grouped, decimal]

    @property
    def numbers(self) -> np.ndarray:
        """(values,) NaN where a value is no number."""
        return self._readings[0]

    @cached_property
    def words(self) -> np.ndarray:
        """(values,) whether a value is neither a number nor a mark for a missing one."""
        found = np.isnan(self.numbers)
        found[found] = [text.casefold() not in NO_NUMBER for text in self.values[found]]
        return found

    @property
    def is_numeric(self) -> bool:
        """Mostly so: a slip of the pen does not turn a column of numbers into one of names."""
        numbers = self.counts[~np.isnan(self.numbers)].sum()
        return bool(numbers > 4 * self.counts[self.words].sum())

    def doubt(self) -> tuple[int, str] | None:
        """The first cell that cannot safely be read as a number, and why."""
        first, last = self._readings[0], self._readings[-1]
        for flags, why in (
            (self.words, "is not a number"),
            ((first != last) & ~np.isnan(first), "may have a decimal or a thousands comma"),
        ):
            if flags.any():
                cell = int(self.spread(flags, False).argmax())
                return cell, f"{self.values[self.codes[cell]][:60]!r} {why}"
        return None


def _floats(texts: Any) -> np.ndarray:
    """Python's own conversion, which unlike pandas's gives back every digit that was written."""
    return np.fromiter(map(_float, texts), np.float64, len(texts))


def _float(text: str) -> float:
    try:
        return math.nan if "_" in text else float(text.replace("−", "-"))
    except ValueError:
        return math.nan
