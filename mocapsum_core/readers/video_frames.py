"""Decoding the frames of a video, by their rows."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from heapq import heappop, heappush
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.recording import Video
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.cache import Memory

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

STILL_SIDE = 400
"""Pixels along the longer side of a still."""
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,mxf,dv,gif"
"""FFmpeg goes by content, and would otherwise follow a playlist that is named like a video."""
_NEAR_ROWS, _FAR_ROWS = 8, 600
"""A frame that is near is reached by decoding on, and one that is far by a seek."""
_STILLS: Memory[Array] = Memory(20_000_000, lambda pixels: pixels.nbytes)


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    import av

    try:
        yield
    except OSError as error:
        raise MocapError(f"Cannot read {path}: {error.strerror or error}.") from error
    except av.FFmpegError as error:
        raise damaged(path) from error


def damaged(path: Path) -> MocapError:
    return MocapError(f"{path.name} is damaged, or is not a video.")


def open_video(path: Path) -> tuple["InputContainer", "VideoStream"]:
    """The file, which the caller closes, and its picture track."""
    import av

    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    container = av.open(f"file:{path}", "r", container_options=options, metadata_errors="replace")
    for stream in container.streams.video:
        if not stream.disposition & av.stream.Disposition.attached_pic:  # an album's cover
            return container, stream
    has_sound = bool(container.streams.audio)
    container.close()
    if has_sound:
        raise MocapError(f"{path.name} holds only sound: attach it to a take as its music.")
    raise damaged(path)


class Decoder:
    """Quickest from one row to the next. One thread at a time may use it."""

    def __init__(self, video: Video) -> None:
        from av.video.reformatter import VideoReformatter

        self.video = video
        with plain_errors(video.path):
            self._open()
        self._scaler = VideoReformatter()
        self._frames: Iterator[tuple[int, VideoFrame]] = iter(())
        self._current: tuple[int, VideoFrame] | None = None
        self._next: tuple[int, VideoFrame] | None = None

    def _open(self) -> None:
        self._container, self._stream = open_video(self.video.path)
        self._stream.thread_type = "AUTO"
        # AVI has no times of showing, and for these codecs FFmpeg gives each frame its time of decoding.
        codec = self._stream.codec_context
        self._is_counted = self._container.format.name == "avi" and codec.name in ("h264", "hevc")
        if self._is_counted:
            codec.options = {"flags2": "+showall"}

    def close(self) -> None:
        self._container.close()

    def picture(self, row: int, side: int, grey: bool = False) -> Array:
        """Upright uint8 (height, width, 3), or (height, width) in grey, at most `side` pixels a side."""
        turns = self.video.quarter_turns
        width, height = self.video.size_within(side)
        if turns % 2:
            width, height = height, width
        with plain_errors(self.video.path):
            frame = self._scaler.reformat(
                self._frame(row), width, height, "gray" if grey else "rgb24", interpolation="AREA", threads=1
            )
        return np.ascontiguousarray(np.rot90(frame.to_ndarray(), turns))

    def _frame(self, row: int) -> "VideoFrame":
        """Where a frame is missing or damaged, the one before it stays on show, as in a player."""
        if self._current is None or self._is_worth_seeking(self._current[0], row):
            self._seek(row)
        while self._next and self._next[0] <= row:
            self._current, self._next = self._next, next(self._frames, None)
        if self._current is None:
            raise damaged(self.video.path)
        return self._current[1]

    def _is_worth_seeking(self, current: int, row: int) -> bool:
        if not 0 <= row - current <= _FAR_ROWS:
            return True
        if row - current <= _NEAR_ROWS:
            return False
        index, stamps = self._stream.index_entries, self.video.stamps
        key = index.search_timestamp(int(stamps[row]))
        return key >= 0 and bool(index[key].timestamp > stamps[current])

    def _seek(self, row: int) -> None:
        """A seek can land late: the frames just before a key frame often need the key frame before that."""
        stamps = self.video.stamps
        back = 0
        while True:
            from_start = back > row
            if from_start:
                # Not every format can seek to its very first frame.
                self._container.close()
                self._open()
            else:
                self._container.seek(int(stamps[row - back]), stream=self._stream)
            # In an MPEG program stream, the times that follow a seek can be wrong up to the next key frame.
            is_doubtful = not from_start and self._container.format.name == "mpeg"
            self._frames = self._decoded(from_key=2 if is_doubtful else 1)
            self._current = next(self._frames, None)
            if from_start or (self._current and self._current[0] <= row):
                break
            back = 4 * back or 4
        self._next = next(self._frames, None)

    def _decoded(self, from_key: int) -> Iterator[tuple[int, "VideoFrame"]]:
        """Each frame from the first or second key frame on, with its row: -1 before the video's start."""
        import av

        unshown: list[int] = []
        keys_read = keys_shown = 0
        for packet in self._container.demux(self._stream):
            keys_read += packet.is_keyframe
            if packet.size and keys_read < from_key:
                continue
            if self._is_counted and packet.pts is not None:
                heappush(unshown, packet.pts)
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                continue
            for frame in frames:
                stamp = heappop(unshown) if unshown else frame.pts
                keys_shown += frame.key_frame
                if stamp is not None and (keys_shown or not self._is_counted):
                    yield self.video.row_of_stamp(stamp), frame


def still(video: Video, row: int) -> Array:
    """One small picture in colour."""

    def decode() -> Array:
        with closing(Decoder(video)) as decoder:
            return decoder.picture(row, STILL_SIDE)

    return _STILLS.get((video.digest, row), decode)
