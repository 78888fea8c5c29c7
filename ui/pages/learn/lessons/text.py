"""The lessons' words, from `assets/lessons`."""

from dataclasses import dataclass
from functools import cache

from ui import ASSETS

FOLDER = ASSETS / "lessons"


@dataclass(frozen=True)
class LessonText:
    """The parts of a lesson's file, as Markdown."""

    title: str
    question: str
    words: str
    formula: str


@cache
def lesson_text(number: int) -> LessonText:
    """Read a lesson's file: `# title`, `## question`, the plain words, and `## Formula`."""
    source = (FOLDER / f"{number}.md").read_text(encoding="utf-8")
    title, body, formula = source.removeprefix("# ").split("\n## ")
    question, _, words = body.partition("\n")
    return LessonText(title.strip(), question, words, formula.removeprefix("Formula"))
