"""The measures that a take offers, and finding them by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property, partial
from itertools import combinations
from typing import Any

from mocapsum_core.body.joints import other_side
from mocapsum_core.body.names import parse_names
from mocapsum_core.errors import MocapError
from mocapsum_core.features.trajectory import norms
from mocapsum_core.measures.angles import Angle, angles_for
from mocapsum_core.measures.channels import channel_measures
from mocapsum_core.measures.measure import Measure
from mocapsum_core.measures.places import Place, places_of, plain_name
from mocapsum_core.measures.steps import step_length, step_turn
from mocapsum_core.measures.tracks import Tracks
from mocapsum_core.measures.units import DEGREES, length_unit
from mocapsum_core.recording import Recording
from mocapsum_core.rhythm.feet import feet_of, has_feet
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.table import Table

USUAL = (
    *(
        f"{side} {joint} angle"
        for joint in ("knee", "hip", "shoulder", "elbow")
        for side in ("left", "right")
    ),
    "trunk lean",
    "pelvis height",
    "pelvis speed",
    "left ankle speed",
    "right ankle speed",
    "turn",
    "partner distance",
)
OF_STEPS = ("step length", "step turn")
LONGEST_NAME = 1000


class Catalog:
    """Making it measures nothing yet."""

    def __init__(self, take: Recording) -> None:
        self.take = take
        self.places = places_of(take)
        self._dancers = [dancer.name for dancer in take.body.dancers]
        self._joints = {(place.dancer, place.words): place for place in self.places if place.is_joint}
        self._unit, self._metres = length_unit(take)
        self._has_floor = has_feet(take)

    @cached_property
    def of_bodies(self) -> list[Measure]:
        """Those of the main joints, of whole dancers, and between partners."""
        measures = []
        for dancer in self._dancers:
            joints = [place for place in self._joints.values() if place.dancer == dancer]
            measures += [measure for joint in joints for measure in self.at(joint)]
            measures += self.of_dancer(dancer)
        pelvises = [place for place in self._joints.values() if place.words == "pelvis"]
        return measures + [self._between_partners(*pair) for pair in combinations(pelvises, 2)]

    @cached_property
    def of_points(self) -> list[Measure]:
        return [measure for place in self.places if not place.is_joint for measure in self.at(place)]

    @cached_property
    def of_channels(self) -> list[Measure]:
        return channel_measures(self.take, [*self.of_bodies, *self.of_points])

    def listed(self) -> list[Measure]:
        """All that need no choice of two places, with those of whole bodies first."""
        return [*self.of_bodies, *self.of_channels, *self.of_points]

    def usual(self, with_steps: bool = False) -> list[Measure]:
        """What is measured unless the user chooses. A take without a known body has only its channels."""
        wanted = (*OF_STEPS, *USUAL) if with_steps else USUAL
        usual = [measure for words in wanted for measure in self.of_bodies if measure.words == words]
        return usual or self.of_channels

    def find(self, name: str) -> list[Measure]:
        """Letter case and punctuation do not count. A name without a dancer gives that measure of each."""
        plain = plain_name(name[:LONGEST_NAME])
        if found := self._by_name.get(plain) or list(self._distances_named(plain)):
            return found
        near = get_close_matches(plain, self._by_name, 3, 0.7)
        advice = f"; the nearest names are {', '.join(near)}" if near else ""
        raise MocapError(f"{self.take.name} has no measure {name[:100]!r}{advice}.")

    def chosen(self, names: Iterable[str]) -> list[Measure]:
        """In the order of `names`, and each once."""
        return list({measure.name: measure for name in names for measure in self.find(name)}.values())

    def opposite(self, measure: Measure) -> Measure | None:
        """What plays its part in a figure that is danced to the other side."""
        try:
            return self.find(measure.opposite)[0] if measure.opposite else None
        except MocapError:
            return None

    def table(self) -> Table:
        """The measures by name, but for the many of single points and the distances."""
        measures = (*self.of_bodies, *self.of_channels)
        rows = [(measure.name, measure.unit, measure.definition) for measure in measures]
        note = ""
        if len(self.places) > 1:
            first, last = (plain_name(self.title_of(place)) for place in (self.places[0], self.places[-1]))
            note = (
                f"Any point can stand in place of a joint, as in {last}_speed, and any two have a "
                f"distance, as in {first}_to_{last}."
            )
        return Table("Measures", ("Name", "Unit", "Definition"), rows, note)

    def place_at(self, point: int) -> Place:
        """The joint that a point stands for, or else the point itself."""
        # The neck and the pelvis, which share the points of the shoulders and hips, come after those.
        place = next(place for place in self.places if point in place.points)
        landmark = None if place.is_joint else parse_names([place.words.removeprefix("point ")])[0].landmark
        if landmark and landmark.name in ("neck", "pelvis"):
            return self._joints.get((place.dancer, landmark.name), place)
        return place

    def near(self, place: Place) -> list[Measure]:
        """A whole dancer's measures that belong with a joint: steps with a foot, turns with the trunk."""
        joint = place.words.rpartition(" ")[2] if place.is_joint else ""
        own = self.of_dancer(place.dancer)
        if joint in ("ankle", "heel", "toe"):
            return [measure for measure in own if measure.words in OF_STEPS]
        if joint in ("pelvis", "hip", "neck"):
            partners = [measure for measure in self.of_bodies if measure.words == "partner distance"]
            return [measure for measure in own if measure.words not in OF_STEPS] + partners
        return []

    def title_of(self, place: Place) -> str:
        return self._titled(place.dancer, place.words)

    def at(self, place: Place) -> list[Measure]:
        """A place's angles, its height and its speed."""
        joints = [words for dancer, words in self._joints if dancer == place.dancer]
        angles = angles_for(joints, self.take.is_flat) if place.is_joint else []
        measures = [self._angle(place.dancer, angle) for angle in angles if angle.joint == place.words]

        def height(tracks: Tracks) -> Array:
            return (tracks.at(place)[:, 2] - tracks.floor(place.dancer)) / self._metres

        def speed(tracks: Tracks) -> Array:
            return norms(tracks.change_a_second(tracks.at(place))) / self._metres

        def add(quantity: str, unit: str, definition: str, compute: Callable[[Tracks], Array]) -> None:
            words = f"{place.words} {quantity}"
            opposite = place.opposite and f"{place.opposite} {quantity}"
            measures.append(self._measure(place.dancer, words, unit, definition, compute, opposite))

        is_flat = self.take.is_flat
        floor = "the feet's usual level in the picture" if is_flat else "the floor"
        room = "across the picture" if is_flat else "through the room"
        if self._has_floor:
            add("height", self._unit, f"The height of the {place.words} above {floor}.", height)
        add("speed", f"{self._unit}/s", f"The speed of the {place.words} {room}.", speed)
        return measures

    def of_dancer(self, dancer: str) -> list[Measure]:
        """Turning and steps, which a picture does not show."""
        if self.take.is_flat or not any(own == dancer for own, _ in self._joints):
            return []
        sided = partial(self._measure, dancer, is_signed_by_side=True)
        measures = [
            sided(
                "turn",
                DEGREES,
                "How far the hips and shoulders have turned about the vertical since the start, with the "
                "dancer's left positive.",
                lambda tracks: tracks.turn(dancer),
                accumulates=True,
            ),
            sided(
                "turning speed",
                f"{DEGREES}/s",
                "How fast the hips and shoulders turn about the vertical, with the dancer's left positive.",
                lambda tracks: tracks.change_a_second(tracks.turn(dancer)),
            ),
        ]
        if len(feet_of(self.take, dancer)) == 2:
            length = "The distance over the floor from where the other foot last stood to where a foot lands."
            turn = "The turn from the previous foot strike to this one, with the dancer's left positive."
            measures.append(self._measure(dancer, "step length", "m", length, partial(step_length, dancer)))
            measures.append(sided("step turn", DEGREES, turn, partial(step_turn, dancer)))
        return measures

    def distance(self, one: Place, other: Place) -> Measure:
        def compute(tracks: Tracks) -> Array:
            return norms(tracks.at(one) - tracks.at(other)) / self._metres

        def title(first: str, second: str) -> str:
            ends = (self._titled(one.dancer, first), self._titled(other.dancer, second))
            return " to ".join(ends) if first and second else ""

        return Measure(
            title(one.words, other.words),
            self._unit,
            f"The straight distance from {self.title_of(one)} to {self.title_of(other)}.",
            compute,
            dancer=one.dancer if one.dancer == other.dancer and len(self._dancers) > 1 else "",
            words=f"{one.words} to {other.words}",
            opposite=title(one.opposite, other.opposite),
        )

    def _between_partners(self, one: Place, other: Place) -> Measure:
        def compute(tracks: Tracks) -> Array:
            return norms((tracks.at(one) - tracks.at(other))[:, :2]) / self._metres

        title = f"{one.dancer} to {other.dancer} distance"
        definition = f"The level distance between the pelvises of {one.dancer} and {other.dancer}."
        return Measure(title, self._unit, definition, compute, words="partner distance", opposite=title)

    def _angle(self, dancer: str, angle: Angle) -> Measure:
        def compute(tracks: Tracks) -> Array:
            return angle.of({joint: tracks.at(self._joints[dancer, joint]) for joint in set(angle.needs)})

        return self._measure(
            dancer,
            angle.name,
            DEGREES,
            angle.definition,
            compute,
            other_side(angle.name),
            is_signed_by_side=angle.is_signed_by_side,
        )

    def _measure(
        self,
        dancer: str,
        words: str,
        unit: str,
        definition: str,
        compute: Callable[[Tracks], Array],
        opposite: str | None = None,
        **more: Any,
    ) -> Measure:
        """Without `opposite`, it is its own."""
        opposite = words if opposite is None else opposite
        return Measure(
            self._titled(dancer, words),
            unit,
            definition,
            compute,
            dancer=dancer if len(self._dancers) > 1 else "",
            words=words,
            opposite=opposite and self._titled(dancer, opposite),
            **more,
        )

    def _titled(self, dancer: str, words: str) -> str:
        return f"{dancer}: {words}" if dancer and len(self._dancers) > 1 else words

    @cached_property
    def _by_name(self) -> dict[str, list[Measure]]:
        measures = (*self.of_bodies, *self.of_points, *self.of_channels)
        by_name: dict[str, list[Measure]] = {}
        for measure in measures:
            by_name.setdefault(plain_name(measure.words), []).append(measure)
        # A column's heading, which ends in the unit, is a name too.
        by_name |= {plain_name(measure.heading()): [measure] for measure in measures}
        return by_name | {measure.name: [measure] for measure in measures}

    def _distances_named(self, name: str) -> Iterator[Measure]:
        """`ONE_to_OTHER`: between those very places, or else on each dancer who has both."""
        titled = {plain_name(self.title_of(place)): place for place in self.places}
        own = {(place.dancer, plain_name(place.words)): place for place in self.places}
        for join in re.finditer("(?=_to_)", name):
            first, rest = name[: join.start()], name[join.start() + len("_to_") :]
            for second in dict.fromkeys((rest, rest.removesuffix(f"_{self._unit}"))):
                if first in titled and second in titled:
                    yield self.distance(titled[first], titled[second])
                    return
                for dancer in self._dancers:
                    if (dancer, first) in own and (dancer, second) in own:
                        yield self.distance(own[dancer, first], own[dancer, second])
