"""Whether the marks that a network finds for a label show that label's movement at all.

A network that was taught one movement and rest takes any movement for it. So, as in propagation, the mean of
its best marks is held against the mean of the annotator's marks in each take.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mocapsum_core.features.sampling import RATE
from mocapsum_core.learning.lessons import Events, SampledLesson
from mocapsum_core.learning.mirroring import NO_MIRROR
from mocapsum_core.matching.signals import TURNING_RADIUS, VELOCITY_S
from mocapsum_core.matching.verification import MOST_COMPARED, REACH, log_odds_of_same, mean_path
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.patterns.signals import TRAVEL
from mocapsum_core.util.arrays import Array, even_sample

MOST_OF_A_LABEL, MOST_PATHS = 4, 200
CERTAIN, LIKELY = 4.5, 2.0
"""Log-odds. At the first the comparing stops, and below the second the mirror image is tried too."""
AMONG_THE_BEST = 2.0
"""Nats below the likeliest mark of a label."""


@dataclass(frozen=True, eq=False, repr=False)
class Prototypes:
    """The mean movement about a label's marks, for each of N pairs of a label and a take."""

    paths: Array
    """(N, samples, points, axes)"""
    categories: Array
    """(N,)"""
    mirror_images: Array
    """(K,) the category that each becomes in a mirror, or `NO_MIRROR`."""

    def likeness(self, layout: ChannelLayout, values: Array, marks: Events, scores: Array) -> Array:
        """For each of the marks, the log-odds that the best of its label are that label's movement."""
        likeness = np.full(len(scores), CERTAIN)
        for category in np.intersect1d(marks.categories, self.categories).tolist():
            own = np.flatnonzero(marks.categories == category)
            best = own[np.argsort(-scores[own], kind="stable")[:MOST_COMPARED]]
            best = best[scores[best] >= scores[best[0]] - AMONG_THE_BEST]
            found = self._nearest(category, _path_about(marks.only(best), layout, values))
            if found < LIKELY and self.mirror_images[category] != NO_MIRROR:
                mirrored = _path_about(marks.only(best), layout, values, mirrored=True)
                found = max(found, self._nearest(self.mirror_images[category], mirrored))
            likeness[own] = found
        return likeness

    def _nearest(self, category: int, path: Array) -> float:
        nearest = -np.inf
        for prototype in self.paths[self.categories == category]:
            nearest = max(nearest, log_odds_of_same(prototype, path))
            if nearest >= CERTAIN:
                return CERTAIN
        return nearest


def fit_prototypes(
    lessons: Sequence[SampledLesson], marks: Sequence[Events], layout: ChannelLayout, mirror_images: Array
) -> Prototypes:
    """From the given `marks` of each lesson. Silhouettes differ too much between people to have any."""
    count = len(mirror_images)
    paths, categories = [], []
    for category in range(0 if layout.kind == "images" else count):
        takes = np.flatnonzero([category in own.categories for own in marks])
        for take in takes[even_sample(len(takes), min(MOST_OF_A_LABEL, MOST_PATHS // count))]:
            own = marks[take].only(marks[take].categories == category)
            paths.append(_path_about(own, layout, lessons[take].values))
            categories.append(category)
    stacked = np.array(paths, np.float32).reshape(-1, *path_shape(layout))
    return Prototypes(stacked, np.array(categories, np.intp), mirror_images)


def path_shape(layout: ChannelLayout) -> tuple[int, ...]:
    return _vectors(layout, np.zeros((2 * REACH + 1, layout.channel_count), np.float32)).shape


def _path_about(marks: Events, layout: ChannelLayout, values: Array, mirrored: bool = False) -> Array:
    mirror = layout.mirror if mirrored else None

    def read(samples: Array) -> Array:
        near = values.take(samples, axis=0, mode="clip")
        return _vectors(layout, mirror.of(near) if mirror else near)

    return mean_path(read, np.column_stack([marks.starts, marks.ends]))


def _vectors(layout: ChannelLayout, values: Array) -> Array:
    """Successive (samples, channels) as `matching` has them: each dancer's points, travel and turning."""
    if layout.kind != "points":
        return np.asarray((values - layout.mean) / (layout.spreads + 1e-12), np.float32)[:, :, None]
    vectors = []
    for channels in layout.point_channels:
        points = values[:, channels].reshape(len(values), -1, 3).copy()
        height, ahead, left, turning = values[:, channels.stop : channels.stop + TRAVEL].T
        points[:, :, 2] += (height - np.median(height))[:, None]
        travel = np.zeros((len(values), 2, 3), np.float32)
        travel[:, 0] = np.column_stack([ahead, left, RATE * np.gradient(height)])
        travel[:, 1, 2] = TURNING_RADIUS * turning
        vectors += [points, VELOCITY_S * np.sqrt(points.shape[1]) * travel]
    return np.concatenate(vectors, axis=1, dtype=np.float32)
