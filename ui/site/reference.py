"""The Python interface as Markdown, from the docstrings."""

import inspect
import re
import textwrap
from typing import Any

import rcp_core
from rcp_core import Calibration, Graph, Predictor, Settings
from rcp_core.base.options import options_of

METHODS_OF: dict[Any, tuple[Any, ...]] = {
    Calibration: (Calibration.p_values,),
    Graph: (Graph.from_edges, Graph.from_pyg, Graph.from_networkx),
    Predictor: (Predictor.predict, Predictor.save),
    Settings: (Settings.preset,),
}


def public() -> list[Any]:
    """Every public name, and after a class its public methods."""
    owners = (getattr(rcp_core, name) for name in sorted(rcp_core.__all__, key=str.casefold))
    return [one for owner in owners for one in (owner, *METHODS_OF.get(owner, ()))]


def reference() -> str:
    """Return the whole API reference as Markdown."""
    return "\n\n".join(["Import each name from `rcp_core`.", *map(_entry, public())])


def _entry(one: Any) -> str:
    summary, *rest = re.split(r"^(Args|Returns|Example):\n", inspect.getdoc(one) or "", flags=re.M)
    sections = dict(zip(rest[::2], map(textwrap.dedent, rest[1::2]), strict=True))
    parts = [f"## {one.__qualname__}"]
    if inspect.isroutine(one):
        parts.append(f"`{one.__name__}{_arguments(one)}`")
    parts += [summary, re.sub(r"^(\S+): ", r"- `\1`: ", sections.get("Args", ""), flags=re.M)]
    if one is Settings:
        parts += [
            f"- `{field}={option.default!r}`: {option.help} ({option.expected()})"
            for field, option in options_of(Settings).items()
        ]
    if "Returns" in sections:
        parts.append(f"**Returns:** {sections['Returns']}")
    return "\n\n".join([*parts, f"```python\n{sections['Example'].strip()}\n```"])


def _arguments(function: Any) -> str:
    """Spell a signature without its types, which the descriptions give in words."""
    plain = [
        one.replace(annotation=one.empty, default=... if callable(one.default) else one.default)
        if one.default is not one.empty
        else one.replace(annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return str(inspect.Signature(plain)).replace("Ellipsis", "…")
