"""Tables as CSV, TSV, Excel or Parquet, in which text stays text."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from rcp_core.base.errors import RcpError
from rcp_core.base.progress import Progress, silent
from rcp_core.base.writing import Content, write_whole
from rcp_core.data.matrices import blocks_of
from rcp_core.io.export.formats import format_of

# A spreadsheet would run a cell that starts like this. A plain number such as -1 is harmless.
FORMULA = re.compile(r"^(?=[\t\r]|\s*[=+\-@])(?![+-]?\d+(?:\.\d+)?$)")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
PARQUET_ROWS = 50_000
SHEET_ROWS, CELL_LENGTH = 1_048_575, 32_767  # Excel's limits, less the header


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write the table in the format that the name says, or else as CSV. Changed text warns."""
    write_whole(path, encode_table(path, table))


def encode_table(path: Path, table: pd.DataFrame, progress: Progress = silent) -> Content:
    """Return the content that `write_table` would write. All but Excel come in pieces."""
    ending = format_of(path)
    if ending == ".parquet":
        return _parquet_pieces(table)
    if ending == ".xlsx":
        return _to_xlsx(table)
    if note := guard_note(_texts(table)):
        warnings.warn(f"{path}: {note} A .parquet file keeps the exact text.", stacklevel=2)
    return map(str.encode, _csv_pieces(table, "\t" if ending == ".tsv" else ",", progress))


def to_csv(table: pd.DataFrame, separator: str = ",") -> str:
    """Return the table as CSV, with an apostrophe before any text that looks like a formula."""
    return "".join(_csv_pieces(table, separator, silent))


def _csv_pieces(table: pd.DataFrame, separator: str, progress: Progress) -> Iterator[str]:
    """Yield the CSV in blocks of rows, guarding text that a spreadsheet would run as a formula."""
    names = [FORMULA.sub("'", str(name)) for name in table.columns]
    for rows in blocks_of(*table.shape):
        if rows.start:
            progress(f"writing row {rows.start:,} of {len(table):,}", rows.start / len(table))
        inert = table.iloc[rows].replace(FORMULA, "'", regex=True)
        header = False if rows.start else names
        # Before Python 3.13, a carriage return is quoted only if rows end in one too.
        text = inert.to_csv(index=False, header=header, sep=separator, lineterminator="\r\n")
        yield _ending_in_line_feeds(text)


def _ending_in_line_feeds(text: str) -> str:
    """End each row in a line feed, leaving the line breaks inside cells as they are.

    A quote opens or closes a cell's text, so every second piece lies outside all cells' texts.
    """
    pieces = text.split('"')
    pieces[::2] = [piece.replace("\r\n", "\n") for piece in pieces[::2]]
    return '"'.join(pieces)


def guard_note(texts: Iterable[str], quote: Callable[[str], str] = repr) -> str | None:
    """Return a note on which of these texts `to_csv` changes, or None if it changes none."""
    guarded = [text for text in texts if FORMULA.match(text)]
    if not guarded:
        return None
    others = f" and {len(guarded) - 1:,} more" if guarded[1:] else ""
    return (
        f"An apostrophe goes before {quote(guarded[0][:40])}{others}, which a spreadsheet would "
        "run as a formula, so a join on such text fails."
    )


def to_parquet(table: pd.DataFrame) -> bytes:
    """Return the table as a Parquet file, which keeps every text exactly."""
    return b"".join(_parquet_pieces(table))


def _parquet_pieces(table: pd.DataFrame) -> Iterator[bytes]:
    """Yield the file a group of rows at a time, so that it is never in memory beside the table."""
    import pyarrow
    from pyarrow import parquet

    typed, file = _typed(table), io.BytesIO()
    schema = pyarrow.Schema.from_pandas(typed, preserve_index=False)
    with parquet.ParquetWriter(file, schema) as writer:
        for start in range(0, len(typed), PARQUET_ROWS):
            rows = typed[start : start + PARQUET_ROWS]
            writer.write_table(pyarrow.Table.from_pandas(rows, schema, preserve_index=False))
            yield file.getvalue()
            file.truncate(file.seek(0))
    yield file.getvalue()


def check_sheet(rows: int, texts: Iterable[str]) -> None:
    """Refuse a number of rows, or a text, that an Excel sheet cannot hold."""
    if rows > SHEET_ROWS:
        raise RcpError(f"A sheet holds {SHEET_ROWS:,} rows, not {rows:,}. Write .csv or .parquet.")
    for text in texts:
        if len(text) > CELL_LENGTH or NOT_IN_XML.search(text):
            raise RcpError(f"A sheet cannot hold the text {text[:40]!r}. Write .csv or .parquet.")


def _to_xlsx(table: pd.DataFrame) -> bytes:
    check_sheet(len(table), texts := _texts(table))
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        _typed(table).to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # text that was taken for a formula or an error
                    cell.data_type = "s"
    if not any("\r" in text for text in texts):
        return file.getvalue()
    kept = io.BytesIO()
    with zipfile.ZipFile(file) as written, zipfile.ZipFile(kept, "w") as copy:
        for member in written.infolist():
            content = written.read(member)
            holds_cells = member.filename.startswith(("xl/worksheets/", "xl/sharedStrings"))
            copy.writestr(member, keeping_carriage_returns(content) if holds_cells else content)
    return kept.getvalue()


def keeping_carriage_returns(xml: bytes) -> bytes:
    """Escape carriage returns, which a reader of XML would turn into line feeds, changing an id."""
    return xml.replace(b"\r", b"&#13;")


def _texts(table: pd.DataFrame) -> list[str]:
    """Return each distinct text of the header and the cells."""
    columns = [column for _, column in table.select_dtypes(exclude=["number", "bool"]).items()]
    values = [*table.columns, *(value for column in columns for value in column.unique().tolist())]
    return [value for value in dict.fromkeys(values) if isinstance(value, str)]


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Turn blanks among numbers into missing numbers, since a Parquet column has one type."""
    typed = table.reset_index(drop=True)
    for name, column in typed.items():
        if column.dtype == object and set(map(type, column)) != {str}:
            typed[name] = column.mask(column == "").convert_dtypes()
    return typed
