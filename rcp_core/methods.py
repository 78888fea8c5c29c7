"""The table of methods. The app, the command line and the docs all read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# The settings that each stage reads. A method's other settings never enter its cache key.
NETWORK = ("backbone", "layers", "width", "learning_rate", "weight_decay", "epochs", "row_norm")
BASE = ("seed", "device", *NETWORK, "patience")
CORRECTOR = (
    "corrector",
    "corrector_layers",
    "corrector_width",
    "corrector_learning_rate",
    "corrector_epochs",
)
SIZE_LOSS = ("tau", "lambda_", "kappa", "train_alpha", "size_loss")
KNOWN, RESCALED = ("train", "correction"), ("train", "validation")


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
    fitted_on: tuple[str, ...] = ("train",)  # the parts whose labels it, or its start, is fitted on


PAPER = "Wang, Zhou and Luo 2025"


def _corrector(
    title: str, description: str, source: str, soft_score: str, **fixed: object
) -> Method:
    read = BASE + CORRECTOR + (SIZE_LOSS if fixed.get("lambda_") != 0 else ())
    uses = tuple(name for name in read if name not in fixed)
    parts = KNOWN if fixed.get("lambda_") != 0 else ("train",)
    trainer = "corrector.train_correctors"
    return Method(
        title,
        description,
        source,
        trainer,
        "base",
        uses,
        fixed,
        soft_score,
        batched=True,
        fitted_on=parts,
    )


METHODS = {
    "base": Method(
        "Base model",
        "The graph network alone, trained for accuracy on the train nodes.",
        "Kipf and Welling 2017",
        "base.train_base",
        starts_from=None,
    ),
    "rcp-gnn": _corrector(
        "RCP-GNN",
        "A second network corrects the base model's probabilities, trained for small RANK sets.",
        PAPER,
        "rank",
    ),
    "rcp-plus": Method(
        "RCP-Plus",
        "A cross-fitted corrector that also reads the neighbours' labels; it uses more models and "
        "more labels than the base model.",
        "this project",
        "plus.judge.train_judges",
        starts_from="fold-ensemble",
        uses=("seed", "device", *SIZE_LOSS),
        batched=True,
        fitted_on=KNOWN,
    ),
    "same-labels": Method(
        "Same labels",
        "The base model given the correction nodes' labels too: the control that the paper lacks.",
        "this project",
        "base.train_on_all_labels",
        fitted_on=KNOWN,
        starts_from=None,
    ),
    "cf-gnn": _corrector(
        "CF-GNN",
        "A second network replaces the base model's probabilities, trained for small THR sets.",
        "Huang et al. 2023",
        "thr",
        corrector="replacing",
        corrector_width=64,  # its authors' width; a narrower one serves a replacing corrector badly
    ),
    "rcp-thr": _corrector("RCP-THR", "RCP-GNN with THR in its size loss.", PAPER, "thr"),
    "rcp-aps": _corrector("RCP-APS", "RCP-GNN with a smooth APS in its size loss.", PAPER, "aps"),
    "no-conftr": _corrector(
        "No conformal training", "RCP-GNN's corrector with λ = 0.", PAPER, "rank", lambda_=0.0
    ),
    "fold-ensemble": Method(
        "Fold ensemble",
        "The mean of RCP-Plus's ten graph networks, with no corrector.",
        "this project",
        "plus.folds.train_folds",
        fitted_on=KNOWN,
        starts_from=None,
        uses=("seed", "device"),
    ),
    "ts": Method(
        "Temperature scaling",
        "Divides all logits by one fitted number.",
        "Guo et al. 2017",
        "calibrators.train_ts",
        fitted_on=RESCALED,
    ),
    "vs": Method(
        "Vector scaling",
        "Scales and shifts each class's logit.",
        "Guo et al. 2017",
        "calibrators.train_vs",
        fitted_on=RESCALED,
    ),
    "ets": Method(
        "Ensemble scaling",
        "Mixes temperature-scaled, unscaled and uniform probabilities.",
        "Zhang, Kailkhura and Han 2020",
        "calibrators.train_ets",
        fitted_on=RESCALED,
    ),
    "cagcn": Method(
        "CaGCN",
        "A small GCN gives each node a temperature of its own.",
        "Wang et al. 2021",
        "calibrators.train_cagcn",
        fitted_on=RESCALED,
    ),
    "gats": Method(
        "GATS",
        "Attention over its neighbours gives each node a temperature of its own.",
        "Hsu et al. 2022",
        "gats.train_gats",
        fitted_on=RESCALED,
    ),
}
