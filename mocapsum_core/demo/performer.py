"""Turns the score into joint positions: feet and hips are placed, and knees and elbows follow."""

import numpy as np

from mocapsum_core.demo.choreography import Score
from mocapsum_core.util.arrays import Array

RADIUS = 3.5
UP = np.array([0.0, 0.0, 1.0])
SIDES = {"Left": -1.0, "Right": 1.0}
THIGH, SHIN, FOOT, ANKLE_HEIGHT = 0.43, 0.42, 0.16, 0.08
UPPER_ARM, FOREARM, HAND = 0.29, 0.26, 0.08
LIFT_OFF = 0.12
"""The share of a beat for which a foot stays down while the weight leaves it."""


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _eased(share: Array) -> Array:
    share = share.clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _on_circle(along: Array, inward: Array, height: Array) -> Array:
    angle = along / RADIUS
    return np.stack([(RADIUS - inward) * np.sin(angle), (inward - RADIUS) * np.cos(angle), height], 1)


def _axes(turn: Array) -> tuple[Array, Array]:
    """Forward and right for one who has turned left from facing +Y."""
    sine, cosine, level = np.sin(turn), np.cos(turn), np.zeros_like(turn)
    return np.stack([-sine, cosine, level], 1), np.stack([cosine, sine, level], 1)


def _limb(root: Array, goal: Array, upper: float, lower: float, bend: Array) -> tuple[Array, Array]:
    """The middle and end of two bones that reach for `goal`, bending towards `bend`."""
    line = _unit(goal - root)
    reach = np.linalg.norm(goal - root, axis=1, keepdims=True).clip(0.1, 0.999 * (upper + lower))
    along = (upper**2 - lower**2 + reach**2) / (2 * reach)
    across = _unit(bend - (bend * line).sum(1, keepdims=True) * line)
    return root + along * line + np.sqrt(upper**2 - along**2) * across, root + reach * line


class Performer:
    """One dancer's reading of the score, never twice the same. `joints` holds (frames, 3) by name."""

    def __init__(
        self, score: Score, times: Array, place: float, scale: float, random: np.random.Generator
    ) -> None:
        self._score, self._times, self._scale, self._random = score, times, scale, random
        self._travelled = score.travelled + place
        self._beats = score.times + random.normal(0, 0.018, len(score.times))
        self._beat = np.searchsorted(self._beats, times, "right") - 1
        self._share = (times - self._beats[self._beat]) / np.diff(self._beats)[self._beat]
        self.joints: dict[str, Array] = {}
        self.hand_height = self._flowing(self._varied("hands", 0.04))[:, None]
        self._place_trunk_and_legs()

    def reach(self, side: str, goal: Array) -> None:
        """Put a hand at `goal`, or as near as the arm allows."""
        shoulder = self.joints[f"Shoulder{side}"]
        bend = 0.6 * SIDES[side] * self.right - 0.35 * self.forward - 0.6 * UP
        elbow, hand = _limb(shoulder, goal, UPPER_ARM * self._scale, (FOREARM + HAND) * self._scale, bend)
        wrist = elbow + (hand - elbow) * FOREARM / (FOREARM + HAND)
        self.joints |= {f"Elbow{side}": elbow, f"Wrist{side}": wrist, f"Hand{side}": hand}

    def hand_goal(self, side: str) -> Array:
        """Where a hand is carried: out to the side and a little ahead."""
        height = self.hand_height
        offset = (0.27 - 0.05 * height**2) * (SIDES[side] * self.right + 0.7 * self.forward)
        return np.asarray(self.joints[f"Shoulder{side}"] + self._scale * (offset + 0.47 * height * UP))

    def _varied(self, name: str, spread: float) -> Array:
        values = np.array([getattr(step, name) for step in self._score.steps], float)
        return np.asarray(self._random.normal(values, spread))

    def _flowing(self, values: Array) -> Array:
        """A curve through one value a beat that need not stop on the beat (Catmull and Rom's)."""
        slopes, beat, share = np.gradient(values), self._beat, self._share
        swing = share * (1 - share) * (slopes[beat] * (1 - share) - slopes[beat + 1] * share)
        return np.asarray(values[beat] + np.diff(values)[beat] * _eased(share) + swing)

    def _sway(self, size: float) -> Array:
        """Slow movement that has nothing to do with the beat."""
        rates, phases = self._random.uniform(0.5, 2.5, 3), self._random.uniform(0, 2 * np.pi, 3)
        return np.asarray(size * np.sin(self._times[:, None] * rates + phases).mean(1))

    def _foot(self, side: str) -> tuple[Array, Array]:
        """The ankle and the toes. A foot moves only through the air."""
        written = np.array([getattr(step, side.lower()) for step in self._score.steps], float)
        written[:, 0] += self._travelled
        moves = np.abs(np.diff(written, axis=0)).max(1) > 1e-6
        variation = self._random.normal(0, 0.012, written.shape)
        variation[:, 2] *= 10 * written[:, 2]
        places = written + variation[np.concatenate([[0], moves.cumsum()])] * [1, 1, 0]
        places[:, 2] += variation[:, 2]
        before, after = places[self._beat], places[self._beat + 1]
        wait = LIFT_OFF * (before[:, 2] == 0)
        share = ((self._share - wait) / (1 - wait)).clip(0, 1)
        along, inward, height = (before + (after - before) * _eased(share)[:, None]).T
        stepping = moves[self._beat] & (before[:, 2] == 0) & (after[:, 2] == 0)
        height = height * self._scale + 0.07 * stepping * np.sin(np.pi * share) ** 1.5
        ankle = _on_circle(along, inward, height + ANKLE_HEIGHT * self._scale)
        forward, _ = _axes(along / RADIUS - 0.2 * SIDES[side])
        pitch = (0.4 + 0.6 * np.tanh(height / 0.2))[:, None]
        return ankle, ankle + FOOT * self._scale * (forward * np.cos(pitch) - UP * np.sin(pitch))

    def _place_trunk_and_legs(self) -> None:
        scale, hips = self._scale, self._varied("hips", 0.008)
        along = self._flowing(hips[:, 0] + self._travelled)
        spring = 0.012 * np.cos(2 * np.pi * (self._share - 0.2))
        height = scale * (0.925 - self._flowing(self._varied("sink", 0.004)) - spring)
        base = _on_circle(along, self._flowing(hips[:, 1]), height)
        twist = self._flowing(self._varied("twist", 0.03))
        forward, right = _axes(along / RADIUS + twist)
        feet = {side: self._foot(side) for side in SIDES}
        sockets = {side: scale * (0.09 * sign * right - 0.04 * UP) for side, sign in SIDES.items()}
        for side, (ankle, _) in feet.items():
            # The hips give way before a foot would be pulled off the floor.
            apart = np.linalg.norm((base + sockets[side] - ankle)[:, :2], axis=1)
            ceiling = ankle[:, 2] + np.sqrt((0.995 * scale * (THIGH + SHIN)) ** 2 - apart**2) + 0.04 * scale
            base[:, 2] = -0.01 * np.logaddexp(-base[:, 2] / 0.01, -ceiling / 0.01)
        for side, (ankle, toes) in feet.items():
            hip = base + sockets[side]
            knee, _ = _limb(hip, ankle, THIGH * scale, SHIN * scale, forward + 0.15 * SIDES[side] * right)
            self.joints |= {
                f"Hip{side}": hip,
                f"Knee{side}": knee,
                f"Ankle{side}": ankle,
                f"Foot{side}": toes,
            }

        self.forward, self.right = _axes(along / RADIUS + 0.4 * twist + self._sway(0.08))
        lean = (self._flowing(self._varied("lean", 0.015)) + self._sway(0.03))[:, None]
        tilt = self._sway(0.05)[:, None] * self.right
        joint = self.joints["SpineBase"] = base
        spine = (
            ("SpineMid", 0.26, 0.8),
            ("SpineShoulder", 0.24, 1.2),
            ("Neck", 0.08, 1),
            ("Head", 0.13, 0.4),
        )
        for name, length, bow in spine:
            joint = self.joints[name] = joint + scale * length * _unit(UP + bow * lean * self.forward + tilt)
        for side, sign in SIDES.items():
            collar = _unit(sign * self.right + (0.15 * self.hand_height - 0.12) * UP)
            self.joints[f"Shoulder{side}"] = self.joints["SpineShoulder"] + 0.18 * scale * collar


def perform(score: Score, times: Array, random: np.random.Generator) -> tuple[Performer, Performer]:
    """The leader and, at the leader's left hand, the follower, facing the centre of the circle."""
    leader = Performer(score, times, place=0.46, scale=1.02, random=random)
    follower = Performer(score, times, place=-0.46, scale=0.95, random=random)
    joined = (leader.hand_goal("Left") + follower.hand_goal("Right")) / 2
    leader.reach("Left", joined + 0.02 * leader.right)
    follower.reach("Right", joined - 0.02 * follower.right)
    leader.reach("Right", leader.hand_goal("Right") + 0.14 * leader.right)
    follower.reach("Left", follower.joints["HipLeft"] - 0.09 * follower.right + 0.13 * UP)
    return leader, follower
