"""What a teacher writes under a key pose: its count, the supporting foot and the turn."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.stats import circmean

from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.project.beats import MOST_COUNTED, place_of
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.contacts import Contact, Footing, Support, contacts_of
from mocapsum_core.util.arrays import Array

WEIGHT_TRANSFER_S = 0.2
OFF_BEAT = 0.15  # a step this near to the middle between two counts is on the "and"
MENDED = 1.2  # counts by which one repetition may be longer or shorter than its figure
EVEN_ODDS = 3
LEAST_TURN = 60  # degrees; hips and shoulders twist by less in most steps
SUPPORT_WORDS = {"left": "on left", "right": "on right", "both": "on both feet", "neither": "off the floor"}
QUARTERS = ("", "¼", "½", "¾")


@dataclass(frozen=True)
class KeyPose:
    """One step of a figure.

    Attributes
    ----------
    row : int
        The take's row that shows it.
    step : str
        Its name, such as "B3".
    count : str
        Such as "3" or "3 &"; empty without counts, and for a step that passes between half counts.
    support : dict
        By dancer: "left", "right", "both" or "neither". A dancer without footfalls is left out.
    turn : dict
        By dancer: the degrees turned since the pose before, positive to the left.
    """

    row: int
    step: str
    count: str
    support: Mapping[str, Support]
    turn: Mapping[str, float]

    def words_for(self, dancer: str) -> list[str]:
        """Such as ["on left", "½ turn right"]."""
        words = [SUPPORT_WORDS[self.support[dancer]]] if dancer in self.support else []
        degrees = self.turn.get(dancer, 0.0)
        if abs(degrees) >= LEAST_TURN:
            whole, quarters = divmod(round(abs(degrees) / 90), 4)
            words.append(f"{whole or ''}{QUARTERS[quarters]} turn {'left' if degrees > 0 else 'right'}")
        return words

    @property
    def description(self) -> str:
        """Such as "count 3; on left, ½ turn right". Where there are several dancers, each is named."""
        parts = [f"count {self.count}"] if self.count else []
        for dancer in self.turn:
            if words := ", ".join(self.words_for(dancer)):
                parts.append(f"{dancer}: {words}" if len(self.turn) > 1 else words)
        return "; ".join(parts)


class Notation:
    """Reads key poses off one take. If it `follows_bars`, its counts are the music's own."""

    def __init__(self, motion: Motion, footfalls: Sequence[Mark], beats: Beats, follows_bars: bool) -> None:
        contacts = contacts_of(footfalls, len(motion.take))
        footings = [Footing(contacts, dancer) for dancer in motion.bodies]
        self._motion = motion
        self._footings = [footing for footing in footings if footing.contacts]
        self._beats = beats
        self._follows_bars = follows_bars
        self._transfer = round(WEIGHT_TRANSFER_S * motion.take.rate)

    def lands_in(self, step: Segment) -> Contact | None:
        """The first dancer's first landing in a step."""
        landings = self._footings[0].landings if self._footings else []
        place = bisect_left(landings, step.start, key=attrgetter("start"))
        if place < len(landings) and landings[place].start < step.stop:
            return landings[place]
        return None

    def key_row(self, path: Trajectory, step: Segment) -> int:
        """Where the body is slowest in a step or, if a foot lands, while that foot takes the weight."""
        start, stop = step.start, step.stop
        if landing := self.lands_in(step):
            start, stop = landing.start, min(landing.start + self._transfer + 1, stop)
        first, last = path.samples_at(np.array([start, stop - 1]))
        slowest = path.rows[first + path.speed[first : last + 1].argmin()]
        # A sample spans several rows, and its middle one may lie in the next step.
        return int(np.clip(slowest, start, stop - 1))

    def usual_length(self, rounds: Sequence[tuple[int, int]], start: int, stop: int) -> int | None:
        """The counts of the repetition from `start` to `stop`, which its figure's `rounds` may mend."""
        own = self._length(start, stop)
        if own is None:
            return None
        lengths = (round(self._length(*rows) or 0) for rows in rounds)
        votes = Counter(
            [max(round(own), 1), *(each for each in lengths if each and abs(each - own) <= MENDED)]
        )
        # Where the rounds disagree, an even number of counts is far likelier.
        return max(votes, key=lambda length: votes[length] * (1 if length % 2 else EVEN_ODDS))

    def _length(self, start: int, stop: int) -> float | None:
        """The counts from one row to another; None where there are none."""
        counts = self._beats.indices
        first, last = bisect_left(counts, start), bisect_left(counts, stop)
        around = counts[max(first - 1, 0) : last + 1]
        if first == last or len(around) < 2:
            return None
        return (stop - start) / float(np.mean(np.diff(around)))

    def key_poses(self, steps: Mapping[int, Segment], start: int, length: int | None) -> tuple[KeyPose, ...]:
        """For the steps, by key row, of the repetition that lasts `length` counts from row `start`."""
        motion = self._motion
        samples = motion.sampling.samples_at(np.array([start, *steps]))
        turns = {name: np.degrees(np.diff(body.heading[samples])) for name, body in motion.bodies.items()}
        # A step is counted when its foot lands, though its pose is clearest a little later.
        moments = [landing.start if (landing := self.lands_in(step)) else row for row, step in steps.items()]
        counts = self._counts_of(np.array(moments), start, length)
        return tuple(
            KeyPose(
                row,
                step.label,
                counts[place],
                {footing.dancer: self._support(footing, row) for footing in self._footings},
                {name: float(degrees[place]) for name, degrees in turns.items()},
            )
            for place, (row, step) in enumerate(steps.items())
        )

    def _counts_of(self, moments: Array, start: int, length: int | None) -> list[str]:
        """A figure of whole bars keeps the music's counts. Any other is counted from its own beginning."""
        if length is None:
            return [""] * len(moments)
        counts = self._beats.indices
        count_at = make_interp_spline(counts, np.arange(len(counts)), k=1)
        places = count_at(moments)
        # Feet land a little before the count and poses after it, and a pulse from motion has no sure phase.
        lag = circmean(places, 0.5, -0.5)
        if not self._follows_bars or abs(lag) < 0.5 - OFF_BEAT:
            places -= lag
        halves = _in_half_counts(places)
        # A foot that lands just before the next round is still on this one's last "and".
        halves = np.minimum(halves, 2 * (halves[0] // 2 + length) - 1)
        whole = halves // 2
        if self._follows_bars and length % len(self._beats.grouping) == 0:
            numbers = [place_of(self._beats, int(number))[1] for number in whole]
        else:
            # A slow figure's first pose may come counts after its start, but its last must lie inside it.
            one = min(whole[0], max(np.ceil(count_at(start) - lag), whole[-1] - length + 1))
            phrase = length if length <= MOST_COUNTED else 8
            numbers = ((whole - int(one)) % phrase + 1).tolist()
        said = [
            f"{number} &" if half % 2 else str(number) for number, half in zip(numbers, halves, strict=True)
        ]
        # Steps that are quicker than half counts pass between them.
        is_between = np.diff(halves, prepend=halves[0] - 1) == 0
        return ["" if between else count for count, between in zip(said, is_between, strict=True)]

    def _support(self, footing: Footing, row: int) -> Support:
        """A foot that has just landed is named once it has taken the weight."""
        first, last = (
            bisect_left(footing.landings, edge, key=attrgetter("start"))
            for edge in (row - self._transfer, row + self._transfer // 2)
        )
        if first < last:
            landing = footing.landings[last - 1]
            row = max(row, min(landing.start + self._transfer, (landing.start + landing.stop) // 2))
        return footing.support(self._motion, row)


def _in_half_counts(places: Array) -> Array:
    """Rising places, in counts, as whole numbers of half counts: on a count wherever that is plausible."""
    on_count = 2 * np.round(places)
    between = 2 * np.floor(places) + 1
    errors = np.abs(places - np.round(places))
    # Of two steps that are nearest to one count, the nearer gets it.
    has_rival = ((on_count[:, None] == on_count) & (errors[:, None] > errors)).any(1)
    return np.where(has_rival | (errors > 0.5 - OFF_BEAT), between, on_count).astype(int)
