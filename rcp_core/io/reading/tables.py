"""The table that every format is read into, and the readers of CSV, TSV, Excel and Parquet."""

import csv
import io
import itertools
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.data.columns import BLANK, Column, listing, plain, whole, with_decimal_sign
from rcp_core.io.reading.files import File, parsing
from rcp_core.io.reading.header import Start, find_start, usual_width

SEPARATORS = "\t;|, "  # the earlier wins a tie: a comma may be a decimal sign
SAMPLE_ROWS = 100
ROWS_AT_ONCE = 10_000  # their Python strings fit the processor's cache until they are packed
CSV_LIMIT = threading.Lock()  # the longest cell that `csv` takes is a setting of the whole process


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length, with the name and row numbers that messages refer to."""

    name: str
    columns: dict[str, Column]
    rows: np.ndarray  # each row's number in the file, as a spreadsheet shows it
    headed: bool | None = True  # None: it is taken to be, for want of a sign either way
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, columns: Sequence[Column]) -> "Table":
        """Make a table of these columns, giving a distinct name to any blank or repeated one."""
        if not columns or not len(columns[0].codes):
            raise RcpError(f"{name} has no rows.")
        names = _distinct([column.name.strip() for column in columns])
        named = {one: replace(column, name=one) for one, column in zip(names, columns, strict=True)}
        return cls(name, named, np.arange(1, len(columns[0].codes) + 1))

    def adding(self, *columns: Column) -> "Table":
        """Return a copy that also has these columns."""
        return replace(self, columns=self.columns | {column.name: column for column in columns})

    def take(self, rows: np.ndarray) -> "Table":
        """Return a copy with only the rows at these positions."""
        taken = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=taken, rows=self.rows[rows])

    def find(self, wanted: str) -> str:
        """Return the exact name of a column, whatever case and padding it was typed in."""
        alike = [name for name in self.columns if plain(name) == plain(wanted)]
        if wanted in self.columns or len(alike) == 1:
            return wanted if wanted in self.columns else alike[0]
        numbered = " It has no header, so they are numbered." if self.headed is False else ""
        raise RcpError(
            f"{self.name} has no column {wanted!r}. It has {listing(self.columns, 30)}.{numbered}"
        )

    def blank(self) -> Column:
        """Return a column of the table's length with nothing in it."""
        return Column("", np.full(len(self.rows), BLANK, np.int32), np.empty(0, object))

    def at(self, row: int, column: str | None = None) -> str:
        """Say where a row or a cell is, for a message."""
        return f"{self.name}, row {self.rows[row]}" + (f", column {column!r}" if column else "")

    def preview(self, rows: int, most: int) -> pd.DataFrame:
        """Return the first rows as text. Of more than `most` columns, the middle ones are cut."""
        names = list(self.columns)
        shown = names if len(names) <= most else names[: most - 3] + names[-3:]
        first = np.arange(min(rows, len(self.rows)))
        return pd.DataFrame({name: self.columns[name].take(first).texts() for name in shown})


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's cells, before it is settled whether the first row names the columns."""

    name: str
    columns: list[Column]
    start: Start

    def table(self, rows_are: str, headed: bool | None = None) -> Table:
        """Return the cells as a table, without empty rows and columns.

        `rows_are` is "nodes" or "edges". `headed` says whether there is a header, and counts only
        if the file leaves that open.
        """
        start, columns = self.start, self.columns[: self.start.width]
        numbers = start.row + 1 + np.arange(len(columns[0].codes) if columns else 0)
        notes = [f"Rows skipped at the top of {self.name}: {start.row}"] if start.row else []
        if extras := [one for one in self.columns[start.width :] if one.filled]:
            if rows_are != "edges" or (len(extras) > 1 and extras[0].filled > len(numbers) / 10):
                advice = " An adjacency list is not read: give each edge a row."
                raise RcpError(
                    f"{self.name}, row {numbers[(extras[0].codes != BLANK).argmax()]} has more "
                    "cells than the others. Put quotes around a value that holds the separator."
                    + (advice if rows_are == "edges" else "")
                )
            notes.append(f"Further cells in some rows of {self.name} ignored")
        if not any(column.filled for column in columns):
            raise RcpError(f"{self.name} is empty.")
        first_row = [one.take(np.zeros(1, int)).texts()[0] for one in columns]
        names = ["", *first_row] if start.short else first_row
        used = [(name, one) for name, one in zip(names, columns, strict=False) if one.filled]
        headed = headed if start.headed is None else start.headed
        if headed is None and any(one.counts[one.codes[0]] > 1 for _, one in used):
            headed = False  # a name would not recur among its own values
        kept = np.logical_or.reduce([column.codes != BLANK for column in columns])
        kept[0] &= headed is False
        kept &= ~columns[0].spread(columns[0].values == "```", False)  # pasted from Markdown
        if not kept.any():
            raise RcpError(f"{self.name} has a header, and no row beneath it.")
        if headed is False:
            used = [(str(number), one) for number, (_, one) in enumerate(used, 1)]
            notes.append(f"{self.name} has no header, so its columns are numbered from 1")
        rows = np.flatnonzero(kept)
        table = Table.of(self.name, [replace(one.take(rows), name=name) for name, one in used])
        return replace(table, rows=numbers[rows], headed=headed, notes=tuple(notes))


def typed_column(file: File, name: str, cells: Any) -> Column:
    """Make a column from cells that have types. Lists of numbers of one length become vectors."""
    cells = pd.Series(cells)
    if cells.dtype != object:
        column = Column.of(name, cells)
        counts = cells.dtype.kind == "f" and (column.numbers % 1 == 0).all()  # beside a null
        return column.renamed(map(whole, column.values)) if counts else column
    lists = cells[[isinstance(cell, list | np.ndarray) and len(cell) > 0 for cell in cells]]
    if len(lists) and len(lengths := set(map(len, lists))) == 1:
        file.check("numbers", len(cells) * (width := lengths.pop()))
        numbers = pd.Series(np.concatenate([np.array(one, ndmin=1).ravel() for one in lists]))
        numbers = numbers.infer_objects().fillna(np.nan).infer_objects().to_numpy()
        if numbers.dtype.kind in "biuf" and numbers.size == len(lists) * width:
            matrix = np.full((len(cells), width), np.nan)
            matrix[lists.index] = numbers.reshape(-1, width)
            return Column.of_matrix(name, matrix)
    return Column.of(name, cells.map(_spelled, na_action="ignore"))


def _spelled(cell: Any) -> str:
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def of_records(file: File, records: Sequence[Mapping[str, Any]], rows_are: str) -> Table:
    """Make a table with a row for each record, and a column for each key that any record has."""
    keys = dict.fromkeys(key for record in records for key in record)
    file.check(rows_are, len(records))
    file.check("cells", len(records) * len(keys))
    cells = {key: pd.Series([one.get(key) for one in records], dtype=object) for key in keys}
    return Table.of(file.name, [typed_column(file, key, one) for key, one in cells.items()])


def read_parquet(file: File, rows_are: str) -> Table:
    """Read a Parquet file, after checking its declared size against the limits."""
    from pyarrow import parquet

    with parsing(file.name, "Parquet"):
        about = parquet.read_metadata(file.open())
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        parts = [group.column(at) for group in groups for at in range(about.num_columns)]
        file.check(rows_are, about.num_rows)
        file.check("columns", about.num_columns)
        file.check("cells", sum(part.num_values for part in parts))
        file.check("unpacked", sum(group.total_byte_size for group in groups))
        # As dictionaries, a long text that every row repeats is unpacked once.
        frame = pd.read_parquet(
            file.open(), read_dictionary=about.schema.names, dtype_backend="numpy_nullable"
        )
        if frame.index.name or not isinstance(frame.index, pd.RangeIndex):
            frame = frame.reset_index(allow_duplicates=True)
        return of_frame(file, frame)


def of_frame(file: File, frame: pd.DataFrame) -> Table:
    """Make a table of the columns of a frame whose index counts its rows."""
    return Table.of(file.name, [typed_column(file, str(k), v) for k, v in frame.items()])


def read_sheets(file: File) -> dict[str, Grid]:
    """Read a workbook's sheets that are visible and not empty, by their titles."""
    with parsing(file.name, "Excel"):
        file.check_archive("markup")
        with pd.ExcelFile(file.open(), engine="openpyxl") as book:
            shown = [one for one in book.book.worksheets if one.sheet_state == "visible"]
            file.check("cells", sum((one.max_row or 0) * (one.max_column or 0) for one in shown))
            titles = [one.title for one in shown]
            sheets = pd.read_excel(book, titles, header=None, dtype=str, na_filter=False)
    sheets = {title: cells.fillna("") for title, cells in sheets.items() if not cells.empty}
    if not sheets:
        raise RcpError(f"{file.name} is empty.")
    grids = {}
    for title, cells in sheets.items():
        start = find_start(cells.head(SAMPLE_ROWS).map(str.strip).to_numpy().tolist())
        columns = [Column.of("", column[start.row :]) for _, column in cells.items()]
        name = f"{file.name} (sheet {title!r})" if len(sheets) > 1 else file.name
        grids[title] = Grid(name, columns, start)
    return grids


def read_text(file: File, rows_are: str) -> Grid:
    """Read a CSV-like file, finding its separator and the row at which the table starts."""
    with parsing(file.name, "a table", file.encoding):
        lines = list(itertools.islice(file.text(), SAMPLE_ROWS))
        if "\0" in "".join(lines):
            raise UnicodeError
        if "".join(lines).lstrip().lower().startswith(("<?xml", "<!doc", "<html")):
            raise RcpError(f"{file.name} is a web page or XML, not a table. Save it as CSV.")
        samples = {separator: _cells(lines, separator) for separator in SEPARATORS}
        separator = max(samples, key=lambda one: _regularity(samples[one], one))
        if not _regularity(samples[separator], separator):
            raise RcpError(
                f"{file.name} has one column only. Separate columns by commas, semicolons or tabs."
            )
        start = find_start(samples[separator])
        width = max(start.width, *map(len, samples[separator][start.row :]))
        data = file.text().read().removeprefix("\ufeff").encode() if file.encoding else file.data
        last_line = data[max(map(data.rfind, (b"\n", b"\r"))) + 1 :].decode("utf-8-sig")
        count = max(map(data.count, (b"\n", b"\r"))) + bool(last_line) - start.row
        file.check(rows_are, count - (start.headed is not False))
        file.check("cells", count * width)
        file.check("columns", width)
        last = [] if '"' in last_line else _cells([last_line], separator)
        if last_line.strip() and last and len(last[0]) < start.width:
            raise RcpError(f"{file.name} seems cut off: its last row has too few cells.")
        parts = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            usecols=range(width) if rows_are == "edges" else None,  # so a late row may be longer
            skiprows=start.row,
            dtype=str,
            chunksize=ROWS_AT_ONCE,
            na_filter=False,
            skip_blank_lines=False,  # so that messages can give a row's number
            skipinitialspace=True,
            encoding="utf-8-sig",
        )
        chunks, columns = [], []
        for done, part in zip(itertools.count(0, ROWS_AT_ONCE), parts):
            file.progress(f"reading the {rows_are}: row {done:,} of {count:,}", done / count / 2)
            chunks.append(part)
        cells, chunks = pd.concat(chunks), []
        for at, one in cells.items():
            file.progress(
                f"reading the {rows_are}: column {at + 1} of {width}", (1 + at / width) / 2
            )
            columns.append(Column.of("", one, semicolons=separator == ";"))
    return Grid(file.name, with_decimal_sign(columns), start)


def _cells(lines: Sequence[str], separator: str) -> list[list[str]]:
    lines = [line.strip() for line in lines] if separator == " " else lines
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with CSV_LIMIT:
        limit = csv.field_size_limit(2**31 - 1)  # a cell may hold a long vector
        try:
            return [[cell.strip() for cell in row] for row in rows]
        finally:
            csv.field_size_limit(limit)


def _regularity(rows: list[list[str]], separator: str) -> float:
    """Count the rows that the separator cuts alike. Spaces, also found in titles, count half."""
    width, count = usual_width(rows)
    weight = 0.5 if separator == " " else 1
    return count * weight if width > 1 else 0


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for at, name in enumerate(names):
        seen[f"{name} ({at + 1})" if name in seen else name or f"Unnamed: {at}"] = None
    return list(seen)
