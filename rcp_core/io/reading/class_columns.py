"""Which columns of a user's own model's output belong to which class."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from rcp_core.data.columns import NUMBER, Column, listing, whole
from rcp_core.data.spelling import positions
from rcp_core.io.reading.linking import looks_like_id
from rcp_core.io.reading.shares import as_shares, count_bad_sums
from rcp_core.io.reading.tables import Table

POSITIVE, NEGATIVE = ("1", "true", "yes"), ("0", "false", "no")
SEPARATORS = str.maketrans(" -.", "___")
Affix = tuple[str, str]  # what stands before and after the class in each header
# The number in `p0` or `class_1` is a class. That in `score_fold0` is not.
NUMBERED = re.compile(
    r"(?:^|(?<![a-z])(?:p|pr|prob[a-z]*|class|label|score|logit|pred[a-z]*|y|is)[ _.(\[=:]*)"
    r"(-?\d+(?:\.0)?)(?:[)\]]?$|_[a-z]+$)"
)


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(SEPARATORS)


def _spellings(label: str) -> list[str]:
    """List the ways in which a header may spell a label: 1 may also be 1.0, true or yes."""
    number = whole(label).lower()
    alike = next((group for group in (POSITIVE, NEGATIVE) if number in group), ())
    return [_key(text) for text in (label, number, f"{number}.0", *alike)]


def columns_by_affix(columns: Sequence[str], classes: Sequence[str]) -> dict[Affix, dict[str, str]]:
    """Return the affixes under which the most classes have a column, with each class's column.

    In `prob_oak` and `prob_pine`, the affix is `("prob_", "")`. The shortest affix comes first.
    """
    named, spelled = {_key(name): name for name in columns}, {c: _spellings(c) for c in classes}
    affixes = {("", "")} | {
        (key[:at], key[at + len(text) :])
        for label in classes[:3]
        for text in spelled[label]
        for key in named
        if text in key
        for at in (key.find(text), key.rfind(text))
    }
    found = {}
    for before, after in sorted(affixes, key=lambda affix: (len("".join(affix)), affix)):
        own = {
            label: label
            if label in columns and not before + after
            else named[before + text + after]
            for label in classes
            for text in reversed(spelled[label])
            if before + text + after in named
        }
        inside_word = (before[-1:] + after[:1]).strip("_()[]:=").isalpha()
        if len(own) > 1 or not inside_word or all(label.isdecimal() for label in own):
            found[before, after] = own
    most = max(map(len, found.values()))
    return {affix: own for affix, own in found.items() if len(own) == most}


def _column_by_class(columns: Sequence[str], classes: Sequence[str]) -> dict[str, str]:
    """Return each class's column under the shortest of the affixes that fit best."""
    return next(iter(columns_by_affix(columns, classes).values()))


def names_columns(table: Table, column: Column) -> bool:
    """Whether each of the column's values has a column of the table named after it."""
    return len(_column_by_class(list(table.columns), column.values.tolist())) == len(column.values)


def classes_with_columns(table: Table, labels: Column, stated: Sequence[str]) -> tuple[str, ...]:
    """Return the `stated` classes, or else the labels that have a column. One alone is ignored."""
    own = stated or _column_by_class(list(table.columns), labels.values.tolist())
    return tuple(own) if len(own) > 1 else ()


def class_named_by(name: str, classes: Sequence[str]) -> str | None:
    """Return the class that the header of a single column of probabilities names, if any."""
    if name == "0":  # an array's only column
        return None
    if (found := NUMBERED.search(name.lower())) and (at := positions([found[1]], classes)[0]) >= 0:
        return classes[at]
    if all(NUMBER.fullmatch(one) or one.lower() in (*POSITIVE, *NEGATIVE) for one in classes):
        name = re.sub(r"\d", "", name)
    own = list(_column_by_class([name], classes))
    return own[0] if len(own) == 1 else None


def class_of_header(name: str, affix: Affix) -> str:
    """Return the header without its affix, to name a class that no row has as its label."""
    return (_stem(name, affix) if _key(name).startswith(affix[0]) else "") or name


def find(
    table: Table, classes: Sequence[str], taken: Collection[str | None], logits: bool, count: int
) -> tuple[list[str], str | None]:
    """Return the columns that hold the model's output, and a question if only the user can tell.

    A class may have no label, so its column is found by its header's form or by the rows' sums.
    `count` is the number of columns if the user has named their classes, and else 0.
    """
    free = [name for name in table.columns if name not in taken]
    shares = {name: as_shares(table.columns[name]) for name in free}
    numeric = [name for name, one in shares.items() if one.is_numeric and not looks_like_id(one)]
    measured = [name for name in numeric if shares[name].has_fractions]
    for columns in (numeric, measured):
        if len(columns) == count > 1:
            return columns, None
    found = columns_by_affix(free, classes)
    named = [[name for name in free if name in own.values()] for own in found.values()]
    if len(named[0]) < 2:
        if len(classes) != 2 and count != 1:
            return numeric, None
        return _lone_column(table, measured or named[0] or numeric, classes, logits)
    counted = all(whole(label).isdecimal() for label in classes)
    families = [
        [n for n in free if n in own or (n in numeric and _is_alike(n, affix, counted))]
        for affix, own in zip(found, named, strict=True)
    ]
    if not logits:
        everything = [name for name in free if name in named[0] or name in numeric]
        return min(
            everything, *families, *named, key=lambda names: count_bad_sums(table, names)
        ), None
    family = max(families, key=lambda names: count_bad_sums(table, names))  # not the probabilities
    has_form = counted or ("", "") not in found
    if has_form or not (unsure := [name for name in measured if name not in family]):
        return family, None
    return family + unsure, (
        f"Which columns of {table.name} hold the logits? The labels name {listing(family)}, "
        f"but not {listing(unsure)}."
    )


def _lone_column(
    table: Table, names: list[str], classes: Sequence[str], logits: bool
) -> tuple[list[str], str | None]:
    """Find the one column that is enough for two classes, by its range or by its name."""
    if not logits:
        numbers = {name: as_shares(table.columns[name]).numbers for name in names}
        names = [name for name, one in numbers.items() if not (abs(one - 0.5) > 0.5).any()] or names
    if len(names) > 1 and not logits and not count_bad_sums(table, names):
        return names, None  # a column for each class, under other names
    names = [name for name in names if class_named_by(name, classes)] or names
    if len(names) < 2:
        return names, None
    doubt = f"Which column of {table.name} holds the model's output? It could be {listing(names)}."
    return names, doubt


def _is_alike(name: str, affix: Affix, counted: bool) -> bool:
    fits = _key(name).startswith(affix[0]) and _key(name).endswith(affix[1])
    return fits and (_stem(name, affix).isdecimal() if counted else any(affix))


def _stem(name: str, affix: Affix) -> str:
    name = unicodedata.normalize("NFC", name)
    return name[len(affix[0]) : len(name) - len(affix[1])]
