"""Tables as LaTeX that needs only the booktabs and graphicx packages."""

import pandas as pd

# pandas escapes neither a caption, nor < and >, nor the symbols that pdfLaTeX cannot read.
ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # at a row's start, \\ would read these
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": "$<$",
        ">": "$>$",
        "−": "$-$",
        "▼": r"$\downarrow$",
        "α": r"$\alpha$",
        "τ": r"$\tau$",
        "λ": r"$\lambda$",
        "κ": r"$\kappa$",
        "\n": " ",
    }
)


def to_latex(cells: pd.DataFrame, caption: str) -> str:
    """Return a table of text as LaTeX, scaled to the width of the line."""
    escaped = cells.map(_escape).rename(columns=_escape)
    return (
        f"\\begin{{table}}\n\\caption{{{_escape(caption)}}}\n\\resizebox{{\\linewidth}}{{!}}{{%\n"
        f"{escaped.to_latex(index=False, escape=False)}}}\n\\end{{table}}\n"
    )


def _escape(text: str) -> str:
    return text.translate(ESCAPES)
