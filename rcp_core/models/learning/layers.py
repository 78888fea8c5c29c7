"""Pieces that several networks share. Randomness is always passed in."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rcp_core.base.randomness import stream
from rcp_core.models.learning.parallel import each, row_pieces


def generator(seed: int, purpose: str, device: torch.device) -> torch.Generator:
    """Return a torch generator on the device, seeded for this seed and purpose."""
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
    """One linear layer's (inputs, outputs) weight and its bias."""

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
    """Put the name of one part of a model before the names of its weights."""
    return {f"{part}.{name}": weight for name, weight in weights.items()}


def within(part: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Pick out one part's weights, without the prefix. It undoes `prefixed`."""
    own = (name for name in weights if name.startswith(f"{part}."))
    return {name.removeprefix(f"{part}."): weights[name] for name in own}


def dropout_noise(rows: int, width: int, random: torch.Generator, device: torch.device) -> Tensor:
    """(rows, width) bytes, of which one bit each says whether an entry is kept.

    Drawing one random number for each entry costs more than the layer itself, so each 64-bit
    draw serves eight entries.
    """
    words = torch.empty(-(-rows * width // 8), dtype=torch.int64, device=device)
    return words.random_(generator=random).view(torch.uint8)[: rows * width].view(rows, width)


def dropout_mask(like: Tensor, random: torch.Generator) -> Tensor:
    """Return a tensor of 0s and 2s with equal chance, for dropout at a rate of one half."""
    noise = dropout_noise(1, like.numel(), random, like.device)
    return noise.bitwise_and_(2).view(like.shape).to(like.dtype)


def dropout(state: Tensor, random: torch.Generator | None) -> Tensor:
    """Apply dropout at a rate of one half, or none if `random` is None."""
    return state if random is None else state * dropout_mask(state, random)


def activate(state: Tensor, bias: Tensor, noise: Tensor | None) -> tuple[Tensor, Tensor]:
    """ReLU(state + bias) after dropout by `noise`, and before it. It overwrites `state`.

    Only the first has a gradient. Each piece of rows takes all steps while it is in the cache.
    """
    clean = state.detach()
    if noise is None:
        values = bias.detach()
        pieces = row_pieces(len(clean), len(bias), clean.device)
        each(lambda rows: clean[rows].add_(values).relu_(), pieces, clean.device)
        return clean, clean
    return _Activation.apply(state, bias, noise), clean  # type: ignore[no-untyped-call]


class _Activation(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, state: Tensor, bias: Tensor, noise: Tensor) -> Tensor:
        state, bias, noisy = state.detach(), bias.detach(), torch.empty_like(state)
        context.pieces, context.noisy = row_pieces(len(state), len(bias), state.device), noisy

        def piece(rows: slice) -> None:
            noisy[rows].copy_(noise[rows].bitwise_and_(2)).mul_(state[rows].add_(bias).relu_())

        each(piece, context.pieces, state.device)
        return noisy.detach()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        """An entry that is left above 0 was doubled, and any other has no gradient."""
        (gradient,), noisy = gradients, context.noisy

        def piece(rows: slice) -> Tensor:
            return noisy[rows].sign_().mul_(gradient[rows]).mul_(2).sum(dim=0)

        return noisy, torch.stack(each(piece, context.pieces, noisy.device)).sum(dim=0), None


def log_loss(log_probabilities: Tensor, labels: Tensor) -> Tensor:
    """Return each member's mean cross-entropy.

    The log-probabilities are (members, classes, nodes), and the labels are (members, nodes).
    """
    return -log_probabilities.gather(1, labels[:, None]).mean(dim=(1, 2))
