"""The one way that long work reports progress and is cancelled, and loops that report before each piece."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

BLOCK_FRAMES = 4096

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the stage in a few words. Raises `Cancelled` to stop the work."""


def silent(done: float, stage: str) -> None:
    """The default callback: shows nothing and never cancels."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """A callback for one stage, which fills `start` to `stop` of the whole."""
    return lambda done, stage: progress(start + (stop - start) * done, stage)


def blocks(
    length: int, progress: Progress = silent, stage: str = "", size: int = BLOCK_FRAMES
) -> Iterator[slice]:
    for start in range(0, length, size):
        progress(start / length, stage)
        yield slice(start, min(start + size, length))


def paced(things: Sequence[T], progress: Progress, stage: str, every: int = 1) -> Iterator[T]:
    """`things`, reporting after `every` so many."""
    for block in blocks(len(things), progress, stage, every):
        yield from things[block]


def in_turn(things: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each thing with a callback for its equal share of the work."""
    return zip(things, portions(progress, len(things)), strict=True)


def portions(progress: Progress, count: int) -> list[Progress]:
    """A callback for each of `count` equal stages."""
    return [portion(progress, done / count, (done + 1) / count) for done in range(count)]
