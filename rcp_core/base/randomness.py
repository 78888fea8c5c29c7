"""Independent random streams from one seed."""

import hashlib
import zlib

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Return a generator for one purpose, so that an extra draw for one never shifts another's."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def draws_by_id(ids: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """Draw a uniform number for each id, whatever its row and whichever other ids there are."""
    key = f"{seed} {purpose}".encode()
    digests = (
        hashlib.blake2b(one.encode(), digest_size=8, key=key).digest() for one in ids.tolist()
    )
    return (np.frombuffer(b"".join(digests), "<u8") >> 11) / 2**53
