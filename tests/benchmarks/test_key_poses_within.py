"""Key poses to a distance, for skeletons and for markers, beside greedy simplification."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.features.animation import played_positions
from mocapsum_core.util import cache
from support.measuring import best_seconds, report, run_measured
from support.playing import greedy_keys, strays

WITHIN = 0.03
MINUTE = 7_200


def to_and_fro(values, frames):
    return values[np.pad(np.arange(len(values)), (0, frames), "reflect")[:frames]]


def write_minute(kind, shared_data, folder, backwards=False):
    """A real solo at 120 Hz, danced to and fro."""
    step = -1 if backwards else 1
    if kind == "markers":
        take, path = ms.load(shared_data / "markers" / "85_12.c3d"), folder / f"{step}.npz"
        positions = to_and_fro(take.positions[::step], MINUTE)
        np.savez(path, positions=positions, rate=take.rate, names=take.point_names)
        return path
    source, path = shared_data / "dance" / "indian13.bvh", folder / f"{step}.bvh"
    hierarchy = source.read_text().partition("MOTION")[0]
    motion = ms.load(source).rigs[0].motion[10:]  # after its opening T-pose
    header = f"{hierarchy}MOTION\nFrames: {MINUTE}\nFrame Time: {1 / 120:.10f}"
    np.savetxt(path, to_and_fro(motion[::step], MINUTE), "%.4f", header=header, comments="")
    return path


@pytest.mark.parametrize("kind", ["skeleton", "markers"])
def test_a_minute_of_one_dancer(kind, shared_data, tmp_path):
    path = write_minute(kind, shared_data, tmp_path)
    take = ms.load(path)

    def from_cold():
        cache.forget()
        return ms.summarize(take, within=WITHIN).indices

    def play(keys):
        return played_positions(take, take.positions, keys, np.arange(MINUTE))[:, joints]

    joints = np.setdiff1d(np.arange(len(take.point_names)), [list(rig.end_sites) for rig in take.rigs])
    seconds, keys = best_seconds(from_cold)
    rival_seconds, rival = best_seconds(partial(greedy_keys, play, take.positions[:, joints], WITHIN), 1)
    what = f"within 3 cm, a minute, {kind}"
    greedy = {"baseline_name": "greedy simplification"}
    report(f"{what}, with cleaning", seconds, baseline=rival_seconds, target="2 s", **greedy)
    report(f"{what}, key poses", len(keys), "", baseline=len(rival), **greedy)
    command = [sys.executable, "-m", "mocapsum_app.cli", "summarize", path, "--within", str(WITHIN)]
    report(f"{what}, the command", min(run_measured(command, tmp_path)[0] for _ in range(3)), target="2 s")
    assert strays(play(keys), take.positions[:, joints]).max() <= WITHIN + 1e-5


@pytest.mark.parametrize("kind", ["skeleton", "markers"])
@pytest.mark.parametrize("minutes", [1, 10, 60])
def test_time_is_linear_for_two_dancers(kind, minutes, shared_data, tmp_path):
    couple = ms.load(*(write_minute(kind, shared_data, tmp_path, each) for each in (False, True)))
    frames = minutes * MINUTE
    rigs = tuple(replace(rig, motion=to_and_fro(rig.motion, frames)) for rig in couple.rigs)
    take = replace(couple, positions=to_and_fro(couple.positions, frames), rigs=rigs)
    ms.clean(take)
    seconds, keys = best_seconds(lambda: ms.summarize(take, within=WITHIN), 1)
    report(f"within 3 cm once cleaned, {minutes} min of two dancers, {kind}", seconds, target="linear")
    assert keys.error.worst <= WITHIN + 1e-5
