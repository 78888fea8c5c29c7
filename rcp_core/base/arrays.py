"""Whatever a caller holds as an array, as NumPy's. It never imports torch."""

from typing import Any

import numpy as np
from scipy import sparse

from rcp_core.base.errors import RcpError


def is_tensor(value: object) -> bool:
    """Whether this is a torch tensor."""
    return hasattr(value, "requires_grad") and hasattr(value, "to_dense")


def as_array(value: Any) -> np.ndarray:
    """Return an array, a sparse matrix or a tensor on any device as an array. It may be a view."""
    if not is_tensor(value):
        return np.asarray(value.toarray() if sparse.issparse(value) else value)
    tensor = value.detach().cpu().to_dense()
    is_short = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy has no bfloat16
    return (tensor.float() if is_short else tensor).numpy()


def as_numbers(value: Any, argument: str) -> np.ndarray:
    """Return an array of float64, or say that this argument takes numbers."""
    try:
        return as_array(value).astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise RcpError(
            f"{argument} takes numbers, as a list, an array or a tensor, not this "
            f"{type(value).__name__}."
        ) from error
