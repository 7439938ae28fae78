import numpy as np
import pytest
from msgspec import structs

from mocapsum_core.project.carrying import carry
from mocapsum_core.project.frame_times import packed_times, unpacked_times
from mocapsum_core.project.linking import link_to
from mocapsum_core.project.model import Project
from mocapsum_core.recording import Recording


@pytest.mark.parametrize(
    ("signatures", "words"),
    [
        ((), "This version of mocapsum reads the file differently, or it was edited"),
        (("9-same",), "The file is the same, but is read differently"),
        (("9-other",), "The recording has changed"),
    ],
)
def test_a_file_is_said_to_have_changed_only_if_its_bytes_have(tmp_path, signatures, words):
    recording = Recording(30, np.zeros((20, 1, 3), np.float32), ("Head",), sources=(tmp_path / "a.trc",))
    link = structs.replace(link_to(recording), signatures=("9-same",))
    old = structs.replace(link, content_hash="earlier", length=19, signatures=signatures, fingerprint=None)
    assert carry(Project(take=old), recording, link).notice.startswith(words)


def test_stored_frame_times_are_used_only_if_they_are_whole():
    times = np.array([0, 0.184556, 0.217878, 0.2512])
    packed = packed_times(times)
    assert unpacked_times(packed, 3) == pytest.approx(times, abs=1e-9)
    assert unpacked_times(packed, 4) is None
    assert unpacked_times(packed[2:], 3) is None
