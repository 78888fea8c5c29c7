"""Rank-based conformal prediction and conformal training on graphs.

The names below are the whole public interface. Importing them does not import torch.
"""

from rcp_core.conformal.scores import score_matrix
from rcp_core.conformal.threshold import conformal_threshold
from rcp_core.errors import RcpError
from rcp_core.graphs.catalogue import load_graph
from rcp_core.graphs.graph import Graph
from rcp_core.runs.result import Run
from rcp_core.runs.training import train
from rcp_core.settings import Settings

__version__ = "0.1.0"

__all__ = [
    "Graph",
    "RcpError",
    "Run",
    "Settings",
    "conformal_threshold",
    "load_graph",
    "score_matrix",
    "train",
]
