"""The auto-encoder beside PCA, on damaged frames that neither saw; and how long it takes to train."""

import time
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.features.vectors import Recipe, kinematics
from support.denoising import Rivals, in_blocks, thrown_off
from support.marker_takes import couple, eighty_markers
from support.measuring import report

# Every third take of each kind. No setting of the training was chosen on these.
SET_ASIDE = [
    ("salsa/salsa10_a.bvh", "salsa/salsa10_b.bvh"),
    ("dance/salsa_steps.csv",),
    ("markers/ART-Human_2persons_integer.c3d",),
    ("actions/86_01.amc",),
    ("gestures/P2_2_11A_p05.trc",),
    ("gestures/P3_2_1A_p02.trc",),
    ("street/js_d02_2.npz",),
    ("street/po_d10_5.npz",),
]
FEATURES = "all of a joint's values"


def damaged_versions(take, cleaned, frames, scale):
    """The take's kinematics under each way of throwing joints off."""
    coordinates = np.array([1, 1, 1, 0, 0])
    own = frames[cleaned.usable].std(0)
    centred = cleaned.positions - np.nanmean(cleaned.positions, axis=1, keepdims=True)
    positions = thrown_off(cleaned.positions, centred[cleaned.usable].std(0))
    spoilt = replace(cleaned, positions=positions, values=positions.reshape(len(take), -1))
    return {
        FEATURES: thrown_off(frames, scale),
        "all its values, each by its own deviation": thrown_off(frames, own),
        "coordinates only": thrown_off(frames, scale * coordinates),
        "coordinates only, each by its own deviation": thrown_off(frames, own * coordinates),
        "positions, before speeds are computed": kinematics(take, spoilt, Recipe(), range(len(take))),
        "nothing": frames,
    }


@pytest.mark.parametrize("held_back", ["blocks", "scattered"])
def test_denoising(shared_data, held_back):
    figures = defaultdict(list)
    for files in SET_ASIDE:
        take = ms.load(*(shared_data / name for name in files))
        cleaned = ms.clean(take)
        frames = kinematics(take, cleaned, Recipe(), range(len(take)))
        if held_back == "blocks":
            held = in_blocks(len(take), take.rate)
        else:
            held = np.random.default_rng(1).random(len(take)) < 0.2
        rivals = Rivals(frames[cleaned.usable & ~held])
        held &= cleaned.usable
        versions = damaged_versions(take, cleaned, frames, rivals.encoder.scale)
        for name, given in versions.items():
            figures[f"error over PCA's; thrown off: {name}"].append(
                rivals.error_ratio(given[held], frames[held])
            )
        damaged = versions[FEATURES][held]
        figures["error over that of PCA with the same input limits"].append(
            rivals.error_ratio(damaged, frames[held], limit_pca=True)
        )
        figures["share of the code that is affine in PCA's, clean"].append(
            rivals.affine_share(frames[cleaned.usable])
        )
        figures["share of the code that is affine in PCA's, damaged"].append(
            rivals.affine_share(versions[FEATURES][cleaned.usable])
        )
    for name, values in figures.items():
        each = ", ".join(f"{value:.3f}" for value in values)
        report(f"Auto-encoder, {held_back} held back, {name} ({each})", np.mean(values), "")
    assert np.mean(figures[f"error over PCA's; thrown off: {FEATURES}"]) <= 0.7


def test_training_time():
    ms.fit_encoder([couple(2)])  # loads the libraries
    take, calls = eighty_markers(5000), []
    ms.clean(take)
    start = time.process_time()
    ms.fit_encoder([take], progress=lambda done, stage: calls.append(time.perf_counter()))
    calls.append(time.perf_counter())
    report("Training the auto-encoder, 5,000 × 80, CPU time", time.process_time() - start, target="10 s")
    longest = max(after - before for before, after in pairwise(calls))
    report("… longest wait for a cancel", longest, target="0.5 s")
