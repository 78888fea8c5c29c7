"""Rank-based conformal prediction and conformal training on graphs.

The names below are the whole public interface. Only `conformal_loss` imports torch.
"""

from typing import TYPE_CHECKING

from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.errors import RcpError
from rcp_core.evaluation.bench import compare
from rcp_core.evaluation.measuring import evaluate
from rcp_core.execution.fitting import fit
from rcp_core.execution.training import train
from rcp_core.graphs.catalogue import load_graph
from rcp_core.graphs.graph import Graph
from rcp_core.predictor import Predictor
from rcp_core.predictor_file import load_predictor
from rcp_core.reading import read_graph, read_model
from rcp_core.result import Run
from rcp_core.scoring import score_matrix
from rcp_core.settings import Settings

__version__ = "0.2.0"

__all__ = [
    "Graph",
    "Predictor",
    "RcpError",
    "Run",
    "Settings",
    "compare",
    "conformal_loss",
    "conformal_threshold",
    "evaluate",
    "fit",
    "load_graph",
    "load_predictor",
    "read_graph",
    "read_model",
    "score_matrix",
    "train",
]

if TYPE_CHECKING:
    from rcp_core.learning.losses import conformal_loss
else:

    def __getattr__(name: str) -> object:
        if name != "conformal_loss":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rcp_core.learning.losses import conformal_loss

        return conformal_loss
