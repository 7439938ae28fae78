"""Cutting long work into pieces, with a report of progress, and so a chance to cancel, before each."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mocapsum_core.progress import Progress, portion, silent

BLOCK_FRAMES = 4096

T = TypeVar("T")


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
