"""Settings × seeds give a tidy table. Every sweep and comparison is such an experiment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from rcp_core.base.options import options_of
from rcp_core.base.progress import Progress, silent
from rcp_core.conformal.rule import Rule
from rcp_core.data.graph import Graph
from rcp_core.evaluation.curves import curves
from rcp_core.evaluation.measuring import METRICS, accuracy, score_resplits
from rcp_core.evaluation.resplit_scores import ResplitScores
from rcp_core.models.applicable import settings_read
from rcp_core.models.methods import METHODS
from rcp_core.models.run import Run, labels_used
from rcp_core.models.settings import Settings, over_seeds
from rcp_core.training.runs import Runner, stream_runs

COLUMNS = ["dataset", "method", "seed", "score", "alpha", "test_nodes", "accuracy", *METRICS]


@dataclass(frozen=True)
class Experiment:
    """Several settings, the `points`, each trained with `runs` seeds from its own seed on."""

    graph: Graph
    points: tuple[Settings, ...]
    runs: int

    @property
    def rounds(self) -> list[tuple[Settings, ...]]:
        """For each seed, the settings of every point's run."""
        return list(zip(*(over_seeds(point, self.runs) for point in self.points), strict=True))

    @property
    def wanted(self) -> list[Settings]:
        """The settings of each distinct run, point by point."""
        each = (run for point in self.points for run in over_seeds(point, self.runs))
        return list(dict.fromkeys(each))

    def perform(
        self,
        measure: Callable[[Run], pd.DataFrame],
        runner: Runner = stream_runs,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """Train what is not stored, and give the `table` of what `measure` makes of each run."""
        runs = runner(self.graph, self.wanted, progress)
        return self.table({run.settings: measure(run) for run in runs})

    def table(self, rows: Mapping[Settings, pd.DataFrame]) -> pd.DataFrame:
        """Join the rows of the runs that have arrived, with their point's settings as `point`."""
        parts = [
            rows[run].assign(point=point)
            for point in dict.fromkeys(self.points)
            for run in over_seeds(point, self.runs)
            if run in rows
        ]
        if not parts:
            return pd.DataFrame(columns=[*COLUMNS, "point"])
        return pd.concat(parts, ignore_index=True)


def run_table(
    graph: Graph, run: Run, rule: Rule, alphas: Sequence[float], scored: ResplitScores | None = None
) -> pd.DataFrame:
    """A row for each α: the `COLUMNS`, as means over the re-splits, and what the run was given.

    `scored` takes the place of the rule's plain sets.
    """
    scored = scored or score_resplits(graph, run, rule)
    measured = curves(scored, alphas)
    return pd.DataFrame(
        {
            "dataset": graph.name,
            "method": run.settings.method,
            "seed": run.settings.seed,
            "score": rule.score,
            "alpha": alphas,
            "test_nodes": scored.resplits.test_size,
            "accuracy": accuracy(graph, run),
            **{name: getattr(measured, name).mean(axis=0) for name in METRICS},
            "labels": labels_used(graph, run),
            "resplits": scored.resplits.count,
            "calibration_nodes": scored.resplits.calibration_size,
            "settings": _spell(graph, run.settings),
            "never_empty": rule.never_empty,
            "class_conditional": rule.class_conditional,
        }
    )


def table_to_choose_by(graph: Graph, run: Run, rule: Rule, alphas: Sequence[float]) -> pd.DataFrame:
    """Return `run_table` with `validation_size`, from re-splits of the validation nodes alone.

    A user's own model that is taken as it is has no validation nodes, and so no such column.
    """
    table = run_table(graph, run, rule, alphas)
    if not run.split.validation.size:
        return table
    held_out = score_resplits(graph, run, rule, pool=run.split.validation)
    return table.assign(validation_size=curves(held_out, alphas).size.mean(axis=0))


def _spell(graph: Graph, settings: Settings) -> str:
    """Write out the settings that had an effect and are not at their defaults."""
    options, unsaid = options_of(Settings), {"method", "seed", *METHODS[settings.method].fixed}
    read = {f: value for f, value in settings_read(graph, settings).items() if f not in unsaid}
    changes = [
        f"{options[field].name}={options[field].spell(value)}"
        for field, value in read.items()
        if value != options[field].default
    ]
    return " ".join(changes) or ("defaults" if read else "not trained here")
