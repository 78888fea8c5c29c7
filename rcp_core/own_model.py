"""A user's own model in the base model's place.

This is the one module that asks whether a model is the user's. Its functions take any graph, and
answer for ours where it is not.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rcp_core.columns import listing
from rcp_core.errors import RcpError
from rcp_core.graphs.dealing import Dealer, lacks_correction
from rcp_core.graphs.graph import Graph
from rcp_core.graphs.sealing import seal
from rcp_core.graphs.spelling import positions
from rcp_core.graphs.split import split_of_parts
from rcp_core.methods import METHODS, NETWORK, SPLIT
from rcp_core.model import Model
from rcp_core.progress import Progress, silent
from rcp_core.result import Run, training_mark
from rcp_core.settings import Settings, effective, used_values

LEAST_PROBABILITY = 1e-12  # a corrector needs finite logits


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelOutput(Graph):
    """A graph that comes with the output of a user's own model."""

    probabilities: np.ndarray  # (nodes, classes) float64
    trained: np.ndarray  # (nodes,) bool: its label went into the model, so it never calibrates
    as_base: bool  # whether some labels are kept back for conformal training
    _ARRAYS: ClassVar[tuple[str, ...]] = (*Graph._ARRAYS, "probabilities", "trained")

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.probabilities.nbytes

    def reordered(self, order: np.ndarray) -> "ModelOutput":
        own = {"probabilities": seal(self.probabilities[order]), "trained": self.trained[order]}
        return with_output(super().reordered(order), own | {"as_base": self.as_base})

    def _further_content(self) -> Iterator[bytes]:
        yield self.probabilities.astype("<f8").tobytes()
        yield self.trained.tobytes() + bytes([self.as_base])
        yield from super()._further_content()


def with_output(graph: Graph, output: Mapping[str, Any]) -> ModelOutput:
    """`output` has the three fields that a ModelOutput adds."""
    own = {name: output[name] for name in ("probabilities", "trained")}
    shared = {field.name: getattr(graph, field.name) for field in fields(Graph)}
    return ModelOutput(**shared, **own, as_base=bool(output["as_base"]))


def output_arrays(graph: Graph) -> dict[str, Any]:
    """What a copy of the graph on disk must hold for `restored`."""
    if not isinstance(graph, ModelOutput):
        return {}
    return {name: getattr(graph, name) for name in ("probabilities", "trained", "as_base")}


def restored(graph: Graph, arrays: Mapping[str, Any]) -> Graph:
    return with_output(graph, arrays) if "probabilities" in arrays else graph


def _logits(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(LEAST_PROBABILITY)).astype(np.float32)


class GivenModel(Model):
    """It has no weights: its output comes with each graph."""

    KIND: ClassVar[str] = "given"

    def predict(
        self, graph: Graph, progress: Progress = silent, device: str = "auto"
    ) -> np.ndarray:
        assert isinstance(graph, ModelOutput)  # `adopt` has seen to it
        return graph.probabilities

    def output(self, graph: Graph, progress: Progress) -> tuple[np.ndarray, None]:
        return _logits(self.predict(graph)), None

    def adopt(self, graph: Graph, class_names: tuple[str, ...]) -> Graph:
        if not isinstance(graph, ModelOutput):
            raise RcpError(
                "This predictor was fitted on your own model's output. Give that model's "
                "probabilities for the current nodes."
            )
        classes = positions(graph.class_names, class_names)
        if sorted(classes) != list(range(len(class_names))):
            raise RcpError(
                f"The predictor's classes are {listing(class_names)}, and {graph.name} has columns "
                f"for {listing(graph.class_names)}."
            )
        aligned = replace(graph, probabilities=seal(graph.probabilities[:, classes.argsort()]))
        return super().adopt(aligned, class_names)


MODEL_KINDS: dict[str, type[Model]] = {kind.KIND: kind for kind in (Model, GivenModel)}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GivenRun(Run):
    exact: np.ndarray  # the user's probabilities, to the last digit

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.exact


def needs_training(graph: Graph, settings: Settings) -> bool:
    return not (isinstance(graph, ModelOutput) and settings.method == "base")


def model_kind(graph: Graph, settings: Settings) -> type[Model]:
    return Model if needs_training(graph, settings) else GivenModel


def given_run(graph: Graph, settings: Settings) -> Run | None:
    """The run that needs no training, if these settings ask for it."""
    if needs_training(graph, settings):
        return None
    assert isinstance(graph, ModelOutput)
    split, exact = split_of_parts(dealer(graph, settings).deal()), graph.probabilities
    mark = training_mark(graph, split)
    untrained = (pd.DataFrame(), 0, "cpu")
    return GivenRun(
        effective(settings), split, _logits(exact), *untrained, trained_on=mark, exact=exact
    )


def dealer(graph: Graph, settings: Settings, *, by_id: bool = False) -> Dealer:
    if isinstance(graph, ModelOutput):
        return Dealer(graph, settings, by_id, trained=graph.trained, trains=graph.as_base)
    return Dealer(graph, settings, by_id)


def trained_nodes(graph: Graph) -> np.ndarray:
    """(nodes,) bool: those whose labels are in the user's model already."""
    return graph.trained if isinstance(graph, ModelOutput) else np.zeros(graph.num_nodes, bool)


def is_trained_on(graph: Graph) -> bool:
    """Whether any of its labels are kept back for training."""
    return not isinstance(graph, ModelOutput) or graph.as_base


def as_fitted(graph: Graph, settings: Settings) -> Graph:
    """As `rcp fit` reads it: where nothing is to be trained, no label is kept back for that."""
    if isinstance(graph, ModelOutput) and not needs_training(graph, settings):
        return replace(graph, as_base=False)
    return graph


def default_settings(graph: Graph) -> Settings:
    return Settings() if is_trained_on(graph) else Settings(method="base")


def base_name(graph: Graph) -> str:
    """As it stands inside a sentence."""
    return "your model" if isinstance(graph, ModelOutput) else "the base model"


def title_of(graph: Graph, method: str) -> str:
    """For a legend or a table's row."""
    is_own = isinstance(graph, ModelOutput) and method == "base"
    return "Your model" if is_own else METHODS[method].title


def settings_read(graph: Graph, settings: Settings) -> dict[str, Any]:
    """The settings that have an effect on this graph's run, by field."""
    used, unread = used_values(settings), set[str]()
    if graph.given_parts is not None:
        unread |= {"train_share", "per_class"}
    if not lacks_correction(graph):
        unread |= {"correction_share"}
    if isinstance(graph, ModelOutput):
        unread |= {*NETWORK, "per_class"}
        if settings.method == "base":
            unread |= used.keys() - {"method", "seed", *SPLIT * graph.as_base}
    return {field: value for field, value in used.items() if field not in unread}


def labels_used(graph: Graph, run: Run) -> int:
    """How many labels were fitted on the way to this run's probabilities.

    Labels that only stopped training or chose a setting do not count. For a user's own model, the
    rows that are marked as having trained it do.
    """
    method = METHODS[run.settings.method]
    nodes = np.concatenate([getattr(run.split, part) for part in method.fitted_on])
    if isinstance(graph, ModelOutput):
        # Only conformal training reads train nodes that the user's model did not.
        further = nodes if method.conformal else np.setdiff1d(nodes, run.split.train)
        nodes = np.union1d(further, np.flatnonzero(graph.trained))
    return len(nodes)


def usable_methods(graph: Graph) -> list[str]:
    if not isinstance(graph, ModelOutput):
        return list(METHODS)
    correcting = [name for name, method in METHODS.items() if method.starts_from == "base"]
    return ["base", *correcting] if graph.as_base else ["base"]


def check_method(graph: Graph, method: str) -> None:
    if method not in (usable := usable_methods(graph)):
        raise RcpError(
            f"The method {method} cannot start from your model's output. "
            + (
                f"These can: {', '.join(usable[1:])}."
                if usable[1:]
                else "To train on top of it, give the edges and read it as the base model."
            )
        )
