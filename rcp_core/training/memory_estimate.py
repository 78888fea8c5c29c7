"""How much memory a worker takes to train a run, known before it starts and without torch.

The factors are fitted to measured peaks on a CPU, and err on the high side.
"""

from collections.abc import Iterable

from rcp_core.base.errors import RcpError
from rcp_core.data.graph import Graph
from rcp_core.models.methods import AUTO, METHODS
from rcp_core.models.model import Model
from rcp_core.models.settings import Settings, used_values
from rcp_core.tasks import task_of
from rcp_core.training.plan import stages
from rcp_core.training.store import all_stored

MOST_BYTES = 2500 * 10**6
IDLE_BYTES = 600 * 10**6  # Python, torch and PyG, and a batch of small models
FLOAT = 4
# Floats that a backbone holds on every edge: for each unit of all layers, and of the widest.
ON_EDGES = {
    "gcn": (0, 0),
    "mlp": (0, 0),
    "gat": (1.6, 4),
    "sage": (0, 2),
    "sgc": (0, 3),
    "appnp": (0, 3),
}
ON_NODES = 10  # floats for each unit: activations, masks, gradients and temporaries
ON_WEIGHTS = 10
FOLD_UNITS = 320  # the widest of RCP-Plus's networks, with its folds side by side
EVIDENCE = 400  # floats for each node and class in RCP-Plus's stages
MIXED = 150  # the same for auto, which holds one fold's evidence at a time


def peak_bytes(graph: Graph, settings: Settings) -> int:
    """Estimate the peak memory of training this run's own stage, without the one before it."""
    method, used = METHODS[settings.method], used_values(settings)
    nodes, classes = graph.num_nodes, task_of(graph).network_outputs(graph)
    edges, features = graph.adjacency.nnz + nodes, graph.features.shape[1]
    floats: float = 12 * (graph.features.nnz + 2 * edges)
    floats += 12 * sum(matrix.nnz for matrix in graph.optional_matrices.values())
    if settings.method == AUTO:
        features += 0 if graph.text is None else graph.text.shape[1]
        floats += MIXED * nodes * classes + FOLD_UNITS * (8 * nodes + ON_WEIGHTS * features)
    elif "fold-ensemble" in (settings.method, method.starts_from):
        floats += EVIDENCE * nodes * classes + FOLD_UNITS * (5 * nodes + ON_WEIGHTS * features)
    elif method.starts_from is None or "train_score" in used:
        hidden = [] if settings.backbone == "sgc" else [settings.width] * (settings.layers - 1)
        widths = [*hidden, classes]
        carried = [classes] if settings.backbone == "appnp" else widths
        each, widest = ON_EDGES[settings.backbone]
        floats += ON_NODES * nodes * sum(widths)
        floats += edges * (each * sum(carried) + widest * max(carried))
        floats += ON_WEIGHTS * features * widths[0] * (2 if settings.backbone == "sage" else 1)
    elif "corrector_layers" in used:
        units = used["corrector_width"] * (used["corrector_layers"] - 1) + 2 * classes
        floats += ON_NODES * nodes * units
    else:  # calibrators and smoothing carry logits along edges, at most
        floats += (ON_NODES * nodes + 4 * edges) * (classes + 16)
    if "tau" in used:  # the size loss compares every pair of classes
        floats += nodes * classes**2
    return int(IDLE_BYTES + FLOAT * floats)


def check_memory(graph: Graph, wanted: Iterable[Settings]) -> None:
    """Refuse runs of which any stage that is still to be trained would pass the bound."""
    missing = stages(graph, wanted, lambda one: all_stored(graph, [one]))
    for settings in (one for stage in missing for one in stage):
        if (needed := peak_bytes(graph, settings)) > MOST_BYTES:
            method = METHODS[settings.method]
            sized = "backbone" in method.uses
            advice = "Lower the width or the layers" if sized else "Choose another method"
            raise RcpError(
                f"{method.title} would take about {needed / 1e6:,.0f} MB to train on this graph, "
                f"and the app allows {MOST_BYTES / 1e6:,.0f} MB. {advice}, choose a smaller "
                "graph, or use the rcp command, which has no such bound."
            )


def check_memory_to_predict(graph: Graph, model: Model) -> None:
    """Refuse a model that may take too much memory on this graph.

    The estimate is that for training, which takes more. It trusts the model's settings, although
    its weights may be larger than they say.
    """
    needed = max(peak_bytes(graph, stage.settings) for stage in model.stages)
    if needed > MOST_BYTES:
        raise RcpError(
            f"This predictor may take {needed / 1e6:,.0f} MB on this graph, and the app allows "
            f"{MOST_BYTES / 1e6:,.0f} MB. Use rcp predict, which has no such bound."
        )
