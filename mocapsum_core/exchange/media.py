"""Which attached video or sound an annotation file's times refer to."""

from collections.abc import Sequence
from pathlib import Path

from mocapsum_core.errors import MocapError
from mocapsum_core.project.settings import MediaLink

TAKE_TIME = MediaLink("")
"""The take's own clock, for when nothing is attached."""

SOUND_SUFFIXES = (".wav", ".mp3", ".flac", ".ogg", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".wma")


def media_name(link: MediaLink) -> str:
    return Path(link.path).name


def is_sound(link: MediaLink) -> bool:
    return Path(link.path).suffix.lower() in SOUND_SUFFIXES


def sound_first(media: Sequence[MediaLink]) -> MediaLink:
    return min(media, key=lambda link: not is_sound(link), default=TAKE_TIME)


def media_named(media: Sequence[MediaLink], name: str | None) -> MediaLink:
    """The attached file called `name`, or the first; `none` is the take's own clock."""
    if not name:
        return media[0] if media else TAKE_TIME
    for link in media:
        if media_name(link) == Path(name).name:
            return link
    if name == "none":
        return TAKE_TIME
    choices = ", ".join((*map(media_name, media), "none"))
    raise MocapError(f"{name} is not attached to this take; choose from {choices}.")
