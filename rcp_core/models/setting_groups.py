"""The training settings, in the groups that methods read.

A setting that is declared here is a keyword of `Settings`, a flag, a control in the sidebar and a
name in links. Every method that reads its group reads it too.
"""

from dataclasses import dataclass

from rcp_core.base.options import Number, option, options_of
from rcp_core.conformal.threshold import ALPHAS
from rcp_core.data.splitter import SplitSettings

BACKBONES = {
    "gcn": "GCN",
    "gat": "GAT",
    "sage": "GraphSAGE",
    "sgc": "SGC",
    "appnp": "APPNP",
    "mlp": "No edges (MLP)",
}
GOALS = {
    "size": "Small sets",
    "class": "Small sets for one class",
    "confusion": "Keep one class out of another's sets",
}
HALF_DECADES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1)
# Results and predictors were stored before these settings existed, as if they had these values. A
# stored result's key leaves such a value out. Add each new setting, and never change a value: it
# is not the default, so a new default can never find a result that was trained with the old one.
IMPLIED = {
    "choose_by": "loss",
    "listening": 0.0,
    "train_share": 0.2,
    "per_class": 0,
    "correction_share": 0.0,
    "goal": "size",
    "goal_class": "",
    "goal_other": "",
}


@dataclass(frozen=True, kw_only=True)
class SizeLossSettings:
    """The loss that conformal training adds to the cross-entropy."""

    tau: float = option(
        0.1,
        Number(0.001, 100),
        "Temperature τ",
        "How softly training counts the classes in a set. A small τ counts exactly, and a large "
        "one is easier to learn from. For a number, it is how softly training picks the threshold.",
        steps=HALF_DECADES,
    )
    lambda_: float = option(
        1.0,
        Number(0, 1000),
        "Size weight λ",
        "How much training cares about small sets, or narrow intervals, beside accuracy. At 0 it "
        "does not care.",
        steps=(0.0, *HALF_DECADES),
    )
    kappa: float = option(
        1.0,
        Number(0, 10),
        "Free size κ",
        "How many classes a set may hold before training charges for it.",
        steps=(0.0, 1.0, 2.0, 3.0),
    )
    train_alpha: float = option(
        0.1,
        Number(0, 1, exclusive=True),
        "Training α",
        "The miss rate that training aims at; sets at any other α stay valid.",
        steps=ALPHAS,
    )
    size_loss: str = option(
        "corrected",
        ("corrected", "printed"),
        "Formula of the size loss",
        "The paper's formula counts the classes outside the set, which seems to be a misprint. "
        "Choose corrected to count those inside, or printed to follow the formula.",
    )
    train_score: str = option(
        "rank",
        ("rank", "thr", "aps", "log"),
        "Training score",
        "Only for the method ConfTr: the score whose sets it makes small. The choice log is THR on "
        "the logarithm of the probabilities.",
    )
    choose_by: str = option(
        "loss",
        ("loss", "size"),
        "Choose the best epoch by",
        "Use the epoch with the lowest loss on the validation nodes, or with their smallest sets. "
        "A corrector's first 20 epochs do not count.",
    )


@dataclass(frozen=True, kw_only=True)
class GoalSettings:
    """What is to be small, if it is not the average set."""

    goal: str = option(
        "size",
        GOALS,
        "Goal",
        "What training should make small: all sets, one class's sets, or one confusion.",
    )
    goal_class: str = option(
        "",
        None,
        "Goal class",
        "The class whose nodes the goal is about. If it is blank, the validation nodes choose the "
        "most confused class.",
    )
    goal_other: str = option(
        "",
        None,
        "Class to keep out",
        "The class to keep out of the goal class's sets. If it is blank, the validation nodes "
        "choose it.",
    )


@dataclass(frozen=True, kw_only=True)
class CorrectorSettings:
    """The second network, which corrects the base model's probabilities."""

    corrector: str = option(
        "residual",
        ("residual", "replacing"),
        "Corrector",
        "Add to the base model's output, or replace it as the authors do.",
    )
    corrector_layers: int = option(
        2, Number(1, 4), "Corrector layers", "How many hops the corrector looks."
    )
    corrector_width: int = option(
        16, Number(1, 256), "Corrector width", "The units in each hidden layer of the corrector."
    )
    corrector_learning_rate: float = option(
        0.01,
        Number(1e-5, 1),
        "Corrector learning rate",
        "The step size of conformal training.",
        steps=RATES,
    )
    corrector_epochs: int = option(
        300, Number(1, 10_000), "Corrector epochs", "The most steps of conformal training."
    )


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """The base model and its training."""

    backbone: str = option("gcn", BACKBONES, "Backbone", "The kind of network in the base model.")
    layers: int = option(2, Number(1, 4), "Layers", "How many layers the base model has.")
    width: int = option(
        64, Number(1, 256), "Width", "The units in each hidden layer of the base model."
    )
    learning_rate: float = option(
        0.01, Number(1e-5, 1), "Learning rate", "The base model's step size.", steps=RATES
    )
    weight_decay: float = option(
        5e-5,
        Number(0, 1),
        "Weight decay",
        "How hard the first layer's weights are pulled to zero.",
        steps=(0.0, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3, 5e-3),
    )
    epochs: int = option(
        500, Number(1, 10_000), "Epochs", "The most steps that the base model may take."
    )
    patience: int = option(
        30,
        Number(1, 10_000),
        "Patience",
        "Training stops after this many epochs with no gain on the validation nodes.",
    )
    row_norm: str = option(
        "l2",
        ("l2", "l1", "none"),
        "Feature scaling",
        "Each node's features are divided by their Euclidean norm (l2), by the sum of their "
        "absolute values (l1), or by nothing.",
    )
    listening: float = option(
        0.0,
        Number(0, 10),
        "Weight of neighbours' labels",
        "How much likelier a class becomes when neighbours are known to have it. Its logit gains "
        "this times log(1 + their number).",
        steps=(0.0, 0.5, 1.0, 2.0, 3.0),
    )


def _fields(group: type, but: str = "") -> tuple[str, ...]:
    return tuple(field for field in options_of(group) if field != but)


SPLIT = _fields(SplitSettings, but="seed")
NETWORK = _fields(NetworkSettings, but="patience")  # later stages stop by the patience too
CORRECTOR, GOAL = _fields(CorrectorSettings), _fields(GoalSettings)
SIZE_LOSS = _fields(SizeLossSettings, but="train_score")  # most methods fix their score
