"""Proposing a layout for a table, from a known program's entry, its headings and its values."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from mocapsum_core.body.plausibility import rides_on_body
from mocapsum_core.body.units import known_unit
from mocapsum_core.readers.headings import confidence_owner, is_row_number, plain, role_named, words_of
from mocapsum_core.readers.known_layouts import AXES, KEYS, Role
from mocapsum_core.readers.table_checks import FEWEST_POINTS, interleaving
from mocapsum_core.readers.table_head import Head
from mocapsum_core.readers.table_layout import Layout

_MOST_CANDIDATES = 12
_MOST_SPACES = 3
_Points = dict[tuple[str, int], dict[int, int]]
"""The column of each axis, by a point's name and how often that name came before."""


def guess_layout(head: Head, given: Mapping[int, Role], with_points: bool = True) -> Layout:
    """The roles in `given` are kept, and then those of the known layout."""
    guess = _Guess(head, given)
    guess.name_clocks()
    if with_points:
        guess.find_points()
    if guess.point_count:
        guess.name_keys()
        guess.find_confidences()
        guess.find_frame()
    guess.find_keys()
    return guess.layout()


class _Guess:
    def __init__(self, head: Head, given: Mapping[int, Role]) -> None:
        self.head = head
        self.given = given
        known = {column: head.known.role_of(heading) for column, heading in enumerate(head.headings)}
        self.roles = {column: role for column, role in known.items() if role} | dict(given)
        self.named = [role_named(heading) for heading in head.headings]
        self.notes: list[str] = []

    @property
    def point_count(self) -> int:
        return len(self._with("x", "coordinate"))

    def name_clocks(self) -> None:
        for column in self._open():
            role = self.named[column]
            if role in ("frame", "time") and not self._with(role) and self.head.is_numeric(column):
                self.roles[column] = role

    def find_points(self) -> None:
        head = self.head
        points: _Points = {}
        repeats: Counter[tuple[str, int]] = Counter()
        for column in self._open():
            if found := head.coordinates.get(column):
                points.setdefault((found.name, repeats[found.name, found.axis]), {})[found.axis] = column
                repeats[found.name, found.axis] += 1
        triples = [[axes[0], axes[1], axes[2]] for axes in points.values() if len(axes) == 3]
        chosen = [columns for columns in triples if self._is_position(columns[0])]
        if chosen:
            chosen += self._markers_among(
                [each for each in triples if not self._is_position(each[0])], chosen
            )
        else:
            pairs = [[axes[0], axes[1]] for axes in points.values() if set(axes) == {0, 1}]
            chosen = self._keypoints([columns for columns in pairs if self._is_position(columns[0])])
        for columns in chosen:
            self.roles |= zip(columns, AXES, strict=False)

    def name_keys(self) -> None:
        for column in self._open():
            role = self.named[column]
            is_key = role == "person" or (role == "point" and self.point_count <= _MOST_SPACES)
            if role and is_key and not self._with(role) and self._is_discrete(column):
                self.roles[column] = role
        for column in self._with("point"):
            self._keep_one_space()
            self._prefer_names_to(column)

    def find_confidences(self) -> None:
        head = self.head
        names = (head.coordinates[column].name for column in self._with("x") if column in head.coordinates)
        waiting = {plain(name) for name in names}
        for column in self._open():
            owner = confidence_owner(head.headings[column])
            if owner is None or not head.is_numeric(column):
                continue
            # A lone letter may as well be a speed.
            is_letter = len(plain(head.headings[column])) == len(owner) + 1
            if is_letter and (np.abs(head.numbers([column]) - 0.5) > 0.5).any():
                continue
            if self.point_count == 1 and not owner and not self._with("confidence"):
                self.roles[column] = "confidence"
            elif own := waiting & {owner, f"point{owner}"}:
                waiting -= own
                self.roles[column] = "confidence"

    def find_frame(self) -> None:
        """A column that counts: by rows where they are moments, and else by runs of rows."""
        if self._with("frame"):
            return
        in_turns = self._cycle() > 1
        candidates = self._open()[:_MOST_CANDIDATES]
        for column in sorted(candidates, key=lambda column: is_row_number(self.head.headings[column])):
            if is_row_number(self.head.headings[column]) and (in_turns or not self._shows_cuts(column)):
                continue
            steps = np.diff(self.head.numbers([column])[:, 0])
            if len(steps) < 4 or not (steps % 1 == 0).all() or not steps.any():
                continue
            counts_runs = steps.min() == 0 and np.median(steps[steps > 0]) == 1
            if counts_runs if in_turns else (steps == 1).mean() > 0.8:
                self._decide(column, "frame", "the frame number")
                return

    def find_keys(self) -> None:
        """The fewest further columns that tell the rows of one frame apart."""
        head = self.head
        clocks = self._with("frame") or self._with("time")
        cycle = self._cycle()
        known = [head.cells(column) for column in clocks + self._with(*KEYS, "variant")]
        if clocks and any(known[0]) and not _are_unique(known):
            if not self.point_count and 2 * len(set(known[0])) > len(head.rows):
                return
        elif cycle > 1 and not self._with(*KEYS):
            known = [[str(row // cycle) for row in range(len(head.rows))]]
        else:
            return
        candidates = [column for column in self._open() if self._is_discrete(column)][:_MOST_CANDIDATES]
        candidates.sort(key=lambda column: (self.named[column] is None, head.is_numeric(column)))
        free: list[Role] = ["point", "person"] if self.point_count <= 1 else ["person"]
        free = [role for role in free if not self._with(role)]
        for count in range(1, len(free) + 1):
            for columns in combinations(candidates, count):
                if _are_unique(known + [head.cells(column) for column in columns]):
                    by_variety = sorted(columns, key=lambda column: -len(set(head.cells(column))))
                    for column, role in zip(by_variety, free, strict=False):
                        self._decide(column, role, f"the {role}")
                    return

    def layout(self) -> Layout:
        head = self.head
        is_long = bool(self.point_count and self._with("point"))
        for column in self._open():
            is_measured = head.is_numeric(column) and not is_row_number(head.headings[column])
            self.roles[column] = "feature" if is_measured and not is_long else "skip"
        roles = [self.roles[column] for column in range(len(head.headings))]
        return Layout(roles, is_guessed=True, notes=self.notes)

    def _shows_cuts(self, column: int) -> bool:
        """A table's index keeps the numbers that its rows had before some were taken out."""
        numbers = self.head.numbers([column])[:, 0]
        is_only_clock = not self._with("time", *KEYS)
        return is_only_clock and bool(numbers[0] > 1 or (np.diff(numbers) > 1).any())

    def _keep_one_space(self) -> None:
        """A point's row may place it twice, as in the picture and in the room."""
        for axis in AXES:
            for column in self._with(axis)[1:]:
                self.roles[column] = self.given.get(column, "skip")

    def _prefer_names_to(self, numbers: int) -> None:
        """A column of text that goes with the points' numbers names them."""
        head = self.head
        own = head.cells(numbers)
        if numbers in self.given or not head.is_numeric(numbers):
            return
        for column in self._open()[:_MOST_CANDIDATES]:
            names = head.cells(column)
            go_together = len(set(own)) == len(set(names)) == len(set(zip(own, names, strict=True)))
            if go_together and not head.is_numeric(column):
                self.roles[numbers], self.roles[column] = "skip", "point"
                return

    def _open(self) -> list[int]:
        return [column for column in range(len(self.head.headings)) if column not in self.roles]

    def _with(self, *roles: Role) -> list[int]:
        return sorted(column for column, role in self.roles.items() if role in roles)

    def _decide(self, column: int, role: Role, meaning: str) -> None:
        self.roles[column] = role
        if role not in words_of(self.head.headings[column]):
            title = self.head.title(column)
            self.notes.append(f"By its values, “{title}” in {self.head.path.name} is taken as {meaning}.")

    def _cycle(self) -> int:
        return interleaving(self.head.numbers(self._with(*AXES)[:12])) if self.point_count else 1

    def _is_position(self, column: int) -> bool:
        is_angle = self.head.units[column].lower().startswith(("deg", "rad", "°"))
        return self.head.coordinates[column].is_position and not is_angle

    def _is_discrete(self, column: int) -> bool:
        """Names or whole numbers, of which some come again."""
        head = self.head
        if self.named[column] is None and len(set(head.cells(column))) == len(head.rows):
            return False
        return not head.is_numeric(column) or not (head.numbers([column]) % 1 > 0).any()

    def _markers_among(self, doubtful: list[list[int]], body: list[list[int]]) -> list[list[int]]:
        """An angle is also a corner of a bone, where a marker may sit."""
        head = self.head
        angles = [
            columns
            for columns in doubtful
            if head.coordinates[columns[0]].name.lower().endswith("angle")
            and (not head.units[columns[0]] or known_unit(head.units[columns[0]]))
        ][:100]
        if not angles or len(body) < FEWEST_POINTS // 2:
            return []
        sample = head.numbers(np.ravel(angles + body).tolist()).reshape(len(head.rows), -1, 3)
        suspects, markers = list(range(len(angles))), list(range(len(angles), sample.shape[1]))
        seen = [point for point in suspects if np.isfinite(sample[:, point]).all(axis=1).any()]
        return [angles[point] for point in rides_on_body(sample, seen, markers)]

    def _keypoints(self, pairs: list[list[int]]) -> list[list[int]]:
        """The pairs of X and Y if they are what the table is about, and not a few among other measurements.

        A keypoint may bring two more columns, such as its visibility and presence.
        """
        unnamed = [column for column in self._open() if not self.named[column]]
        measured = [column for column in unnamed if not is_row_number(self.head.headings[column])]
        is_long = "point" in self.named or self._with("point")
        return pairs if is_long or 4 * len(pairs) >= sum(map(self.head.is_numeric, measured)) else []


def _are_unique(columns: list[list[str]]) -> bool:
    """A logger may write a row twice now and then."""
    return len(set(zip(*columns, strict=True))) > 0.9 * len(columns[0])
