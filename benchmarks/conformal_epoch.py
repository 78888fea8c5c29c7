"""A conformal-training epoch (update and validation) of a two-layer corrector, 64 wide."""

from torch import Tensor, nn

from benchmarks import ours
from benchmarks.peers import PygGcn, fastest, find_torchcp, on_threads, pyg_data
from benchmarks.timing import Contestant, race
from rcp_core import Settings, load_graph
from rcp_core.base import cores

FIRST_EPOCH_WITH_SIZE_LOSS = 1000  # TorchCP trains on cross-entropy alone until then


class Precomputed(nn.Module):
    """TorchCP runs its frozen base model in every epoch. This spares it that."""

    def __init__(self, logits: Tensor):
        super().__init__()
        self.logits = logits

    def forward(self, *_: Tensor) -> Tensor:
        return self.logits


def main() -> None:
    find_torchcp()
    from torchcp.graph.trainer import CFGNNTrainer

    graph = load_graph("cora-ml")
    data = pyg_data(graph)
    base = PygGcn(data, best=True)
    logits = [base.epoch()[1] for _ in range(40)][-1]

    def torchcp_epoch(model: nn.Module) -> Contestant:
        trainer = CFGNNTrainer(model, data, hidden_channels=64, num_layers=2, device="cpu")

        def epoch() -> None:
            trainer._train_each_epoch(FIRST_EPOCH_WITH_SIZE_LOSS)
            trainer._evaluate()

        forms = {str(count): on_threads(count, epoch) for count in (1, cores.available())}
        return fastest(forms)[1]

    peers = {
        "TorchCP, spared its base model": torchcp_epoch(Precomputed(logits)),
        "TorchCP as it comes, over dense features": torchcp_epoch(base),
    }
    race("cora-ml", ours.corrector_epoch(graph, Settings(corrector_width=64)), peers)
