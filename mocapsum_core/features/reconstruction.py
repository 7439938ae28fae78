"""What the auto-encoder makes of a pose."""

from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, Cleaned, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.autoencoder import AutoEncoder
from mocapsum_core.features.embedding import DEFAULT_RECIPE, for_joints, own_encoder
from mocapsum_core.features.kinematics import chosen_points, placed
from mocapsum_core.features.vectors import Recipe, joint_names, kinematics
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent


@dataclass(frozen=True, eq=False, repr=False)
class Reconstruction:
    """Any frame's pose beside what the auto-encoder makes of it, as in the paper's Figure 12."""

    take: Recording
    cleaned: Cleaned
    recipe: Recipe
    encoder: AutoEncoder

    def at(self, index: int) -> tuple[Array, Array]:
        """The pose and its reconstruction, each like a row of `positions`; NaN where not encoded."""
        take, cleaned, recipe = self.take, self.cleaned, self.recipe
        names = joint_names(take, cleaned, recipe)
        given = kinematics(take, cleaned, recipe, range(index, index + 1))
        rebuilt = np.full_like(given, np.nan)
        encoded = self.encoder.reconstruct(for_joints(given, names, self.encoder))
        rebuilt[:, [names.index(name) for name in self.encoder.joints]] = encoded
        chosen = chosen_points(take, cleaned, recipe.dancer, recipe.part)
        pose, reconstructed = (
            placed(take, cleaned, each[0, :, :3].ravel(), chosen, index, recipe.heading_free)
            for each in (given, rebuilt)
        )
        return pose, reconstructed


def reconstruction(
    take: Recording,
    corrections: Corrections = NO_CORRECTIONS,
    recipe: Recipe = DEFAULT_RECIPE,
    seed: int = 0,
    progress: Progress = silent,
    encoder: AutoEncoder | None = None,
) -> Reconstruction:
    """Long work, unless an `encoder` is given or a summary has trained the take's own. `at` is then quick."""
    if take.kind != "points":
        raise MocapError(f"A take of {take.kind} has no poses to draw.")
    cleaned = clean(take, corrections, portion(progress, 0, 0.1))
    if encoder:
        # Its input is made as it was in training.
        return Reconstruction(
            take, cleaned, replace(encoder.recipe, dancer=recipe.dancer, part=recipe.part), encoder
        )
    encoder = own_encoder(take, cleaned, recipe, seed, portion(progress, 0.1, 1))
    return Reconstruction(take, cleaned, recipe, encoder)
