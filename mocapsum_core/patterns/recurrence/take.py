"""What the default method knows of one take: its motion to both sides, its footfalls and its counts."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.signal import find_peaks

from mocapsum_core.features.motion import describe_motion
from mocapsum_core.features.sampling import RATE, Sampling
from mocapsum_core.patterns.counts import Counts
from mocapsum_core.patterns.layout import ChannelLayout
from mocapsum_core.patterns.recurrence.descriptor import POSE_SIGMA, STAGE, Descriptor
from mocapsum_core.patterns.recurrence.phrases import Metre
from mocapsum_core.patterns.recurrence.similarity import STRIDE
from mocapsum_core.rhythm.footfalls import strikes_by_dancer
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, blocks, portion
from mocapsum_core.util.smoothing import smooth

PROMINENCE = 0.03  # of the fastest movement within two seconds
SWAYING = 0.15  # of the dance's speed; anything slower is a held pose
QUICKEST_STEP = round(0.2 * RATE)
TOGETHER = round(0.15 * RATE)  # feet that land within this time land together
SETTLING = round(0.3 * RATE)  # a pose that is reached this soon after a foot lands belongs to that step


@dataclass(frozen=True, eq=False)
class DancedTake:
    """Times are in samples."""

    values: Array
    """(samples, channels) of the layout."""
    views: Array
    """(views, samples, D): encoded as danced and, if left and right are known, mirrored."""
    speed: Array
    """(samples,): of the pose."""
    strikes: Array
    """When a foot lands."""
    breaks: Array
    """Where one captured passage ends and the next begins, with both ends of the take."""
    counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.values)

    def metre(self, first_moment: int = 0) -> Metre:
        """The counts in moments, for a take that begins at this one."""
        if self.counts is None:
            return Metre(np.empty(0), 1)
        return Metre(first_moment + self.counts.places / STRIDE, self.counts.in_bar)

    @cached_property
    def step_edges(self) -> Array:
        """Where steps meet, with both ends of the take.

        A step is a change of weight or a pose, with the movement into and out of it. So steps meet where the
        body moves fastest between two of those.
        """
        speed = self.speed
        slowest = SWAYING * np.quantile(speed, 0.75)
        peaks, _ = find_peaks(
            speed, slowest, distance=QUICKEST_STEP, prominence=PROMINENCE * maximum_filter1d(speed, 4 * RATE)
        )
        poses = np.array(
            [start + speed[start:stop].argmin() for start, stop in pairwise([0, *peaks, len(self)])]
        )
        strikes = self.strikes[np.diff(self.strikes, prepend=-RATE) > TOGETHER]
        following = np.searchsorted(strikes, poses - SETTLING)
        has_strike = np.append(strikes, np.inf)[following] <= poses + TOGETHER
        landings = set(strikes.tolist())
        edges = [0]
        for first, second in pairwise(np.union1d(strikes, poses[~has_strike]).tolist()):
            # From one foot to the other the speed has no clear peak, and the middle is the steadier cut.
            margin = (second - first) // (2 if {first, second} <= landings else 4)
            earliest = max(first + margin, first + 1)
            edges.append(earliest + speed[earliest : second - margin + 1].argmax())
        return np.array([*edges, len(self)])


def danced_take(
    layout: ChannelLayout,
    descriptor: Descriptor,
    sampling: Sampling,
    values: Array,
    progress: Progress,
) -> DancedTake:
    views = descriptor.encode_sides(values, layout.mirror, portion(progress, 0, 0.5))
    speed = _pose_speed(descriptor, values, portion(progress, 0.5, 0.6))
    motion = describe_motion(sampling.take, sampling.corrections)
    # Partners step together, but never at quite the same time, so the first dancer's feet decide.
    by_dancer = strikes_by_dancer(motion, portion(progress, 0.6, 1))
    strikes = sampling.covered(next(iter(by_dancer.values()), np.empty(0, np.intp)))
    return DancedTake(values, views, speed, sampling.samples_at(strikes), sampling.sample_edges)


def _pose_speed(descriptor: Descriptor, values: Array, progress: Progress) -> Array:
    """(samples,) from (samples, channels)."""
    speed = np.empty(len(values), np.float32)
    for rows in blocks(len(values), progress, STAGE):
        first = max(rows.start - RATE, 0)
        poses = descriptor.poses(values[first : rows.stop + RATE])
        # Unless the movement is carried on beyond them, the take's ends seem slow.
        padded = np.pad(poses, ((RATE, RATE), (0, 0)), "reflect", reflect_type="odd")
        velocity = smooth(padded, POSE_SIGMA, order=1)
        around = smooth(np.linalg.norm(velocity, axis=1), 1)[RATE:]
        speed[rows] = around[rows.start - first : rows.stop - first]
    return speed
