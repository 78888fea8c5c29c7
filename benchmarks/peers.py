"""The other ways to do the same work, written as their documentation teaches."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks.timing import Within, seconds_each
from rcp_core import Graph, Settings
from rcp_core.data.split import split_of_parts
from rcp_core.data.splitter import Splitter

warnings.filterwarnings("ignore", message="Sparse")


def find_torchcp() -> None:
    """`make bench` puts it in .peers. It imports some libraries that its graph code never calls."""
    sys.path.append(str(Path(__file__).parents[1] / ".peers"))
    for name in ("torchsort", "transformers"):
        sys.modules.setdefault(name, MagicMock())


def pyg_data(graph: Graph, seed: int = 0) -> Data:
    split = split_of_parts(Splitter(graph, Settings(seed=seed)).split())
    return Data(
        x=functional.normalize(torch.tensor(graph.features.toarray())),
        edge_index=torch.tensor(np.stack(graph.adjacency.nonzero())).long(),
        y=torch.tensor(graph.labels),
        train_idx=torch.tensor(split.train),
        val_idx=torch.tensor(split.validation),
        calib_train_idx=torch.tensor(split.correction),
    )


class PygGcn(nn.Module):
    """The usual script, or PyG at its best: a sparse adjacency, cached, and no input dropout."""

    def __init__(self, data: Data, *, best: bool, csr_features: bool = False):
        super().__init__()
        self.data, self.best = data, best
        self.x = data.x.to_sparse_csr() if csr_features else data.x
        self.edges = (
            to_torch_csr_tensor(data.edge_index, size=data.num_nodes) if best else data.edge_index
        )
        self.first = GCNConv(data.num_features, 64, cached=best)
        self.second = GCNConv(64, int(data.y.max()) + 1, cached=best)
        groups = [
            {"params": self.first.parameters(), "weight_decay": 5e-5},
            {"params": self.second.parameters()},
        ]
        self.optimiser = torch.optim.Adam(groups, lr=0.01, fused=best)

    def forward(self, x: Tensor, _: object = None) -> Tensor:
        x = x if self.best else functional.dropout(x, 0.5, self.training)
        x = functional.dropout(self.first(x, self.edges).relu(), 0.5, self.training)
        return self.second(x, self.edges)

    def epoch(self) -> tuple[float, Tensor]:
        """One update; returns the validation loss and the logits."""
        data = self.data
        self.train()
        self.optimiser.zero_grad()
        functional.cross_entropy(self(self.x)[data.train_idx], data.y[data.train_idx]).backward()
        self.optimiser.step()
        self.eval()
        with torch.no_grad():
            logits = self(self.x)
        return functional.cross_entropy(logits[data.val_idx], data.y[data.val_idx]).item(), logits


def pyg_at_its_best(data: Data, threads: int) -> tuple[str, Within]:
    """The faster of dense and CSR features on this graph, and its epoch."""
    forms = {
        name: on_threads(threads, PygGcn(data, best=True, csr_features=name == "CSR").epoch)
        for name in ("dense", "CSR")
    }
    return fastest(forms)


def fastest(forms: dict[str, Within]) -> tuple[str, Within]:
    return min(forms.items(), key=lambda form: min(seconds_each(form[1]) for _ in range(2)))


def on_threads(count: int, work: Callable[[], object]) -> Within:
    """Peers get the flushing of subnormal numbers that we give ourselves."""

    @contextmanager
    def setting() -> Iterator[None]:
        torch.set_num_threads(count)
        torch.set_flush_denormal(True)
        yield
        torch.set_flush_denormal(False)

    return Within(setting, work)
