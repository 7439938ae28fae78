"""Cleaning, the auto-encoder and the paper's selectors, each beside a baseline in the same run."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise

import numpy as np
import psutil
import pytest

import mocapsum_core as ms
from mocapsum_core.cleaning.damage import Damage, damaged
from mocapsum_core.features.embedding import embed
from mocapsum_core.keyframes.k_optics import k_optics
from mocapsum_core.keyframes.kennard_stone import kennard_stone
from mocapsum_core.keyframes.smrs import row_norms
from mocapsum_core.util.cache import forget
from support.dense_smrs import admm, coefficients_and_gradient, objective
from support.marker_takes import couple, eighty_markers
from support.measuring import best_seconds, report

HOUR = 432_000
REAL = {
    "salsa couple": ("salsa/salsa01_a.bvh", "salsa/salsa01_b.bvh"),
    "martial arts": ("markers/135_02.c3d",),
    "breakdance": ("markers/85_12.c3d",),
    "Kinect gesture": ("gestures/P2_1_8_p03.trc",),
}


@pytest.fixture(scope="module")
def short():
    for library in ("scipy.optimize", "scipy.signal", "sklearn.cluster"):
        import_module(library)
    return damaged(eighty_markers(5000))


@pytest.fixture(scope="module")
def codes(short):
    return embed(short, ms.clean(short)).vectors.astype(float)


@pytest.fixture(params=["synthetic demo", *REAL])
def named_take(request):
    if request.param not in REAL:
        return request.param, couple(40, 120)
    folder = request.getfixturevalue("shared_data")
    return request.param, ms.load(*(folder / name for name in REAL[request.param]))


def afresh(home, function):
    forget()
    shutil.rmtree(home / "cache", ignore_errors=True)
    return best_seconds(function, repeats=1)


@contextmanager
def peak_gigabytes():
    """Yields a list whose last item is the most memory that the whole process has held."""
    peaks, done = [0.0], threading.Event()

    def watch():
        while not done.wait(0.02):
            peaks.append(max(peaks[-1], psutil.Process().memory_info().rss / 1e9))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def test_smrs_against_admm(codes):
    samples = codes[:1000]
    ours, norms = best_seconds(lambda: row_norms(samples), repeats=5)
    theirs, dense = best_seconds(lambda: admm(samples), repeats=1)
    report("SMRS, 1,000 × 48", ours, baseline=theirs, baseline_name="dense ADMM", target="200 times faster")
    ratio = objective(samples, coefficients_and_gradient(samples, norms, 5)[0], 5) / objective(
        samples, dense, 5
    )
    report("SMRS objective, less ADMM's", 1e6 * (ratio - 1), "ppm", target="no higher")
    assert ratio < 1 + 1e-4


def test_selectors(short, codes):
    for method in ("hsmrs", "smrs", "kennard-stone", "k-optics"):
        seconds, keys = best_seconds(lambda method=method: ms.summarize(short, method))
        report(f"{method}, 5,000 × 48, ranking {keys.max_count} key frames", seconds, target="0.5 s")
    optics = import_module("sklearn.cluster").OPTICS()
    whole = best_seconds(lambda: optics.fit(codes), repeats=1)[0]
    ours = best_seconds(lambda: k_optics(codes, 32))[0]
    report("K-OPTICS for 32 key frames", ours, baseline=whole, baseline_name="OPTICS on every frame")


def test_kennard_stone_against_the_package(codes):
    package = pytest.importorskip("kennard_stone")
    theirs, (rest, last) = best_seconds(
        lambda: package.train_test_split(codes, np.arange(len(codes)), test_size=1)[2:], 1
    )
    standardized = (codes - codes.mean(0)) / codes.std(0)
    ours, picks = best_seconds(lambda: kennard_stone(standardized, len(codes)))
    report(
        "Kennard-Stone, ordering all of 5,000 × 48",
        ours,
        baseline=theirs,
        baseline_name="kennard-stone",
        target="twice as fast",
    )
    assert picks == [*rest[::-1], *last]


def test_the_paper_s_pipeline(short, home):
    report("Cleaning, 5,000 × 80, damaged", afresh(home, lambda: ms.clean(short))[0], target="0.3 s")
    with peak_gigabytes() as peaks:
        first, keys = afresh(home, lambda: ms.summarize(short, "hsmrs"))
    report("Cleaning, auto-encoder and H-SMRS, 5,000 × 80", first, target="12 s")
    report("… peak memory of the process", peaks[-1], "GB", target="1 GB")
    forget()
    second, again = best_seconds(lambda: ms.summarize(short, "hsmrs"), repeats=1)
    report("… again, from the disk cache", second, baseline=first, baseline_name="first run")
    assert keys.indices.tolist() == again.indices.tolist()


def test_the_command_from_start_to_exit(tmp_path):
    take = eighty_markers(4800)
    np.savez(path := tmp_path / "take.npz", rate=take.rate, positions=take.positions, names=take.point_names)

    def seconds(*arguments):
        command = [sys.executable, *arguments]
        return best_seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats=1)[0]

    command = ("-m", "mocapsum_app.cli", "summarize", path, "--method", "hsmrs")
    floor = seconds("-c", "import torch")
    report(
        "`summarize --method hsmrs`, 40 s take",
        seconds(*command),
        baseline=floor,
        baseline_name="importing torch",
        target="15 s",
    )
    report("… a second time", seconds(*command))


def test_quality_of_cleaning(named_take):
    name, take = named_take
    truth, worse = ms.clean(take), damaged(take, damage=Damage(bursts=0))
    spoilt = ~(np.linalg.norm(worse.positions - take.positions, axis=2) < 0.01) & ~truth.altered
    spoilt[:, [point for point, part in enumerate(take.body.parts) if part == "detail"]] = False
    ours, plain = (
        1000
        * np.sqrt(np.square(ms.clean(worse, mend=mend).positions - truth.positions)[spoilt].sum(1).mean())
        for mend in (True, False)
    )
    report(
        f"Error of damaged points after cleaning, {name}",
        ours,
        "mm",
        baseline=plain,
        baseline_name="--no-mend",
    )
    report(f"Good points altered, {name}", 100 * truth.altered[truth.usable].mean(), "%")


def test_an_hour(short, home):
    rare = HOUR // 3
    take, calls = damaged(eighty_markers(HOUR, rare_at=rare)), []
    brief = afresh(home, lambda: ms.summarize(short, "hsmrs"))[0] * HOUR / len(short)

    def progress(done, stage):
        calls.append(time.perf_counter())

    with peak_gigabytes() as peaks:
        cleaning = afresh(home, lambda: ms.clean(take, progress=progress))[0]
        rest, keys = best_seconds(lambda: ms.summarize(take, "hsmrs", progress=progress), repeats=1)
    report("Cleaning, an hour × 80, damaged", cleaning, target="8 s")
    report(
        "Cleaning, auto-encoder and H-SMRS, an hour",
        cleaning + rest,
        baseline=brief,
        baseline_name="5,000 frames, in proportion",
        target="60 s",
    )
    report("… peak memory of the process", peaks[-1], "GB", target="4 GB")
    report(
        "… longest wait for a cancel",
        max(after - before for before, after in pairwise(calls)),
        target="0.5 s",
    )
    report("… a new count", best_seconds(lambda: keys.with_count(keys.max_count).indices)[0], target="0.02 s")
    found = keys.ranks[(keys.indices > rare) & (keys.indices < rare + 120)]
    report("… best rank within a one-second action that happens once", found.min(), f"of {len(keys)}")
