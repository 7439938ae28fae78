import gc
import weakref

import numpy as np

from mocapsum_core.errors import MocapError


def test_a_failed_job_lets_go_of_its_arrays_without_a_collection(empty_session, qtbot):
    arrays = []

    def fail(progress):
        array = np.zeros(3)
        arrays.append(weakref.ref(array))
        try:
            array.reshape(2)
        except ValueError as error:
            raise MocapError("No feet.") from error

    assert not gc.isenabled()  # only the window's collector collects
    with qtbot.waitSignal(empty_session.jobs.failed):
        empty_session.jobs.start("Failing", fail, print)
    assert arrays[0]() is None
