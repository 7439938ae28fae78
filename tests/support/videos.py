"""Generated videos: frames that show their own number, and a dancer before a still background."""

from fractions import Fraction

import av
import numpy as np

BITS = 12
WIDTH, HEIGHT = 16 * BITS, 96
SOUND_RATE = 44_100
TICKS = 30_000
B_FRAMES = {
    "libx264": {"preset": "veryfast", "x264-params": "keyint=12:bframes=3:b-adapt=0:open-gop=1:scenecut=0"},
    "libx265": {"preset": "ultrafast", "x265-params": "keyint=12:bframes=3:log-level=none"},
    "mpeg4": {"g": "12", "bf": "2"},
    "mpeg2video": {"g": "12", "bf": "2"},
    "libvpx-vp9": {"g": "12", "deadline": "realtime", "cpu-used": "8"},
}


def encode(path, pictures, times, codec="libx264", turns=0, sound=None, rate=30, **muxing):
    """Grey `pictures` are upright, and are stored so that they need `turns` quarter turns anticlockwise."""
    tick = (
        Fraction(1, TICKS)
        if codec in ("libx264", "libx265") and path.suffix != ".avi"
        else 1 / Fraction(rate)
    )
    with av.open(str(path), "w", options=muxing) as container:
        video = container.add_stream(codec, rate=rate, options=B_FRAMES[codec])
        video.codec_context.time_base = tick
        video.height, video.width = np.rot90(pictures[0], -turns).shape
        video.bit_rate = 600_000
        if turns:
            video.set_display_rotation(90 * turns)
        if sound is not None:
            audio = container.add_stream("aac", rate=SOUND_RATE, layout="mono")
            frame = av.AudioFrame.from_ndarray(sound[None], "s16", "mono")
            frame.sample_rate, frame.pts = SOUND_RATE, 0
            container.mux([*audio.encode(frame), *audio.encode()])
        for picture, time in zip(pictures, times, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(np.rot90(picture, -turns)), "gray")
            frame.pts, frame.time_base = round(time / tick), tick
            container.mux(video.encode(frame))
        container.mux(video.encode())
    return path


def write_numbered(path, times, **options):
    """A frame at each of `times`, which shows its number in binary as white and black bars."""
    bars = np.repeat(255 * (np.arange(len(times))[:, None] >> np.arange(BITS) & 1), WIDTH // BITS, axis=1)
    return encode(path, np.repeat(bars.astype(np.uint8)[:, None], HEIGHT, axis=1), times, **options)


def number_in(pixels):
    """The number on an upright picture."""
    middles = ((np.arange(BITS) + 0.5) * pixels.shape[1] / BITS).astype(int)
    lit = pixels[len(pixels) // 2, middles].reshape(BITS, -1).mean(axis=1) > 128
    return int(lit @ (1 << np.arange(BITS)))


def uneven_times(count):
    """30 frames a second, and then 15, as when a phone's light fails."""
    return np.cumsum(np.r_[0, np.where(np.arange(count - 1) < count // 2, 1 / 30, 1 / 15)])


def filmed(keypoints, bones, size=(320, 180), seed=0):
    """(frames, height, width): a stick figure in a cluttered room, with noise and a drifting exposure."""
    from PIL import Image, ImageDraw

    random = np.random.default_rng(seed)
    room = Image.fromarray(random.integers(90, 200, (9, 16), np.uint8)).resize(size, Image.Resampling.NEAREST)
    pictures = np.empty((len(keypoints), size[1], size[0]), np.uint8)
    for row, points in enumerate(keypoints):
        picture = room.copy()
        pen = ImageDraw.Draw(picture)
        for first, second in bones:
            pen.line([*points[first].tolist(), *points[second].tolist()], 25, size[1] // 22)
        exposure = 1 + 0.2 * np.sin(row / 40)
        pictures[row] = np.asarray(picture) * exposure + random.integers(0, 5, pictures.shape[1:])
    return pictures


def seen_from_front(take, size=(320, 180)):
    """(frames, points, 2): a 3D take's points in the pixels of a picture that holds them all."""
    from mocapsum_core.body.heading import upright
    from mocapsum_core.cleaning.pipeline import clean

    points = upright(clean(take).positions, take.up_axis)[..., 1:]
    low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
    scale = 0.85 * (size / (high - low)).min()
    return ((points - (low + high) / 2) * [scale, -scale] + np.array(size) / 2).astype(np.float32)
