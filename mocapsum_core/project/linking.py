"""The link from a project to its take, and where the rows of another export of that take lie in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from msgspec import structs

from mocapsum_core.project.fingerprint import file_signature, find_starts, fingerprint_of
from mocapsum_core.project.frame_times import packed_times, unpacked_times
from mocapsum_core.project.model import EarlierExport, TakeLink
from mocapsum_core.project.own_video import is_video
from mocapsum_core.recording import Clock, Recording

REMEMBERED_EXPORTS = 16
SAME_MOMENT_S = 0.05
SAME_RATE = 1e-4
"""C3D keeps a rate in single precision."""
SAME_DURATION_S = 0.25
"""Encoders differ in how long they show the last frame of an uneven video."""

Evidence = Literal["same take", "motion", "frame numbers", "duration", "none"]


@dataclass(frozen=True)
class RowMap:
    """Row `r` of one export is row `shift + scale * r` of another."""

    scale: float = 1.0
    shift: float = 0.0
    by_time: bool = field(default=False, kw_only=True)
    """It holds only for evenly spaced rows, and needs both exports' clocks: see `ByTime`."""

    def row(self, row: int) -> int:
        return round(self.shift + self.scale * row)

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """A range never shrinks to nothing."""
        return self.row(start), max(self.row(stop), self.row(start) + 1)

    def inverse(self) -> "RowMap":
        return RowMap(1 / self.scale, -self.shift / self.scale, by_time=self.by_time)

    def then(self, later: "RowMap") -> "RowMap":
        shift = later.shift + later.scale * self.shift
        return RowMap(later.scale * self.scale, shift, by_time=self.by_time or later.by_time)


@dataclass(frozen=True, kw_only=True)
class ByTime(RowMap):
    """Rows keep their time, though those of the `old` clock or the `new` one are unevenly spaced."""

    old: Clock
    new: Clock
    by_time: bool = True

    def row(self, row: int) -> int:
        even_row = self.shift + self.scale * self.old.time_at(row) * self.old.rate
        return self.new.index_at_time(even_row / self.new.rate)


def clock_of(link: TakeLink) -> Clock:
    return Clock(link.rate, link.first_frame, link.length, unpacked_times(link.frame_times, link.length))


def link_to(recording: Recording, paths: Sequence[Path] | None = None) -> TakeLink:
    """The link to a recording, whose files are its sources unless `paths` are given."""
    paths = recording.sources if paths is None else paths
    return TakeLink(
        paths=tuple(map(str, paths)),
        content_hash=recording.content_hash,
        first_frame=recording.first_frame,
        length=len(recording),
        rate=recording.rate,
        signatures=tuple(map(file_signature, paths)),
        fingerprint=fingerprint_of(recording),
        frame_times=packed_times(recording.frame_times),
    )


def with_fingerprint_of(other: TakeLink, link: TakeLink) -> TakeLink:
    """Format 1 kept no fingerprint, and a later crop could not be found without one."""
    if link.fingerprint or not other.fingerprint or link.content_hash != other.content_hash:
        return link
    return structs.replace(link, fingerprint=other.fingerprint)


def with_earlier_export(link: TakeLink, old: TakeLink, rows: RowMap) -> TakeLink:
    """`link`, remembering that `rows` leads to it from `old`, and so from the exports before that."""
    maps = {name: known.then(rows) for name, known in _known_exports(old).items()} | _known_exports(link)
    earlier = [
        EarlierExport(name, known.scale, known.shift, known.by_time)
        for name, known in maps.items()
        if name not in ("", link.content_hash)
    ]
    return structs.replace(link, earlier=tuple(earlier[-REMEMBERED_EXPORTS:]))


def are_exports_of_one_take(first: TakeLink, second: TakeLink) -> bool:
    """As far as the links themselves remember."""
    return bool((_known_exports(first).keys() & _known_exports(second).keys()) - {""})


def map_by_clock(old: Clock, new: Clock) -> RowMap:
    """At one rate, rows keep their frame numbers, and otherwise their time."""
    scale = _rate_ratio(old.rate, new.rate)
    return RowMap(shift=old.first_frame - new.first_frame) if scale == 1 else RowMap(scale)


def row_map(old: TakeLink, new: TakeLink) -> RowMap:
    """Where the rows of `old` lie in `new`, going by the two links alone."""
    return _remembered(old, new) or _by_numbers(old, new)[0]


def match_rows(old: TakeLink, recording: Recording) -> tuple[RowMap, Evidence]:
    """Where the rows of `old` lie in `recording`, and what shows it."""
    new = TakeLink(
        paths=tuple(map(str, recording.sources)),
        content_hash=recording.content_hash,
        first_frame=recording.first_frame,
        length=len(recording),
        rate=recording.rate,
        frame_times=packed_times(recording.frame_times),
    )
    # The same motion under other frame numbers has the same hash, and its marks stay on their poses.
    if not old.length or old.content_hash == new.content_hash:
        return RowMap(), "same take"
    if remembered := _remembered(old, new):
        return remembered, "motion"
    expected, evidence = _by_numbers(old, new)
    # The search for a fingerprint needs even rows, so it would be less exact than the frames' times.
    if old.fingerprint is None or (expected.by_time and evidence == "duration"):
        return expected, evidence
    # Another rate is either a resampled take, or the same rows with their rate corrected.
    scales = dict.fromkeys([expected.scale, 1.0, _rate_ratio(old.rate, new.rate)])
    for scale in scales:
        starts = find_starts(old.fingerprint, old.length, recording, scale)
        if not len(starts):
            continue
        if starts.max() - starts.min() <= max(2, 2 * SAME_MOMENT_S * old.rate):
            return RowMap(scale, -scale * int(starts[0])), "motion"
        if evidence != "none" and scale == expected.scale and expected.inverse().row(0) in starts:
            return expected, evidence
    return expected, "frame numbers" if evidence == "frame numbers" else "none"


def _known_exports(link: TakeLink) -> dict[str, RowMap]:
    """By content hash, the map from each export that the link knows to its own rows."""
    earlier = {
        each.content_hash: RowMap(each.scale, each.shift, by_time=each.by_time) for each in link.earlier
    }
    return earlier | {link.content_hash: RowMap()}


def _remembered(old: TakeLink, new: TakeLink) -> RowMap | None:
    to_old, to_new = _known_exports(old), _known_exports(new)
    for shared in (old.content_hash, new.content_hash, *to_old):
        if shared and shared in to_old and shared in to_new:
            rows = to_old[shared].inverse().then(to_new[shared])
            if rows.by_time and old.content_hash != new.content_hash and old.rate and new.rate:
                return ByTime(rows.scale, rows.shift, old=clock_of(old), new=clock_of(new))
            return RowMap(rows.scale, rows.shift)
    return None


def _by_numbers(old: TakeLink, new: TakeLink) -> tuple[RowMap, Evidence]:
    if not (old.length and new.length):
        return RowMap(), "same take"
    if _is_video_retimed(old, new):
        before, after = clock_of(old), clock_of(new)
        lasts_as_long = abs(before.duration - after.duration) <= SAME_DURATION_S
        return ByTime(new.rate / old.rate, old=before, new=after), "duration" if lasts_as_long else "none"
    # As many rows at another rate are the same rows, with their rate corrected.
    old_rate = new.rate if old.length == new.length else old.rate
    rows = map_by_clock(
        Clock(old_rate, old.first_frame, old.length), Clock(new.rate, new.first_frame, new.length)
    )
    if rows.shift:
        return rows, "frame numbers"
    slack = 0 if rows.scale == 1 else 1 + rows.scale
    return rows, "duration" if abs(rows.scale * old.length - new.length) <= slack else "none"


def _is_video_retimed(old: TakeLink, new: TakeLink) -> bool:
    """Whether both are videos, at least one of them uneven, with other frames at other times."""
    are_videos = all(link.rate and any(is_video(Path(path)) for path in link.paths) for link in (old, new))
    # Exactly as many frames are the same frames, as in a tracker's copy, whatever times they were given.
    return are_videos and old.frame_times != new.frame_times and old.length != new.length


def _rate_ratio(old_rate: float, new_rate: float) -> float:
    ratio = new_rate / old_rate if old_rate > 0 and new_rate > 0 else 1.0
    return 1.0 if abs(ratio - 1) < SAME_RATE else ratio
