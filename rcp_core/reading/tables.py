"""CSV, TSV, Excel and Parquet files as columns of text."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rcp_core.columns import BLANK, Column, listing, plain
from rcp_core.errors import RcpError
from rcp_core.reading.files import File, parsing
from rcp_core.reading.header import Start, find_start, usual_width

SEPARATORS = "\t;|, "  # the earlier wins a tie: a comma may be a decimal sign
SAMPLE_ROWS = 100
ROWS_AT_ONCE = 10_000  # their Python strings fit the processor's cache until they are packed
PARQUET, EXCEL = (".parquet", ".pq"), (".xlsx", ".xlsm")
NO_TABLES = (".graphml", ".gml", ".gexf", ".npz", ".npy", ".json", ".html", ".xml", ".xls", ".zip")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: dict[str, Column]
    rows: np.ndarray  # each row's number in the file, as a spreadsheet shows it
    headed: bool | None = True  # None: it is taken to be, for want of a sign either way
    notes: tuple[str, ...] = ()

    def find(self, wanted: str) -> str:
        """A column's name, whatever case and padding it was typed in."""
        alike = [name for name in self.columns if plain(name) == plain(wanted)]
        if wanted in self.columns or len(alike) == 1:
            return wanted if wanted in self.columns else alike[0]
        numbered = " It has no header, so they are numbered." * (self.headed is False)
        raise RcpError(
            f"{self.name} has no column {wanted!r}. It has {listing(self.columns, 30)}.{numbered}"
        )

    def blank(self) -> Column:
        """A column with nothing in it."""
        return Column("", np.full(len(self.rows), BLANK, np.int32), np.empty(0, object))

    def at(self, row: int, column: str | None = None) -> str:
        """Where a cell is, for a message."""
        return f"{self.name}, row {self.rows[row]}" + (f", column {column!r}" if column else "")

    def preview(self, rows: int, most: int) -> pd.DataFrame:
        """Of many columns, the first and the last."""
        names = list(self.columns)
        shown = names if len(names) <= most else names[: most - 3] + names[-3:]
        first = np.arange(min(rows, len(self.rows)))
        return pd.DataFrame({name: self.columns[name].take(first).texts() for name in shown})


def read_table(file: File, rows_are: str, *, headed: bool | None = None) -> Table:
    """`rows_are` names the limit on its rows. `headed` settles what the file leaves open."""
    if file.suffix in NO_TABLES:
        raise RcpError(f"{file.name} must be a table: CSV, TSV, Excel (.xlsx) or Parquet.")
    if file.suffix in PARQUET:
        with parsing(file.name, "Parquet"):
            return of_frame(file.name, _parquet(file, rows_are))
    with parsing(file.name, "Excel" if file.suffix in EXCEL else "a table"):
        columns, start = (_excel if file.suffix in EXCEL else _text)(file, rows_are)
    return _named(file, columns, replace(start, headed=headed) if start.headed is None else start)


def of_frame(name: str, frame: pd.DataFrame) -> Table:
    names = _distinct([str(title).strip() for title in frame.columns])
    columns = {one: Column.of(one, frame.iloc[:, at]) for at, one in enumerate(names)}
    if frame.empty:
        raise RcpError(f"{name} has no rows.")
    return Table(name, columns, np.arange(1, len(frame) + 1))


def _parquet(file: File, rows_are: str) -> pd.DataFrame:
    from pyarrow import parquet

    about = parquet.read_metadata(io.BytesIO(file.data))
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    parts = [group.column(at) for group in groups for at in range(about.num_columns)]
    file.check(rows_are, about.num_rows)
    file.check("cells", sum(part.num_values for part in parts))
    file.check("unpacked", sum(group.total_byte_size for group in groups))
    # As dictionaries, a long text that every row repeats is unpacked once.
    frame = pd.read_parquet(io.BytesIO(file.data), read_dictionary=about.schema.names)
    if frame.index.name or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index()
    nested = frame.select_dtypes("object", exclude="str").columns
    return frame.astype(dict.fromkeys(nested, "string")).convert_dtypes()


def _excel(file: File, rows_are: str) -> tuple[list[Column], Start]:
    """The first sheet."""
    file.check_archive("markup")
    with pd.ExcelFile(io.BytesIO(file.data), engine="openpyxl") as book:
        sheet = book.book.worksheets[0]
        file.check("cells", (sheet.max_row or 0) * (sheet.max_column or 0))
        cells = pd.read_excel(book, header=None, dtype=str, na_filter=False).fillna("")
    start = find_start(cells.head(SAMPLE_ROWS).map(str.strip).to_numpy().tolist())
    file.check(rows_are, len(cells) - start.row - (start.headed is not False))
    return [Column.of("", column[start.row :]) for _, column in cells.items()], start


def _text(file: File, rows_are: str) -> tuple[list[Column], Start]:
    stream = io.TextIOWrapper(io.BytesIO(file.data), encoding="utf-8-sig", newline="")
    lines = list(itertools.islice(stream, SAMPLE_ROWS))
    if "\0" in "".join(lines) or "".join(lines).lstrip().lower().startswith(
        ("<?xml", "<!doc", "<html")
    ):
        raise RcpError(f"{file.name} is not a table in UTF-8 text. Save it as CSV UTF-8.")
    samples = {separator: _cells(lines, separator) for separator in SEPARATORS}
    separator = max(samples, key=lambda one: _regularity(samples[one], one))
    start = find_start(samples[separator])
    if not _regularity(samples[separator], separator):
        raise RcpError(
            f"{file.name} has one column only. Separate columns by commas, semicolons or tabs."
        )
    last_line = file.data[max(map(file.data.rfind, (b"\n", b"\r"))) + 1 :].decode("utf-8-sig")
    count = max(map(file.data.count, (b"\n", b"\r"))) + bool(last_line) - start.row
    file.check(rows_are, count - (start.headed is not False))
    width = max(map(len, samples[separator][start.row :]))
    file.check("cells", count * width)
    if (
        last_line.strip()
        and '"' not in last_line
        and len(_cells([last_line], separator)[0]) < start.width
    ):
        raise RcpError(f"{file.name} seems cut off: its last row has too few cells.")
    parts = pd.read_csv(
        io.BytesIO(file.data),
        sep=r"\s+" if separator == " " else separator,
        names=range(width),
        skiprows=start.row,
        dtype=str,
        chunksize=ROWS_AT_ONCE,
        na_filter=False,
        skip_blank_lines=False,  # so that messages can give a row's number
        skipinitialspace=True,
        encoding="utf-8-sig",
    )
    cells, semicolons = pd.concat(parts), separator == ";"
    return [Column.of("", one, semicolons=semicolons) for _, one in cells.items()], start


def _cells(lines: Sequence[str], separator: str) -> list[list[str]]:
    lines = [line.strip() for line in lines] if separator == " " else lines
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error:  # with the wrong separator, a wide row is one overlong cell
        return []


def _regularity(rows: list[list[str]], separator: str) -> float:
    """How many rows the separator cuts alike. Spaces are in titles too, so they count for less."""
    width, count = usual_width(rows)
    return (width > 1) * count * (0.5 if separator == " " else 1)


def _named(file: File, columns: list[Column], start: Start) -> Table:
    """Take the header off, and leave out empty rows and columns."""
    numbers = start.row + 1 + np.arange(len(columns[0].codes) if columns else 0)
    for extra in columns[start.width :]:
        if extra.filled:
            raise RcpError(
                f"{file.name}, row {numbers[(extra.codes != BLANK).argmax()]} has more cells than "
                "the others. Put quotes around a value that holds the separator."
            )
    columns = [column for column in columns if column.filled]
    if not columns:
        raise RcpError(f"{file.name} is empty.")
    headed = start.headed
    if headed is None and any(one.counts[one.codes[0]] > 1 for one in columns):
        headed = False  # a name would not recur among its own values
    names = [str(number) for number in range(1, len(columns) + 1)]
    kept = np.logical_or.reduce([column.codes != BLANK for column in columns])
    if headed is not False:
        names = [one.values[one.codes[0]] if one.codes[0] != BLANK else "" for one in columns]
        kept[0] = False
    if not kept.any():
        raise RcpError(f"{file.name} has a header, and no row beneath it.")
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise RcpError(f"{file.name} has more than one column called {listing(twice)}.")
    notes = [f"Rows skipped at the top of {file.name}: {start.row}"] * bool(start.row)
    notes += [f"{file.name} has no header, so its columns are numbered from 1"] * (headed is False)
    named = zip(_distinct(names), columns, strict=True)
    taken = {name: replace(column.take(kept), name=name) for name, column in named}
    return Table(file.name, taken, numbers[kept], headed, tuple(notes))


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for at, name in enumerate(names):
        seen[f"{name} ({at + 1})" if name in seen else name or f"Unnamed: {at}"] = None
    return list(seen)
