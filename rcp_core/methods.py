"""The table of methods. The app, the command line and the docs all read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# The settings that each stage reads. A method's other settings never enter its cache key.
BASE = (
    "seed",
    "device",
    "backbone",
    "layers",
    "width",
    "learning_rate",
    "weight_decay",
    "epochs",
    "patience",
    "row_norm",
)
CORRECTOR = (
    "corrector",
    "corrector_layers",
    "corrector_width",
    "corrector_learning_rate",
    "corrector_epochs",
)
SIZE_LOSS = ("tau", "lambda_", "kappa", "train_alpha", "size_loss")


@dataclass(frozen=True)
class Method:
    title: str
    description: str
    source: str
    trainer: str  # "module.function" in rcp_core.learning; a name, so that torch loads late
    starts_from: str | None = "base"  # the method whose output it reads
    uses: tuple[str, ...] = BASE
    fixed: Mapping[str, object] = field(default_factory=dict)  # settings that define the method
    soft_score: str = "rank"  # the score that its size loss smooths, if it has one
    batched: bool = False  # whether its trainer takes several settings at once


PAPER = "Wang, Zhou and Luo 2025"

METHODS = {
    "base": Method(
        "Base model",
        "The graph network alone, trained for accuracy on the train nodes.",
        "Kipf and Welling 2017",
        "base.train_base",
        starts_from=None,
    ),
    "rcp-gnn": Method(
        "RCP-GNN",
        "A second network corrects the base model's probabilities, trained for small RANK sets.",
        PAPER,
        "corrector.train_correctors",
        uses=BASE + CORRECTOR + SIZE_LOSS,
        batched=True,
    ),
}
