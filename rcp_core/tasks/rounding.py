"""Arithmetic whose result does not depend on an entry's place in its tensor.

torch's sigmoid and Adam compute a tensor's last few entries without vector instructions, and round
them otherwise. Training amplifies that, so a run would depend on the batch that it was trained in.
"""

from torch import Tensor
from torch.nn import functional

STRIDE = 64  # a multiple of the entries that any CPU takes at once


def padded(values: Tensor) -> Tensor:
    """Append zeros along the last axis, up to a whole number of strides."""
    return functional.pad(values, (0, -values.shape[-1] % STRIDE))


def sigmoid_(values: Tensor) -> Tensor:
    """Apply the sigmoid with the same rounding everywhere; in place, if `values` is contiguous."""
    values = values.contiguous()
    # Unseen by autograd, whose gradient reads the result alone.
    last = values.data.view(-1)[values.numel() // STRIDE * STRIDE :]
    as_the_others = padded(last).sigmoid_()[: len(last)]
    values.sigmoid_()
    last.copy_(as_the_others)
    return values
