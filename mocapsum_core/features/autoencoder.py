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
from mocapsum_core.util.outputs import Output
from mocapsum_core.util.progress import Progress, blocks, silent

FORMAT = "mocapsum auto-encoder 1"
CODE_SIZE = 48
DEPTH = 3
FLAGS = ("smooth", "balance", "heading_free")
LARGEST_FILE = 1 << 30

Layers = tuple[tuple[Array, Array], ...]
"""The weights (inputs, outputs) and biases of each layer."""


def code_size(width: int) -> int:
    return max(1, min(CODE_SIZE, width // 2))


@dataclass(frozen=True, eq=False)
class AutoEncoder:
    """Three sigmoid layers down to the code, two back up, and a linear output."""

    joints: tuple[str, ...]
    recipe: Recipe
    """Its flags say how the input must be made."""
    mean: Array
    """(joints, values), like `scale`, `low` and `high`."""
    scale: Array
    low: Array
    """Scaled input is held between `low` and `high`, so a wild marker cannot swamp the rest."""
    high: Array
    layers: Layers
    error_ratio: float
    """Its root mean square error on the frames that it learnt from, over that of PCA of the same size."""

    def encode(self, kinematics: Array, progress: Progress = silent) -> Array:
        """(frames, joints, values) -> (frames, code size)"""
        codes = np.empty((len(kinematics), len(self.layers[DEPTH - 1][1])), np.float32)
        for rows in blocks(len(kinematics), progress, "Encoding", 1024):
            scaled = ((kinematics[rows] - self.mean) / self.scale).clip(self.low, self.high)
            codes[rows] = _through(self.layers[:DEPTH], scaled.reshape(len(scaled), -1))
        return codes

    def decode(self, codes: Array) -> Array:
        weights, bias = self.layers[-1]
        scaled = _through(self.layers[DEPTH:-1], codes) @ weights + bias
        kinematics: Array = scaled.reshape(len(codes), *self.mean.shape) * self.scale + self.mean
        return kinematics

    def reconstruct(self, kinematics: Array) -> Array:
        return self.decode(self.encode(kinematics))

    @cached_property
    def digest(self) -> str:
        digest = xxhash.xxh3_64()
        for array in self.as_arrays().values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def as_arrays(self) -> dict[str, Array]:
        arrays = {
            "format": np.array(FORMAT),
            "joints": np.array(self.joints),
            "flags": np.array([getattr(self.recipe, flag) for flag in FLAGS]),
            "scaling": np.stack([self.mean, self.scale, self.low, self.high]),
            "error_ratio": np.array(self.error_ratio),
        }
        for number, (weights, bias) in enumerate(self.layers):
            arrays[f"layer{number}"] = np.vstack([weights, bias])
        return arrays

    def save(self, path: str | os.PathLike[str], inputs: Iterable[Path] = (), *, force: bool = False) -> None:
        """Write an `.npz`, never over one of `inputs`. Replacing more than an earlier save needs `force`."""
        Output(Path(path), "auto-encoder", inputs=tuple(inputs), force=force).write_with(self.write)

    def write(self, scratch: Path) -> None:
        """Fill the scratch file of an `Output`."""
        write_arrays(scratch, self.as_arrays())


def from_arrays(arrays: Mapping[str, Array]) -> AutoEncoder:
    """The inverse of `as_arrays`. Raises `KeyError` or `ValueError` if they do not make an auto-encoder."""
    mean, scale, low, high = scaling = arrays["scaling"].astype(np.float32)
    stacked = [arrays[f"layer{number}"].astype(np.float32) for number in range(2 * DEPTH)]
    widths = [mean.size, *(layer.shape[-1] for layer in stacked)]
    sound = (
        arrays["format"].tolist() == FORMAT
        and scaling.ndim == 3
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
    try:
        return from_arrays(read_arrays(Path(path), LARGEST_FILE))
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (KeyError, ValueError, TypeError, IndexError) as error:
        raise MocapError(f"{path} is not an auto-encoder saved by this version of mocapsum.") from error


def _through(layers: Layers, values: Array) -> Array:
    for weights, bias in layers:
        # The logistic function, in a form that cannot overflow.
        values = 0.5 + 0.5 * np.tanh(0.5 * (values @ weights + bias))
    return values
