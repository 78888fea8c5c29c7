"""One two-layer corrector: its measures, and the gradient of its loss."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor
from torch.nn import functional

from rcp_core.learning.by_hand.size import MOST_CLASSES, Size
from rcp_core.learning.constant import multiply_into
from rcp_core.learning.fit import Step, Weights
from rcp_core.learning.inputs import Member, Structure
from rcp_core.learning.layers import through_relu_
from rcp_core.learning.objective import Halves, training_of
from rcp_core.learning.parallel import each, row_pieces
from rcp_core.methods import ConformalTraining

MEASURES = ("loss", "cross_entropy", "soft_size", "hard_size", "validation")


def applies(structure: Structure, member: Member) -> bool:
    settings, training = member.settings, training_of(member.settings)
    return (
        structure.device.type == "cpu"
        and structure.classes <= MOST_CLASSES
        and training == ConformalTraining(training.score)
        and (settings.corrector_layers, settings.size_loss) == (2, "corrected")
        and (settings.choose_by, member.goal) == ("loss", None)
    )


class Network:
    """Logits are (classes, nodes), for the train, correction and validation nodes in that order."""

    def __init__(self, structure: Structure, member: Member):
        split, settings = member.split, member.settings
        nodes = np.concatenate([split.train, split.correction, split.validation])
        self.train, self.known = len(split.train), len(split.train) + len(split.correction)
        self.labels, self.settings = member.labels[nodes].astype(np.intp), settings
        self.truth = self.labels * len(nodes) + np.arange(len(nodes))  # flat places
        self.size = Size(
            training_of(settings).score,
            settings.train_alpha,
            settings.tau,
            settings.kappa,
            structure.classes,
        )
        base = log_softmax(member.start, axis=1)
        self.start = np.ascontiguousarray(base[nodes].T) * (settings.corrector == "residual")
        spread = structure.propagation.multiply(torch.from_numpy(np.exp(base, out=base)))
        self.inputs = functional.pad(spread, (0, 1), value=1)  # the ones carry the first bias
        self.hop = structure.propagation.rows(nodes)
        self.hop_back = structure.propagation.rows(nodes[: self.known]).transposed()
        self.pieces = row_pieces(structure.nodes, settings.corrector_width, structure.device)

    def epoch(
        self, weights: Sequence[np.ndarray], order: np.ndarray, most: int
    ) -> tuple[list[float], list[np.ndarray]]:
        """`order` shuffles the correction nodes, and at most `most` validation nodes get sets."""
        first, first_bias, second, second_bias = weights
        hidden, logits = self._forward(np.vstack([first, first_bias]), second)
        logits += second_bias[:, None]
        logits -= logits.max(axis=0)
        true_logits, p = logits.take(self.truth), np.exp(logits, out=logits)
        totals = p.sum(axis=0)
        p /= totals
        losses, weight = np.log(totals) - true_logits, self.settings.lambda_

        shuffled, validating = self.train + order, len(losses) - self.known
        sample = np.arange(self.known, len(losses), -(-validating // most))
        nodes = np.concatenate([shuffled, sample])
        taken = p.take(nodes, axis=1)
        sizes, hard_size, by_p, held_out = self.size.measure(taken, self.labels[nodes], len(order))
        cross_entropy = losses[: self.train].sum() / self.train
        measures = [
            cross_entropy + weight * self.size.penalty(sizes),
            cross_entropy,
            sizes.sum() / len(sizes),
            hard_size,
            losses[self.known :].sum() / validating + weight * self.size.penalty(held_out),
        ]

        p.flat[self.truth] -= 1
        by_logit, drawn = np.zeros((self.known, len(p)), np.float32), taken[:, : len(order)]
        by_logit[: self.train] = p[:, : self.train].T / self.train
        by_logit[shuffled] = (weight * drawn * (by_p - (by_p * drawn).sum(axis=0))).T
        by_first, by_second = self._backward(by_logit, hidden, second)
        return measures, [by_first[:-1], by_first[-1], by_second, by_logit.sum(axis=0)]

    def _forward(self, first: np.ndarray, second: np.ndarray) -> tuple[list[Tensor], np.ndarray]:
        """The hidden layer in pieces, and the logits."""
        inner, outer = torch.from_numpy(first), torch.from_numpy(second)
        outputs = torch.empty(len(self.inputs), second.shape[1])

        def piece(rows: slice) -> Tensor:
            hidden = torch.mm(self.inputs[rows], inner).relu_()
            multiply_into(outputs[rows], hidden, outer)
            return hidden

        hidden = each(piece, self.pieces, self.hop.device)
        return hidden, self.start + self.hop.multiply(outputs).numpy().T

    def _backward(
        self, by_logit: np.ndarray, hidden: list[Tensor], second: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        by_output = self.hop_back.multiply(torch.from_numpy(by_logit))
        back = torch.from_numpy(second.T)

        def piece(kept: tuple[slice, Tensor]) -> tuple[np.ndarray, np.ndarray]:
            rows, own = kept
            by_own = by_output[rows]
            by_first = self.inputs[rows].T @ through_relu_(by_own @ back, own)
            return by_first.numpy(), (by_own.T @ own).numpy().T

        sums = each(piece, list(zip(self.pieces, hidden, strict=True)), self.hop.device)
        firsts, seconds = zip(*sums, strict=True)
        return reduce(np.add, firsts), reduce(np.add, seconds)


def step_of(networks: Sequence[Network], halves: Halves) -> Step:
    seeds = [network.settings.seed for network in networks]

    def step(weights: Weights) -> dict[str, Tensor]:
        by_member = zip(*(weight.detach().numpy() for weight in weights.values()), strict=True)
        work = zip(networks, by_member, halves.draw(seeds).numpy(), strict=True)
        results = [network.epoch(own, order, halves.most) for network, own, order in work]
        measures, slopes = zip(*results, strict=True)
        for weight, slope in zip(weights.values(), zip(*slopes, strict=True), strict=True):
            weight.grad = torch.from_numpy(np.array(slope))
        return dict(zip(MEASURES, map(torch.from_numpy, np.array(measures, "f4").T), strict=True))

    return step
