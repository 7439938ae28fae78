"""The sound of an audio or video file, decoded by PyAV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.util.arrays import Array


class NoSound(MocapError):
    """The file is a silent video."""


def read_sound(path: Path, rate: int, start_s: float, stop_s: float) -> Iterator[Array]:
    """Mono float32 samples at `rate`, piece by piece, from `start_s` of the file to about `stop_s`.

    The pieces end early where the sound does. A sound track that begins late is preceded by silence.
    """
    first, last = round(start_s * rate), round(stop_s * rate)
    position = 0
    for piece in read_whole_sound(path, rate):
        if position >= last:
            return
        if position + len(piece) > first:
            yield piece[max(first - position, 0) : last - position]
        position += len(piece)


def read_whole_sound(path: Path, rate: int) -> Iterator[Array]:
    """As `read_sound`, from its start to its end."""
    import av

    try:
        # Given a name, FFmpeg would take anything before a colon for a network protocol.
        with path.open("rb") as file, av.open(file, "r") as container:
            if not container.streams.audio:
                raise NoSound(f"{path.name} has no sound.")
            stream = container.streams.audio[0]
            for other in container.streams.video:
                # FFmpeg then skips the pictures, which are most of the file.
                other.discard = av.stream.Discard.all
            if stream.start_time is not None and stream.time_base is not None:
                late_s = stream.start_time * stream.time_base - (container.start_time or 0) / av.time_base
                yield np.zeros(max(round(late_s * rate), 0), np.float32)
            # Unless told otherwise, FFmpeg mixes loud stereo to a float that is past full scale.
            mixing = {"rematrix_maxval": "1"}
            resampler = av.AudioResampler("flt", "mono", rate, frame_size=rate, options=mixing)
            for frame in container.decode(stream):
                yield from (each.to_ndarray()[0] for each in resampler.resample(frame))
            yield from (each.to_ndarray()[0] for each in resampler.resample(None))
    except (OSError, av.FFmpegError) as error:
        raise MocapError(f"The sound of {path.name} cannot be read: {error.strerror}.") from error
