"""The numbers of an Acclaim motion file: a frame's number on a line, then a line for each bone."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.readers.asf import AsfBone, Skeleton
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, MAX_POINTS, check_growth
from mocapsum_core.readers.lines import Lines, is_blank, without_blanks
from mocapsum_core.readers.numbers import RowParser
from mocapsum_core.readers.table_end import is_not_finite
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cells import SPACES, parse_number

Tables = list[Array]
"""For each bone, (frames, freedoms)."""


class Frames:
    """A bone that a frame leaves out keeps its last values."""

    def __init__(self, lines: Lines, skeleton: Skeleton) -> None:
        self.degrees = skeleton.degrees
        self.rate: float | None = None
        self.first = 0
        self._lines = lines
        self._name = lines.path.name
        self._bones = skeleton.bones
        self._index = {bone.name.lower(): index for index, bone in enumerate(self._bones)}
        self._latest = [[0.0] * len(bone.freedoms) for bone in self._bones]
        self._moving = max(sum(bool(bone.freedoms) for bone in self._bones), 1)
        self._usual_lines = self._moving
        self._count = 0

    def blocks(self) -> Iterator[Tables]:
        waiting = self._header()
        for block in self._lines.blocks():
            waiting += block
            last = next(row for row in reversed(range(len(waiting))) if _is_number(waiting[row]))
            if last:
                yield self._whole_frames(waiting[:last])
            waiting = without_blanks(waiting[last:])
            if len(waiting) > 2 * MAX_POINTS:
                raise MocapError(f"Frame {self.first + self._count} of {self._name} never ends.")
        if waiting and self._is_cut(waiting):
            self._lines.warnings.append(f"{self._name} ends inside a frame, which is left out.")
        elif waiting:
            yield self._whole_frames(waiting)

    def _header(self) -> list[str]:
        """Takes the lines down to the first frame's number, and returns that one."""
        for line in self._lines:
            keyword, *words = line.upper().split(None, 2) or [""]
            if _is_number(line):
                self.first = min(int(keyword[:12]), MAX_FRAME_NUMBER)
                return [line]
            if keyword in (":DEGREES", ":RADIANS"):
                self.degrees = keyword == ":DEGREES"
            elif keyword == ":SAMPLES-PER-SECOND" and words:
                self.rate = parse_number(words[0])
        return []

    def _is_cut(self, frame: list[str]) -> bool:
        if len(frame) <= self._usual_lines:
            return True
        name, *words = frame[-1].split()
        bone = self._index.get(name.lower())
        return self._lines.ends_mid_line and (bone is None or _row(words, self._bones[bone]) is None)

    def _whole_frames(self, lines: list[str]) -> Tables:
        tables = self._all_alike(lines) or self._one_by_one(lines)
        self._count += len(tables[0])
        check_growth(self._lines.path, 6 * self._count * len(self._bones))
        self._latest = [table[-1].tolist() for table in tables]
        return [np.where(np.abs(table) < 1e15, table, np.nan) for table in tables]

    def _all_alike(self, lines: list[str]) -> Tables | None:
        """The fast way, where every frame has every bone, in one order, and so is a row of a table."""
        period = self._moving + 1
        count, rest = divmod(len(lines), period)
        if rest or not all(map(_is_number, lines[::period])):
            return None
        places = {}
        start = 1  # past the frame's number
        for row in range(1, period):
            name = lines[row].partition(" ")[0]
            bone = self._index.get(name.lower())
            text = "\n" + "\n".join(lines[row::period])
            if bone is None or bone in places or text.count(f"\n{name} ") != count:
                return None
            places[bone] = range(start + 1, start + 1 + len(self._bones[bone].freedoms))
            start = places[bone].stop
        columns = [places.get(bone, ()) for bone in range(len(self._bones))]
        if any(len(own) != len(bone.freedoms) for own, bone in zip(columns, self._bones, strict=True)):
            return None
        frames = [" ".join(lines[first : first + period]) for first in range(0, len(lines), period)]
        # Commas may separate the numbers. Decimal commas make a row too long, so it is read by line.
        frames = [frame.replace(",", " ") for frame in frames]
        numbers = RowParser(SPACES, [0, *chain(*columns)], ragged=False).parse(frames)
        if numbers is None:
            return None
        return np.split(numbers[:, 1:], np.cumsum([len(own) for own in columns])[:-1], axis=1)

    def _one_by_one(self, lines: list[str]) -> Tables:
        frames: list[list[list[float]]] = []
        given: list[int] = []
        for line in lines:
            if _is_number(line):
                self._check_moved(given)
                frames.append((frames[-1] if frames else self._latest).copy())
                given.append(0)
            elif not is_blank(line) and line.lstrip()[0] not in "#:":
                bone, values = self._bone_line(line)
                frames[-1][bone] = values
                given[-1] += 1
        self._check_moved(given)
        self._usual_lines = min(given)
        return [np.array(rows, float) for rows in zip(*frames, strict=True)]

    def _check_moved(self, given: list[int]) -> None:
        if given and 2 * given[-1] < self._moving:
            raise MocapError(
                f"Frame {self.first + self._count + len(given) - 1} of {self._name} moves only {given[-1]} "
                f"of its skeleton's {self._moving} bones."
            )

    def _bone_line(self, line: str) -> tuple[int, list[float]]:
        name, *words = line.split(None, 10)
        bone = self._index.get(name.lower())
        if bone is None:
            raise MocapError(f"{self._name} moves “{name[:40]}”, which is not a bone of its skeleton.")
        values = _row(words, self._bones[bone])
        if values is None:
            raise MocapError(
                f"{self._name} has “{line.strip()[:60]}”, where its skeleton expects "
                f"{len(self._bones[bone].freedoms)} numbers."
            )
        return bone, values


def _is_number(line: str) -> bool:
    return line.strip().isdecimal()


def _row(words: list[str], bone: AsfBone) -> list[float] | None:
    parsed = (np.nan if is_not_finite(word) else parse_number(word) for word in words)
    numbers = [number for number in parsed if number is not None]
    return numbers if len(numbers) == len(words) == len(bone.freedoms) else None
