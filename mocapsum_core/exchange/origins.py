"""What another program's annotations were made on: whose times they have, and of which take."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from mocapsum_core.exchange.job import ImportJob
from mocapsum_core.exchange.media import TAKE_TIME, media_name
from mocapsum_core.project.own_video import with_own_video
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.util.names import name_key, same_name


class Media(NamedTuple):
    """A video or sound that an annotation file names."""

    path: str
    origin_s: float = 0.0
    """The media's own time where the annotations' time is 0."""

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name  # which takes both kinds of slash


def media_link(job: ImportJob, named: Sequence[Media]) -> MediaLink:
    """How the file's times relate to the take's, through the media that both name, or else the first."""
    known = with_own_video(job.project.media, job.take)
    for media in named:
        for link in known:
            if same_name(media_name(link), media.name):
                return MediaLink(link.path, link.offset_s - media.origin_s, link.speed)
    link = known[0] if known else TAKE_TIME
    clock = media_name(link) or "the take itself"
    if named:
        job.warnings.append(
            f"The media of {job.path.name} is not attached to this take, so its times are read as those of "
            f"{clock}."
        )
    elif link.offset_s or link.speed != 1:
        job.warnings.append(f"{job.path.name} names no media, so its times are read as those of {clock}.")
    return link


def of_this_take(job: ImportJob, parts: Mapping[str, Collection[str]], what: str) -> list[str]:
    """Which parts to read of an export that may cover several recordings.

    `parts` gives the files that each part names. If none names the take or its media, all are read.
    """
    if len(parts) < 2:
        return list(parts)
    own_files = (*job.take.sources, *(link.path for link in job.project.media))
    own = {_stem(str(path)) for path in own_files}
    chosen = [part for part, files in parts.items() if own & {name_key(part), *map(_stem, files)}]
    if not chosen:
        job.warnings.append(
            f"{job.path.name} holds {len(parts)} {what}, and none names this take or its media. "
            "Each has its own lanes: delete those of other takes."
        )
    elif len(chosen) < len(parts):
        job.warnings.append(
            f"Of the {len(parts)} {what} in {job.path.name}, only those that name this take or its media "
            f"are read: {', '.join(chosen)}."
        )
    return chosen or list(parts)


def _stem(path: str) -> str:
    return name_key(PureWindowsPath(path).stem)
