"""A take's own video: telling it by its name, and linking it so that it is heard and exported."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from mocapsum_core.errors import NotOneTake
from mocapsum_core.project.settings import MediaLink
from mocapsum_core.recording import Recording

VIDEO_SUFFIXES = (
    ".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".3gp", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv",
)  # fmt: skip


class NotItsVideo(NotOneTake):
    """The motion is not 2D keypoints of the video, which can then only be attached to it."""


def is_video(path: Path) -> bool:
    """By its name."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def is_named_after(motion: Path, video: Path) -> bool:
    """As `dance.c3d`, `dance.pose.json` and the folder `dance` are after a `dance.mp4` beside them."""
    return motion.parent == video.parent and f"{motion.name}.".lower().startswith(f"{video.stem}.".lower())


def video_beside(motion: Path) -> Path | None:
    """The video that a file of motion is named after."""
    with suppress(OSError):
        videos = [path for path in motion.parent.iterdir() if is_video(path) and is_named_after(motion, path)]
        return max(sorted(videos), key=lambda path: len(path.stem), default=None)
    return None


def with_own_video(
    media: Sequence[MediaLink], take: Recording, earlier_paths: Sequence[str] = ()
) -> tuple[MediaLink, ...]:
    """`media` with the take's own video, frame on frame. It may be linked under one of `earlier_paths`."""
    if take.video is None:
        return tuple(media)
    own = MediaLink(str(take.video.path), take.video.start_s)
    names = (own.path, *earlier_paths)
    before = next((link for link in media if link.path in names), own)
    own = structs.replace(own, carries_beats=before.carries_beats)
    return (own, *(link for link in media if link.path not in names))
