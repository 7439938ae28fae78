"""How well key poses stand for the whole motion. This needs no marks."""

from dataclasses import dataclass, replace

import numpy as np

from mocapsum_core.cleaning.pipeline import clean
from mocapsum_core.evaluation.stretch import Stretch
from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.rebuild import ShownError, shown_error
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array, even_sample
from mocapsum_core.util.progress import Progress, blocks, portion, silent

MOST_FRAMES = 6000
MOST_KEYS = 4000
SHIFTS = 20
SHIFTS_FOR_WORST = 5
"""Fewer, because a maximum needs every frame in every shift."""
COVERAGE_KEYS = ("correlation", "correlation_with_corrupted", "rebuild_error")


@dataclass(frozen=True, repr=False)
class CorrelationCurve:
    """The paper's Figure 8: each frame's best correlation with a key frame. Long takes are thinned."""

    indices: Array
    values: Array
    corrupted: Array
    """Which of `indices` are corrupted frames."""

    def __repr__(self) -> str:
        return f"<CorrelationCurve of {len(self.indices)} frames>"


class Coverage:
    """The poses of one stretch, against which any number of key-frame sets are scored."""

    def __init__(
        self, take: Recording, corrections: Corrections, stretch: Stretch, progress: Progress = silent
    ) -> None:
        cleaned = clean(take, corrections, portion(progress, 0, 0.7))
        self.stretch = stretch
        self.usable = cleaned.usable
        self.has_joints = take.kind == "points"
        rows = slice(stretch.start, stretch.stop)
        self._poses = poses(take, cleaned, rows=rows, progress=portion(progress, 0.7, 1))
        # Where nobody was captured there is no motion to stand for.
        captured_rows = np.flatnonzero(~cleaned.uncaptured()[rows])
        if not len(captured_rows):
            captured_rows = np.arange(stretch.length)
        self._sample = captured_rows[even_sample(len(captured_rows), MOST_FRAMES)]
        self._corrupted = cleaned.corrupted[rows][self._sample]
        frames = self._poses[self._sample]
        # Without this every frame correlates with every other, since all share one body.
        self._centre = frames[~self._corrupted].mean(0) if not self._corrupted.all() else frames.mean(0)
        if take.kind == "points":
            bad = stretch.start + self._sample[self._corrupted]
            captured = np.where(np.isfinite(take.positions[bad]), take.positions[bad], cleaned.positions[bad])
            values = captured.reshape(len(bad), cleaned.values.shape[1])
            frames[self._corrupted] = poses(take, replace(cleaned, values=values), rows=slice(len(bad)))
        self._frames = self._directions(frames)

    def score(
        self, keys: Array, even_keys: Array, progress: Progress = silent
    ) -> tuple[Array, CorrelationCurve | None]:
        """(`COVERAGE_KEYS`, 3) for the keys, the even keys and chance; and the keys' own curve."""
        if not len(keys):
            return np.full((len(COVERAGE_KEYS), 3), np.nan), None
        everywhere = np.arange(len(self._sample))
        found = self._correlations(keys, everywhere, portion(progress, 0, 0.3))
        even = self._correlations(even_keys, everywhere, portion(progress, 0.3, 0.6))
        # Each shift takes its share of the frames, so chance costs no more than one more set of keys.
        shifted = self.stretch.shifted(keys, self.stretch.shifts(SHIFTS + 1)[-SHIFTS:])
        chance = np.empty(len(everywhere))
        chance_errors = []
        for turn, each in enumerate(shifted):
            progress(0.6 + 0.4 * turn / len(shifted), "Finding chance levels")
            share = everywhere[turn :: len(shifted)]
            chance[share] = self._correlations(each, share)
            chance_errors.append(self._error(each, share).mean)
        errors = [self._error(keys).mean, self._error(even_keys).mean, np.mean(chance_errors)]
        curves = np.stack([found, even, chance])
        sound = curves[:, ~self._corrupted].mean(1) if not self._corrupted.all() else np.full(3, np.nan)
        curve = CorrelationCurve(self.stretch.start + self._sample, found, self._corrupted)
        return np.array([sound, curves.mean(1), errors]), curve

    def worst_errors(self, keys: Array, even_keys: Array) -> tuple[float, float, float]:
        """The worst joint's rebuild error for the keys, the even keys and chance."""
        if not len(keys):
            return np.nan, np.nan, np.nan
        shifts = self.stretch.shifts(SHIFTS_FOR_WORST + 1)[-SHIFTS_FOR_WORST:]
        chance = np.mean([self._error(each).worst for each in self.stretch.shifted(keys, shifts)])
        return self._error(keys).worst, self._error(even_keys).worst, float(chance)

    def _directions(self, frames: Array) -> Array:
        """Unit vectors whose dot products are the correlations of the centred frames."""
        centred = frames - self._centre
        if centred.shape[1] > 2:
            centred -= centred.mean(1, keepdims=True)
        directions: Array = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
        return directions

    def _correlations(self, keys: Array, places: Array, progress: Progress = silent) -> Array:
        if not len(keys):
            return np.full(len(places), np.nan)
        thinned = keys[even_sample(len(keys), MOST_KEYS)]
        key_poses = self._directions(self._poses[thinned - self.stretch.start])
        best = np.empty(len(places))
        for block in blocks(len(places), progress, "Correlating poses", 1000):
            best[block] = (self._frames[places[block]] @ key_poses.T).max(1)
        return best.clip(-1, 1)

    def _error(self, keys: Array, places: Array | slice = slice(None)) -> ShownError:
        """Of the motion rebuilt from `keys`, at some `places` of the measured frames. For joints, in cm."""
        rows = self._sample[places][~self._corrupted[places]]
        mean, worst = shown_error(self._poses, keys - self.stretch.start, self.has_joints, rows)
        scale = 100 if self.has_joints else 1
        return ShownError(scale * mean, scale * worst)
