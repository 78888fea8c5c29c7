"""Rank-based conformal prediction and conformal training on graphs.

The names below are the whole public interface. Only `conformal_loss` imports torch.
"""

from typing import TYPE_CHECKING

from rcp_core.base.errors import RcpError
from rcp_core.base.version import __version__ as __version__
from rcp_core.conformal.calibration import Calibration
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.data.datasets.catalogue import load_graph
from rcp_core.data.graph import Graph
from rcp_core.evaluation.bench import compare
from rcp_core.evaluation.measuring import evaluate
from rcp_core.io.reading import read_graph, read_model
from rcp_core.models.run import Run
from rcp_core.models.settings import Settings
from rcp_core.predict.predictor import Predictor, load_predictor
from rcp_core.predict.scoring import score_matrix
from rcp_core.predict.set_table import set_matrix
from rcp_core.training.fitting import fit
from rcp_core.training.runs import train
from rcp_core.view.exploring import explore

__all__ = [
    "Calibration",
    "Graph",
    "Predictor",
    "RcpError",
    "Run",
    "Settings",
    "compare",
    "conformal_loss",
    "conformal_threshold",
    "evaluate",
    "explore",
    "fit",
    "load_graph",
    "load_predictor",
    "read_graph",
    "read_model",
    "score_matrix",
    "set_matrix",
    "train",
]

if TYPE_CHECKING:
    from rcp_core.models.learning.conformal_loss import conformal_loss
else:

    def __getattr__(name: str) -> object:
        if name != "conformal_loss":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from rcp_core.models.learning.conformal_loss import conformal_loss

        return conformal_loss
