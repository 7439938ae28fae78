"""Generated media: video whose frames carry their number, and sound with clicks at known times."""

import wave
from fractions import Fraction

import av
import numpy as np
from PySide6.QtGui import QColor

BITS = 12
WIDTH, HEIGHT = 16 * BITS, 96
NTSC = Fraction(30_000, 1001)
SOUND_RATE = 44_100


def clicks(seconds, times):
    sound = np.zeros(round(seconds * SOUND_RATE), np.int16)
    beep = (20_000 * np.sin(2 * np.pi * 1000 * np.arange(SOUND_RATE // 50) / SOUND_RATE)).astype(np.int16)
    for time in times:
        sound[round(time * SOUND_RATE) :][: len(beep)] = beep
    return sound


def write_sound(path, seconds, click_times):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        file.writeframes(clicks(seconds, click_times).tobytes())
    return path


def write_video(path, seconds, rate=NTSC, click_times=None):
    """Each frame shows its number in binary, as white and black bars. Most frames depend on others."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=Fraction(rate), options={"g": "30", "bf": "2"})
        video.width, video.height, video.pix_fmt, video.bit_rate = WIDTH, HEIGHT, "yuv420p", 600_000
        if click_times is not None:
            audio = container.add_stream("aac", rate=SOUND_RATE, layout="mono")
            frame = av.AudioFrame.from_ndarray(clicks(seconds, click_times)[None], "s16", "mono")
            frame.sample_rate, frame.pts = SOUND_RATE, 0
            container.mux([*audio.encode(frame), *audio.encode()])
        for number in range(round(seconds * rate)):
            bars = np.repeat(255 * (number >> np.arange(BITS) & 1), WIDTH // BITS).astype(np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.tile(bars, (HEIGHT, 1)), "gray")))
        container.mux(video.encode())
    return path


def write_turned_video(path, picture):
    """A few frames of one (height, width, 3) picture, to be shown turned a quarter to the left."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=30)
        video.height, video.width = picture.shape[:2]
        video.set_display_rotation(90)
        for _ in range(3):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(video.encode())
    return path


def number_shown(screen):
    """The number on the picture that a widget paints, which fills its width or its height."""
    image = screen.grab().toImage()
    width = min(image.width(), image.height() * WIDTH / HEIGHT)
    places = (image.width() - width) / 2 + (np.arange(BITS) + 0.5) * width / BITS
    lit = [QColor(image.pixel(int(x), image.height() // 2)).lightness() > 128 for x in places]
    return sum(1 << bit for bit, on in enumerate(lit) if on)
