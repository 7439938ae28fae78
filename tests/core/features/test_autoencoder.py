import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

import mocapsum_core as ms
from mocapsum_core.features.reconstruction import reconstruction
from mocapsum_core.features.training import train
from mocapsum_core.features.vectors import Recipe, joint_names, kinematics
from mocapsum_core.util import cache
from mocapsum_core.util.progress import silent
from support.marker_takes import couple, eighty_markers, feature_take


@pytest.fixture(scope="module")
def trained():
    """The auto-encoder, frames that it never saw, and PCA-48 fitted on the same frames as it."""
    take = eighty_markers(3000)
    cleaned = ms.clean(take)
    frames = kinematics(take, cleaned, Recipe(), range(len(take)))
    held = np.arange(len(frames)) // 60 % 6 == 3
    encoder = train(frames[~held], tuple(joint_names(take, cleaned, Recipe())), Recipe(), 0, silent)
    return encoder, frames[held], PCA(48, svd_solver="full").fit(scaled(encoder, frames[~held]))


def scaled(encoder, frames):
    return ((frames - encoder.mean) / encoder.scale).reshape(len(frames), -1)


def error_over_pca(trained, given):
    encoder, truth, pca = trained
    rebuilt = (
        scaled(encoder, encoder.reconstruct(given)),
        pca.inverse_transform(pca.transform(scaled(encoder, given))),
    )
    ours, linear = (np.linalg.norm(each - scaled(encoder, truth)) for each in rebuilt)
    return ours / linear


def test_it_is_three_narrowing_sigmoid_layers_and_their_mirror(trained):
    encoder, frames, _ = trained
    assert [len(bias) for _, bias in encoder.layers] == [197, 97, 48, 97, 197, 400]
    codes = encoder.encode(frames)
    assert codes.shape == (len(frames), 48) and codes.min() > 0 and codes.max() < 1


def test_held_back_frames_are_rebuilt_about_as_well_as_by_pca(trained):
    assert error_over_pca(trained, trained[1]) < 1.1


def test_it_denoises_better_than_pca(trained):
    encoder, frames, _ = trained
    random = np.random.default_rng(0)
    wild = (
        (random.random(frames.shape[:2]) < 0.05)[..., None]
        * random.normal(0, 3, frames.shape)
        * encoder.scale
    )
    assert error_over_pca(trained, (frames + wild).astype(np.float32)) < 0.95


def test_saved_and_loaded_it_is_the_same(trained, tmp_path):
    encoder, frames, _ = trained
    encoder.save(tmp_path / "χορός.model")
    loaded = ms.load_encoder(tmp_path / "χορός.model")
    assert np.array_equal(loaded.encode(frames), encoder.encode(frames)) and loaded.digest == encoder.digest


@pytest.mark.parametrize("fault", ["missing", "text", "cut", "garbled", "other", "objects", "layer"])
def test_a_bad_file_gets_a_plain_message(trained, tmp_path, fault):
    path, arrays = tmp_path / "encoder.npz", trained[0].as_arrays()
    if fault == "text":
        path.write_text("frame,label")
    elif fault == "cut":
        trained[0].save(path)
        path.write_bytes(path.read_bytes()[:5000])
    elif fault == "garbled":
        np.savez_compressed(path, **arrays)
        content = path.read_bytes()
        path.write_bytes(content[:60] + b"\xff" * 40 + content[100:])
    elif fault != "missing":
        faults = {
            "other": {"rate": 60},
            "objects": arrays | {"joints": np.array([{}], object)},
            "layer": arrays | {"layer2": arrays["layer2"][1:]},
        }
        np.savez(path, **faults[fault])
    with pytest.raises(ms.MocapError, match=r"encoder\.npz"):
        ms.load_encoder(path)


def test_one_encoder_serves_several_takes_in_any_column_order(tmp_path):
    values = [np.cumsum(np.random.default_rng(seed).normal(size=(300, 6)), 0) for seed in range(3)]
    first, second, third = map(feature_take, values)
    encoder = ms.fit_encoder(take for take in (first, second))
    encoder.save(path := tmp_path / "shared.npz")
    backwards = replace(third, features=third.features[:, ::-1], feature_names=third.feature_names[::-1])
    keys, same = (ms.summarize(take, "kennard-stone", encoder=path, count=8) for take in (third, backwards))
    assert keys.indices.tolist() == same.indices.tolist()
    assert keys.provenance.parameters["encoder_digest"] == encoder.digest
    for take, options, words in (
        (couple(), {}, "trained with channel 0"),
        (third, {"features": "pca"}, "needs the features sae"),
        (third, {"as_published": True}, "not as published"),
    ):
        with pytest.raises(ms.MocapError, match=words):
            ms.summarize(take, "smrs", encoder=path, **options)
    with pytest.raises(ms.MocapError, match="too few points in common"):
        ms.fit_encoder([first, couple()])


@pytest.mark.parametrize("heading_free", [False, True])
def test_a_pose_beside_its_reconstruction(heading_free):
    source = couple()
    take = replace(source, positions=source.positions[..., [0, 2, 1]] * np.float32([1, 1, -1]), up_axis="+Y")
    pose, echo = reconstruction(take, recipe=Recipe(heading_free=heading_free)).at(300)
    assert np.abs(pose - take.positions[300]).max() < 0.02
    assert 0 < np.abs(echo - pose).max() < 0.03


def test_a_second_run_needs_no_torch_and_gives_the_same(tmp_path):
    take = couple(6)
    np.savez(path := tmp_path / "take.npz", rate=take.rate, positions=take.positions, names=take.point_names)
    cache.forget()
    first = ms.summarize(ms.load(path), "hsmrs").indices.tolist()
    script = (
        "import sys, mocapsum_core as ms; "
        "print(ms.summarize(ms.load(sys.argv[1]), 'hsmrs').indices.tolist(), 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == f"{first} False"
