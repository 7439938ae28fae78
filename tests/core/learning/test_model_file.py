import json
import subprocess
import sys

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.learning.model import HEADER
from support.gestures import gestures, model_of_a_and_b, write_gestures


@pytest.fixture
def saved(tmp_path):
    model_of_a_and_b().save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_a_saved_model_suggests_the_same(saved):
    take, _ = gestures("BACAB", seed=10)
    loaded = ms.load_model(saved)
    before, after = (ms.classify(take, model).to_lane() for model in (model_of_a_and_b(), saved))
    assert [(mark.index, mark.label, mark.confidence) for mark in after.marks] == [
        (mark.index, mark.label, mark.confidence) for mark in before.marks
    ]
    assert (loaded.quality, after.provenance) == (model_of_a_and_b().quality, before.provenance)


def test_the_command_applies_it_without_torch(saved, tmp_path):
    write_gestures(tmp_path / "take.csv", "BAB", seed=10)
    script = (
        "import sys; sys.modules.update(torch=None, hmmlearn=None, sklearn=None);"
        "from mocapsum_app.cli.main import run; sys.exit(run(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", script, "classify", tmp_path / "take.csv", "--model", saved]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [line.split(",")[3] for line in table.splitlines()] == ["label", "B", "A", "B"]


def header_with(**changes):
    return lambda old: np.frombuffer(json.dumps(json.loads(old.tobytes()) | changes).encode(), np.uint8)


DAMAGE = [
    (HEADER, header_with(format_version=2), "newer mocapsum"),
    (HEADER, header_with(categories=[["A", -1]]), "damaged"),
    (HEADER, header_with(categories=[["A", 3], ["B", 3]]), "its labels"),
    (HEADER, header_with(kind="segments"), "network0_output_matrix"),
    (HEADER, header_with(networks=5), "lacks network4"),
    (HEADER, header_with(threshold=2), "damaged"),
    ("network1_up2_bias", lambda old: old[1:], "network1_up2_bias"),
    ("network0_input_matrix", lambda old: old * np.nan, "network0_input_matrix"),
    ("calibration", lambda old: old.astype(object), "damaged"),
    ("order_scales", np.zeros_like, "order_scales"),
    ("example_states", lambda old: old + 2, "example_states"),
    ("channel_covariance", np.negative, "channel_covariance"),
]


def test_a_damaged_model_is_refused_with_the_cause(saved, tmp_path):
    with np.load(saved) as archive:
        arrays = dict(archive)
    for name, change, message in DAMAGE:
        np.savez(tmp_path / "damaged.npz", **arrays | {name: change(arrays[name])})
        with pytest.raises(ms.MocapError, match=message):
            ms.load_model(tmp_path / "damaged.npz")
