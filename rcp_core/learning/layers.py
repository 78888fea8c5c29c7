"""Pieces that several networks share. Randomness is always passed in."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rcp_core.learning.sparse import SparseMatrix
from rcp_core.randomness import stream


def generator(seed: int, purpose: str, device: torch.device) -> torch.Generator:
    source = torch.Generator(device if device.type == "cuda" else "cpu")
    return source.manual_seed(int(stream(seed, purpose).integers(2**63)))


def glorot_layers(sizes: Sequence[int], random: np.random.Generator) -> dict[str, np.ndarray]:
    """An (inputs, outputs) weight and a zero bias for each layer, the same on every device."""
    arrays = {}
    for number, (inputs, outputs) in enumerate(itertools.pairwise(sizes), start=1):
        bound = np.sqrt(6 / (inputs + outputs))
        arrays[f"layer{number}.weight"] = random.uniform(-bound, bound, (inputs, outputs))
        arrays[f"layer{number}.bias"] = np.zeros(outputs)
    return {name: array.astype(np.float32) for name, array in arrays.items()}


class Layer(NamedTuple):
    weight: Tensor
    bias: Tensor


def layers_of(weights: Mapping[str, Tensor]) -> list[Layer]:
    """The layers that `glorot_layers` named, from the input on."""
    count = sum(name.startswith("layer") for name in weights) // 2
    return [
        Layer(weights[f"layer{number}.weight"], weights[f"layer{number}.bias"])
        for number in range(1, count + 1)
    ]


def prefixed(part: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights of one part of a model, as the whole names them."""
    return {f"{part}.{name}": weight for name, weight in weights.items()}


def within(part: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    own = (name for name in weights if name.startswith(f"{part}."))
    return {name.removeprefix(f"{part}."): weights[name] for name in own}


def dropout_mask(like: Tensor, random: torch.Generator) -> Tensor:
    """0 or 2 with equal chance, for dropout at one half.

    Drawing one random number for each entry costs more than the layer itself, so each 64-bit
    draw serves eight entries.
    """
    words = torch.empty(-(-like.numel() // 8), dtype=torch.int64, device=like.device)
    noise = words.random_(generator=random).view(torch.uint8)[: like.numel()]
    return noise.bitwise_and_(2).view(like.shape).to(like.dtype)


def personalised_pagerank(step: SparseMatrix, values: Tensor, teleport: float, hops: int) -> Tensor:
    """APPNP's propagation (Gasteiger et al., 2019)."""
    spread = values
    for _ in range(hops):
        spread = torch.lerp(step @ spread, values, teleport)
    return spread


def log_loss(log_probabilities: Tensor, labels: Tensor) -> Tensor:
    """(members, classes, nodes) and (members, nodes) -> (members,) mean cross-entropy."""
    return -log_probabilities.gather(1, labels[:, None]).mean(dim=(1, 2))
