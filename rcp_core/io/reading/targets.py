"""What is to be predicted, for each kind of target: the truth, and a user's own model's output."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rcp_core.data.columns import listing
from rcp_core.data.labels import is_measure, label_notes
from rcp_core.io.reading import classes, values
from rcp_core.io.reading.plan import ColumnPlan
from rcp_core.io.reading.probabilities import read_output
from rcp_core.io.reading.sources import Source
from rcp_core.io.reading.tables import Table


@dataclass(frozen=True, eq=False)
class Targets:
    """Each row's target and, if the table holds a user's model, that model's output."""

    codes: np.ndarray  # as `Graph.targets`
    keywords: dict[str, Any]  # that give them to `Graph.from_edges`
    notes: list[str]
    output: np.ndarray | None = None
    on_output: list[str] = field(default_factory=list)
    guesses: np.ndarray | None = None  # the model's best guess for each row
    if_guessed: str = ""  # what to say of a truth that equals every guess


def read_classes(source: Source, nodes: Table, plan: ColumnPlan) -> Targets:
    """Read the class of each of these rows."""
    assert plan.labels is not None
    chosen, known, kept = plan.chosen, plan.known_classes, set(plan.labels.values)
    column = classes.label_column(nodes, chosen.label_column)
    column = column.renamed(value if value in kept else "" for value in column.values)
    model: dict[str, Any] = {}
    if source.is_model:
        columns = chosen.class_columns or ()
        class_count = max(len(columns), len(column.values))
        source.file.limits.check_classes(len(nodes.rows), class_count, nodes.name)
        labels, names, rows, said = read_output(
            nodes, column, columns, known, chosen.class_names or (), chosen.logits
        )
        read = f"{'Logits' if chosen.logits else 'Probabilities'} of {listing(columns, 6)}"
        is_top = rows[np.arange(len(rows)), labels] == rows.max(axis=1)  # also in a tie
        model = {
            "output": rows,
            "on_output": [read, *said],
            "guesses": np.where(is_top, labels, -1),
        }
        model["if_guessed"] = (
            "is the model's top class in every row. If it is a prediction, the sets mean nothing: "
            "name the truth with --label-column"
        )
    elif known:
        titles = classes.titles_of(column.values, source.class_names).items()
        fitted = (value if value in known else title for value, title in titles)
        labels, names = classes.labels_for_predictor(column.renamed(fitted), known)
    else:
        labels, names = classes.read_labels(nodes, column, source.file.limits)
        names = [*map(classes.titles_of(column.values, source.class_names).__getitem__, names)]
    notes = [] if known else label_notes(labels, names)
    if not known and is_measure(column):
        notes.append(
            f"Each number in {column.name!r} is a class. For an interval, give --value-column"
        )
    return Targets(labels, {"labels": labels, "class_names": names}, notes, **model)


def read_numbers(source: Source, nodes: Table, plan: ColumnPlan) -> Targets:
    """Read the value of each of these rows."""
    chosen = plan.chosen
    column = values.value_column(nodes, chosen.label_column, chosen.unknown or ())
    numbers, notes = values.read_values(nodes, column, to_fit=not plan.like)
    if not source.is_model:
        return Targets(numbers, {"values": numbers}, notes)
    rows, said = values.read_estimates(nodes, chosen.prediction_columns or ())
    warning = (
        "equals the model's prediction in every row. If it is a prediction, the intervals mean "
        "nothing: name the truth with --value-column"
    )
    return Targets(numbers, {"values": numbers}, notes, rows, said, rows[:, 0], warning)
