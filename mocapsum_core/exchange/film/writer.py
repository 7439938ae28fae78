"""A clip as MP4 or GIF. Picture and sound are made as they are encoded, so no clip is held in memory."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.film import sound
from mocapsum_core.exchange.film.encoding import GIF_RATE, MP4_RATE, write_gif, write_mp4
from mocapsum_core.exchange.film.passages import Passage, passages_of
from mocapsum_core.exchange.film.scene import Scene
from mocapsum_core.exchange.job import ExportJob
from mocapsum_core.figures.fonts import missing_letters_warning
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.recording import format_time
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent

MOST_MINUTES = {".mp4": 120, ".gif": 1}
PALETTE_PICTURES = 12
KEPT_SOUND_S = 30
PREPARED = 0.15
"""The share of the progress that comes before the first picture."""


def write_film(job: ExportJob) -> list[Path]:
    passages = passages_of(job, portion(job.progress, 0, PREPARED / 2))
    film = _Film(job, passages)
    if film.seconds > 60 * MOST_MINUTES[job.suffix]:
        advice = "write an MP4, or choose a shorter part" if job.suffix == ".gif" else "choose a shorter part"
        raise MocapError(
            f"This clip would last {format_time(film.seconds, 0)}, and the limit for "
            f"{job.suffix[1:].upper()} is {MOST_MINUTES[job.suffix]}:00 minutes: {advice}."
        )
    with ExitStack() as files:
        scene = Scene(job, passages, files, portion(job.progress, PREPARED / 2, PREPARED))
        written = job.write_with(lambda scratch: film.write(scratch, scene), lambda: film.glimpse(scene))
    if scene.missing_letters:
        job.warn(missing_letters_warning(scene.missing_letters))
    return written


class _Film:
    """Each passage lasts a whole number of frames, and its sound exactly as long, so loops never drift."""

    def __init__(self, job: ExportJob, passages: Sequence[Passage]) -> None:
        self._job = job
        self._passages = passages
        self._clock = job.take.clock
        self._speed: float = job.options["speed"]
        self._loops: int = job.options["loops"]
        self._rate = GIF_RATE if job.suffix == ".gif" else MP4_RATE
        self._frames = self._loops * sum(map(self._frames_in, passages))
        self.seconds = self._frames / self._rate
        media = with_own_video(job.project.media, job.take)
        self._music = sound.music_among(media, job.options["music"]) if job.suffix == ".mp4" else None

    def write(self, path: Path, scene: Scene) -> None:
        pictures = self._pictures(scene, portion(self._job.progress, PREPARED, 1))
        if self._job.suffix == ".gif":
            write_gif(path, scene.size, pictures, list(self._samples(scene)))
        else:
            write_mp4(path, scene.size, pictures, self._sound())

    def glimpse(self, scene: Scene) -> Array:
        passage = self._passages[0]
        scene.aim(passage, self._job.progress)
        return scene.picture(passage, (passage.start + passage.stop - 1) // 2)

    def _frames_in(self, passage: Passage) -> int:
        seconds = self._clock.time_at(passage.stop) - self._clock.time_at(passage.start)
        return max(round(seconds / self._speed * self._rate), 1)

    def _position(self, passage: Passage, frame: int) -> float:
        seconds = self._clock.time_at(passage.start) + frame * self._speed / self._rate
        # Rounding keeps a frame that falls on a row from showing the row before.
        return min(round(self._clock.position_at(seconds), 4), passage.stop - 1)

    def _pictures(self, scene: Scene, progress: Progress) -> Iterator[Array]:
        done = 0
        for passage in self._passages:
            scene.aim(passage, portion(progress, done / self._frames, done / self._frames))
            frames = self._frames_in(passage)
            for frame in range(self._loops * frames):
                progress(done / self._frames, "Writing the clip")
                yield scene.picture(passage, self._position(passage, frame % frames))
                done += 1

    def _samples(self, scene: Scene) -> Iterator[Array]:
        """Pictures from all over the clip, at half size, which between them have all its colours."""
        count = -(-PALETTE_PICTURES // len(self._passages))
        for passage in self._passages:
            scene.aim(passage, silent)
            for position in np.linspace(passage.start, passage.stop - 1, count + 2)[1:-1].tolist():
                self._job.progress(PREPARED, "Choosing colours")
                yield scene.picture(passage, position)[::2, ::2].copy()

    def _sound(self) -> Iterator[Array]:
        for passage in self._passages:
            samples = self._frames_in(passage) * sound.RATE // self._rate
            read = partial(
                sound.sound_of, self._music, self._clock.time_at(passage.start), self._speed, samples
            )
            # Each reading decodes the file from its start, so a short loop is read only once.
            kept = list(read()) if samples <= KEPT_SOUND_S * sound.RATE else None
            for _ in range(self._loops):
                yield from kept or read()
