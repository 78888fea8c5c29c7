"""Small pieces of text: users' names made safe for Markdown or a chart, percentages and counts."""

import html
import re


def literal(text: str) -> str:
    """A Markdown code span, the one place where nothing at all is interpreted."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"


def chart_text(text: str) -> str:
    """Escape text for Plotly, which reads HTML in its labels, and LaTeX between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def percent(share: float) -> str:
    """90% or 97.5%, with no digit that was not asked for."""
    return f"{100 * share:.6g}%"


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 node" or "1,200 classes"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """Return the plural of one of the app's own nouns."""
    if noun.endswith("ty"):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith("s") else "s")
