"""The widget that `explore` returns. It runs the app's own scripts, and needs anywidget."""

import json
import re
from typing import Any

import anywidget
import traitlets

from rcp_core.base.errors import RcpError
from rcp_core.base.places import app_folder
from rcp_core.data.graph import Graph
from rcp_core.data.measures import neighbours

WEB = app_folder() / "ui" / "web"
SCRIPTS = ("notebook", "canvas", "camera", "control", "gestures", "painting", "sets", "store")
# A widget is one module, so this makes an address for each script and imports the first.
LOADER = """
const addresses = {};
const addressOf = (name) => (addresses[name] ??= URL.createObjectURL(new Blob(
  [sources[name].replace(/from "\\.\\/(\\w+)\\.js"/g, (_, other) => `from "${addressOf(other)}"`)],
  { type: "text/javascript" },
)));
export default { render: async (given) => (await import(addressOf("notebook"))).render(given) };
"""


def _text(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


class GraphWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """The graph view. `selected` and `alpha` are for the user, and the rest is for the script."""

    _esm = f"const sources = {json.dumps({one: _text(f'{one}.js') for one in SCRIPTS})};{LOADER}"
    _css = re.sub("@import .*", "", "".join(map(_text, ("sets.css", "live.css", "notebook.css"))))
    selected = traitlets.Any(None, allow_none=True)
    alpha = traitlets.Float().tag(sync=True)
    position = traitlets.Int(None, allow_none=True).tag(sync=True)  # of the selected node
    around = traitlets.Dict().tag(sync=True)  # its neighbours, by its position
    about = traitlets.Dict().tag(sync=True)
    outline = traitlets.Bytes().tag(sync=True)
    members = traitlets.Bytes().tag(sync=True)
    frames = traitlets.Bytes().tag(sync=True)

    def __init__(self, graph: Graph, **values: Any):
        self._graph, self._ids = graph, graph.own_ids.tolist()
        super().__init__(**values)
        self.observe(self._follow_position, "position")
        self.observe(self._follow_selected, "selected")

    def _follow_position(self, _: object) -> None:
        if (node := self.position) is not None:
            self.around = {str(node): neighbours(self._graph, node).tolist()}
        self.selected = None if node is None else self._ids[node]

    def _follow_selected(self, change: Any) -> None:
        if self.selected is not None and self.selected not in self._ids:
            self.selected = change["old"]
            raise RcpError(f"selected takes the id of a node, such as {self._ids[0]!r}, or None.")
        self.position = None if self.selected is None else self._ids.index(self.selected)

    def __repr__(self) -> str:
        return f"A view of {self._graph!r}"  # the usual one would spell out every payload
