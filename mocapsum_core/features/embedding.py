"""What the paper's selectors are given: each usable frame as an auto-encoder code, by PCA, or raw."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.algebra import principal_axes
from mocapsum_core.features.autoencoder import TRAINING_VERSION, AutoEncoder, code_size, from_arrays
from mocapsum_core.features.kinematics import thinning
from mocapsum_core.features.vectors import Recipe, joint_names, kinematics, scaling
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.cache import Memory, content_key, stored
from mocapsum_core.util.progress import Progress, blocks, portion, silent
from mocapsum_core.util.torch_library import load_torch_library

SAMPLE_FRAMES = 5000
FEWEST_FRAMES_A_TAKE = 100
DEFAULT_RECIPE = Recipe()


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
    recipe: Recipe = DEFAULT_RECIPE,
    features: str = "sae",
    seed: int = 0,
    encoder: AutoEncoder | None = None,
    progress: Progress = silent,
) -> Samples:
    """`features` is `sae`, `pca` or `raw`. Without an `encoder`, `sae` uses the take's own."""
    source: object = None
    if encoder:
        source = encoder.digest
    elif features == "sae":
        source = (TRAINING_VERSION, seed)
    key = content_key("samples", cleaned.key, take.feature_names, recipe, features, source)

    def compute() -> dict[str, Array]:
        measured = _measure(take, cleaned, recipe, portion(progress, 0, 0.1))
        if features != "sae":
            return {"rows": measured.rows, "vectors": _linear(measured.vectors, recipe, features, progress)}
        model = encoder or own_encoder(take, cleaned, recipe, seed, portion(progress, 0.1, 0.95), measured)
        vectors = for_joints(measured.vectors, joint_names(take, cleaned, recipe), model)
        return {"rows": measured.rows, "vectors": model.encode(vectors, portion(progress, 0.95, 1))}

    def fetch() -> Samples:
        # Raw vectors are quicker to make than to read.
        arrays = compute() if features == "raw" else stored(key, compute)
        return Samples(**arrays)

    return _SAMPLES.get(key, fetch, progress)


def own_encoder(
    take: Recording,
    cleaned: Cleaned,
    recipe: Recipe = DEFAULT_RECIPE,
    seed: int = 0,
    progress: Progress = silent,
    measured: Samples | None = None,
) -> AutoEncoder:
    """The auto-encoder of one take, trained once and then found in memory or on disk.

    A caller that has `measured` the take's kinematics already passes them.
    """
    key = content_key("encoder", TRAINING_VERSION, cleaned.key, take.feature_names, recipe, seed)

    def compute() -> dict[str, Array]:
        samples = measured or _measure(take, cleaned, recipe, portion(progress, 0, 0.05))
        thinned = samples.vectors[even_sample(len(samples.vectors), SAMPLE_FRAMES)]
        joints = joint_names(take, cleaned, recipe)
        return _trained(thinned, joints, recipe, seed, portion(progress, 0.05, 1)).as_arrays()

    return _ENCODERS.get(key, lambda: from_arrays(stored(key, compute)), progress)


def fit_encoder(
    takes: Iterable[Recording | tuple[Recording, Corrections]],
    recipe: Recipe = DEFAULT_RECIPE,
    seed: int = 0,
    progress: Progress = silent,
) -> AutoEncoder:
    """Train one stacked denoising auto-encoder for several takes, on the points that they share.

    Parameters
    ----------
    takes : iterable of Recording, or of (Recording, Corrections)
        Each is cleaned, and gives an equal share of about 5,000 frames, or all that it has. Only that sample
        is held, so a generator may read them one by one.
    recipe : Recipe, optional
        Which points are used, and how their kinematics are made.
    seed : int, default 0
        On one machine, the same takes and seed give the same weights.
    progress : callable, optional
        Called with the share done and the stage. It may raise `Cancelled`.

    Returns
    -------
    AutoEncoder
        Save it, and give its path to `summarize` as `encoder`.

    Raises
    ------
    MocapError
        If there is no take, or the takes share under half of the first one's points.
    """
    samples: list[tuple[list[str], Array]] = []
    reading = portion(progress, 0, 0.3)
    for each in takes:
        take, corrections = each if isinstance(each, tuple) else (each, NO_CORRECTIONS)
        # The number of takes is not known, so each fills half of what is left.
        left = 0.5 ** len(samples)
        share = portion(reading, 1 - left, 1 - left / 2)
        cleaned = clean(take, corrections, portion(share, 0, 0.6))
        vectors = _measure(take, cleaned, recipe, portion(share, 0.6, 1)).vectors
        samples.append((joint_names(take, cleaned, recipe), vectors))
        most = max(SAMPLE_FRAMES // len(samples), FEWEST_FRAMES_A_TAKE)
        samples = [(names, held[even_sample(len(held), 2 * most)]) for names, held in samples]
    if not samples:
        raise MocapError("An auto-encoder needs at least one take.")
    first_names, _ = samples[0]
    shared = [name for name in first_names if all(name in names for names, _ in samples)]
    values_a_joint = {held.shape[2] for _, held in samples}
    if 2 * len(shared) < len(first_names) or len(values_a_joint) > 1:
        raise MocapError("These takes have too few points in common to share an auto-encoder.")
    parts = [
        held[even_sample(len(held), most)][:, [names.index(name) for name in shared]]
        for names, held in samples
    ]
    return _trained(np.concatenate(parts), shared, recipe, seed, portion(progress, 0.3, 1))


def _trained(sample: Array, joints: list[str], recipe: Recipe, seed: int, progress: Progress) -> AutoEncoder:
    progress(0.0, "Loading torch")
    load_torch_library()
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
    """The scaled kinematics as they are (`raw`), or as many principal components as a code has numbers."""
    sample = measured[even_sample(len(measured), SAMPLE_FRAMES)]
    mean, scale = scaling(sample, recipe.balance)

    def scaled(vectors: Array) -> Array:
        flat: Array = ((vectors - mean) / scale).reshape(len(vectors), -1)
        return flat

    parts = (scaled(measured[rows]) for rows in blocks(len(measured), portion(progress, 0.1, 1), "Scaling"))
    if features == "raw":
        return np.concatenate(list(parts))
    axes = principal_axes(scaled(sample), code_size(mean.size)).astype(np.float32)
    return np.concatenate([part @ axes for part in parts])


def for_joints(vectors: Array, names: list[str], encoder: AutoEncoder) -> Array:
    """The kinematics of the joints called `names`, cut down to those that the encoder was trained with."""
    if absent := [name for name in encoder.joints if name not in names]:
        raise MocapError(
            f"The auto-encoder was trained with {absent[0]}, which is not among the points analysed."
        )
    if vectors.shape[2] != encoder.mean.shape[1]:
        raise MocapError("The auto-encoder was trained on another kind of take.")
    if tuple(names) == encoder.joints:
        return vectors
    return vectors[:, [names.index(name) for name in encoder.joints]]
