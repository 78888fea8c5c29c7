"""The glossary of the docs, which the lessons list and the pages' tips quote."""

import re
from functools import cache

from ui import ASSETS

ENTRY = re.compile(r"^\*\*(.+?)\.\*\* (.+)$", re.MULTILINE)


@cache
def glossary() -> str:
    """Return the glossary's entries as Markdown."""
    page = (ASSETS.parent / "docs" / "glossary.md").read_text(encoding="utf-8")
    return page[page.index("**") :]


@cache
def meanings() -> dict[str, str]:
    """Return each term's explanation, by the term in lower case."""
    return {term.lower(): meaning for term, meaning in ENTRY.findall(glossary())}


@cache
def terms() -> re.Pattern[str]:
    """Return a pattern that finds any term, also in the plural. Its group is the term."""
    longest_first = sorted(meanings(), key=len, reverse=True)
    return re.compile(
        rf"(?<![\w-])(?<!long )({'|'.join(map(re.escape, longest_first))})s?(?![\w-])", re.I
    )
