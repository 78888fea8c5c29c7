"""The lessons' Markdown as HTML. Formulas become MathML, which a browser draws by itself."""

from collections.abc import Mapping
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _formula(latex: str, options: Mapping[str, Any]) -> str:
    return convert(latex, display="block" if options["display_mode"] else "inline")


_MARKDOWN = MarkdownIt(options_update={"html": False}).use(dollarmath_plugin, renderer=_formula)


def prose(words: str) -> Markup:
    """Render Markdown with formulas as HTML."""
    return Markup(_MARKDOWN.render(words))
