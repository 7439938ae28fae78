"""`.npz` archives of plain arrays, such as saved models. Nothing in them is ever pickled."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from mocapsum_core.util.arrays import Array

DAMAGE = (
    zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, TypeError, SyntaxError, TokenError,
)  # fmt: skip
"""What zipfile and NumPy raise on a damaged archive."""


def write_arrays(path: Path, arrays: Mapping[str, Any], packed: bool = False) -> None:
    # Given a name, NumPy would add .npz to any other suffix.
    with path.open("wb") as file:
        (np.savez_compressed if packed else np.savez)(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, largest_bytes: int) -> dict[str, Array]:
    """Raises `ValueError` if the archive is damaged or unpacks to too much, and else only `OSError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if unpacked_bytes(archive) > largest_bytes:
                raise ValueError(f"it unpacks to over {largest_bytes / 10**6:,.0f} MB")
            return {name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()}
    except (*DAMAGE, MemoryError) as error:  # a damaged header may claim any size
        raise ValueError(str(error)) from error


def unpacked_bytes(archive: zipfile.ZipFile) -> int:
    """zipfile never gives more of a member than its stated size."""
    return sum(member.file_size for member in archive.infolist())


def holds_array(path: Path, name: str) -> bool:
    """False also for what is no archive. Raises `OSError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{name}.npy" in archive.namelist()
    except DAMAGE:
        return False


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)
