"""The repaired take that measures are read from, with NaN wherever cleaning had to make a position up."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import structs
from scipy.ndimage import correlate1d

from mocapsum_core.body.heading import upright
from mocapsum_core.body.hips import hip_centres
from mocapsum_core.body.joints import pelvis_markers
from mocapsum_core.body.limbs import Anchor
from mocapsum_core.cleaning.pipeline import Cleaned, clean
from mocapsum_core.features.motion import Motion, describe_motion
from mocapsum_core.measures.places import Place
from mocapsum_core.project.model import Mark
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.feet import feet_of
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, silent
from mocapsum_core.util.smoothing import kernel

SPEED_SMOOTHING_S = 0.015
"""Enough against the jitter of markers, while a swing twice a second loses under 2% of its speed."""
HIGHEST_FOOT_M = 0.15
"""Standing feet no further above a file's zero show that it is the floor. The lowest may be the ankles."""


class Tracks:
    """Works out nothing until it is asked. `steps` are footfall marks to use in place of those found."""

    def __init__(self, take: Recording, corrections: Corrections, steps: Sequence[Mark] = ()) -> None:
        self.take = take
        # A mark outside the analysed range has its angles all the same.
        self.corrections = structs.replace(corrections, analysed=None)
        self.steps = steps
        self.progress: Progress = silent
        """Told of the long work that the measure in hand calls for."""
        self._hips: dict[str, dict[str, Array]] = {}

    @cached_property
    def cleaned(self) -> Cleaned:
        return clean(self.take, self.corrections, self.progress)

    @cached_property
    def motion(self) -> Motion:
        return describe_motion(self.take, self.corrections, self.progress)

    def at(self, place: Place) -> Array:
        """(rows, 3) in metres, with Z up."""
        if place.is_joint and place.words in ("left hip", "right hip", "pelvis"):
            if place.dancer not in self._hips:
                self._hips[place.dancer] = self._hips_under_markers(place.dancer)
            if hips := self._hips[place.dancer]:
                return hips[place.words]
        return self.mean_of(place.points)

    def mean_of(self, points: Anchor) -> Array:
        """It is unknown where any of them is, since the mean of the others would jump."""
        positions = self.cleaned.positions
        track = positions[:, points[0]].copy()
        for point in points[1:]:
            track += positions[:, point]
        track /= len(points)
        track[self.cleaned.corrupted] = np.nan
        for point in set(points):
            for rows in self._made_up[point]:
                track[rows] = np.nan
        return upright(track, self.take.up_axis)

    def floor(self, dancer: str) -> float:
        """Its Z under a dancer. Without feet of their own, it is the first dancer's who has some."""
        bodies = self.motion.bodies
        standing = (name for name in (dancer, *bodies) if name in bodies and feet_of(self.take, name))
        feet = next((bodies[name].floor for name in standing), np.nan)
        return 0.0 if 0 <= feet <= HIGHEST_FOOT_M and not self.take.is_flat else feet

    def turn(self, dancer: str) -> Array:
        """(rows,): degrees to the dancer's left since they were first seen."""
        turn = np.full(len(self.take), np.nan)
        if dancer in self.motion.bodies:
            heading = self.motion.bodies[dancer].heading
            rows = np.flatnonzero(~(self.cleaned.uncaptured(dancer) | self.cleaned.corrupted))
            headings = np.interp(self.motion.sampling.places_of(rows), np.arange(len(heading)), heading)
            turn[rows] = np.degrees(headings - headings[:1])
        return turn

    def change_a_second(self, values: Array) -> Array:
        """Of (rows, ...) values. It is unknown near a gap and at both ends."""
        taps = kernel(SPEED_SMOOTHING_S * self.take.rate, order=1)
        change = correlate1d(values, taps, axis=0, mode="constant", cval=np.nan)
        change[np.isnan(values)] = np.nan
        clock = self.take.clock
        if clock.times is None:
            return np.asarray(change * clock.rate)
        return np.asarray((change.T / correlate1d(clock.times[:-1], taps, mode="nearest")).T)

    @cached_property
    def _made_up(self) -> defaultdict[int, list[slice]]:
        """For each point, the rows of its gaps and ghosts."""
        cleaned = self.cleaned
        made_up: defaultdict[int, list[slice]] = defaultdict(list)
        for span in (*cleaned.gaps, *cleaned.ghosts):
            for point in span.points:
                made_up[point].append(slice(span.start, span.stop))
        # Gaps are listed under the labels that the file gave, and go along when a swap is mended.
        for swap in cleaned.swaps:
            within = [
                slice(max(rows.start, swap.start), min(rows.stop, swap.stop))
                for point in swap.points
                for rows in made_up[point]
                if rows.start < swap.stop and swap.start < rows.stop
            ]
            for point in swap.points:
                made_up[point] += within
        seen = {point for points in cleaned.dancers.values() for point in points.tolist()}
        for dancer in self.take.body.dancers:
            made_up |= {point: [slice(None)] for point in dancer.points if point not in seen}
        return made_up

    def _hips_under_markers(self, name: str) -> dict[str, Array]:
        """Empty where the take has hip joints of its own."""
        take = self.take
        dancer = next(dancer for dancer in take.body.dancers if dancer.name == name)
        markers = pelvis_markers(take.body, dancer, take.point_names, take.positions)
        if not markers or take.is_flat:
            return {}
        left, right = hip_centres(*map(self.mean_of, markers))
        return {"left hip": left, "right hip": right, "pelvis": (left + right) / 2}
