"""Everything that decides a trained model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rcp_core.methods import METHODS
from rcp_core.options import Number, Option, option, validate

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
UNREAD_BY_GOAL = {"size": ("goal_class", "goal_other"), "class": ("goal_other",), "confusion": ()}
LARGEST_SEED = 2**31 - 1
RUNS = Option(
    1, Number(1, 100), "Runs", "How many seeds to average; two or more give an interval.", "runs"
)

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "authors": {
        "row_norm": "l1",
        "width": 16,
        "epochs": 5000,
        "patience": 5000,
        "corrector": "replacing",
        "corrector_width": 64,
        "corrector_epochs": 5000,
        "tau": 1.0,
    },
    "plane": {
        "method": "conftr",
        "backbone": "mlp",
        "layers": 1,
        "row_norm": "none",
        "learning_rate": 0.1,
        "train_alpha": 0.05,
        "corrector_learning_rate": 0.03,
        "corrector_epochs": 200,
    },
}
PRESET = Option(
    "default",
    PRESETS,
    "Preset",
    "authors trains as the paper's authors do: a narrow base model, 5,000 epochs, and a corrector "
    "that replaces the probabilities. plane is a linear model trained by conftr, for the dataset "
    "plane.",
    "preset",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One run's settings. The α of the sets and their score are not here: they retrain nothing.

    Args:
        Every training flag of `rcp run`, with `_` for `-`, and `lambda_` for `--lambda`.

    Example:
        >>> Settings(method="rcp-thr", lambda_=3).lambda_
        3.0
    """

    method: str = option("rcp-gnn", METHODS, "Method", "How the class probabilities are learned.")
    tau: float = option(
        0.1,
        Number(0.001, 100),
        "Temperature τ",
        "How softly training counts ranks and set members: small is a step, large is a slope.",
    )
    lambda_: float = option(
        1.0,
        Number(0, 1000),
        "Size weight λ",
        "How much training cares about small sets beside accuracy; 0 turns that off.",
    )
    kappa: float = option(
        1.0, Number(0, 10), "Free size κ", "How many classes a set may hold before it is penalised."
    )
    train_alpha: float = option(
        0.1,
        Number(0, 1, exclusive=True),
        "Training α",
        "The miss rate that training aims at; sets at any other α stay valid.",
    )
    size_loss: str = option(
        "corrected",
        ("corrected", "printed"),
        "Size loss",
        "Count the classes inside the set, or those above the cut as the paper prints it.",
    )
    train_score: str = option(
        "rank",
        ("rank", "thr", "aps", "log"),
        "Training score",
        "The score whose soft sets conftr makes small; log is −log p, which gives THR's sets.",
    )
    goal: str = option("size", GOALS, "Goal", "What the size loss, or the costs, work towards.")
    goal_class: str = option(
        "", None, "Goal class", "The class whose nodes' sets matter; blank lets validation choose."
    )
    goal_other: str = option(
        "", None, "Class to keep out", "For the goal confusion; blank lets validation choose."
    )
    choose_by: str = option(
        "loss",
        ("loss", "size"),
        "Keep the epoch by",
        "Keep the epoch with the lowest loss on the validation nodes, or with their smallest sets.",
    )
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
        0.01, Number(1e-5, 1), "Corrector learning rate", "The step size of conformal training."
    )
    corrector_epochs: int = option(
        300, Number(1, 10_000), "Corrector epochs", "The most steps of conformal training."
    )
    backbone: str = option("gcn", BACKBONES, "Backbone", "The kind of network in the base model.")
    layers: int = option(2, Number(1, 4), "Layers", "How many layers the base model has.")
    width: int = option(
        64, Number(1, 256), "Width", "The units in each hidden layer of the base model."
    )
    learning_rate: float = option(
        0.01, Number(1e-5, 1), "Learning rate", "The base model's step size."
    )
    weight_decay: float = option(
        5e-5, Number(0, 1), "Weight decay", "How hard the first layer's weights are pulled to zero."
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
        "The length to which each node's features scale.",
    )
    listening: float = option(
        0.0,
        Number(0, 10),
        "Listening to neighbours",
        "A class's logit gains this times log(1 + the neighbours that are known to have it).",
    )
    train_share: float = option(
        0.2,
        Number(0.001, 0.9),
        "Train share",
        "The share of the labelled nodes that train the base model; the other parts keep their "
        "proportions.",
    )
    per_class: int = option(
        0,
        Number(0, 1_000_000),
        "Train nodes a class",
        "Train the base model on this many nodes of each class; 0 takes the whole train share.",
    )
    correction_share: float = option(
        0.0,
        Number(0, 0.5),
        "Correction share",
        "With a split column that has no correction rows, the share of its train rows that is cut "
        "for them; at 0, conformal training cuts a fifth and other methods none.",
    )
    seed: int = option(
        0, Number(0, LARGEST_SEED), "Seed", "Fixes the split, the first weights and every draw."
    )
    device: str = option(
        "auto",
        ("auto", "cpu", "cuda"),
        "Device",
        "Where the model runs; auto takes a GPU if one works, and otherwise the CPU.",
    )

    def __post_init__(self) -> None:
        validate(self)

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Settings":
        """A named group of settings.

        Args:
            name: "default", "authors" or "plane".
            **changes: Settings that replace the preset's.

        Returns:
            The settings.

        Example:
            >>> Settings.preset("authors", epochs=100).width
            16
        """
        return cls(**PRESETS[PRESET.check(name)] | changes)


def used_values(settings: Settings) -> dict[str, Any]:
    """The settings that the method really reads, with those that it fixes in their place."""
    method = METHODS[settings.method]
    chosen = {field: getattr(settings, field) for field in method.uses}
    chosen |= {field: "" for field in UNREAD_BY_GOAL[settings.goal] if field in chosen}
    return {"method": settings.method, **chosen, **method.fixed}


def effective(settings: Settings) -> Settings:
    """The one spelling of all the settings that train the same model."""
    return Settings(**used_values(settings))


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    return effective(replace(settings, **changes))


def with_method(settings: Settings, method: str) -> Settings:
    return effective(replace(settings, method=method))


def over_seeds(settings: Settings, runs: int) -> list[Settings]:
    """The settings of `runs` runs: the chosen seed and those after it."""
    seeds = [(settings.seed + run) % (LARGEST_SEED + 1) for run in range(runs)]
    return [effective(replace(settings, seed=seed)) for seed in seeds]
