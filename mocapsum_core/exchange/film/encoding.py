"""Pictures and sound into an MP4 or a GIF, one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from mocapsum_core.exchange.film.sound import RATE, sound_frame
from mocapsum_core.util.arrays import Array

MP4_RATE = 30
GIF_RATE = 20
"""A GIF counts time in hundredths of a second, so only such a rate is kept exactly."""
H264 = {"profile": "main", "preset": "veryfast", "crf": "21", "g": str(2 * MP4_RATE)}
BT_709 = 1
"""FFmpeg's number for the colours of HD video."""
GIF_COLOURS = 255
"""The last of the 256 stands for a pixel that has not changed."""


def write_mp4(path: Path, size: tuple[int, int], pictures: Iterable[Array], sound: Iterator[Array]) -> None:
    """`pictures` are RGB at `MP4_RATE`, and `sound` lasts as long as they do."""
    # With its index at the front, a clip plays while it is still arriving.
    with av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"}) as container:
        video = container.add_stream("libx264", MP4_RATE, H264)
        video.width, video.height = size
        video.pix_fmt = "yuv420p"
        codec = video.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
        codec.color_range = ColorRange.MPEG
        audio = container.add_stream("aac", RATE, layout="mono", bit_rate=96_000)
        converter = VideoReformatter()
        samples = 0
        for number, pixels in enumerate(pictures):
            frame = converter.reformat(
                av.VideoFrame.from_ndarray(pixels, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            container.mux(video.encode(_timed(frame, number, MP4_RATE)))
            while samples < (number + 1) * RATE // MP4_RATE:
                piece = next(sound)
                container.mux(audio.encode(sound_frame(piece, samples)))
                samples += len(piece)
        container.mux(video.encode())
        container.mux(audio.encode())


def write_gif(path: Path, size: tuple[int, int], pictures: Iterable[Array], samples: Sequence[Array]) -> None:
    """`pictures` are RGB at `GIF_RATE`. All share a palette, made from `samples`, so that none flickers."""
    palette = Image.fromarray(np.concatenate(samples)).quantize(GIF_COLOURS, Image.Quantize.MAXCOVERAGE)
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(colours), 0] = 255
    argb[: len(colours), 1:] = colours
    options = {"loop": "0", "final_delay": str(100 // GIF_RATE)}
    with av.open(f"file:{path}", "w", "gif", container_options=options) as container:
        video = container.add_stream("gif", GIF_RATE)
        video.width, video.height = size
        video.pix_fmt = "pal8"
        for number, pixels in enumerate(pictures):
            places = np.asarray(Image.fromarray(pixels).quantize(palette=palette, dither=Image.Dither.NONE))
            frame = av.VideoFrame.from_ndarray((places, argb), "pal8")  # type: ignore[arg-type]
            container.mux(video.encode(_timed(frame, number, GIF_RATE)))
        container.mux(video.encode())


def _timed(frame: av.VideoFrame, number: int, rate: int) -> av.VideoFrame:
    frame.pts = number
    frame.time_base = Fraction(1, rate)
    return frame
