"""A predictor as one file: a zip of plain `.npy` arrays, one of which is a JSON description."""

import io
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rcp_core.base.errors import RcpError
from rcp_core.base.npz import UNREADABLE, read_npz, under
from rcp_core.conformal.rule import Rule
from rcp_core.data.encoding import (
    AdjacencyEncoder,
    ColumnEncoder,
    ColumnEncoding,
    Encoder,
    MatrixEncoder,
    Scale,
)
from rcp_core.data.split import UNLABELLED, Part
from rcp_core.data.text import WordEncoder
from rcp_core.io.reading.files import File
from rcp_core.io.reading.plan import REMEMBERED
from rcp_core.models.goals import goal_in
from rcp_core.models.methods import METHODS
from rcp_core.models.model import FittedNodes, GivenModel, Model
from rcp_core.models.setting_groups import IMPLIED
from rcp_core.models.settings import Settings, used_values
from rcp_core.predict.shift.baseline import Baseline

FORMAT = 1
KIND = "RCP Explorer predictor"
TOO_LARGE = (MemoryError, OverflowError, RecursionError)
MODEL_KINDS = {kind.KIND: kind for kind in (Model, GivenModel)}


@dataclass(frozen=True, eq=False, repr=False)
class PredictorState:
    """All that a predictor's file holds."""

    class_names: tuple[str, ...]
    model: Model  # this field and those after it are internal
    encoder: Encoder | None  # None for a model that reads no features
    rule: Rule
    read_with: Mapping[str, Any]
    split_caveat: str | None = None
    baseline: Baseline | None = None  # a saved predictor may have none
    text_encoder: ColumnEncoder | None = None  # for a model that reads text

    @property
    def node_ids(self) -> np.ndarray:
        """Internal: the ids of the nodes that were fitted."""
        assert self.model.nodes.ids is not None
        return self.model.nodes.ids


def to_bytes(predictor: PredictorState) -> bytes:
    """Return the content of a predictor's file."""
    stages, nodes = predictor.model.stages, predictor.model.nodes
    description = {
        "kind": KIND,
        "format": FORMAT,
        "class_names": predictor.class_names,
        "node_ids": predictor.node_ids.tolist(),
        "rule": vars(predictor.rule),
        "encoder": _described(predictor.encoder),
        "text_encoder": _described(predictor.text_encoder),
        "read_with": predictor.read_with,
        "split_caveat": predictor.split_caveat,
        "stages": [{"kind": one.KIND, "settings": used_values(one.settings)} for one in stages],
    }
    arrays: dict[str, Any] = {
        "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
        "parts": nodes.parts.astype(np.uint8),
        "labels": nodes.labels.astype(np.int32 if predictor.class_names else np.float64),
    }
    if predictor.baseline:
        arrays |= {f"baseline.{name}": one for name, one in vars(predictor.baseline).items()}
    for number, stage in enumerate(stages):
        arrays |= {f"stage{number}.{name}": weight for name, weight in stage.weights.items()}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def read_state(file: File) -> PredictorState:
    """Read what `to_bytes` wrote, and check all of it, since the file may come from anyone."""
    try:
        file.check_archive("unpacked")
        stored = read_npz(io.BytesIO(file.data))
        file.check("description", stored["description"].nbytes)
        description = json.loads(stored["description"].tobytes())
        if description["kind"] != KIND:
            raise ValueError(description["kind"])
        if description["format"] > FORMAT:
            raise RcpError(
                f"{file.name} was saved by a newer RCP Explorer, in format "
                f"{description['format']}. Upgrade to open it."
            )
        return _checked_state(file, description, stored)
    except RcpError as error:
        if str(error).startswith(file.name):
            raise
        raise RcpError(f"{file.name} needs a newer RCP Explorer, or is damaged: {error}") from error
    except (*UNREADABLE, LookupError, TypeError, AttributeError, *TOO_LARGE) as error:
        raise RcpError(
            f"{file.name} is not a whole saved predictor: it is cut off or damaged, or another "
            "kind of file. Copy it again, or fit again."
        ) from error


def _distinct(texts: Iterable[object]) -> tuple[str, ...]:
    names = tuple(map(str, texts))
    if len(set(names)) < len(names):
        raise ValueError("a name is repeated")
    return names


def _are_targets(nodes: FittedNodes, classes: int) -> bool:
    if classes:
        return bool(UNLABELLED <= nodes.labels.min() <= nodes.labels.max() < classes)
    return bool(np.isfinite(nodes.labels[nodes.parts <= Part.CALIBRATION]).all())


def _checked_state(
    file: File, description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> PredictorState:
    names, listed = _distinct(description["class_names"]), _distinct(description["node_ids"])
    file.check("unpacked", 4 * len(listed) * max(map(len, listed)))  # each is padded to the longest
    ids = np.array(listed, str)
    labels = arrays["labels"].astype(np.int64 if names else np.float64)  # values have no classes
    nodes = FittedNodes(ids, arrays["parts"].astype(np.uint8), labels)
    if not (
        ids.shape == nodes.parts.shape == nodes.labels.shape
        and nodes.parts.max() < Part.NEW
        and _are_targets(nodes, len(names))
        and description["read_with"].keys() <= set(REMEMBERED)
        and all(map(_is_choice, description["read_with"].items()))
        and isinstance(description["split_caveat"], str | None)
        and all(array.dtype.kind in "biuf" for array in arrays.values())
    ):
        raise ValueError("its parts do not agree")
    model = None
    for number, stage in enumerate(description["stages"]):
        settings, prefix = Settings(**IMPLIED | stage["settings"]), f"stage{number}."
        if METHODS[settings.method].starts_from != (model and model.settings.method):
            raise ValueError("its stages do not follow each other")
        weights = under(prefix, arrays)
        if (goal := goal_in(weights)) and not set(goal.classes) <= set(range(len(names))):
            raise ValueError("its goal is none of its classes")
        model = MODEL_KINDS[stage["kind"]](settings, nodes, weights, model)
    if model is None:
        raise ValueError("it has no model")
    encoder, rule = _encoder(description["encoder"], ids), Rule(**description["rule"])
    baseline = Baseline(**stored) if (stored := under("baseline.", arrays)) else None
    if baseline and not baseline.fits(len(ids), len(names), encoder):
        raise ValueError("its baseline is of another predictor")
    read_with, caveat = description["read_with"], description["split_caveat"]
    if not isinstance(text := _encoder(description.get("text_encoder"), ids), ColumnEncoder | None):
        raise ValueError("its encoder of text is unknown")
    return PredictorState(names, model, encoder, rule, read_with, caveat, baseline, text)


def _described(encoder: Encoder | None) -> dict[str, Any] | None:
    match encoder:
        case ColumnEncoder():
            return {"kind": "columns", **asdict(encoder)}
        case MatrixEncoder():
            return {"kind": "matrix", **asdict(encoder)}
        case AdjacencyEncoder():
            return {"kind": "adjacency"}  # its columns are the fitted nodes
    return None


def _encoder(described: Mapping[str, Any] | None, ids: np.ndarray) -> Encoder | None:
    match described:
        case None:
            return None
        case {"kind": "columns", "columns": columns, "anchor": bool(anchor)} if columns:
            return ColumnEncoder({name: _encoding(how) for name, how in columns.items()}, anchor)
        case {"kind": "matrix"}:
            return _matrix(described)
        case {"kind": "adjacency"}:
            return AdjacencyEncoder(ids)
    raise ValueError("its encoder is unknown")


def _is_choice(choice: tuple[str, Any]) -> bool:
    role, value = choice
    if (role in ("unknown", "class_names") or role.endswith("columns")) and isinstance(value, list):
        return all(isinstance(mark, str) for mark in value)
    return isinstance(value, bool if role in ("logits", "directed") else str | None)


def _encoding(how: Any) -> ColumnEncoding:
    if not isinstance(how, dict):
        return _distinct(how)
    if "words" in how:
        pairs = zip(_distinct(how["words"]), map(float, how["weights"]), strict=True)
        return WordEncoder(*zip(*pairs, strict=True))
    return _matrix(how) if "width" in how else _scale(**how)


def _matrix(how: Mapping[str, Any]) -> MatrixEncoder:
    match {"column": "", **how}:
        case {"width": int(width), "scales": scales, "anchor": bool(anchor), "column": str(name)}:
            if len(scales) in (0, width):
                return MatrixEncoder(width, tuple(_scale(**one) for one in scales), anchor, name)
    raise ValueError("its encoder is unknown")


def _scale(spread: float, centre: float | None) -> Scale:
    return Scale(float(spread), None if centre is None else float(centre))
