"""Reading the files of trackers, suits and 3D programs, each beside a bare parse of the same bytes."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mocapsum_core.project.settings import LoadOptions
from mocapsum_core.readers.loading import read_take
from support import source_files as files
from support.capture_files import NAMES, walker
from support.measuring import best_seconds, report

FRAMES = 10_000


def compare(what, path, baseline=None, baseline_name=""):
    seconds, take = best_seconds(lambda: read_take([path], LoadOptions(rate=30)))
    assert len(take) == FRAMES
    bare, _ = best_seconds(baseline or path.read_bytes)
    report(
        f"Read 10,000 frames of {what}", seconds, baseline=bare, baseline_name=baseline_name or "its bytes"
    )


def test_openpose(tmp_path):
    couple = zip(*(files.keypoints(frames=FRAMES, across=across) for across in (400, 800)), strict=True)
    files.openpose(tmp_path, couple)
    compare(
        "a couple in OpenPose",
        tmp_path,
        lambda: [json.loads(file.read_bytes()) for file in tmp_path.iterdir()],
        "json.loads",
    )


def test_smpl_joints(tmp_path):
    np.save(path := tmp_path / "take.npy", files.joints(files.SMPL, FRAMES))
    compare("SMPL joints", path, lambda: np.load(path), "numpy.load")


def test_opensim(tmp_path):
    names = [f"{name}_angle_{axis}" for name in NAMES for axis in "xyz"]
    path = tmp_path / "take.mot"
    path.write_text(files.opensim(walker(FRAMES).reshape(FRAMES, -1), names, np.arange(FRAMES) / 30))
    compare("OpenSim", path, lambda: pd.read_csv(path, sep="\t", skiprows=7), "pandas.read_csv")


def test_xsens(tmp_path):
    path = tmp_path / "take.mvnx"
    path.write_text(files.mvnx(walker(FRAMES)), "utf-8")
    compare("Xsens", path, lambda: ElementTree.parse(path), "ElementTree.parse")


def test_gltf(tmp_path):
    scene = files.Scene()
    nodes = scene.skeleton()
    times = np.arange(FRAMES) / 30
    halves = 0.1 * np.sin(times)
    turns = np.stack([np.sin(halves), 0 * halves, 0 * halves, np.cos(halves)], axis=1)
    for name in NAMES:
        scene.animate(nodes[name], "rotation", times, turns)
    compare("glTF", scene.write(tmp_path / "take.glb"))
