"""Where a table starts, and whether its first row names its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import digits

from rcp_core.data.columns import NO_NUMBER, NUMBER, plain

Row = Sequence[str]

ENDPOINT_NAMES = frozenset(
    {"source", "target", "from", "to", "src", "dst", "start", "end", "head", "tail", "u", "v"}
    | {"node1", "node2", "node_1", "node_2", "id1", "id2", "id_1", "id_2", "start_id", "end_id"}
    | {"source_id", "target_id", "from_id", "to_id", "destination"}
)
ID_NAMES = frozenset({"id", "node", "node_id", "nodeid", "index", "unnamed:_0", "uuid"})
TRUTH_NAMES = frozenset({"true_class", "true_label", "y_true", "truth", "ground_truth", "actual"})
CLASS_NAMES = TRUTH_NAMES | {"class", "label", "labels", "target", "y"}
USUAL_NAMES = {name for name in ENDPOINT_NAMES | ID_NAMES | CLASS_NAMES if len(name) > 1}
TITLE_ROWS = 10
SIDE = 25  # of a wide table, this many columns at each end are examined


@dataclass(frozen=True)
class Start:
    """The row at which a table starts, its number of columns, and whether it has a header."""

    row: int
    width: int
    headed: bool | None  # None where the first rows cannot tell
    short: bool = False  # the header leaves out the first column, as R does for its row names


def words_of(name: str) -> list[str]:
    """Split a name into words: `isTrain`, `is.train` and `IS_TRAIN` all give `is` and `train`."""
    return re.split(r"[_.]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def is_one_of_a_series(text: str, others: Iterable[str]) -> bool:
    """Whether it is a name such as `node2` beside `node3` and `node4`, and so an id."""
    stem = text.rstrip(digits)
    return stem != text and len({one for one in others if one.rstrip(digits) == stem} - {text}) > 1


def usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """Return the commonest number of cells, and how many rows have it. The wider wins a tie."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def find_start(rows: Sequence[Row]) -> Start:
    """Find the table among a file's first rows, which may include a title, comments and blanks."""
    width, _ = usual_width(rows)
    used = {at for row in rows if len(row) == width for at, cell in enumerate(row) if cell}
    whole = [
        at
        for at, row in enumerate(rows)
        if len(row) > max(used, default=0)
        and max(len(used) / 2, 1) < sum(map(bool, row))
        and (len(row) == width or not _is_remark(row, width))
    ] or [at for at, row in enumerate(rows) if any(row)]
    if not whole:
        return Start(0, width, False)
    body = [rows[at] for at in whole]
    signs = {
        at: _header_signs(rows[at], body[n + 1 :], first=n == 0)
        for n, at in enumerate(whole[:TITLE_ROWS])
    }
    if signs[whole[0]]:  # beneath a header, a row with a number is data, whatever its id is called
        signs |= {at: 0 for at in list(signs)[1:] if any(map(NUMBER.fullmatch, rows[at]))}
    best = max(signs, key=lambda at: (signs[at], at))  # a title stands above the header
    if signs[best]:
        return Start(best, max(width, len(rows[best])), True)
    first = whole[0]
    if first and _lacks_first_name(rows[first - 1], body):
        return Start(first - 1, width, True, short=True)
    if not any(NUMBER.fullmatch(cell) or not cell for cell in rows[first][: len(used)]):
        return Start(first, width, None)
    while first and len(rows[first - 1]) == width and _alike(rows[first - 1][0], rows[first][0]):
        first -= 1  # rows with many blank cells are data too
    return Start(first, width, False)


def _lacks_first_name(row: Row, below: Sequence[Row]) -> bool:
    if len(row) != len(below[0]) - 1 or not all(row) or _is_remark(row, len(row)):
        return False
    last = [other[-1] for other in below]
    no_title = len(row) > 1 or last.count(last[0]) > 1 or bool(NUMBER.fullmatch(last[0]))
    counts = all(map(str.isdecimal, row))  # an edge list may start with its size
    return no_title and not counts and len({other[0] for other in below}) == len(below)


def _is_remark(row: Row, width: int) -> bool:
    return row[0].startswith(("#", "%")) or sum(map(bool, row)) > width + 1


def _alike(first: str, second: str) -> bool:
    return bool(NUMBER.fullmatch(first)) == bool(NUMBER.fullmatch(second))


def _header_signs(row: Row, below: Sequence[Row], first: bool) -> int:
    """Count the signs that a row is a header: words above numbers, and usual names of columns.

    A word that recurs beneath is a value. Only in the first row can clear signs outweigh that.
    """
    signs = recurring = 0
    for at in [*range(len(row))[:SIDE], *range(len(row))[SIDE:][-SIDE:]]:
        cell, under = row[at], [other[at] for other in below if at < len(other) and other[at]]
        if not cell:  # pandas and R leave their index unnamed
            signs += at == 0 and len(set(under)) == len(below) > 0
        elif not NUMBER.fullmatch(cell) and cell.casefold() not in {*NO_NUMBER, "inf", "-inf"}:
            if cell in under[:TITLE_ROWS] or under.count(cell) > 1:
                recurring += 1
                continue
            numbers = sum(bool(NUMBER.fullmatch(text)) for text in under)
            signs += (numbers > 0.6 * len(under)) + (first and numbers == len(under) > TITLE_ROWS)
            signs += 2 * (plain(cell) in USUAL_NAMES and not is_one_of_a_series(cell, under))
    return 0 if recurring and not (first and signs > recurring) else signs
