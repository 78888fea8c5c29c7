"""Everything that decides a trained model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rcp_core.base.errors import RcpError
from rcp_core.base.options import Number, Option, option, validate
from rcp_core.data.splitter import LARGEST_SEED, SplitSettings
from rcp_core.models import setting_groups as groups
from rcp_core.models.methods import METHODS

UNREAD_BY_GOAL = {"size": ("goal_class", "goal_other"), "class": ("goal_other",), "confusion": ()}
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
    "The preset authors trains as the RCP-GNN paper's authors do: a narrow base model, 5,000 "
    "epochs, and a corrector that replaces the probabilities. The preset plane is a linear model "
    "trained by conftr, for the dataset plane.",
    "preset",
)


@dataclass(frozen=True, kw_only=True)
class _MethodSetting:
    """The method has a class of its own so that it is the first field of `Settings`."""

    method: str = option(
        "rcp-gnn",
        METHODS,
        "Method",
        "How the model is trained. If you choose none for a predictor, it uses auto, a mix of "
        "several models. A number takes base, cf-gnn or auto.",
    )


@dataclass(frozen=True, kw_only=True)
class Settings(
    SplitSettings,
    groups.NetworkSettings,
    groups.CorrectorSettings,
    groups.GoalSettings,
    groups.SizeLossSettings,
    _MethodSetting,
):
    """One run's settings. The α of the sets and their score are not here: they retrain nothing.

    Args:
        Every training flag of `rcp run`, with `_` for `-`, and `lambda_` for `--lambda`.

    Example:
        >>> Settings(method="rcp-thr", lambda_=3).lambda_
        3.0
    """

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
        values: dict[str, Any] = {"method": str(cls.method)} | PRESETS[PRESET.check(name)]
        return cls(**values | changes)


def checked(settings: object) -> Settings | None:
    """Refuse a caller's argument `settings` if it is something else."""
    if settings is None or isinstance(settings, Settings):
        return settings
    raise RcpError(f'settings takes Settings, as in Settings(method="base"), not {settings!r:.40}.')


def used_values(settings: Settings) -> dict[str, Any]:
    """The settings that the method really reads, with those that it fixes in their place."""
    method = METHODS[settings.method]
    chosen = {field: getattr(settings, field) for field in method.uses}
    chosen |= {field: "" for field in UNREAD_BY_GOAL[settings.goal] if field in chosen}
    return {"method": settings.method, **chosen, **method.fixed}


def effective(settings: Settings) -> Settings:
    """Reset what the method ignores, so that settings which train the same model are equal."""
    return Settings(**used_values(settings))


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Return the `effective` settings after these changes."""
    return effective(replace(settings, **changes))


def with_method(settings: Settings, method: str) -> Settings:
    """Return the `effective` settings for another method."""
    return effective(replace(settings, method=method))


def over_seeds(settings: Settings, runs: int) -> list[Settings]:
    """The settings of `runs` runs: the chosen seed and those after it."""
    seeds = [(settings.seed + run) % (LARGEST_SEED + 1) for run in range(runs)]
    return [effective(replace(settings, seed=seed)) for seed in seeds]
