"""A column of a table: its cells as text, and the numbers or vectors that they may spell."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

BLANK = -1
# Among numbers these mean "unknown". As an id they are names like any other.
NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "?", ".", "<na>", "\\n"})
NO_NUMBER |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}  # a spreadsheet's errors
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
DECIMAL_COMMA = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?([eE][+-]?\d+)?")
THOUSANDS_SPACE = re.compile(r"(?<=\d)[\xa0\u2009\u202f](?=\d{3}(?!\d))")  # no list uses these
NUMBER = re.compile(r"[+-]?[.,]*\d[\d.,]*([eE][+-]?\d+)?")
FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?")
PLAIN_FRACTION = re.compile(r"[+-]?\d+([.,])(\d\d?|\d{4,})")  # whose sign cannot group thousands
UNPADDED = re.compile(r"-?(0|[1-9]\d*)(\.\d*)?([eE][+-]?\d+)?")
LIST = re.compile(r"(?:[a-z]*\()?[\[({]\s*(.*?)\s*[\])}]\)?", re.DOTALL)  # also tensor([…]), c(…)
NO_VECTOR = re.compile(r"[1-9]\d{0,2}( \d{3})+([.,]\d+)?|(.*[ ,;|])?0\d.*")  # 1 200 300; 020 7946
LEDGER = re.compile(r"\((\d*\.\d+)\)|(\d*\.\d+)-")  # how accountants write a negative
SIGNS = str.maketrans("−－＋．", "--+.")
JOINERS = str.maketrans(",;|", "   ", "'\"")
EXACT = 2**53  # floats hold every whole number below this


def folded(texts: Iterable[str]) -> np.ndarray:
    """Normalise texts, so that they are equal whatever their case or their encoding of accents."""
    return np.array([unicodedata.normalize("NFKC", text).casefold() for text in texts], object)


def plain(name: str) -> str:
    """Normalise a header, so that ` ~From`, `from:string` and `FROM` all become `from`."""
    typed = r":(string|int|long|float|double|bool|boolean)(\[\])?$|(?<=id)\(\w+\)$"
    return re.sub(r"[\s_-]+", "_", re.sub(typed, "", name.strip().casefold()).strip("~#:_ "))


def whole(text: str) -> str:
    """Turn `7.0` into `7`, and `1e+05` into `100000`. `007` stays, as does an inexact float."""
    if UNPADDED.fullmatch(text) and (number := float(text)).is_integer() and abs(number) < EXACT:
        return str(int(number))
    return text


def listing(names: Iterable[str], most: int = 12) -> str:
    """Quote the first `most` names for a message, and say how many more there are."""
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(repr(name[:60]) for name in every[:most]) + more


@dataclass(frozen=True, eq=False)
class Column:
    """A column of a table. Each distinct text is kept once, so a long one is examined quickly."""

    name: str
    codes: np.ndarray  # (rows,) positions in values, or BLANK
    values: np.ndarray  # the distinct texts, without the spaces around them
    semicolons: bool = False  # its file's separator, which tells what a comma in a number means
    matrix: Any = None  # (rows, width), dense or sparse, where a typed source holds vectors
    decimal: str = ""  # "." or ",", where other columns or a fit have shown the decimal sign
    with_negatives: "Column | None" = None  # as it was, if an array's negative codes are now blank

    @classmethod
    def of(cls, name: str, cells: Any, *, semicolons: bool = False) -> "Column":
        """Make a column from cells of any type. They become text, without the spaces around it."""
        codes, distinct = pd.factorize(cells)
        raw = distinct.tolist()
        texts = [str(value).strip() for value in raw]
        values = np.array(texts, dtype=object)
        if texts != raw or "" in texts:
            merged, values = pd.factorize(np.where(values == "", np.array(None), values))
            codes = np.append(merged, BLANK)[codes]
        return cls(name, codes.astype(np.int32), values, semicolons)

    @classmethod
    def of_matrix(cls, name: str, matrix: Any) -> "Column":
        """Make a column whose cells are the rows of a (rows, width) matrix."""
        shown = np.array([f"[{matrix.shape[1]:,} numbers]"], object)
        return cls(name, np.zeros(matrix.shape[0], np.int32), shown, matrix=matrix)

    def take(self, rows: np.ndarray) -> "Column":
        """Return a column of these rows. BLANK in place of a row gives a blank cell."""
        codes = np.append(self.codes, np.int32(BLANK))[rows]
        used = np.bincount(codes + 1, minlength=len(self.values) + 1)[1:] > 0
        renumbered = np.append(used.cumsum() - 1, BLANK).astype(np.int32)
        matrix = None if self.matrix is None else self.matrix[rows]
        if isinstance(matrix, np.ndarray) and (rows == BLANK).any():
            matrix = np.where((rows == BLANK)[:, None], np.nan, matrix)
        taken = replace(self, codes=renumbered[codes], values=self.values[used], matrix=matrix)
        return replace(taken, with_negatives=self.with_negatives and self.with_negatives.take(rows))

    def renamed(self, values: Iterable[str]) -> "Column":
        """Replace each distinct value by a new text, and merge those that are then equal."""
        new = Column.of(self.name, np.array(list(values), object), semicolons=self.semicolons)
        return replace(new, decimal=self.decimal).take(self.codes)

    @property
    def nbytes(self) -> int:
        """About how much memory the column takes."""
        return self.codes.nbytes + 64 * len(self.values) + getattr(self.matrix, "nbytes", 0)

    @cached_property
    def counts(self) -> np.ndarray:
        """(values,) how many rows hold each distinct value."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def filled(self) -> int:
        """The number of rows that are not blank."""
        return int(self.counts.sum())

    @cached_property
    def index(self) -> pd.Index:
        """The distinct values as a pandas index, for looking them up."""
        return pd.Index(self.values, dtype=object)

    @cached_property
    def by_value(self) -> pd.Index:
        """Like `index`, but with `7.0` written as `7`, unless the column has fractions."""
        return self.index if self.has_fractions else pd.Index(map(whole, self.values), dtype=object)

    def find(self, other: "Column") -> np.ndarray:
        """Where each of the other's values is among these, or −1: by spelling, else by value."""
        found = self.index.get_indexer(other.index)
        if (lost := found < 0).any() and self.by_value.is_unique:
            found[lost] = self.by_value.get_indexer(other.by_value[lost])
        return found

    def spread(self, by_value: Any, blank: Any) -> np.ndarray:
        """Expand one entry per distinct value to one per row, with `blank` for the blank rows."""
        return np.append(by_value, blank)[self.codes]

    def texts(self) -> np.ndarray:
        """Return the text of each row, which is empty for a blank."""
        return self.spread(self.values, "")

    @property
    def has_fractions(self) -> bool:
        """Whether the first 50 values are all numbers, and some are not whole."""
        return all(map(NUMBER.fullmatch, self.values[:50])) and any(
            FRACTION.fullmatch(whole(text)) for text in self.values[:50]
        )

    @cached_property
    def _readings(self) -> list[np.ndarray]:
        """The values as numbers, NaN for other text. Two where a comma can mean either thing."""
        joined = "".join(self.values)
        texts = (
            self.values if joined.isascii() else [THOUSANDS_SPACE.sub("", t) for t in self.values]
        )
        if self.decimal != "," and "," not in joined:
            return [_floats(texts)]
        grouped = _floats([t.replace(",", "") if THOUSANDS.fullmatch(t) else t for t in texts])
        decimal = _floats([_with_decimal_point(text) for text in texts])
        decimal = np.where(np.isinf(grouped), grouped, decimal)
        more_as_decimal = np.isnan(grouped).sum() - np.isnan(decimal).sum()
        if more_as_decimal:
            return [decimal if more_as_decimal > 0 else grouped]
        sign = self.decimal or ("," if self.semicolons else "")
        return {".": [grouped], ",": [decimal], "": [grouped, decimal]}[sign]

    @property
    def numbers(self) -> np.ndarray:
        """(values,) each distinct value as a number, or NaN where it is none."""
        return self._readings[0]

    @cached_property
    def words(self) -> np.ndarray:
        """(values,) whether a value is neither a number nor a mark for a missing one."""
        found = np.isnan(self.numbers)
        found[found] = [text.casefold() not in NO_NUMBER for text in self.values[found]]
        return found

    @property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. A few typing errors do not make it a column of names."""
        numbers = self.counts[~np.isnan(self.numbers)].sum()
        return bool(numbers > 4 * self.counts[self.words].sum())

    @cached_property
    def lists(self) -> list[np.ndarray]:
        """The numbers in each value, if every value is a list of them or a mark for none."""
        if self.matrix is not None or self.is_numeric:
            return []
        found = []
        for text in self.values:
            if (numbers := _parse_list(text)) is None:
                return []
            found.append(numbers)
        return found

    @cached_property
    def width(self) -> int:
        """The length of the vector in each cell, or 0 for any other column."""
        lengths = set(map(len, self.lists)) - {0} if self.matrix is None else {self.matrix.shape[1]}
        return lengths.pop() if len(lengths) == 1 else 0

    def vectors(self) -> Any:
        """Return the cells as a (rows, width) matrix, with NaN for a blank."""
        if self.matrix is not None:
            return self.matrix
        blank = np.full(self.width, np.nan)
        return np.stack([*(one if len(one) else blank for one in self.lists), blank])[self.codes]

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


def with_decimal_sign(columns: list[Column]) -> list[Column]:
    """Give all the columns of a file the decimal sign that its unambiguous numbers show."""
    signs = set()
    for column in columns:
        first = [text for text in column.values[:20] if NUMBER.fullmatch(text)]
        if len(first) > 10:
            signs |= {found[1] for found in map(PLAIN_FRACTION.fullmatch, first) if found}
    if len(signs) != 1:
        return columns
    return [replace(column, decimal=min(signs)) for column in columns]


def _parse_list(text: str) -> np.ndarray | None:
    if text.casefold() in NO_NUMBER:
        return np.empty(0)
    if inner := LIST.fullmatch(text):
        text = re.sub(r"\b(null|None|NA)\b", "nan", re.sub(r"np\.\w+\((.*?)\)", r"\1", inner[1]))
    elif NO_VECTOR.fullmatch(text):
        return None
    try:
        numbers = np.array(text.translate(JOINERS).split(), np.float64)
    except ValueError:
        return None
    return numbers if inner or len(numbers) > 1 else None


def _with_decimal_point(text: str) -> str:
    """Turn `1.234,5` into `1234.5`, and any text that is no such number into a blank."""
    return text.replace(".", "").replace(",", ".") if DECIMAL_COMMA.fullmatch(text) else ""


def _floats(texts: Any) -> np.ndarray:
    """Convert with Python's `float`, which unlike pandas keeps every digit that was written."""
    return np.fromiter(map(_float, texts), np.float64, len(texts))


def _float(text: str) -> float:
    try:
        return math.nan if "_" in text else float(text if text.isascii() else text.translate(SIGNS))
    except ValueError:
        return -float(owed[1] or owed[2]) if (owed := LEDGER.fullmatch(text)) else math.nan
