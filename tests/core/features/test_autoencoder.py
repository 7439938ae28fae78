import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import mocapsum_core as ms
from mocapsum_core.features import autoencoder, embedding
from mocapsum_core.features.reconstruction import reconstruction
from mocapsum_core.features.vectors import Recipe, kinematics
from mocapsum_core.util import cache
from support.denoising import Rivals, in_blocks, thrown_off
from support.marker_takes import couple, eighty_markers, feature_take

RELEASED = Path(__file__).parents[2] / "fixtures" / "encoder-format-1.npz"


@pytest.fixture(scope="module")
def trained():
    """The auto-encoder of one dancer, frames that it never saw, and it beside PCA."""
    take = couple(30)
    frames = kinematics(take, ms.clean(take), Recipe(take.body.dancers[0].name), range(len(take)))
    held = in_blocks(len(frames), take.rate)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(autoencoder, "MOST_STEPS", 400)
        rivals = Rivals(frames[~held])
    return rivals.encoder, frames[held], rivals


def wandering(frames=200, channels=6):
    return feature_take(np.cumsum(np.random.default_rng(0).normal(size=(frames, channels)), 0))


def test_it_is_three_narrowing_sigmoid_layers_and_their_mirror():
    encoder = ms.fit_encoder([eighty_markers(300)])
    assert [len(bias) for _, bias in encoder.layers] == [256, 172, 48, 172, 256, 400]
    assert repr(encoder) == "<AutoEncoder: 80 joints, 400 values to 48>"
    codes = encoder.encode(encoder.mean[None])
    assert codes.shape == (1, 48) and codes.min() > 0 and codes.max() < 1


def test_training_teaches_it_to_rebuild_frames_that_it_never_saw(trained):
    encoder, frames, rivals = trained
    error = rivals.scaled(encoder.reconstruct(frames)) - rivals.scaled(frames)
    assert np.square(error).mean() < 0.1 * rivals.scaled(frames).var(0).mean()


def test_it_denoises_far_better_than_pca(trained):
    encoder, frames, rivals = trained
    damaged = thrown_off(frames, encoder.scale)
    assert rivals.error_ratio(damaged, frames) < 0.7
    assert rivals.error_ratio(damaged, frames, limit_pca=True) < 0.8


def test_its_code_is_no_affine_map_of_pca_s(trained):
    encoder, frames, rivals = trained
    assert rivals.affine_share(thrown_off(frames, encoder.scale)) < 0.99


def test_training_repeats_by_its_seed_and_leaves_torch_as_it_was_even_in_two_threads():
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    torch.set_num_threads(3)
    try:
        first = ms.fit_encoder([wandering()], seed=1)
        assert torch.get_num_threads() == 3
        with ThreadPoolExecutor(2) as pool:
            same, other = pool.map(lambda seed: ms.fit_encoder([wandering()], seed=seed), (1, 2))
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == 3
    finally:
        torch.set_num_threads(threads)
    assert first.digest == same.digest != other.digest
    assert torch.equal(torch.get_rng_state(), state)


def test_training_reports_every_step_and_can_be_cancelled_at_any():
    shares = []

    def progress(done, stage):
        if stage.startswith("Training"):
            shares.append(done)
        if len(shares) == 5:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.fit_encoder([wandering()], progress=progress)
    assert shares == sorted(set(shares))
    ms.fit_encoder([wandering()], progress=lambda done, stage: shares.append(stage))
    assert shares.count("Training the auto-encoder") == autoencoder.MOST_STEPS


@pytest.mark.parametrize("values", [np.ones((50, 4)), np.arange(50.0)[:, None], np.ones((1, 2))])
def test_a_still_narrow_or_single_frame_take_gives_finite_codes(values):
    encoder = ms.fit_encoder([feature_take(values)])
    assert np.isfinite(encoder.encode(encoder.mean[None])).all() and np.isfinite(encoder.error_ratio)


def test_what_an_earlier_training_method_cached_is_not_reused(monkeypatch):
    def trains():
        cache.forget()
        stages = []
        ms.summarize(wandering(), "smrs", progress=lambda done, stage: stages.append(stage))
        return "Training the auto-encoder" in stages

    assert trains() and not trains()
    monkeypatch.setattr(embedding, "TRAINING_VERSION", embedding.TRAINING_VERSION + 1)
    assert trains()


def test_an_encoder_saved_by_the_first_release_gives_the_same_codes():
    encoder = ms.load_encoder(RELEASED)
    given = np.arange(24, dtype=np.float32).reshape(2, 4, 3) / 4 - 1
    given[1, 0] = 1000
    codes = [
        [0.484161, 0.511883, 0.500421, 0.527992, 0.431898, 0.468662],
        [0.490909, 0.591812, 0.447616, 0.382663, 0.482086, 0.488821],
    ]
    assert np.allclose(encoder.encode(given), codes, atol=2e-6)
    assert encoder.digest == "3599c0d6b7d259af"


def test_an_encoder_from_a_later_release_says_so(tmp_path):
    np.savez(path := tmp_path / "later.npz", format="mocapsum auto-encoder 2")
    with pytest.raises(ms.MocapError, match="saved by a newer mocapsum"):
        ms.load_encoder(path)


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
def test_a_pose_beside_its_reconstruction(heading_free, monkeypatch):
    monkeypatch.setattr(autoencoder, "MOST_STEPS", 120)
    source = couple()
    take = replace(source, positions=source.positions[..., [0, 2, 1]] * np.float32([1, 1, -1]), up_axis="+Y")
    pose, rebuilt = reconstruction(take, recipe=Recipe(heading_free=heading_free)).at(300)
    assert np.abs(pose - take.positions[300]).max() < 0.02
    assert 0 < np.linalg.norm(rebuilt - pose, axis=1).mean() < 0.08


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
