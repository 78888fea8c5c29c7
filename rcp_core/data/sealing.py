"""Arrays that nobody can write to, so that a graph stays the one that its fingerprint names."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

Values = TypeVar("Values")  # an array or a CSR matrix; anything else is left as it is


def seal(values: Values) -> Values:
    """Make an array read-only in place. Use it on arrays that we made and nobody else holds."""
    if isinstance(values, sparse.csr_array):
        values.sum_duplicates()  # SciPy would do this later, in place
    for array in _memory(values):
        array.setflags(write=False)
    return values


def is_sealed(values: Any) -> bool:
    """Whether neither it nor an array that it is a view of can be written to."""
    return not any(array.flags.writeable for array in _memory(values))


def sealed_copy(values: Any) -> Any:
    """A read-only copy, which leaves the caller's own writable. What is sealed needs no copy."""
    return values if is_sealed(values) else seal(values.copy())


def _memory(values: Any) -> Iterator[np.ndarray]:
    parts = (values.data, values.indices, values.indptr) if sparse.issparse(values) else (values,)
    for array in parts:
        while isinstance(array, np.ndarray):
            yield array
            array = array.base
