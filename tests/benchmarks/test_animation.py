"""Animations of two dancers, up to an hour long, beside the plain writing of their channels."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from mocapsum_core import load
from mocapsum_core.exchange.exporting import export
from mocapsum_core.project.model import Lane, Mark
from support.capture_files import bvh
from support.measuring import best_seconds, report
from support.playing import swaying

RATE = 120
KEY_EVERY = 15
"""Frames: eight keys a second, as many as a salsa needs to stay within 3 cm."""


@pytest.fixture(scope="module")
def minute(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("takes") / name for name in ("a.bvh", "b.bvh")]
    for seed, path in enumerate(paths):
        path.write_text(bvh(swaying(60 * RATE, seed, RATE), frame_time="0.00833333"))
    return load(*paths)


@pytest.mark.parametrize("minutes", [1, 10, 60])
@pytest.mark.parametrize("what", ["keys.glb", "every-frame.glb", "keys.bvh"])
def test_time_and_size(minute, tmp_path, what, minutes):
    rigs = tuple(replace(rig, motion=np.tile(rig.motion, (minutes, 1))) for rig in minute.rigs)
    take = replace(minute, positions=np.tile(minute.positions, (minutes, 1, 1)), rigs=rigs)
    marks = [Mark(row, label=f"P{row % 7}") for row in range(0, len(take), KEY_EVERY)]
    lanes = [Lane(name="Keys", marks=marks)] if what.startswith("keys") else []
    channels = np.hstack([rig.motion for rig in rigs])
    plain = partial(np.savetxt, fmt="%.6f") if what.endswith(".bvh") else np.save
    baseline, _ = best_seconds(lambda: plain(tmp_path / "plain", channels), repeats=1)
    seconds, written = best_seconds(lambda: export(take, lanes, tmp_path / what), repeats=1)
    name = f"{what}, {minutes} min of two dancers"
    report(name, seconds, baseline=baseline, baseline_name="NumPy", target="linear")
    report(f"{name}, size", sum(path.stat().st_size for path in written) / 1e6, "MB", target="linear")
