"""Endless variations on stretches of the lessons, as other people might dance them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mocapsum_core.learning.mirroring import NO_MIRROR
from mocapsum_core.learning.network import NONE, STRIDE, channel_scales
from mocapsum_core.learning.order import ALONE
from mocapsum_core.learning.targets import targets_of
from mocapsum_core.learning.training_set import TrainingSet
from mocapsum_core.util.arrays import Array

BATCH = 16
LENGTH = 8 * STRIDE
NEAR_AN_EVENT = 0.7
"""The share of stretches that hold a mark, a segment or a rejection. The rest lie anywhere that is known."""
MIRRORED = 0.25
ANOTHER_TEMPO = 0.5
"""The share that are played at the tempo of another take with that label, such as a slow-motion replay's."""
RUBATO_RADIANS_A_SAMPLE = (0.03, 0.2)
# Standard deviations: of logarithms for factors, in radians for angles, and else of the channels' spread.
TEMPO, RUBATO = 0.3, 0.2
AMPLITUDE, CHANNEL_AMPLITUDE = 0.25, 0.2
BLEND = 0.15
POSTURE, NOISE = 0.3, 0.1
TILT, TURN, PROPORTION = 0.06, 0.18, 0.07


class Batch(NamedTuple):
    values: Tensor
    """(batch, samples, channels)"""
    answers: Tensor
    """(batch, samples, outputs), all 0 where the answer is not known."""
    ruled_out: Tensor


class Material:
    """The lessons end to end, which all the networks share."""

    def __init__(self, taught: TrainingSet) -> None:
        lessons = taught.lessons
        self.taught = taught
        self.edges = np.cumsum([0, *map(len, lessons)])
        self.known = np.concatenate(taught.known)
        self.values = _tensor(np.concatenate([lesson.values for lesson in lessons]))
        self.usual_poses = _tensor(np.array([np.median(lesson.values, 0) for lesson in lessons]))
        self.spread = _tensor(channel_scales(taught.layout) * (taught.layout.spreads > 0))

        each = [targets_of(lesson, len(taught.categories), taught.are_marks) for lesson in lessons]
        answers, ruled_out = np.concatenate(each, axis=1)
        answers[~self.known] = 0
        self.targets = _tensor(np.stack([answers, ruled_out], axis=1))

        has_image = taught.mirror_images != NO_MIRROR
        self.may_mirror = np.array([has_image[lesson.events.categories].all() for lesson in lessons])
        self.may_mirror &= has_image.any()
        self.mirrored_outputs = _mirrored_outputs(taught.mirror_images, answers.shape[1])


def _tensor(values: Array) -> Tensor:
    return torch.from_numpy(values.astype(np.float32, copy=False))


def _mirrored_outputs(images: Array, outputs: int) -> Array:
    partners = np.where(images == NO_MIRROR, np.arange(len(images)), images)
    return np.concatenate([[NONE], *(first + partners for first in range(1, outputs, len(images)))])


class Variations:
    """Batches from the samples that one network is `shown`."""

    def __init__(self, material: Material, shown: Array, seed: Sequence[int]) -> None:
        self._material = material
        self._shown = shown
        self._random = np.random.default_rng(seed)
        self._anywhere = np.flatnonzero(shown & material.known)
        self._events = self._shown_events()

    def batch(self) -> Batch:
        material, layout = self._material, self._material.taught.layout
        takes, places = self._stretches()
        first, last = material.edges[takes, None], material.edges[takes + 1, None] - 1
        held = places.clip(first, last)
        values = _interpolated(material.values, held)
        counts = (places == held) & self._shown[np.round(held).astype(np.intp)]
        targets = _interpolated(material.targets, held) * torch.from_numpy(counts)[..., None, None]
        usual_poses = material.usual_poses[takes, None]
        values = self._with_another_style(values, usual_poses)
        for channels in layout.point_channels:
            values[..., channels] = self._from_another_angle(values[..., channels], layout.in_2d)
        mirrored = np.flatnonzero(material.may_mirror[takes] & (self._random.random(BATCH) < MIRRORED))
        if layout.mirror and len(mirrored):
            values[mirrored] = torch.from_numpy(layout.mirror.of(values[mirrored].numpy()))
            targets[mirrored] = targets[mirrored][..., material.mirrored_outputs]
        return Batch(values, targets[:, :, 0], targets[:, :, 1])

    def _shown_events(self) -> Array:
        """Rows of category, start, end and tempo, sorted by category. The tempo is the log of a usual gap."""
        rows = []
        for first, lesson in zip(self._material.edges, self._material.taught.lessons, strict=False):
            gaps = np.diff(np.unique(lesson.events.starts))
            is_timed = self._material.taught.are_marks and len(gaps)
            tempo = np.log(np.median(gaps) if is_timed else ALONE)
            for events in (lesson.events, lesson.rejected):
                own = events.only(self._shown[first + events.middle_samples])
                rows += [
                    (category, first + start, first + end, tempo)
                    for category, start, end in zip(*own, strict=True)
                ]
        return np.array(sorted(rows)).reshape(-1, 4)

    def _stretches(self) -> tuple[Array, Array]:
        """(batch,) takes, and (batch, samples) places in the material at an uneven tempo."""
        random = self._random
        categories, starts, ends, tempos = self._events.T
        chosen = random.integers(len(categories), size=BATCH)
        is_near = random.random(BATCH) < NEAR_AN_EVENT
        in_event = random.uniform(starts[chosen], ends[chosen])
        anchors = np.where(is_near, in_event, random.choice(self._anywhere, BATCH))

        first_alike = np.searchsorted(categories, categories[chosen], "left")
        past_alike = np.searchsorted(categories, categories[chosen], "right")
        alike = random.integers(first_alike, past_alike)
        borrows = is_near & (random.random(BATCH) < ANOTHER_TEMPO)
        tempo = random.normal(0, TEMPO, BATCH) + borrows * (tempos[chosen] - tempos[alike])

        frequencies = random.uniform(*RUBATO_RADIANS_A_SAMPLE, (BATCH, 1))
        phases = frequencies * np.arange(LENGTH) + random.uniform(0, 2 * np.pi, (BATCH, 1))
        elapsed = np.exp(tempo[:, None] + RUBATO * np.sin(phases)).cumsum(1)
        at_anchor = elapsed[np.arange(BATCH), random.integers(LENGTH // 10, 9 * LENGTH // 10, BATCH)]
        takes = np.searchsorted(self._material.edges, anchors, "right") - 1
        return takes, elapsed + (anchors - at_anchor)[:, None]

    def _with_another_style(self, values: Tensor, usual_poses: Tensor) -> Tensor:
        """Larger or smaller, with a trace of another movement, from another posture, and with noise."""
        channels = values.shape[2]
        movement = values - usual_poses
        size = torch.exp(
            self._normal(AMPLITUDE, BATCH, 1, 1) + self._normal(CHANNEL_AMPLITUDE, BATCH, 1, channels)
        )
        posture = usual_poses + self._normal(POSTURE, BATCH, 1, channels) * self._material.spread
        noise = self._normal(NOISE, 1, LENGTH, channels) * self._material.spread
        styled = posture + size * movement
        styled += self._normal(BLEND, BATCH, 1, 1) * movement.roll(1, 0)
        styled += self._normal(1, BATCH, 1, 1) * noise
        return styled

    def _from_another_angle(self, points: Tensor, in_2d: bool) -> Tensor:
        """One dancer's (batch, samples, 3 × points), tilted, turned and stretched a little."""
        skew = torch.zeros(BATCH, 3, 3)
        skew[:, 1, 2] = self._normal(TILT, BATCH)
        # Keypoints can turn only in the plane of their picture.
        if not in_2d:
            skew[:, 0, 2] = self._normal(TILT, BATCH)
            skew[:, 0, 1] = self._normal(TURN, BATCH)
        transforms = torch.linalg.matrix_exp(skew - skew.mT) * torch.exp(
            self._normal(PROPORTION, BATCH, 1, 3)
        )
        moved: Tensor = points.reshape(BATCH, -1, 3) @ transforms
        return moved.reshape(points.shape)

    def _normal(self, sigma: float, *shape: int) -> Tensor:
        return torch.from_numpy(sigma * self._random.standard_normal(shape, np.float32))


def _interpolated(table: Tensor, places: Array) -> Tensor:
    """The rows of a table at (batch, samples) places with fractions."""
    flat = places.ravel()
    below = table.index_select(0, torch.from_numpy(np.floor(flat).astype(np.int64)))
    above = table.index_select(0, torch.from_numpy(np.ceil(flat).astype(np.int64)))
    shares = _tensor(flat % 1).reshape(-1, *[1] * (table.dim() - 1))
    return torch.lerp(below, above, shares).reshape(*places.shape, *table.shape[1:])
