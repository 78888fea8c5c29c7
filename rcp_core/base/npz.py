"""Reads back an npz file that we wrote: every array whole, or an error.

`np.load` trusts the zip's directory, which no checksum covers. With one bit changed there it can
leave arrays out without a word, and it checks an array's checksum only if it reads to the end.
"""

import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

# What zipfile and NumPy raise for a file that is missing, damaged, of another kind or pickled.
# RuntimeError stands for a password, or a version or compression that zipfile does not know.
UNREADABLE = (
    *(OSError, ValueError, EOFError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, SyntaxError, tokenize.TokenError),
)
END_RECORD, END_RECORD_BYTES = b"PK\x05\x06", 22
LONGEST_COMMENT = MOST_COUNTED = 0xFFFF
HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}


def read_npz(file: BinaryIO, prefix: str = "") -> dict[str, np.ndarray]:
    """Read the arrays whose names start with `prefix`. Damage raises one of `UNREADABLE`."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if min(len(members), MOST_COUNTED) != _declared_count(file):
            raise zipfile.BadZipFile("the directory does not list every array")
        wanted = (one for one in members if one.filename.startswith(prefix))
        return {one.filename.removesuffix(".npy"): _array(archive, one) for one in wanted}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Select the arrays whose names start with `prefix`, and take it off their names."""
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}


def _declared_count(file: BinaryIO) -> int:
    """The number of members according to the zip's last record, which zipfile ignores."""
    file.seek(max(file.seek(0, os.SEEK_END) - END_RECORD_BYTES - LONGEST_COMMENT, 0))
    record = file.read().rpartition(END_RECORD)[2]
    return int.from_bytes(record[6:8], "little")


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{member.filename} is not compressed as NumPy does it")
    with archive.open(member) as stream:
        if not (read_header := HEADER_READERS.get(np.lib.format.read_magic(stream))):
            raise ValueError(f"{member.filename} has an unknown header")
        shape, _, dtype = read_header(stream)
        # So the read reaches the checksum, and a wrong shape reserves no memory.
        if stream.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            raise ValueError(f"{member.filename} is not as long as its header says")
        stream.seek(0)
        return np.lib.format.read_array(stream, allow_pickle=False)
