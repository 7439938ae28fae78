"""The music of a clip: cut with the picture, and slowed at its own pitch."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path

import av
import numpy as np

from mocapsum_core.exchange.media import TAKE_TIME, is_sound, media_named
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.readers.sound import NoSound, read_sound
from mocapsum_core.util.arrays import Array

RATE = 48_000
PIECE = RATE // 10
FADE = RATE // 500
"""Samples at either side of a cut, which would otherwise crack."""
EARLY_S = 0.016
"""How early a click leaves one `atempo` filter, in the time of its input, as measured from 0.5 to 2."""


def music_among(media: Sequence[MediaLink], name: str | None) -> MediaLink | None:
    """The file called `name`; or else the first with sound, where the one that was counted to comes first."""
    if name:
        link = media_named(media, name)
        return None if link is TAKE_TIME else link
    for link in sorted(media, key=lambda link: (not link.carries_beats, not is_sound(link))):
        with suppress(NoSound):
            list(read_sound(Path(link.path), RATE, 0, 0))
            return link
    return None


def sound_of(music: MediaLink | None, start_s: float, speed: float, samples: int) -> Iterator[Array]:
    """Exactly `samples` of mono sound in pieces, from `start_s` of the take played at `speed`."""
    if music is None:
        return _cut(_silence(), samples)
    tempo = speed * music.speed
    path, start_s = Path(music.path), music.media_time(start_s)
    return _cut(_from(path, start_s) if math.isclose(tempo, 1) else _stretched(path, start_s, tempo), samples)


def sound_frame(piece: Array, position: int, rate: int = RATE) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(piece[None], "flt", "mono")
    frame.sample_rate = rate
    frame.time_base = Fraction(1, rate)
    frame.pts = position
    return frame


def _silence() -> Iterator[Array]:
    return repeat(np.zeros(PIECE, np.float32))


def _from(path: Path, start_s: float) -> Iterator[Array]:
    """Without end: there is silence before the file begins, and after it."""
    if start_s < 0:
        yield from _cut(_silence(), round(-start_s * RATE))
    yield from chain(read_sound(path, RATE, max(start_s, 0), sys.maxsize), _silence())


def _stretched(path: Path, start_s: float, tempo: float) -> Iterator[Array]:
    """FFmpeg's `atempo` keeps the pitch. One of them at most halves or doubles the tempo."""
    stages = math.ceil(abs(math.log2(tempo)))
    each = tempo ** (1 / stages)
    # It repeats short pieces of sound, and so smears a beat. Told of a lower rate, it takes shorter pieces.
    rate = RATE if stages == 1 else RATE // 2
    early_s = EARLY_S * rate / RATE * sum(each**stage for stage in range(stages))
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=rate, layout="mono", time_base=Fraction(1, rate))
    filters = [graph.add("atempo", f"{each:.9f}") for _ in range(stages)]
    graph.link_nodes(source, *filters, graph.add("abuffersink")).configure()
    position = 0
    for piece in filter(len, _from(path, start_s - early_s)):
        graph.push(sound_frame(piece, position, rate))
        position += len(piece)
        with suppress(av.BlockingIOError):  # it needs the next piece
            while True:
                yield graph.pull().to_ndarray()[0]


def _cut(pieces: Iterable[Array], samples: int) -> Iterator[Array]:
    """The first `samples`, faded in and out."""
    position = 0
    for piece in filter(len, pieces):
        if position >= samples:
            return
        places = np.arange(position, min(position + len(piece), samples))
        gain = np.minimum(np.minimum(places, samples - places) / FADE, 1)
        yield (piece[: len(places)] * gain).astype(np.float32)
        position += len(places)
