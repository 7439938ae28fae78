"""What a user has said about a take, other than its lanes. Ranges are rows, with the stop excluded."""

import math

from msgspec import Struct

from mocapsum_core.errors import MocapError

AS_STORED = "as-stored"
"""As the `columns` option of a file that is no table: read it as it is, even if it makes no body."""


class InvalidSetting(MocapError, ValueError):
    """As a `ValueError`, msgspec reports it with its place in the saved file."""


class BodyLayout(Struct, frozen=True, omit_defaults=True):
    """A user's own subjects and bones, by point name, so that they carry over to another take.

    Parameters
    ----------
    dancers, props : dict of str to tuple of str
        By the name of each, its points.
    bones : tuple of (str, str)
        The pairs of points that are joined.
    """

    dancers: dict[str, tuple[str, ...]] = {}
    props: dict[str, tuple[str, ...]] = {}
    bones: tuple[tuple[str, str], ...] = ()


class LoadOptions(Struct, frozen=True, omit_defaults=True):
    """Supplies or overrides what a file does not say. Each is a keyword of `load`."""

    rate: float | None = None
    units: str | None = None
    up: str | None = None
    skeleton: str | None = None
    """The path of an `.asf` file, or the name of a marker set."""
    columns: str | None = None
    """A table's layout: a role for each column, `heading=role` pairs, or the name of a known layout.

    For other formats, `AS_STORED`.
    """
    layout: BodyLayout | None = None

    @property
    def skeleton_file(self) -> str | None:
        """`skeleton`, if that is a file's path."""
        return self.skeleton if self.skeleton and self.skeleton.lower().endswith(".asf") else None


class Swap(Struct, frozen=True):
    first: str
    second: str
    start: int
    stop: int


class Ignored(Struct, frozen=True):
    point: str
    start: int
    stop: int


class Corrections(Struct, frozen=True, omit_defaults=True):
    """A user's word on cleaning, which overrules what was detected. A range is (start, stop), in rows.

    Parameters
    ----------
    analysed : (int, int), optional
        The range to analyse; by default the whole take.
    swaps : tuple of Swap
        Two points, by name, that change places over a range.
    ignored : tuple of Ignored
        A point that counts as missing over a range.
    trusted : tuple of (int, int)
        Nothing here is flagged or mended, though gaps are still filled.
    corrupted : tuple of (int, int)
        No frame here may be a key frame.
    """

    analysed: tuple[int, int] | None = None
    swaps: tuple[Swap, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    trusted: tuple[tuple[int, int], ...] = ()
    corrupted: tuple[tuple[int, int], ...] = ()


class MediaLink(Struct, frozen=True):
    """A video or sound file whose own time is `offset_s + speed * take time`."""

    path: str
    """Absolute in memory, and relative to the project in the saved file."""
    offset_s: float = 0.0
    speed: float = 1.0
    carries_beats: bool | None = None
    """Whether the beats were set against this file's sound, and so move with it. None is not recorded."""

    def __post_init__(self) -> None:
        if not (0 < self.speed < math.inf and math.isfinite(self.offset_s)):
            raise InvalidSetting(
                f"A media file needs a finite offset and a speed above 0, not {self.speed:g}"
            )

    def media_time(self, take_seconds: float) -> float:
        return self.offset_s + self.speed * take_seconds

    def take_time(self, media_seconds: float) -> float:
        return (media_seconds - self.offset_s) / self.speed


class Beats(Struct, frozen=True):
    """The counts of the music, as rising rows of the take."""

    indices: tuple[int, ...] = ()
    grouping: tuple[int, ...] = (1, 1, 1, 1)
    """The length of each count of a bar in pulses: (3, 2, 2) is a 7/8 bar of three counts."""
    count_one: int | None = None
    """The count nearest to this row is a count 1. None means the first count."""
