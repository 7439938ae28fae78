"""How far each of our joints or channels is from its counterpart, and the words for it at one moment."""

import numpy as np

from mocapsum_core.features.trajectory import norms
from mocapsum_core.matching.alignment.excerpt import Excerpt
from mocapsum_core.matching.alignment.pairing import SAMPLED_ROWS, Pair
from mocapsum_core.measures.angles import ANGLES, joint_angles
from mocapsum_core.util.arrays import Array, even_sample, nan_median
from mocapsum_core.util.progress import blocks

LEAST_DISTANCE = 0.05
"""In body sizes: a joint that is nearer to its counterpart is not worth a word."""
LEAST_DEGREES, LEAST_DEVIATIONS = 10, 1.0
MOST_OFFSET, MOST_OFFSET_DEGREES = 0.06, 20
"""Between two marker sets, a lasting difference of a bone or angle up to this is put down to the markers."""
MOST_DEEP_OFFSET = 0.15
DEEP_BONES = ("neck", "head", "hip", "knee", "heel", "toe")
"""By the joint at their far end: bones that end in the hip, head or foot, where marker sets differ most."""
OTHER_MARKERS = 1.5
"""Between two marker sets the least distance is this much larger, since their offsets turn with the limbs."""
EXPLAINED = 0.6
"""An angle is named if it alone would move the joint by this share of its distance, or by the inverse."""

DIRECTIONS = (("further back", "further forward"), ("further right", "further left"), ("lower", "higher"))
IN_PICTURE = (("", ""), ("further left in the picture", "further right in the picture"), ("lower", "higher"))
"""A flat dancer counts as facing the camera, so that their left is the picture's right."""
EVERYDAY_NAMES = {
    "wrist": "hand",
    "ankle": "foot",
    "toe": "foot",
    "hip flexion": "thigh",
    "hip abduction": "thigh",
    "shoulder angle": "upper arm",
    "trunk lean": "trunk",
}


class BodyContrast:
    """One pair of dancers at our `rows` and their `to_rows`, which have fractions.

    Their bones are given our lengths, or freed of the offsets of their markers, so that a joint is only out
    of place where a bone points another way.
    """

    unit = "m"

    def __init__(self, pair: Pair, rows: Array, to_rows: Array) -> None:
        self.dancer, self.to_dancer = pair.ours.name, pair.theirs.name
        self.joints = pair.joints
        self.least = LEAST_DISTANCE * pair.ours.body.size * (1 if pair.has_same_points else OTHER_MARKERS)
        self._pair, self._rows, self._to_rows = pair, rows, to_rows
        self._is_flat = pair.ours.excerpt.take.is_flat
        self._bone_offsets = np.zeros((len(pair.joints), 3))
        self._angle_offsets: dict[str, float] = {}
        self._height_offset = 0.0
        if len(rows):
            self._learn_offsets(*self._poses(even_sample(len(rows), SAMPLED_ROWS)))

    def distances(self) -> Array:
        """(rows, joints): from the root; for the root itself, in height. NaN where either was not seen."""
        distances = np.empty((len(self._rows), len(self.joints)), np.float32)
        for block in blocks(len(distances), size=4096):
            distances[block] = norms(self._shifts(*self._poses(block)))
            distances[block][self._unseen(block)] = np.nan
        return distances

    def words(self, place: int, joint: int) -> tuple[str, str]:
        """What differs at one of the rows, and how: ("left knee", "left knee 25° straighter")."""
        moment = slice(place, place + 1)
        ours, theirs = self._poses(moment)
        shifts = self._shifts(ours, theirs)[0]
        unseen = self._unseen(moment)[..., None]
        angles = self._angle_differences(np.where(unseen, np.nan, ours), theirs)
        degrees = {name: float(each[0]) - self._angle_offsets.get(name, 0) for name, each in angles.items()}
        if name := self._explaining_angle(degrees, ours[0], joint, float(norms(shifts[joint]))):
            angle = ANGLES[name]
            how = angle.more if degrees[name] > 0 else angle.less
            return angle.joint, f"{_everyday(name)} {abs(degrees[name]):.0f}° {how}"
        return self.joints[joint], self._place_words(joint, shifts)

    def _poses(self, places: slice | Array) -> tuple[Array, Array]:
        return self._pair.poses(self._rows[places], self._to_rows[places])

    def _unseen(self, places: slice) -> Array:
        to_rows = np.rint(self._to_rows[places]).astype(np.intp)
        return np.asarray(self._pair.ours.unseen(self._rows[places]) | self._pair.theirs.unseen(to_rows))

    def _learn_offsets(self, ours: Array, theirs: Array) -> None:
        # Legs of other proportions, or a floor that was judged by other points, shift every height alike.
        self._height_offset = float(np.median(ours[:, 0, 2] - theirs[:, 0, 2]))
        if self._pair.has_same_points:
            return
        usual = np.median(self._bone_differences(ours, theirs), axis=0)
        most = np.where([joint.endswith(DEEP_BONES) for joint in self.joints], MOST_DEEP_OFFSET, MOST_OFFSET)
        self._bone_offsets = usual * np.minimum(most / (norms(usual) + 1e-9), 1)[:, None]
        for name, degrees in self._angle_differences(ours, theirs).items():
            usual_degrees = nan_median(degrees).clip(-MOST_OFFSET_DEGREES, MOST_OFFSET_DEGREES)
            self._angle_offsets[name] = float(usual_degrees)

    def _bone_differences(self, ours: Array, theirs: Array) -> Array:
        bones = self._pair.bones(theirs)
        # Another marker set changes a bone's length by an offset, which stretching would only distort.
        if self._pair.has_same_points:
            our_lengths, their_lengths = self._pair.lengths
            bones *= (our_lengths / (self._pair.scale * their_lengths))[:, None]
        return np.asarray(self._pair.bones(ours) - bones)

    def _shifts(self, ours: Array, theirs: Array) -> Array:
        """(rows, joints, 3): from their joint to ours."""
        shifts = self._pair.from_bones(self._bone_differences(ours, theirs) - self._bone_offsets)
        shifts[:, 0, 2] = ours[:, 0, 2] - theirs[:, 0, 2] - self._height_offset
        return shifts

    def _angle_differences(self, ours: Array, theirs: Array) -> dict[str, Array]:
        """Our degrees less theirs, the short way round. A picture's angles depend on the camera too much."""
        if self._is_flat:
            return {}
        one, other = (
            joint_angles(dict(zip(self.joints, poses.swapaxes(0, 1), strict=True)))
            for poses in (ours, theirs)
        )
        return {name: (one[name] - other[name] + 180) % 360 - 180 for name in one}

    def _explaining_angle(self, degrees: dict[str, float], pose: Array, joint: int, distance: float) -> str:
        """The angle between the root and a joint that best accounts for its distance, if any does."""
        chain = [self.joints[each] for each in self._pair.chain(joint)]
        best, best_share = "", EXPLAINED
        for name, difference in degrees.items():
            pivot = ANGLES[name].joint
            # The legs hang from the pelvis too, but do not lean with the trunk.
            carries_it = pivot in chain[1:] and (pivot != "pelvis" or "neck" in chain)
            if carries_it and abs(difference) >= LEAST_DEGREES:
                lever = norms(pose[joint] - pose[self.joints.index(pivot)])
                chord = 2 * lever * np.sin(np.radians(abs(difference)) / 2)
                share = min(chord, distance) / max(chord, distance)
                if share > best_share:
                    best, best_share = name, share
        return best

    def _place_words(self, joint: int, shifts: Array) -> str:
        shift = shifts[joint].copy()
        if joint:
            # A foot on the floor is no higher because the pelvis sinks, so heights are from the floor.
            shift[2] += shifts[0, 2]
        if self.joints[0] == "pelvis" and norms(shift) < norms(shifts[joint]) / 2:
            joint, shift = 0, shifts[0]
        axis = int(np.abs(shift).argmax())
        direction = (IN_PICTURE if self._is_flat else DIRECTIONS)[axis][int(shift[axis] > 0)]
        about = "about " if self._is_flat else ""
        return f"{_everyday(self.joints[joint])} {about}{100 * abs(shift[axis]):.0f} cm {direction}"


def _everyday(name: str) -> str:
    """What a teacher calls a joint, or the part that an angle moves."""
    side, _, rest = name.partition(" ")
    if side in ("left", "right"):
        return f"{side} {EVERYDAY_NAMES.get(rest, rest.removesuffix(' angle'))}"
    return EVERYDAY_NAMES.get(name, name)


class ChannelContrast:
    """Features, or silhouettes as a whole, in standard deviations of each take."""

    unit = "SD"
    dancer = to_dancer = ""
    least = LEAST_DEVIATIONS

    def __init__(self, ours: Excerpt, theirs: Excerpt, rows: Array, to_rows: Array) -> None:
        self._is_outline = ours.take.kind == "images"
        self.joints = ("outline",) if self._is_outline else _feature_names(ours)
        self._shifts = np.zeros((0, len(self.joints)))
        if len(rows):
            # Each is standardized over what is matched, since the rest of a take may hold anything.
            one, other = _standardized(ours, rows), _standardized(theirs, to_rows)
            self._shifts = one - other
            if self._is_outline:
                self._shifts = norms(self._shifts)[:, None] / np.sqrt(one.shape[1])

    def distances(self) -> Array:
        return np.abs(self._shifts)

    def words(self, place: int, joint: int) -> tuple[str, str]:
        name, shift = self.joints[joint], self._shifts[place, joint]
        if self._is_outline:
            return name, "a different outline"
        return name, f"{name} {abs(shift):.1f} standard deviations {'higher' if shift > 0 else 'lower'}"


def _feature_names(excerpt: Excerpt) -> tuple[str, ...]:
    """In the order in which they are compared, and as the file spells them."""
    spelled = {name.casefold(): name for name in excerpt.take.feature_names}
    numbered = (f"channel {number + 1}" for number in range(excerpt.performance.channels.shape[1]))
    return tuple(spelled[name] for name in excerpt.performance.channel_names) or tuple(numbered)


def _standardized(excerpt: Excerpt, rows: Array) -> Array:
    values = excerpt.at_rows(excerpt.performance.channels, rows)
    values -= values.mean(axis=0)
    # The cells of a silhouette share one unit, and most of them hardly change.
    spread = values.std() if excerpt.take.kind == "images" else values.std(axis=0)
    return np.asarray(values / np.maximum(spread, 1e-3))
