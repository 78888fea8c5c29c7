"""Independent random streams from one seed."""

import zlib

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Each purpose has a stream of its own, so one more draw here never shifts a draw there."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])
