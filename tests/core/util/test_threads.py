import gc
import threading
import time
import weakref
from contextlib import suppress

import numpy as np
import pytest

from mocapsum_core.errors import Cancelled, MocapError
from mocapsum_core.util import threads
from mocapsum_core.util.progress import silent
from mocapsum_core.util.threads import in_parallel, map_blocks, one_ahead, together


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(threads, "THREADS", 2)


def until_stopped(progress):
    while True:
        progress(0.5, "Working")
        time.sleep(0.001)


def test_two_jobs_run_at_once():
    meeting = threading.Barrier(2, timeout=30)
    assert set(together(lambda _: meeting.wait(), lambda _: meeting.wait(), silent)) == {0, 1}


@pytest.mark.parametrize("length", [0, 3, 16, 101])
def test_results_keep_their_order(length):
    numbers = list(range(length))
    assert in_parallel(lambda number, _: str(number), numbers, silent) == list(map(str, numbers))
    assert list(one_ahead(str, numbers)) == list(map(str, numbers))
    pieces = map_blocks(numbers.__getitem__, length, silent, "Working", 2)
    assert pieces == [numbers[start : start + 2] for start in range(0, length, 2)]


def test_progress_rises_and_is_reported_by_the_calling_thread():
    reports = []
    map_blocks(
        str, 100, lambda done, stage: reports.append((done, stage, threading.get_ident())), "Working", 2
    )
    shares, stages, callers = zip(*reports, strict=True)
    assert list(shares) == sorted(shares)
    assert (shares[-1], set(stages), set(callers)) == (1, {"Working"}, {threading.get_ident()})


def test_cancelling_stops_both_jobs():
    def cancel(done, stage):
        raise Cancelled

    before = threading.active_count()
    with pytest.raises(Cancelled):
        together(until_stopped, until_stopped, cancel)
    assert threading.active_count() <= before


def test_a_failure_reaches_the_caller_and_stops_the_other_job():
    def fail(progress):
        raise MocapError("No feet.")

    with pytest.raises(MocapError, match="No feet"):
        together(fail, until_stopped, silent)


def test_a_failure_lets_go_of_its_arrays_without_a_collection(request):
    if gc.isenabled():
        request.addfinalizer(gc.enable)
    gc.disable()
    arrays = []

    def fail(progress):
        array = np.zeros(3)
        arrays.append(weakref.ref(array))
        raise MocapError("No feet.")

    with suppress(MocapError):
        together(fail, until_stopped, silent)
    assert arrays[0]() is None
