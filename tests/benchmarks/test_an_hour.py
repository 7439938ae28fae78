"""The longest waits for an hour of two dancers, each beside the processor time that it takes."""

import sys
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import psutil
import pytest
from PySide6.QtWidgets import QApplication

import mocapsum_core as ms
from mocapsum_app.application import create_application
from mocapsum_app.cores import spare_a_core
from mocapsum_app.session.warm_up import LOADERS
from mocapsum_core.errors import Cancelled
from mocapsum_core.util.cache import forget
from support.driving import Driver, longest_stall
from support.measuring import best_seconds, report, run_measured

HOUR = 432_000
MOCAPSUM = [sys.executable, "-m", "mocapsum_app.cli"]


def processor_seconds():
    return sum(psutil.Process().cpu_times()[:4])


@contextmanager
def timing(what, target=""):
    began, used = time.perf_counter(), processor_seconds()
    yield
    seconds, used = time.perf_counter() - began, processor_seconds() - used
    report(what, seconds, baseline=used, baseline_name="processor time", target=target)


@pytest.mark.parametrize(("command", "target"), [("discover", "10 s"), ("measure", "")])
def test_command(long_take, tmp_path, command, target):
    arguments = [*MOCAPSUM, command, long_take(HOUR), "-o", "out.csv"]
    with timing(f"An hour: {command}, from start to exit", target):
        peak = run_measured(arguments, tmp_path)[1]
    report("Its peak memory", peak, "MB")


def test_storyboard(long_take, tmp_path):
    take = ms.load(long_take(HOUR))
    ms.clean(take)
    lane = ms.Lane(name="Marks", marks=[ms.Mark(row, label="IP") for row in range(0, HOUR, 60)])
    with timing("An hour: a storyboard of 7,200 poses as PDF", "9 s"):
        ms.export(take, lane, tmp_path / "board.pdf", format="storyboard")

    moments = [time.perf_counter()]

    def cancel_early(done, stage):
        moments.append(time.perf_counter())
        if stage == "Drawing pages" and done > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        ms.export(take, lane, tmp_path / "cancelled.pdf", format="storyboard", progress=cancel_early)
    report(
        "The longest wait for cancelling it", np.diff([*moments, time.perf_counter()]).max(), target="0.5 s"
    )


def test_growth(long_take):
    """Both takes are classified by one model, since a longer take would teach a larger one."""
    short, long = ms.load(long_take(HOUR // 10)), ms.load(long_take(HOUR))
    model = ms.discover(short).model
    jobs = {
        "classify": lambda take: ms.classify(take, model),
        "Kennard-Stone": lambda take: ms.summarize(take, "kennard-stone", features="pca"),
    }
    for name, job in jobs.items():
        seconds = []
        for take in (short, long):
            forget()
            ms.clean(take)
            seconds.append(best_seconds(partial(job, take), 1)[0])
        report(f"An hour against six minutes: {name}", seconds[1] / seconds[0], "times", target="12 times")


def test_analyse(long_take):
    QApplication.instance() or create_application()
    spare_a_core()
    forget()
    for load in LOADERS:
        load()
    desk = Driver((1440, 900)).open(long_take(HOUR))
    session = desk.session

    def has_a_lane():
        return any(lane.items for lane in session.project.lanes)

    with timing("An hour: Analyse in the window, all its lanes", "30 s"):
        with timing("An hour: Analyse in the window, the first lane", "5 s"):
            longest_stall(lambda: desk.press("F5"), has_a_lane)
        longest_stall(lambda: None, lambda: session.jobs.idle)
    assert any(lane.method == "hsmrs" for lane in session.project.lanes)
    desk.close()
    session.take.file.path.unlink()
