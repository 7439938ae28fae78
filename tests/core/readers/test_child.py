"""The child process: its caps, its ways of failing, and the places that it must start from."""

import multiprocessing
import os
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest

import mocapsum_core as ms
from mocapsum_core.errors import Cancelled, MissingOption
from mocapsum_core.readers import isolated
from mocapsum_core.readers.child import ChildFailed, run_in_child
from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.util.progress import silent
from support import capture_files as files
from support import misbehaving


@pytest.fixture
def c3d_file(tmp_path, monkeypatch):
    """Read in a child, small as it is."""
    monkeypatch.setattr(isolated, "SMALL_BYTES", 0)
    return files.write_c3d(tmp_path / "take.c3d", files.walker(10))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (misbehaving.crash, "unexpectedly"),
        (misbehaving.spin, "too long"),
        (misbehaving.swell, "too much memory"),
    ],
)
def test_a_child_that_goes_wrong_is_stopped(function, cause):
    with pytest.raises(ChildFailed, match=cause):
        run_in_child(function, progress=silent, stage="", seconds=1 if "long" in cause else 20, memory=2**27)


def test_cancelling_leaves_no_process_or_thread():
    children, threads = psutil.Process().children(), threading.active_count()

    def cancel_once_started(done, stage):
        if stage == "spinning":
            raise Cancelled

    with pytest.raises(Cancelled):
        run_in_child(misbehaving.spin, progress=cancel_once_started, stage="starting")
    assert (psutil.Process().children(), threading.active_count()) == (children, threads)


def test_what_a_library_prints_does_not_disturb_the_result():
    np.testing.assert_array_equal(
        run_in_child(misbehaving.chatter, progress=silent, stage=""), np.arange(10**6)
    )


def test_isolated_reading_gives_the_same_take_and_errors(c3d_file, tmp_path):
    take, expected = read_take_isolated([c3d_file]), ms.load(c3d_file)
    assert (take.content_hash, take.body) == (expected.content_hash, expected.body)
    np.testing.assert_array_equal(take.positions, expected.positions)
    np.savez(tmp_path / "take.npz", features=np.eye(3))
    with pytest.raises(MissingOption) as asked:
        read_take_isolated([tmp_path / "take.npz"])
    assert asked.value.option == "rate"


def test_only_large_text_is_worth_a_child(tmp_path, monkeypatch):
    path = tmp_path / "take.trc"
    path.write_text(files.trc(files.walker(10)))
    expected = ms.load(path).content_hash
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "absent"))
        assert read_take_isolated([path]).content_hash == expected
        patch.setattr(isolated, "SMALL_BYTES", 100)
        with pytest.raises(ms.MocapError, match="could not start"):
            read_take_isolated([path])
    monkeypatch.setattr(isolated, "SMALL_BYTES", 100)
    assert read_take_isolated([path]).content_hash == expected


def test_a_small_c3d_file_and_any_npz_are_read_without_a_child(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert len(read_take_isolated([files.write_c3d(tmp_path / "take.c3d", files.walker(10))])) == 10
    monkeypatch.setattr(isolated, "SMALL_BYTES", 100)
    np.savez(tmp_path / "take.npz", positions=files.walker(10), rate=30)
    assert len(read_take_isolated([tmp_path / "take.npz"])) == 10


def test_from_a_script_with_no_main_guard(c3d_file, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, pathlib\nfrom mocapsum_core.readers import isolated\nisolated.SMALL_BYTES = 0\n"
        "print(len(isolated.read_take_isolated([pathlib.Path(sys.argv[1])])))\n"
    )
    assert subprocess.check_output([sys.executable, script, c3d_file], text=True) == "10\n"


def test_from_a_daemonic_worker(c3d_file):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(exec, ("from mocapsum_core.readers import isolated; isolated.SMALL_BYTES = 0", {}))
        assert len(pool.apply(read_take_isolated, ([c3d_file],))) == 10


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for a bundle is a script")
def test_a_bundle_starts_itself_as_the_child(c3d_file, tmp_path, monkeypatch):
    bundle = tmp_path / "mocapsum"
    bundle.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m mocapsum_app.cli "$@"\n')
    bundle.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(bundle))
    assert len(read_take_isolated([c3d_file])) == 10
