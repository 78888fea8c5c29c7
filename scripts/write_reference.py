"""Write docs/api.md from the docstrings: python -m scripts.write_reference"""

from pathlib import Path

from ui.site.reference import reference

PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def text() -> str:
    lead = "# The Python interface\n\nThis page is made from the docstrings. "
    return lead + reference().replace("```python", "```pycon") + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
