"""The dancers as solid figures in any pose. The viewer and the flat pictures both draw these."""

from collections.abc import Iterable, Sequence

import numpy as np

from mocapsum_core.body.heading import body_size
from mocapsum_core.body.limbs import REFERENCE_HEIGHT
from mocapsum_core.body.model import Body, Subject
from mocapsum_core.figures.anatomy import Anatomy, Capsule
from mocapsum_core.figures.colours import dancer_colour, side_colour
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

_CROSS_PRODUCT = np.cross(np.eye(3)[:, None], np.eye(3))
"""The Levi-Civita symbol. On so few vectors, `np.cross` itself would take several times as long."""


class Mannequins:
    """The capsules of all of `dancers`, fitted to `sample`, which is (poses, all points, 3) in metres.

    Without `details`, fingers and single markers are left out. `colour` stands in for each dancer's own.
    """

    def __init__(
        self, body: Body, dancers: Sequence[Subject], sample: Array, details: bool = True, colour: str = ""
    ) -> None:
        self.capsules: list[Capsule] = []
        self.colours: list[str] = []
        owners, scales = [], []
        for place, dancer in enumerate(dancers):
            scale = body_size(sample, dancer) / REFERENCE_HEIGHT
            own = dancer_colour(body.dancers.index(dancer) if dancer in body.dancers else 0)
            for capsule in Anatomy(body, dancer, sample / scale).capsules():
                if details or capsule.kind != "detail":
                    self.capsules.append(capsule)
                    self.colours.append(side_colour(colour or own, capsule.side))
                    owners.append(place)
                    scales.append(scale)
        self.owners = np.array(owners, int)
        """(capsules,): places in `dancers`."""
        self.radii = np.reshape([each.radii for each in self.capsules], (-1, 2)) * np.c_[scales]
        """(capsules, 2) in metres."""
        self.flatness = np.array([each.flatness for each in self.capsules])
        self._spans = np.reshape([each.span for each in self.capsules], (-1, 2, 1))
        ahead = np.reshape([each.ahead for each in self.capsules], (-1, 2)) * np.c_[scales]
        self._ahead = ahead[..., None]
        # Four anchors to a capsule: its two ends, and the two that lie across it.
        anchors = [anchor for each in self.capsules for anchor in (each.first, each.second, *each.across)]
        distinct = {anchor: place for place, anchor in enumerate(dict.fromkeys(anchors))}
        self._anchors = np.array([distinct[anchor] for anchor in anchors], int).reshape(-1, 4)
        self._members = np.zeros((len(distinct), sample.shape[1]))
        for anchor, place in distinct.items():
            self._members[place, list(anchor)] = 1

    def posed(self, pose: Array) -> tuple[Array, Array]:
        """Where the capsules lie in a (points, 3) pose, or in each of a stack of poses.

        Returns their ends, (capsules, 2, 3) and NaN where an anchor has none of its points; and the unit
        direction in which each is flattened, (capsules, 3) and zero for one with no `across`.
        """
        present = np.isfinite(pose).all(axis=-1, keepdims=True)
        with np.errstate(invalid="ignore"):
            means = self._members @ np.where(present, pose, 0) / (self._members @ present)
        first, second, left, right = (means[..., anchors, :] for anchors in self._anchors.T)
        along = second - first
        ends = first[..., None, :] + self._spans * along[..., None, :]
        normals = np.einsum("ijk,...j,...k->...i", _CROSS_PRODUCT, along, left - right)
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-9
        # Most capsules have no points across them.
        normals = np.where(np.isnan(normals), 0, normals)
        return ends + self._ahead * normals[..., None, :], normals

    def resting_on(self, altered: Array) -> Array:
        """(capsules,): whether most of the points at either end are flagged in (points,) `altered`."""
        mostly_altered = 2 * (self._members @ altered) > self._members.sum(axis=1)
        return np.asarray(mostly_altered[self._anchors[:, :2]].any(axis=1))


def sample_rows(positions: Array, points: Array, count: int) -> Array:
    """Evenly spaced rows, and one more for any of `points` that is captured only between them."""
    rows = np.linspace(0, len(positions) - 1, min(len(positions), count)).astype(int)
    missed = points[np.isnan(positions[rows][:, points, 0]).all(axis=0)]
    seen = np.isfinite(positions[:, missed, 0])
    first_seen = seen.argmax(axis=0)[seen.any(axis=0)]
    return np.union1d(rows, first_seen)


def is_uncaptured(take: Recording, rows: int | Array, dancer: Subject) -> Array:
    """For a row of the recording, or for each of several: whether the dancer has no point at all there."""
    points = take.positions[rows].take(dancer.points, axis=-2)
    return np.asarray(~np.isfinite(points).all(axis=-1).any(axis=-1))


def uncaptured(take: Recording, index: int, dancers: Iterable[Subject]) -> list[Subject]:
    """Those of `dancers` who have no point at all in row `index` of the recording."""
    return [dancer for dancer in dancers if is_uncaptured(take, index, dancer)]
