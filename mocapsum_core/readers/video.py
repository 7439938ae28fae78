"""A video as a take: a row for each frame, found without decoding it and mostly without reading it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.project.fingerprint import file_signature
from mocapsum_core.readers.capture import plain_rate
from mocapsum_core.readers.file_checks import check_has_content
from mocapsum_core.readers.mp4_index import composition_offsets
from mocapsum_core.readers.video_frames import damaged, open_video, plain_errors
from mocapsum_core.recording import Recording, Video
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import content_key, stored
from mocapsum_core.util.progress import Progress, silent

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

MAX_HOURS = 5
MAX_FRAMES = 1_000_000
MAX_SIDE = 8192
SMALL_BYTES = 64 * 2**20
"""A smaller file without an index of its frames is read through. A larger one is sampled first."""
_PLACES_SAMPLED = 24
_PACKETS_SAMPLED = 48
_MOST_REORDERED = 16
_FIRST_PICTURE_WITHIN = 600


def read(path: Path, progress: Progress = silent) -> Recording:
    video, warnings = _examine(path, progress)
    rate, times = _timing(video)
    no_points = np.empty((len(video), 0, 3), np.float32)
    return Recording(rate, no_points, sources=(path,), warnings=warnings, video=video, frame_times=times)


def _examine(path: Path, progress: Progress) -> tuple[Video, tuple[str, ...]]:
    check_has_content(path)
    with plain_errors(path):
        container, stream = open_video(path)
        with container:
            if stream.codec_context is None or not stream.time_base:
                raise MocapError(f"The pictures of {path.name} are in a format that cannot be decoded.")
            tick_s = float(stream.time_base)
            _check_limits(path, stream.frames, (container.duration or 0) / 1e6, stream.width, stream.height)
            first = _first_picture(path, container, stream)
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            file_start_s = (container.start_time or 0) / 1e6
        stamps, lost = _stamps(path, progress)
    # A recording that was cut between two key frames starts with frames that cannot be decoded.
    stamps = np.unique(stamps[stamps >= (first.pts or 0)])
    if not len(stamps):
        raise damaged(path)
    _check_limits(path, len(stamps), float(stamps[-1] - stamps[0]) * tick_s, first.width, first.height)
    turns = round(first.rotation / 90) % 4
    width, height = first.width, first.height
    aspect = pixel_aspect * width / height
    if turns % 2:
        width, height, aspect = height, width, 1 / aspect
    start_s = max(0.0, round(float(stamps[0]) * tick_s - file_start_s, 6))
    video = Video(path, file_signature(path), width, height, aspect, turns, stamps, tick_s, start_s)
    return video, (f"{path.name} is cut short: its last {lost:,} frames are missing.",) if lost else ()


def _check_limits(path: Path, frames: int, seconds: float, width: int, height: int) -> None:
    if seconds > MAX_HOURS * 3600:
        raise MocapError(
            f"{path.name} lasts {seconds / 3600:,.1f} hours, more than the limit of {MAX_HOURS}."
        )
    if frames > MAX_FRAMES:
        raise MocapError(f"{path.name} has more frames than the limit of {MAX_FRAMES:,}.")
    if max(width, height) > MAX_SIDE:
        raise MocapError(
            f"{path.name} is {width:,} × {height:,} pixels, more than the limit of {MAX_SIDE:,} a side."
        )


def _first_picture(path: Path, container: "InputContainer", stream: "VideoStream") -> "VideoFrame":
    import av

    for packet in islice(container.demux(stream), _FIRST_PICTURE_WITHIN):
        try:
            if frames := packet.decode():
                return frames[0]
        except av.InvalidDataError:
            continue
    raise damaged(path)


def _stamps(path: Path, progress: Progress) -> tuple[Array, int]:
    """When each frame is shown, in any order, and how many frames lie past the end of the file."""
    container, stream = open_video(path)
    with container:
        if "mov" in container.format.name and (indexed := _from_index(path, container, stream)):
            return indexed
        is_large = path.stat().st_size > SMALL_BYTES
        if is_large and (even := _if_even(path, container, stream)) is not None:
            return even, 0
    if not is_large:
        return _from_packets(path, progress), 0
    key = content_key("frame times", file_signature(path))
    return stored(key, lambda: {"stamps": _from_packets(path, progress)})["stamps"], 0


def _packets(container: "InputContainer", stream: "VideoStream") -> Iterator["Packet[VideoStream]"]:
    return (packet for packet in container.demux(stream) if packet.size and packet.pts is not None)


def _from_index(path: Path, container: "InputContainer", stream: "VideoStream") -> tuple[Array, int] | None:
    """From the tables of an MP4 file. None unless its first frames bear them out."""
    entries = [(each.timestamp, each.size, each.pos, each.is_discard) for each in stream.index_entries]
    if not entries:
        return None
    decoded_at, sizes, places, is_hidden = np.array(entries, np.int64).T
    offsets = composition_offsets(path, sizes)
    seen = np.array([packet.pts for packet in islice(_packets(container, stream), _PACKETS_SAMPLED)])
    if offsets is None or not 0 < len(seen) <= len(sizes):
        return None
    stamps = decoded_at + offsets
    stamps += seen[0] - stamps[0]
    if not np.array_equal(stamps[: len(seen)], seen):
        return None
    is_lost = places + sizes > path.stat().st_size
    return stamps[(is_hidden == 0) & ~is_lost], int(is_lost.sum())


def _if_even(path: Path, container: "InputContainer", stream: "VideoStream") -> Array | None:
    """Evenly spaced times, if the frames keep to them wherever they are sampled."""
    if not (stream.guessed_rate and stream.time_base and container.duration):
        return None
    step = float(1 / (stream.guessed_rate * stream.time_base))
    start = stream.start_time or 0
    span = float(container.duration / 1e6 / stream.time_base)
    last = start
    for share in np.linspace(0, 1, _PLACES_SAMPLED):
        container.seek(start + int(share * span), stream=stream)
        count = _PACKETS_SAMPLED if share < 1 else None
        stamps = np.sort([packet.pts or 0 for packet in islice(_packets(container, stream), count)])
        if not len(stamps):
            return None
        rows = np.round((stamps - start) / step)
        # At the ends of a sample, frames are missing only because they are stored out of order.
        inner = rows[_MOST_REORDERED // 2 : -_MOST_REORDERED // 2]
        if np.abs(stamps - start - rows * step).max() > 1 or (np.diff(inner) != 1).any():
            return None
        last = max(last, stamps[-1])
    frames = round((last - start) / step) + 1
    _check_limits(path, frames, 0, 0, 0)
    return np.asarray(start + np.round(np.arange(frames) * step), np.int64)


def _from_packets(path: Path, progress: Progress) -> Array:
    size = path.stat().st_size
    stamps: list[int] = []
    container, stream = open_video(path)
    with container:
        for packet in _packets(container, stream):
            if len(stamps) % 256 == 0:
                _check_limits(path, len(stamps), 0, 0, 0)
                progress(min((packet.pos or 0) / size, 1), f"Finding the frames of {path.name}")
            if not packet.is_discard:
                stamps.append(packet.pts or 0)
    return np.array(stamps, np.int64)


def _timing(video: Video) -> tuple[float, Array | None]:
    """The mean rate; and if that is uneven, the time of each frame and then of the end."""
    times = (video.stamps - video.stamps[0]) * video.tick_s
    if len(times) == 1:
        raise MocapError(f"{video.path.name} holds only one picture.")
    rounding = min(video.tick_s, 0.001) + 1e-9
    rate = (len(times) - 1) / times[-1]
    rate = plain_rate(rate, rate * rounding / times[-1])
    if np.abs(times - np.arange(len(times)) / rate).max() <= rounding:
        return rate, None
    end = times[-1] + np.median(np.diff(times))
    return float(f"{len(times) / end:.7g}"), np.append(times, end)
