"""Doing the same work to many takes in other processes, here or on a Dask cluster."""

import multiprocessing
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from mocapsum_core.errors import MocapError
from mocapsum_core.study.entry import Entry
from mocapsum_core.util.outputs import InTheWay
from mocapsum_core.util.process import provide_standard_streams, thread_variables
from mocapsum_core.util.progress import Progress

Result = TypeVar("Result")
Finished = tuple[Entry, Any] | None
"""A take with its result or its `MocapError`; None when nothing has finished for a moment."""

POLL_S = 0.2
IDLE_S = 10
"""A worker with nothing to do gives up after this long, so none lingers once its program is killed."""
CONNECT_S = 10
ONE_THREAD = thread_variables(1)
WORKER_BYTES = 500_000_000
BYTES_A_FILE_BYTE = 7
DIED = "The worker died on this take, perhaps for lack of memory."


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """Processes of one thread each; None is one a core, as far as memory allows."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers see the same files at the same paths."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise MocapError(f"There must be at least one job, not {self.jobs}.")

    def run(
        self, work: Callable[[Entry], Result], entries: Sequence[Entry], progress: Progress
    ) -> tuple[dict[str, Result], dict[str, MocapError]]:
        """The results and the errors by take, in the order of `entries`. `work` must be importable."""
        if not entries:
            return {}, {}
        # The largest go first, so that no core is left with one of them at the end.
        waiting = sorted(entries, key=_size, reverse=True)
        if self.scheduler:
            running = _on_cluster(work, waiting, self.scheduler)
        else:
            running = _on_this_machine(work, waiting, self.jobs or _affordable_jobs(_size(waiting[0])))
        ended: dict[str, Any] = {}
        with closing(running):  # type: ignore[type-var]
            for finished in running:
                if finished:
                    ended[finished[0].name] = finished[1]
                progress(len(ended) / len(entries), f"{len(ended)} of {len(entries)} takes")
        ordered = {entry.name: ended[entry.name] for entry in entries}
        errors = {name: each for name, each in ordered.items() if isinstance(each, MocapError)}
        return {name: each for name, each in ordered.items() if name not in errors}, errors


def check_portable(function: object, what: str) -> None:
    """Raise if it cannot be sent to a worker, which would otherwise look like the worker's death."""
    from joblib import wrap_non_picklable_objects

    try:
        pickle.dumps(wrap_non_picklable_objects(function))
    except (pickle.PicklingError, TypeError) as error:
        raise MocapError(f"{what} cannot be sent to another process: {error}.") from error


def _size(entry: Entry) -> int:
    return sum(path.stat().st_size for path in entry.files if path.exists())


def _affordable_jobs(largest: int) -> int:
    import joblib
    import psutil

    room = psutil.virtual_memory().available // (WORKER_BYTES + BYTES_A_FILE_BYTE * largest)
    return max(1, min(int(joblib.cpu_count()), room))


def _attempt(work: Callable[[Entry], Result], entry: Entry) -> Result | MocapError:
    """Runs in the worker. One thread each keeps the cores from being oversubscribed."""
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    try:
        return work(entry)
    except InTheWay as error:
        return error
    except MocapError as error:
        return MocapError(str(error))
    except Exception as error:
        return MocapError(f"It failed unexpectedly ({error!r}).")


def _on_this_machine(work: Callable[[Entry], Any], entries: Sequence[Entry], jobs: int) -> Iterator[Finished]:
    from joblib.externals.loky import ProcessPoolExecutor

    # loky uses the standard streams both here and as each worker starts.
    provide_standard_streams()
    # loky's own way to start a process needs a Python interpreter, which a desktop bundle lacks.
    frozen = getattr(sys, "frozen", False)
    how = {"context": multiprocessing.get_context("spawn")} if frozen else {"env": ONE_THREAD}
    # A pool of one for each job: a worker's death then breaks no other, and names its take.
    pools: list[Any] = []
    idle: list[Any] = []
    busy: dict[Future[Any], tuple[Any, Entry]] = {}
    waiting = deque(entries)
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                if not idle:
                    idle.append(
                        ProcessPoolExecutor(1, timeout=IDLE_S, initializer=provide_standard_streams, **how)
                    )
                    pools.append(idle[-1])
                pool = idle.pop()
                # One that died while idle is dropped, and the take goes to the next.
                with suppress(BrokenExecutor):
                    future = pool.submit(_attempt, work, waiting[0])
                    busy[future] = pool, waiting.popleft()
            for future in wait(busy, POLL_S, FIRST_COMPLETED).done:
                pool, entry = busy.pop(future)
                if future.exception() is None:
                    idle.append(pool)
                    yield entry, future.result()
                else:
                    yield entry, MocapError(DIED)
            yield None
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _on_cluster(work: Callable[[Entry], Any], entries: Sequence[Entry], address: str) -> Iterator[Finished]:
    try:
        import distributed
    except ImportError as error:
        raise MocapError("A scheduler needs Dask: install mocapsum[cluster].") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MocapError(f"There is no Dask scheduler at {address}: {error}") from error

    def run(together: Sequence[Entry]) -> Iterator[Finished]:
        busy = {client.submit(_attempt, work, entry, pure=False): entry for entry in together}
        suspects = []
        while busy:
            for future in [each for each in busy if each.done()]:
                entry = busy.pop(future)
                try:
                    yield entry, future.result()
                except distributed.KilledWorker:
                    suspects.append(entry)
                except Exception as error:
                    yield entry, MocapError(f"The cluster could not run it ({error!r}).")
            time.sleep(POLL_S if busy else 0)
            yield None
        # Dask blames every take that was queued on a dead worker, so each gets a turn alone.
        for entry in suspects:
            if len(together) > 1:
                yield from run([entry])
            else:
                yield entry, MocapError(DIED)

    with client:
        yield from run(entries)
