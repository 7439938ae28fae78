"""What a teacher writes under a key pose: its count, the supporting foot and the turn."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.stats import circmean

from mocapsum_core.body.names import dancer_title
from mocapsum_core.features.motion import Motion
from mocapsum_core.features.trajectory import Trajectory
from mocapsum_core.project.beats import MOST_COUNTED, place_of
from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.project.settings import Beats
from mocapsum_core.rhythm.contacts import Contact, Footing, Support, contacts_of
from mocapsum_core.util.arrays import Array

WEIGHT_TRANSFER_S = 0.2
OFF_BEAT = 0.15  # a step this near to the middle between two counts is on the "and"
LATE_START = 0.25  # a figure that starts this soon after a count begins on that count
MENDED = 1.2  # counts by which one repetition may be longer or shorter than its figure
EVEN_ODDS = 3
LEAST_TURN = 60  # degrees; hips and shoulders twist by less in most steps
SUPPORT_WORDS = {"left": "on left", "right": "on right", "both": "on both feet", "neither": "off the floor"}
QUARTERS = ("", "¼", "½", "¾")


def quarter_turns(degrees: float) -> int:
    """Positive to the left. A twist is none."""
    return round(degrees / 90) if abs(degrees) >= LEAST_TURN else 0


def turn_amount(quarters: int) -> str:
    whole, rest = divmod(abs(quarters), 4)
    return f"{whole or ''}{QUARTERS[rest]}"


def turn_side(quarters: int) -> str:
    return "left" if quarters > 0 else "right"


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
        if quarters := quarter_turns(degrees):
            words.append(f"{turn_amount(quarters)} turn {turn_side(quarters)}")
        return words

    @property
    def description(self) -> str:
        """Such as "count 3; on left, ½ turn right". Where there are several dancers, each is named."""
        return self._worded(str)

    @property
    def caption(self) -> str:
        """The `description` as people are shown it, with "Dancer 2" for B."""
        return self._worded(dancer_title)

    def _worded(self, title_of: Callable[[str], str]) -> str:
        parts = [f"count {self.count}"] if self.count else []
        for dancer in self.turn:
            if words := ", ".join(self.words_for(dancer)):
                parts.append(f"{title_of(dancer)}: {words}" if len(self.turn) > 1 else words)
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
        self._transfer = transfer_rows(motion)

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
        own = self.counts_between(start, stop)
        if own is None:
            return None
        lengths = (round(self.counts_between(*rows) or 0) for rows in rounds)
        votes = Counter(
            [max(round(own), 1), *(each for each in lengths if each and abs(each - own) <= MENDED)]
        )
        # Where the rounds disagree, an even number of counts is far likelier.
        return max(votes, key=lambda length: votes[length] * (1 if length % 2 else EVEN_ODDS))

    def counts_between(self, start: int, stop: int) -> float | None:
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
        counts = self._counts_of(steps, start, length)
        return tuple(
            KeyPose(
                row,
                step.label,
                counts[place],
                {footing.dancer: settled_support(motion, footing, row) for footing in self._footings},
                {name: float(degrees[place]) for name, degrees in turns.items()},
            )
            for place, (row, step) in enumerate(steps.items())
        )

    def count_rows(
        self, steps: Mapping[int, Segment], start: int, length: int | None
    ) -> tuple[tuple[int, int], ...]:
        """The row and the number of each count of that repetition, which agree with its key poses'."""
        if length is None:
            return ()
        _, first, lag = self._placed(steps, start, length)
        counts = self._beats.indices
        row_at = make_interp_spline(np.arange(len(counts)), counts, k=1)
        whole = first + np.arange(length)
        rows = np.rint(row_at(whole + lag)).astype(int).tolist()
        return tuple(zip(rows, self._numbers(whole, first, length), strict=True))

    def _placed(self, steps: Mapping[int, Segment], start: int, length: int) -> tuple[Array, int, float]:
        """Among the take's counts: each step in halves, the figure's first count, and how far steps lag."""
        # A step is counted when its foot lands, though its pose is clearest a little later.
        moments = [landing.start if (landing := self.lands_in(step)) else row for row, step in steps.items()]
        counts = self._beats.indices
        count_at = make_interp_spline(counts, np.arange(len(counts)), k=1)
        places = count_at(moments)
        # Feet land a little before the count and poses after it, and a pulse from motion has no sure phase.
        lag = circmean(places, 0.5, -0.5)
        shift = lag if not self._follows_bars or abs(lag) < 0.5 - OFF_BEAT else 0.0
        halves = in_half_counts(places - shift)
        # A foot that lands just before the next round is still on this one's last "and".
        halves = np.minimum(halves, 2 * (halves[0] // 2 + length) - 1)
        whole = halves // 2
        # A slow figure's first pose may come counts after its start, but its last step must lie inside it.
        stepped = [count for count, step in zip(whole, steps.values(), strict=True) if self.lands_in(step)]
        last = max(stepped, default=whole[-1])
        first = int(min(whole[0], max(np.ceil(count_at(start) - lag - LATE_START), last - length + 1)))
        return np.minimum(halves, 2 * (first + length) - 1), first, float(shift)

    def _numbers(self, whole: Array, first: int, length: int) -> list[int]:
        """A figure of whole bars keeps the music's counts. Any other is counted from its own beginning."""
        if self._follows_bars and length % len(self._beats.grouping) == 0:
            return [place_of(self._beats, int(number))[1] for number in whole]
        phrase = length if length <= MOST_COUNTED else 8
        return list(map(int, (whole - first) % phrase + 1))

    def _counts_of(self, steps: Mapping[int, Segment], start: int, length: int | None) -> list[str]:
        if length is None:
            return [""] * len(steps)
        halves, first, _ = self._placed(steps, start, length)
        numbers = self._numbers(halves // 2, first, length)
        said = [
            f"{number} &" if half % 2 else str(number) for number, half in zip(numbers, halves, strict=True)
        ]
        # Steps that are quicker than half counts pass between them.
        is_between = np.diff(halves, prepend=halves[0] - 1) == 0
        return ["" if between else count for count, between in zip(said, is_between, strict=True)]


def transfer_rows(motion: Motion) -> int:
    """How long a foot takes to receive the weight."""
    return round(WEIGHT_TRANSFER_S * motion.take.rate)


def settled_support(motion: Motion, footing: Footing, row: int) -> Support:
    """A foot that has just landed is named once it has taken the weight."""
    transfer = transfer_rows(motion)
    first, last = (
        bisect_left(footing.landings, edge, key=attrgetter("start"))
        for edge in (row - transfer, row + transfer // 2)
    )
    if first < last:
        landing = footing.landings[last - 1]
        row = max(row, min(landing.start + transfer, (landing.start + landing.stop) // 2))
    return footing.support(motion, row)


def in_half_counts(places: Array) -> Array:
    """Rising places, in counts, as whole numbers of half counts: on a count wherever that is plausible."""
    on_count = 2 * np.round(places)
    between = 2 * np.floor(places) + 1
    errors = np.abs(places - np.round(places))
    # Of two steps that are nearest to one count, the nearer gets it.
    has_rival = ((on_count[:, None] == on_count) & (errors[:, None] > errors)).any(1)
    return np.where(has_rival | (errors > 0.5 - OFF_BEAT), between, on_count).astype(int)
