"""The table of methods. The app, the command line and the docs all read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rcp_core.models import setting_groups as groups

# The settings that each stage reads. A method's other settings never enter its cache key.
EVERY = ("seed", "device", *groups.SPLIT)
BASE = (*EVERY, *groups.NETWORK, "patience")
KNOWN, RESCALED = ("train", "correction"), ("train", "validation")
# Held-out nodes often like the untouched base model best. Returning that under another method's
# name would hide what the method does, for better or worse.
WARM_UP = 20
AUTO = "auto"  # what `fit` trains unless another method is asked for


@dataclass(frozen=True)
class ConformalTraining:
    """How a method's size loss is set up, apart from what `Settings` can change."""

    score: str = ""  # the score that the loss smooths, unless the setting train_score chooses it
    measured_by: str = ""  # the score whose sets `choose_by` measures, if it is another
    over_classes: bool = True  # whether the loss is divided by the number of classes
    delay: float = 0  # the share of the epochs that go by before the size loss counts
    window: float = 0  # the threshold is the mean of this share of the scores on either side
    dropout: bool = False
    weight_decay: float = 0
    stops_early: bool = True


@dataclass(frozen=True)
class Method:
    """One way to learn class probabilities: its names, its learner and the settings it reads."""

    title: str
    description: str
    source: str
    learner: str  # "module.NAME" of a Learner in `learning`; text, so that torch loads late
    starts_from: str | None = "base"  # the method whose output it reads
    uses: tuple[str, ...] = BASE
    fixed: Mapping[str, object] = field(default_factory=dict)  # settings that define the method
    conformal: ConformalTraining | None = None
    has_weights: bool = True
    continues: bool = False  # whether it trains the weights of its start further
    batched: bool = False  # whether its learner trains several settings at once
    fitted_on: tuple[str, ...] = ("train",)  # the parts whose labels it, or its start, is fitted on
    stopped_on: str = "validation"  # the part whose loss chooses its epoch
    reads_all: bool = (
        False  # whether it reads the graph's text, and its edges' direction and weights
    )
    cross_validates: bool = False  # whether it holds out folds, and trains on validation nodes too
    warms_up: bool = False
    reproduced: bool = True  # whether it is among the experiments on the paper's graphs
    # Raise it when results change by more than rounding, so that cached ones are trained again.
    version: int = 1

    def warm_up(self, settings: groups.CorrectorSettings) -> int:
        """Return the first epoch whose weights may be kept."""
        most = settings.corrector_epochs if "corrector_epochs" in self.uses else WARM_UP
        return min(WARM_UP, most) if self.warms_up else 0


PAPER = "Wang, Zhou and Luo 2025"


def _corrector(title: str, description: str, source: str, score: str, **fixed: object) -> Method:
    has_size_loss = fixed.get("lambda_") != 0
    read = BASE + groups.CORRECTOR + (groups.SIZE_LOSS + groups.GOAL if has_size_loss else ())
    return Method(
        title,
        description,
        source,
        "corrector.CORRECTOR",
        uses=tuple(name for name in read if name not in fixed),
        fixed=fixed,
        conformal=ConformalTraining(score),
        batched=True,
        fitted_on=KNOWN if has_size_loss else ("train",),
        warms_up=True,
    )


METHODS = {
    "base": Method(
        "Base model",
        "The graph network alone, trained for accuracy on the train nodes.",
        "Kipf and Welling 2017",
        "base.BASE",
        starts_from=None,
    ),
    "rcp-gnn": _corrector(
        "RCP-GNN",
        "A second network corrects the base model's probabilities, and is trained to make "
        "the RANK sets small.",
        PAPER,
        "rank",
    ),
    "rcp-plus": Method(
        "RCP-Plus",
        "Fifteen networks, each trained on part of the labels, and a corrector that also reads "
        "the neighbours' labels. It learns from more labels than the base model.",
        "this project",
        "plus.stacker.STACKER",
        starts_from="fold-ensemble",
        uses=(*EVERY, *groups.SIZE_LOSS, *groups.GOAL),
        conformal=ConformalTraining("rank"),
        batched=True,
        fitted_on=KNOWN,
        warms_up=True,
        version=2,
    ),
    AUTO: Method(
        "Auto",
        "A mix of graph networks, boosted trees and a linear model. Each gets the weight that it "
        "earns on labels that it did not train on.",
        "this project",
        "auto.AUTO",
        starts_from=None,
        uses=(*EVERY, "epochs"),
        fitted_on=(*KNOWN, "validation"),
        stopped_on="held-out",
        reads_all=True,
        cross_validates=True,
        reproduced=False,
    ),
    "same-labels": Method(
        "Same labels",
        "The base model, trained on as many labels as RCP-GNN gets. It shows how much of a gain is "
        "due to the extra labels alone.",
        "this project",
        "base.SAME_LABELS",
        starts_from=None,
        fitted_on=KNOWN,
    ),
    "cf-gnn": replace(
        _corrector(
            "CF-GNN",
            "A second network replaces the base model's probabilities. It is trained for small THR "
            "sets, and kept where its fixed APS sets are smallest.",
            "Huang et al. 2023",
            "thr",
            corrector="replacing",
            corrector_width=64,
            corrector_learning_rate=0.001,
            kappa=0.0,
            choose_by="size",
        ),
        conformal=ConformalTraining(
            "thr",
            measured_by="aps-fixed",
            over_classes=False,
            delay=0.2,
            dropout=True,
            weight_decay=5e-4,
            stops_early=False,
        ),
        batched=False,  # dropout is drawn for one seed
        warms_up=False,
        version=2,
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
        "plus.folds.FOLD_ENSEMBLE",
        starts_from=None,
        uses=EVERY,
        fitted_on=KNOWN,
        version=2,
    ),
    "ts": Method(
        "Temperature scaling",
        "Divides all logits by one fitted number.",
        "Guo et al. 2017",
        "calibrators.TS",
        stopped_on="train",
        fitted_on=RESCALED,
        warms_up=True,
    ),
    "vs": Method(
        "Vector scaling",
        "Scales and shifts each class's logit.",
        "Guo et al. 2017",
        "calibrators.VS",
        stopped_on="train",
        fitted_on=RESCALED,
        warms_up=True,
    ),
    "ets": Method(
        "Ensemble scaling",
        "Mixes temperature-scaled, unscaled and uniform probabilities.",
        "Zhang, Kailkhura and Han 2020",
        "ets.ETS",
        fitted_on=RESCALED,
        version=2,
    ),
    "cagcn": Method(
        "CaGCN",
        "A small GCN gives each node a temperature of its own.",
        "Wang et al. 2021",
        "cagcn.CAGCN",
        fitted_on=RESCALED,
        version=2,
    ),
    "gats": Method(
        "GATS",
        "Attention over its neighbours gives each node a temperature of its own.",
        "Hsu et al. 2022",
        "gats.GATS",
        stopped_on="train",
        fitted_on=RESCALED,
        version=2,
    ),
    "correct-smooth": Method(
        "Correct and Smooth",
        "Spreads the errors of Same labels, and then the known labels, along the edges.",
        "Huang et al. 2021",
        "correct_smooth.CORRECT_AND_SMOOTH",
        starts_from="same-labels",
        fitted_on=KNOWN,
    ),
    "conftr": Method(
        "ConfTr",
        "Same labels, whose own weights are then trained further with the size loss.",
        "Stutz et al. 2022",
        "conftr.CONFTR",
        starts_from="same-labels",
        uses=(
            *BASE,
            *groups.SIZE_LOSS,
            *groups.GOAL,
            "train_score",
            "corrector_learning_rate",
            "corrector_epochs",
        ),
        conformal=ConformalTraining(over_classes=False, window=0.02, stops_early=False),
        continues=True,
        fitted_on=KNOWN,
        warms_up=True,
        reproduced=False,
    ),
    "cost-weighted": Method(
        "Cost weights",
        "No training: the base model's probabilities are divided by costs that serve the goal, "
        "and that grow with λ.",
        "Sadinle, Lei and Wasserman 2019",
        "calibrators.UNCHANGED",
        uses=(*BASE, "lambda_", *groups.GOAL),
        has_weights=False,
        reproduced=False,
    ),
}


def versions() -> dict[str, int]:
    """Return each method's version, by its name."""
    return {name: method.version for name, method in METHODS.items()}
