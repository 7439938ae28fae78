"""What one file says, before units, up axis and bodies are worked out, and the limits on its size."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.recording import Event, Rig
from mocapsum_core.util.arrays import Array

MAX_HOURS = 10
MAX_FRAMES = 36_000_000
MAX_POINTS = 1000
MAX_CHANNELS = 6 * MAX_POINTS
MAX_VALUES = 2**31
MAX_DEPTH = 200
MAX_FRAME_NUMBER = 2**31
RATES = (0.01, 100_000.0)
MAX_GROWTH = 400
_FREE_BYTES = 100 * 2**20


@dataclass
class Capture:
    """Holds one of `positions`, `features` and `images`."""

    rate: float | None
    positions: Array | None = None
    """(frames, points, 3) float32 in the file's own units; (frames, points, 2) for 2D keypoints."""
    features: Array | None = None
    images: Array | None = None
    names: list[str] = field(default_factory=list)
    """Of points or channels, as written: they may repeat or be blank."""
    channels: Array | None = None
    """(frames, channels) float32: what a file of points holds beside them, such as joint angles."""
    channel_names: list[str] = field(default_factory=list)
    """Each with its unit in brackets where that is known, as in `LKneeAngles X (deg)`."""
    marker_set: str | None = None
    """The set that the format's points are known to be, in its order. It names those that have no names."""
    names_are_guessed: bool = False
    """Whether the file has none, and they are those of the skeleton that its points seem to be."""
    may_stretch: bool = False
    """Whether limbs may change their length, as they do where points go straight from key to key."""
    parents: tuple[int, ...] | None = None
    """For each point of a hierarchy its parent, or -1."""
    markers: "Capture | None" = None
    """Other dancers' points, which the file holds beside its hierarchy and in the same frames."""
    units: str | None = None
    up: str | None = None
    """Only where the file can be trusted on it."""
    zeros_are_gaps: bool = True
    """Whether a single point at exactly the origin was not seen."""
    rate_is_doubtful: bool = False
    """It comes from times that may not be seconds."""
    first_frame: int = 0
    is_numbered: bool = False
    """Whether the file itself numbers its frames."""
    rig: Rig | None = None
    events: list[Event] = field(default_factory=list)
    """Their `dancer` is the file's subject, who may not be one of the take's dancers."""
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return next(len(each) for each in (self.positions, self.features, self.images) if each is not None)


def check_size(path: Path, frames: float = 0, points: float = 0, channels: float = 0) -> None:
    """Refuse what a file holds, or only claims to hold, beyond the limits."""
    for count, limit, what in (
        (frames, MAX_FRAMES, "frames"),
        (points, MAX_POINTS, "points"),
        (channels, MAX_CHANNELS, "channels"),
        (frames * (3 * points + channels), MAX_VALUES, "numbers"),
    ):
        if count > limit:
            raise MocapError(f"{path.name} has {count:,.0f} {what}, more than the limit of {limit:,}.")


def check_growth(path: Path, values: float, value_bytes: int = 4) -> None:
    """Refuse a small file that would fill a great deal of memory, such as an archive bomb."""
    if values > MAX_VALUES:
        raise MocapError(f"{path.name} holds more numbers than the limit of {MAX_VALUES:,}.")
    size = values * value_bytes
    if size > _FREE_BYTES and path.is_file() and size > MAX_GROWTH * path.stat().st_size:
        raise MocapError(
            f"{path.name} would fill {size / 2**20:,.0f} MB, "
            f"more than the limit of {MAX_GROWTH} times its size."
        )


def check_frame_count(path: Path, capture: Capture, stated: float | None) -> None:
    if stated is not None and stated != len(capture):
        capture.warnings.append(
            f"{path.name} holds {len(capture):,} frames, though its header says {stated:,.0f}."
        )


def number_frames(path: Path, capture: Capture, numbers: Array) -> None:
    """Take the first frame from a column of frame numbers, and put gaps where rows were dropped."""
    if not len(numbers) or not np.all((np.abs(numbers) < MAX_FRAME_NUMBER) & (numbers == np.round(numbers))):
        return
    capture.first_frame = int(numbers[0])
    capture.is_numbered = True
    steps = np.diff(numbers)
    if np.all(steps == 1):
        return
    rows = (numbers - numbers[0]).astype(np.int64)
    if capture.images is not None or steps.min() < 1 or np.median(steps) > 1 or rows[-1] > 4 * len(rows):
        capture.warnings.append(
            f"The frame numbers of {path.name} do not run one by one; rows are numbered from the first."
        )
        return
    for kind in ("positions", "features", "channels"):
        if (values := getattr(capture, kind)) is not None:
            check_growth(path, (rows[-1] + 1) * values[0].size)
            spread = np.full((rows[-1] + 1, *values.shape[1:]), np.nan, np.float32)
            spread[rows] = values
            setattr(capture, kind, spread)
    capture.warnings.append(f"{path.name} skips {rows[-1] + 1 - len(rows):,} frames, which are now gaps.")


def even_rate(rows: Array, times: Array, most_jitter: float) -> float | None:
    """The rate of rising `times` at these rows. None if any is over `most_jitter` steps from an even time."""
    span = float(times[-1] - times[0])
    step = span / float(rows[-1] - rows[0])
    jitter = float(np.abs(times - times[0] - step * (rows - rows[0])).max())
    if jitter > most_jitter * step:
        return None
    return plain_rate(1 / step, min(2 * jitter / span + 1e-7, 0.01) / step)


def plain_rate(rate: float, error: float) -> float:
    """The whole or video rate (29.97) within `error` of `rate`, if there is one."""
    for candidate in (round(rate), round(rate * 1.001) / 1.001):
        if candidate and abs(candidate - rate) <= error:
            return float(candidate)
    return float(f"{rate:.7g}")
