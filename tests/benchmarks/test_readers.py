"""Reading, beside pybvh, and how it scales to an hour."""

import threading
import time
import tracemalloc

import numpy as np
import pytest

from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.readers.loading import read_take
from support import capture_files as files
from support.measuring import best_seconds, report

FRAMES = 10_000
HOUR = 432_000
MARKERS = [f"M{number}" for number in range(80)]


def markers(frames):
    walker = files.walker(frames)
    return np.concatenate([walker + 0.02 * copy for copy in range(5)], axis=1)[:, :80]


def megabytes(path):
    return path.stat().st_size / 1e6


@pytest.fixture(scope="module")
def bvh_and_pybvh(tmp_path_factory):
    """A BVH file of 31 joints, as CMU's have, and pybvh's seconds for its joint positions."""
    pybvh = pytest.importorskip("pybvh")
    tail = {f"Tail{n}": (f"Tail{n - 1}" if n else "Hips", (-0.03, 0, 0)) for n in range(13)}
    joints = {**files.JOINTS, **tail}
    path = tmp_path_factory.mktemp("bvh") / "take.bvh"
    path.write_text(files.bvh(files.bvh_motion(FRAMES, joints=joints), joints=joints))
    seconds, positions = best_seconds(lambda: pybvh.read_bvh_file(path).node_positions())
    return path, seconds, positions


def test_bvh(bvh_and_pybvh):
    path, baseline, expected = bvh_and_pybvh
    seconds, take = best_seconds(lambda: read_take([path]))
    np.testing.assert_allclose(take.positions, expected / 100, atol=1e-4)
    report("Read 10,000 BVH frames", seconds, baseline=baseline, baseline_name="pybvh", target="half")


@pytest.mark.parametrize("name", [*files.POINT_FORMATS, "take.amc"])
def test_text_for_its_size(name, bvh_and_pybvh, tmp_path):
    bvh, baseline, _ = bvh_and_pybvh
    path = tmp_path / name
    if name in files.POINT_FORMATS:
        walker = files.walker(FRAMES)
        walker[::7, 3] = np.nan
        path.write_text(files.POINT_FORMATS[name](walker))
    else:
        path.with_suffix(".asf").write_text(files.ASF)
        path.write_text(files.amc(files.bvh_motion(5 * FRAMES)[:, :10]))
    seconds, take = best_seconds(lambda: read_take([path]))
    assert len(take) >= FRAMES
    report(
        f"Read {name}",
        1000 * seconds / megabytes(path),
        "ms/MB",
        baseline=1000 * baseline / megabytes(bvh),
        baseline_name="pybvh on BVH",
        target="half",
    )


def long_c3d(folder, frames):
    return files.lengthen_c3d(files.write_c3d(folder / "take.c3d", markers(600), MARKERS, 120), frames)


def long_trc(folder, frames):
    lines = files.trc(markers(600), MARKERS, 120).splitlines(keepends=True)
    rows = [line.split("\t", 2)[2] for line in lines[6:]]
    with (folder / "take.trc").open("w") as file:
        file.writelines(lines[:6])
        file.writelines(f"{row + 1}\t{row / 120:.5f}\t{rows[row % 600]}" for row in range(frames))
    return folder / "take.trc"


@pytest.mark.parametrize("write", [long_c3d, long_trc])
def test_an_hour(write, tmp_path):
    path = write(tmp_path, HOUR // 10)
    tenth, _ = best_seconds(lambda: read_take([path]), 1)
    path = write(tmp_path, HOUR)
    calls = []
    seconds, take = best_seconds(
        lambda: read_take([path], None, lambda *_: calls.append(time.monotonic())), 1
    )
    path.unlink()
    assert take.positions.shape == (HOUR, 80, 3)
    what = f"an hour of 80 markers, {path.suffix}"
    report(f"Read {what}", seconds, baseline=10 * tenth, baseline_name="10 × a tenth", target="linear")
    report(f"Longest wait for progress, {what}", np.diff(calls).max(), target="0.3 s")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_c3d_beside_its_libraries(tmp_path):
    import c3d

    frames = 60_000
    path = files.write_c3d(tmp_path / "take.c3d", markers(frames), MARKERS, 120)

    def plain():
        with path.open("rb") as handle:
            return np.array([points[:, :3] for _, points, _ in c3d.Reader(handle).read_frames()])

    baseline, expected = best_seconds(plain, 1)
    tracemalloc.start()
    seconds, take = best_seconds(lambda: read_take([path]), 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(take.positions, expected / 1000, atol=1e-6)
    report("Read 60,000 × 80 of C3D", seconds, baseline=baseline, baseline_name="c3d package", target="half")
    report(
        "Peak memory of that", peak / 1e6, "MB", baseline=expected.nbytes / 1e6, baseline_name="the result"
    )


def test_handing_an_hour_to_the_window(tmp_path):
    path = long_c3d(tmp_path, HOUR)
    takes, ticks = [], []
    worker = threading.Thread(target=lambda: takes.append(read_take_isolated([path])))
    worker.start()
    while worker.is_alive():
        ticks.append(time.perf_counter())
        time.sleep(0.001)
    path.unlink()
    assert len(takes[0]) == HOUR
    report(
        "Longest stall beside loading an hour in a child", 1000 * np.diff(ticks).max(), "ms", target="50 ms"
    )
