"""Train the default results that the package ships, and lay out the first screen's graph.

With them, a first chart needs no torch.

python -m scripts.make_shipped
"""

import numpy as np

from rcp_core import Graph, Run, Settings, load_graph
from rcp_core.data.datasets.catalogue import DATASETS
from rcp_core.data.datasets.published import PublishedFile
from rcp_core.data.layout import SHIPPED_LAYOUTS, layout, layout_path
from rcp_core.models.applicable import default_settings
from rcp_core.training.runs import stream_runs
from rcp_core.training.store import SHIPPED, arrays_of, result_path

BUILT_IN = [name for name, one in DATASETS.items() if not isinstance(one.source, PublishedFile)]


def fresh_runs(graph: Graph) -> list[Run]:
    return list(stream_runs(graph, [Settings(method="base"), default_settings(graph)], store={}))


def main() -> None:
    for old in SHIPPED.glob("*.npz"):
        old.unlink()
    links = load_graph("articles").adjacency
    np.savez_compressed(SHIPPED_LAYOUTS / layout_path(links).name, positions=layout(links))
    for graph in map(load_graph, BUILT_IN):
        for run in fresh_runs(graph):
            path = SHIPPED / result_path(graph, run.settings).name
            np.savez_compressed(path, allow_pickle=False, **arrays_of(run))


if __name__ == "__main__":
    main()
