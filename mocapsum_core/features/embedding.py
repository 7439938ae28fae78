"""What the paper's selectors are given: each usable frame as an auto-encoder code, by PCA, or raw."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.autoencoder import AutoEncoder, code_size, from_arrays
from mocapsum_core.features.kinematics import thinning
from mocapsum_core.features.vectors import Recipe, joint_names, kinematics, scaling
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.cache import Memory, content_key, stored
from mocapsum_core.util.progress import Progress, blocks, portion, silent

SAMPLE_FRAMES = 5000
USUAL = Recipe()


@dataclass(frozen=True, eq=False)
class Samples:
    rows: Array
    """Usable rows of the take, rising; in a long take, only every few."""
    vectors: Array
    """(rows, width)"""


_SAMPLES: Memory[Samples] = Memory(400_000_000, lambda samples: samples.vectors.nbytes)
_ENCODERS: Memory[AutoEncoder] = Memory(50_000_000, lambda encoder: 4 * encoder.layers[0][0].nbytes)


def embed(
    take: Recording,
    cleaned: Cleaned,
    recipe: Recipe = USUAL,
    features: str = "sae",
    seed: int = 0,
    encoder: AutoEncoder | None = None,
    progress: Progress = silent,
) -> Samples:
    """`features` is `sae`, `pca` or `raw`. Without an `encoder`, `sae` uses the take's own."""
    source = encoder.digest if encoder else seed if features == "sae" else None
    key = content_key("samples", cleaned.key, take.feature_names, recipe, features, source)

    def compute() -> dict[str, Array]:
        measured = _measure(take, cleaned, recipe, portion(progress, 0, 0.4))
        if features != "sae":
            return {"rows": measured.rows, "vectors": _linear(measured.vectors, recipe, features, progress)}
        model = encoder or _own_encoder(take, cleaned, recipe, seed, portion(progress, 0.4, 0.8), measured)
        vectors = _for_joints(measured.vectors, joint_names(take, cleaned, recipe), model)
        return {"rows": measured.rows, "vectors": model.encode(vectors, portion(progress, 0.8, 1))}

    # Raw vectors are quicker to make than to read.
    return _SAMPLES.get(
        key, lambda: Samples(**(compute() if features == "raw" else stored(key, compute))), progress
    )


def own_encoder(
    take: Recording, cleaned: Cleaned, recipe: Recipe = USUAL, seed: int = 0, progress: Progress = silent
) -> AutoEncoder:
    """The auto-encoder of one take, trained once and then found in memory or on disk."""
    return _own_encoder(take, cleaned, recipe, seed, progress, None)


def fit_encoder(
    takes: Iterable[Recording | tuple[Recording, Corrections]],
    recipe: Recipe = USUAL,
    seed: int = 0,
    progress: Progress = silent,
) -> AutoEncoder:
    """One auto-encoder for several takes, on the points that they share, each take counting the same.

    `takes` may be a generator that reads them one by one: only a sample of each is held.
    """
    samples: list[tuple[list[str], Array]] = []
    for each in takes:
        take, corrections = each if isinstance(each, tuple) else (each, NO_CORRECTIONS)
        # The number of takes is not known, so each fills half of what is left.
        share = portion(progress, 0.7 - 0.7 / 2 ** len(samples), 0.7 - 0.35 / 2 ** len(samples))
        cleaned = clean(take, corrections, portion(share, 0, 0.6))
        vectors = _measure(take, cleaned, recipe, portion(share, 0.6, 1)).vectors
        samples.append((joint_names(take, cleaned, recipe), vectors))
        most = max(SAMPLE_FRAMES // len(samples), 100)
        samples = [(names, held[even_sample(len(held), 2 * most)]) for names, held in samples]
    if not samples:
        raise MocapError("An auto-encoder needs at least one take.")
    shared = [name for name in samples[0][0] if all(name in names for names, _ in samples)]
    if 2 * len(shared) < len(samples[0][0]) or len({held.shape[2] for _, held in samples}) > 1:
        raise MocapError("These takes have too few points in common to share an auto-encoder.")
    parts = [
        held[even_sample(len(held), most)][:, [names.index(name) for name in shared]]
        for names, held in samples
    ]
    return _trained(np.concatenate(parts), shared, recipe, seed, portion(progress, 0.7, 1))


def _own_encoder(
    take: Recording, cleaned: Cleaned, recipe: Recipe, seed: int, progress: Progress, measured: Samples | None
) -> AutoEncoder:
    key = content_key("encoder", cleaned.key, take.feature_names, recipe, seed)

    def compute() -> dict[str, Array]:
        vectors = (measured or _measure(take, cleaned, recipe, portion(progress, 0, 0.2))).vectors
        sample = vectors[even_sample(len(vectors), SAMPLE_FRAMES)]
        return _trained(
            sample, joint_names(take, cleaned, recipe), recipe, seed, portion(progress, 0.2, 1)
        ).as_arrays()

    return _ENCODERS.get(key, lambda: from_arrays(stored(key, compute)), progress)


def _trained(sample: Array, joints: list[str], recipe: Recipe, seed: int, progress: Progress) -> AutoEncoder:
    progress(0.0, "Loading torch")
    from mocapsum_core.features.training import train

    return train(sample, tuple(joints), replace(recipe, dancer="", part="all"), seed, progress)


def _measure(take: Recording, cleaned: Cleaned, recipe: Recipe, progress: Progress) -> Samples:
    """The kinematics of the usable frames, thinned in a long take."""
    usable = np.flatnonzero(cleaned.usable)
    if not len(usable):
        raise MocapError(f"{take.name} has no usable frame.")
    grid = range(usable[0], usable[-1] + 1, thinning(take))
    vectors = kinematics(take, cleaned, recipe, grid, progress)
    kept = cleaned.usable[grid.start : grid.stop : grid.step]
    return Samples(np.array(grid)[kept], vectors if kept.all() else vectors[kept])


def _linear(measured: Array, recipe: Recipe, features: str, progress: Progress) -> Array:
    sample = measured[even_sample(len(measured), SAMPLE_FRAMES)]
    mean, scale = scaling(sample, recipe.balance)

    def scaled(vectors: Array) -> Array:
        flat: Array = ((vectors - mean) / scale).reshape(len(vectors), -1)
        return flat

    parts = (scaled(measured[rows]) for rows in blocks(len(measured), portion(progress, 0.4, 1), "Scaling"))
    if features == "raw":
        return np.concatenate(list(parts))
    axes = principal_axes(scaled(sample), code_size(mean.size)).astype(np.float32)
    return np.concatenate([part @ axes for part in parts])


def _for_joints(vectors: Array, names: list[str], encoder: AutoEncoder) -> Array:
    if absent := [name for name in encoder.joints if name not in names]:
        raise MocapError(
            f"The auto-encoder was trained with {absent[0]}, which is not among the points analysed."
        )
    if vectors.shape[2] != encoder.mean.shape[1]:
        raise MocapError("The auto-encoder was trained on another kind of take.")
    return (
        vectors
        if tuple(names) == encoder.joints
        else vectors[:, [names.index(name) for name in encoder.joints]]
    )
