"""Sharing work on large arrays between cores. NumPy lets other threads run while it computes."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from math import ceil
from operator import call
from typing import Any, TypeVar

from mocapsum_core.errors import Cancelled
from mocapsum_core.util.progress import BLOCK_FRAMES, Progress, blocks, in_turn, paced

T = TypeVar("T")
R = TypeVar("R")

THREADS = min(os.cpu_count() or 1, 2)
"""More would mostly wait for the interpreter's lock, and keep it from the window."""
REPORT_EVERY_S = 0.02
FEWEST_BLOCKS = 8
"""Fewer are done before threads have paid for themselves."""


def in_parallel(work: Callable[[T, Progress], R], things: Sequence[T], progress: Progress) -> list[R]:
    """`work` on each thing, with the results in their order. Only the calling thread calls `progress`."""
    if min(THREADS, len(things)) < 2:
        return [work(thing, share) for thing, share in in_turn(things, progress)]
    shares = [0.0] * len(things)
    latest_stage = ""
    has_ended = threading.Event()

    def run(number: int) -> R:
        def note(done: float, stage: str) -> None:
            nonlocal latest_stage
            if has_ended.is_set():
                raise Cancelled
            shares[number] = done
            latest_stage = stage

        result = work(things[number], note)
        shares[number] = 1.0
        return result

    pool = ThreadPoolExecutor(THREADS)
    try:
        results = []
        futures = deque(pool.submit(run, number) for number in range(len(things)))
        while futures:
            is_done = bool(wait([futures[0]], REPORT_EVERY_S).done)
            if latest_stage:
                progress(sum(shares) / len(shares), latest_stage)
            if is_done:
                # Kept in a variable, a failed future would form a cycle with its error, and hold its arrays.
                results.append(futures.popleft().result())
        return results
    finally:
        has_ended.set()
        pool.shutdown(cancel_futures=True)


def map_blocks(
    work: Callable[[slice], R], length: int, progress: Progress, stage: str, size: int = BLOCK_FRAMES
) -> list[R]:
    """`work` on each of the `blocks`, with the results in their order. No block may depend on another."""
    every = list(blocks(length, size=size))

    def one_after_another(own: list[slice], progress: Progress) -> list[R]:
        return [work(block) for block in paced(own, progress, stage)]

    if len(every) < FEWEST_BLOCKS:
        return one_after_another(every, progress)
    parts = [every[part] for part in blocks(len(every), size=ceil(len(every) / FEWEST_BLOCKS))]
    return [result for results in in_parallel(one_after_another, parts, progress) for result in results]


def one_ahead(work: Callable[[T], R], things: Sequence[T]) -> Iterator[R]:
    """Like `map`, but each result is worked out while the caller uses the one before. `work` is brief."""
    if len(things) < FEWEST_BLOCKS:
        yield from map(work, things)
        return
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(work, things[0])
        for thing in things[1:]:
            present, upcoming = upcoming, pool.submit(work, thing)
            yield present.result()
        yield upcoming.result()


def together(
    first: Callable[[Progress], T], second: Callable[[Progress], R], progress: Progress
) -> tuple[T, R]:
    """The results of two jobs, neither of which needs the other's."""
    jobs: list[Callable[[Progress], Any]] = [first, second]
    of_first, of_second = in_parallel(call, jobs, progress)
    return of_first, of_second
