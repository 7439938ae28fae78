"""The immutable value that every reader returns, and the one place where frames become times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import xxhash

from mocapsum_core.body.model import Body, UpAxis
from mocapsum_core.body.units import UNITS, spelled
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.shown import Shown

Rows = tuple[int, int]
"""A start, and a stop that is excluded."""


@dataclass(frozen=True)
class Clock:
    """Converts between row `index`, the capture software's `frame` number, and seconds."""

    rate: float
    first_frame: int
    length: int
    times: Array | None = field(default=None, compare=False, repr=False)
    """Where rows are unevenly spaced, the seconds of each and then of the end. `rate` is then their mean."""

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def frame_at(self, index: int) -> int:
        """The capture software's number for a row."""
        return index + self.first_frame

    def index_of_frame(self, frame: int) -> int:
        """The row of a frame number."""
        return frame - self.first_frame

    def time_at(self, index: float) -> float:
        """A row's seconds from the start of the take."""
        return index / self.rate if self.times is None else float(self.times_at(np.asarray(index)))

    def position_at(self, seconds: float) -> float:
        """The row, with its fraction."""
        return seconds * self.rate if self.times is None else float(self.positions_at(np.asarray(seconds)))

    def index_at_time(self, seconds: float) -> int:
        """The nearest row."""
        return round(self.position_at(seconds))

    def times_at(self, rows: Array) -> Array:
        """Rows may have fractions. Outside the take, time goes on at the mean rate."""
        if self.times is None:
            return rows / self.rate
        inside = np.clip(rows, 0, self.length)
        whole = np.minimum(inside, self.length - 1).astype(np.intp)
        start, stop = self.times[whole], self.times[whole + 1]
        return np.asarray(start + (inside - whole) * (stop - start) + (rows - inside) / self.rate)

    def positions_at(self, seconds: Array) -> Array:
        """The inverse of `times_at`."""
        if self.times is None:
            return seconds * self.rate
        inside = np.clip(seconds, 0, self.times[-1])
        whole = np.minimum(self.times.searchsorted(inside, "right") - 1, self.length - 1)
        start, stop = self.times[whole], self.times[whole + 1]
        return np.asarray(whole + (inside - start) / (stop - start) + (seconds - inside) * self.rate)

    def holds(self, index: int) -> bool:
        return 0 <= index < self.length

    def clamp(self, index: int) -> int:
        return min(max(index, 0), self.length - 1)


def format_time(seconds: float, decimals: int = 2) -> str:
    """Seconds as m:ss.ff."""
    seconds = round(seconds, decimals)
    sign = "-" if seconds < 0 else ""
    minutes, rest = divmod(abs(seconds), 60)
    width = 3 + decimals if decimals else 2
    return f"{sign}{minutes:.0f}:{rest:0{width}.{decimals}f}"


@dataclass(frozen=True)
class Event:
    """A moment stored in the capture file itself."""

    index: int
    label: str
    dancer: str = ""
    """Empty when it belongs to all dancers."""
    origin: str = ""
    source: str = ""
    """As a mark's, where mocapsum wrote the event."""


@dataclass(frozen=True, eq=False)
class Rig:
    """A joint hierarchy with its motion in BVH's terms, kept so that poses can be written with rotations.

    Joints are in depth-first order and lengths are in the file's own units. An end site has no channels.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """-1 for a root."""
    offsets: Array
    """(joints, 3)"""
    channels: tuple[tuple[str, ...], ...]
    """For each joint, names such as `Xposition` and `Zrotation`."""
    motion: Array
    """(frames, all channels), angles in degrees."""
    joints: Mapping[int, int] = field(default_factory=dict)
    """For each of the take's points that it moves, the joint at which the point lies."""
    end_sites: frozenset[int] = frozenset()
    """The joints that the file itself calls end sites: no part of the body turns there."""
    to_take: Array = field(default_factory=lambda: np.eye(3))
    """(3, 3): scales and turns its positions to the take's metres and axes."""


@dataclass(frozen=True, eq=False)
class Video:
    """Where the frames of a video file are. It holds no pictures: `readers/video_frames.py` decodes them."""

    path: Path
    signature: str
    width: int
    height: int
    """Both in pixels, when upright."""
    aspect: float
    """Width over height as shown, since pixels need not be square."""
    quarter_turns: int
    """Anticlockwise, to put a stored frame upright."""
    stamps: Array
    """(frames,): when each is shown, rising, in the file's own ticks."""
    tick_s: float
    start_s: float
    """From the start of the file, where its sound may begin, to the first frame."""

    def __len__(self) -> int:
        return len(self.stamps)

    @cached_property
    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.signature.encode() + self.stamps.tobytes())

    def size_within(self, side: int) -> tuple[int, int]:
        """The width and height as shown, shrunk to at most `side`."""
        side = min(side, max(self.width, self.height))
        return max(round(side * min(self.aspect, 1)), 1), max(round(side / max(self.aspect, 1)), 1)

    def row_of_stamp(self, stamp: float) -> int:
        """The frame on show then, or -1 before the first. Ticks that are not whole frames are rounded."""
        slack = 1 if self.tick_s <= 0.001 else 1e-3
        return int(self.stamps.searchsorted(int(stamp + slack), "right")) - 1

    def row_at(self, file_seconds: float) -> int:
        return max(self.row_of_stamp(self.stamps[0] + (file_seconds - self.start_s) / self.tick_s), 0)


@dataclass(frozen=True, eq=False)
class Recording(Shown):
    """One take: 3D or 2D points, plain feature channels, silhouette images or a video. It never changes.

    Attributes
    ----------
    rate
        Frames a second.
    positions
        (frames, points, 3) float32, in metres on the file's own axes, NaN where missing. A take of features
        or images has no points, but keeps its frames here.
    point_names
        Unique. Where a take has several subjects, a name reads `subject:point`.
    body
        Its dancers, props and bones.
    up_axis
        The axis of `positions` that points up, such as "+Z".
    first_frame
        The capture software's number for row 0; `clock` converts between rows, frames and seconds.
    is_numbered
        Whether `first_frame` is the file's own number, by which a couple's files are lined up.
    features, feature_names
        (frames, channels), in a take of features.
    images
        (frames, height, width), in a take of pictures. A video's are not held.
    video
        The video whose frames the rows are: alone, when `kind` is "images", or with its 2D keypoints.
    frame_times
        Where the rate varies, the seconds of each row and then of the end. Use them through `clock`.
    channels, channel_names
        (frames, channels): what a file of points holds beside them, such as a C3D's joint angles. Only
        `measure` uses them.
    units
        The file's own unit of length, as stated or inferred. In a flat take, the metres in a pixel.
    rigs
        One for each file that has rotations.
    events, sources, warnings
        The events that the files store, their paths, and what the user should know about the reading.
    """

    rate: float
    positions: Array
    point_names: tuple[str, ...] = ()
    body: Body = field(default_factory=Body)
    up_axis: UpAxis = "+Z"
    first_frame: int = 0
    features: Array | None = None
    feature_names: tuple[str, ...] = ()
    images: Array | None = None
    units: str = "m"
    rigs: tuple[Rig, ...] = ()
    events: tuple[Event, ...] = ()
    sources: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()
    channels: Array | None = None
    channel_names: tuple[str, ...] = ()
    is_numbered: bool = False
    video: Video | None = None
    frame_times: Array | None = None

    def __repr__(self) -> str:
        contents = f"{self.positions.shape[1]} points" if self.kind == "points" else self.kind
        return f"<Recording {self.name}: {len(self):,} frames of {contents} at {self.rate:g} Hz>"

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def kind(self) -> Literal["points", "features", "images"]:
        """Whether it holds "points", "features" or "images"."""
        if self.images is not None or self.is_video_alone:
            return "images"
        return "points" if self.features is None else "features"

    @property
    def is_video_alone(self) -> bool:
        return self.video is not None and not self.positions.shape[1]

    @property
    def is_flat(self) -> bool:
        """Whether the points are 2D keypoints, as one camera saw them.

        Their Z is 0, and their metres are only as good as `units`, the estimated size of a pixel. Limbs
        shorten as they point at the camera, a step away from it raises the feet in the picture, and every
        dancer counts as facing the camera throughout.
        """
        return self.body.is_flat

    @property
    def units_text(self) -> str:
        """`units` for showing, in words that do not pass a pixel's size off as measured."""
        if not self.is_flat:
            return spelled(self.units)
        if self.units in UNITS:
            return f"{self.units}, 2D"
        return f"2D pixels of about {spelled(self.units)}"

    @property
    def name(self) -> str:
        return " + ".join(source.name for source in self.sources) or "Untitled take"

    @cached_property
    def clock(self) -> Clock:
        """Converts between rows, frame numbers and seconds."""
        return Clock(self.rate, self.first_frame, len(self), self.frame_times)

    @cached_property
    def content_hash(self) -> str:
        """Changes with the motion, its rate or its point names, and not with where the file lies."""
        digest = xxhash.xxh3_128(repr((self.rate, self.positions.shape, self.point_names)).encode())
        for values in (self.positions, self.features, self.images):
            if values is not None and values.size:
                digest.update(np.ascontiguousarray(values).data)
        if self.video:
            digest.update(self.video.digest.encode())
        return digest.hexdigest()
