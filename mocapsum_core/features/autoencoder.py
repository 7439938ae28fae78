"""A trained stacked auto-encoder. Using, saving and loading one needs numpy alone, not torch."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash

from mocapsum_core.errors import MocapError
from mocapsum_core.features.vectors import Recipe
from mocapsum_core.util.archives import read_arrays, write_arrays
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.format_versions import check_version
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, blocks, silent
from mocapsum_core.util.shown import Shown, public_method

FORMAT_NAME = "mocapsum auto-encoder"
FORMAT_VERSION = 1
TRAINING_VERSION = 2
"""Part of the key of whatever is kept from a training. Raise it when training changes."""
MOST_STEPS = 1200
"""Of training."""
CODE_SIZE = 48
DEPTH = 3
FLAGS = ("smooth", "balance", "heading_free")
LARGEST_FILE = 1 << 30

Layers = tuple[tuple[Array, Array], ...]
"""The weights (inputs, outputs) and biases of each layer."""


def code_size(width: int) -> int:
    """The length of the code for an input of `width` numbers."""
    return max(1, min(CODE_SIZE, width // 2))


@dataclass(frozen=True, eq=False, repr=False)
class AutoEncoder(Shown):
    """Three sigmoid layers down to the code, two back up, and a linear output.

    It works on kinematics of shape (frames, joints, values), as `features.vectors.kinematics` makes them.
    A point's values are x, y and z in metres, its speed in m/s and the size of its acceleration in m/s².

    Attributes
    ----------
    joints : tuple of str
        The points or channels that it takes, in order.
    recipe : Recipe
        Its flags say how the input must be made.
    mean, scale : ndarray of shape (joints, values)
        The input is scaled as ``(kinematics - mean) / scale``.
    low, high : ndarray of shape (joints, values)
        Scaled input is held between these, so that a wild marker cannot swamp the rest.
    layers : tuple of (ndarray, ndarray)
        The weights, of shape (inputs, outputs), and the biases of each of the six layers.
    error_ratio : float
        Its root mean square error on the undamaged frames that it learnt from, over that of PCA of the
        same size.
    """

    joints: tuple[str, ...]
    recipe: Recipe
    mean: Array
    scale: Array
    low: Array
    high: Array
    layers: Layers
    error_ratio: float

    def __repr__(self) -> str:
        return f"<AutoEncoder: {len(self.joints)} joints, {self.mean.size} values to {self.code_size}>"

    @property
    def code_size(self) -> int:
        _, biases = self.layers[DEPTH - 1]
        return len(biases)

    def encode(self, kinematics: Array, progress: Progress = silent) -> Array:
        """The (frames, code size) codes, each from 0 to 1, of (frames, joints, values) kinematics."""
        codes = np.empty((len(kinematics), self.code_size), np.float32)
        for rows in blocks(len(kinematics), progress, "Encoding", 1024):
            scaled = ((kinematics[rows] - self.mean) / self.scale).clip(self.low, self.high)
            codes[rows] = _through(self.layers[:DEPTH], scaled.reshape(len(scaled), -1))
        return codes

    def decode(self, codes: Array) -> Array:
        """The (frames, joints, values) kinematics that (frames, code size) codes stand for."""
        weights, bias = self.layers[-1]
        scaled = _through(self.layers[DEPTH:-1], codes) @ weights + bias
        kinematics: Array = scaled.reshape(len(codes), *self.mean.shape) * self.scale + self.mean
        return kinematics

    def reconstruct(self, kinematics: Array) -> Array:
        """Encode and decode (frames, joints, values) kinematics."""
        return self.decode(self.encode(kinematics))

    @cached_property
    def digest(self) -> str:
        """A checksum of all that `save` writes."""
        digest = xxhash.xxh3_64()
        for array in self.as_arrays().values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def as_arrays(self) -> dict[str, Array]:
        arrays = {
            "format": np.array(f"{FORMAT_NAME} {FORMAT_VERSION}"),
            "joints": np.array(self.joints),
            "flags": np.array([getattr(self.recipe, flag) for flag in FLAGS]),
            "scaling": np.stack([self.mean, self.scale, self.low, self.high]),
            "error_ratio": np.array(self.error_ratio),
        }
        for number, (weights, bias) in enumerate(self.layers):
            arrays[f"layer{number}"] = np.vstack([weights, bias])
        return arrays

    @public_method
    def save(self, path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, force: bool = False) -> None:
        """Write an `.npz`, never over one of `inputs`. Replacing more than an earlier save needs `force`."""
        Output(Path(path), "auto-encoder", inputs=tuple(inputs), force=force).write_with(self.write)

    def write(self, scratch: Path) -> None:
        """Fill the scratch file of an `Output`."""
        write_arrays(scratch, self.as_arrays())


def from_arrays(arrays: Mapping[str, Array]) -> AutoEncoder:
    """The inverse of `as_arrays`. Raises `KeyError` or `ValueError` if they do not make an auto-encoder."""
    scaling = arrays["scaling"].astype(np.float32)
    mean, scale, low, high = scaling
    stacked = [arrays[f"layer{number}"].astype(np.float32) for number in range(2 * DEPTH)]
    widths = [mean.size, *(layer.shape[-1] for layer in stacked)]
    sound = (
        scaling.ndim == 3
        and arrays["joints"].shape == mean.shape[:1]
        and widths[-1] == mean.size
        and all(layer.shape[:-1] == (width + 1,) for layer, width in zip(stacked, widths, strict=False))
        and all(np.isfinite(array).all() for array in (scaling, *stacked))
        and (scale > 0).all()
    )
    if not sound:
        raise ValueError("the arrays do not fit together")
    smooth, balance, heading_free = map(bool, arrays["flags"])
    return AutoEncoder(
        tuple(map(str, arrays["joints"])),
        Recipe(smooth=smooth, balance=balance, heading_free=heading_free),
        mean,
        scale,
        low,
        high,
        tuple((layer[:-1], layer[-1]) for layer in stacked),
        float(arrays["error_ratio"]),
    )


def load_encoder(path: str | os.PathLike[str]) -> AutoEncoder:
    """Read an auto-encoder that `AutoEncoder.save`, ``--save-encoder`` or ``study fit`` wrote.

    Parameters
    ----------
    path : str or path-like
        The `.npz` file. It holds plain arrays, so reading it runs no code.

    Returns
    -------
    AutoEncoder
        It gives the same codes as when it was saved, by this version or an earlier one.

    Raises
    ------
    MocapError
        If the file cannot be read, is no auto-encoder, or was saved by a newer mocapsum.
    """
    try:
        arrays = read_arrays(Path(path), LARGEST_FILE)
        version = int(str(arrays["format"]).removeprefix(FORMAT_NAME))
        check_version(version, FORMAT_VERSION, str(path))
        return from_arrays(arrays)
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (KeyError, ValueError, TypeError, IndexError) as error:
        raise MocapError(f"{path} is not an auto-encoder saved by mocapsum.") from error


def _through(layers: Layers, values: Array) -> Array:
    from scipy.special import expit

    for weights, bias in layers:
        values = expit(values @ weights + bias)
    return values
