"""The contract that every declared method keeps, and what the paper's methods add to it."""

import csv
import inspect
import io
import re
import shutil
from dataclasses import replace
from functools import cache

import msgspec
import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.cleaning.damage import Damage, damaged
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import poses
from mocapsum_core.features.rebuild import between_keys
from mocapsum_core.keyframes.catalog import ADDITIONS, COMMON, METHODS, PAPER_METHODS
from mocapsum_core.project.settings import Corrections
from mocapsum_core.util.cache import forget
from support.dances import demo
from support.marker_takes import couple, edited, eighty_markers, feature_take, image_take, swapped

every_method = pytest.mark.parametrize("method", METHODS)


@cache
def shaken():
    return damaged(couple(8, 30), 0, Damage(bursts=1))


def quick(method):
    return {"features": "pca"} if method in PAPER_METHODS else {}


@every_method
def test_exact_counts_ranks_and_record(method):
    take = shaken()
    keys = ms.summarize(take, method, count=11, seed=3)
    usable = ms.clean(take).usable
    assert len(keys.indices) == 11 and (np.diff(keys.indices) > 0).all()
    assert not usable.all() and usable[keys.with_count(keys.max_count).indices].all()
    assert sorted(keys.ranks) == list(range(1, 12))
    lane = msgspec.json.decode(msgspec.json.encode(keys.to_lane()), type=ms.Lane)
    assert [(mark.index, mark.rank) for mark in lane.marks] == list(
        zip(keys.indices, keys.ranks, strict=True)
    )
    assert (lane.role, lane.provenance.method, lane.provenance.take_hash) == (
        "computed",
        method,
        take.content_hash,
    )
    assert lane.provenance.parameters.items() >= METHODS[method].settings({"count": 11, "seed": 3}).items()
    assert (keys.tree is not None) == (method == "hsmrs")


@every_method
def test_another_count_needs_no_new_run(method):
    keys = ms.summarize(shaken(), method)
    assert 1 <= len(keys) == keys.default_count <= keys.max_count
    for count in (1, 7, 30):
        assert (
            keys.with_count(count).indices.tolist()
            == ms.summarize(shaken(), method, count=count).indices.tolist()
        )
    with pytest.raises(ms.MocapError):
        keys.with_count(keys.max_count + 1)
    counts, errors = keys.error_curve
    assert (counts[0], counts[-1]) == (1, keys.max_count) and errors[-1] < errors[0]


@every_method
def test_the_same_result_with_and_without_caches(method, home):
    def run():
        forget()
        return ms.summarize(shaken(), method).indices.tolist()

    first, from_disk = run(), run()
    shutil.rmtree(home / "cache", ignore_errors=True)
    assert first == from_disk == run()


@every_method
def test_every_usable_frame_can_be_had_and_no_more(method):
    rows = np.flatnonzero(ms.clean(shaken()).usable[:100])
    assert ms.summarize(shaken(), method, count=len(rows), stop=100).indices.tolist() == rows.tolist()
    with pytest.raises(ms.MocapError, match=f"only {len(rows)} usable frames"):
        ms.summarize(shaken(), method, count=len(rows) + 1, stop=100)


@every_method
def test_ranges_and_kept_marks(method):
    corrections = Corrections(analysed=(30, 240), corrupted=((100, 140),))
    keys = ms.summarize(
        shaken(), method, corrections=corrections, stop=200, keep=[77, 5, 77], count=9, **quick(method)
    )
    assert set(keys.indices[keys.ranks <= 2]) == {5, 77} and keys.with_count(2).indices.tolist() == [5, 77]
    assert all(30 <= row < 100 or 140 <= row < 200 for row in keys.indices[1:]) and len(keys) == 9


@every_method
def test_what_is_not_looked_at_does_not_matter(method):
    take = couple(8, 30)
    second = list(take.body.dancers[1].points)
    other = edited(take, lambda positions: positions.__setitem__(np.s_[:, second], positions[::-1, second]))
    first, again = (
        ms.summarize(each, method, dancer="Leader", part="legs", **quick(method)) for each in (take, other)
    )
    assert first.indices.tolist() == again.indices.tolist() and first.to_lane().marks[0].dancer == "Leader"


@every_method
@pytest.mark.parametrize("kind", ["features", "images", "still", "one frame", "two frames"])
def test_odd_takes(method, kind):
    source = couple(8, 30)
    take = {
        "features": lambda: feature_take(np.sin(np.arange(90)[:, None] / [5, 9])),
        "images": lambda: image_take(40),
        "still": lambda: replace(source, positions=np.repeat(source.positions[:1], 30, 0)),
        "one frame": lambda: replace(source, positions=source.positions[:1]),
        "two frames": lambda: replace(source, positions=source.positions[:2]),
    }[kind]()
    assert 1 <= len(ms.summarize(take, method)) <= len(take)
    keys = ms.summarize(take, method, count=min(5, len(take)))
    assert len(set(keys.indices)) == min(5, len(take)) and np.isfinite(keys.error_curve[1]).all()


@every_method
def test_progress_rises_and_cancels(method):
    shares = []
    forget()
    ms.summarize(shaken(), method, progress=lambda done, _: shares.append(done), **quick(method))
    assert shares[0] >= 0 and shares[-1] == 1 and np.diff(shares).min() > -1e-9

    def cancel(done, stage):
        if done > 0.2:
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        ms.summarize(shaken(), method, progress=cancel, **quick(method))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "best"}, "no method"),
        ({"count": 0}, "at least 1"),
        ({"start": 50, "stop": 20}, "no usable frame"),
        ({"keep": [9999]}, "cannot be kept"),
        ({"keep": [1, 2, 3], "count": 2}, "3 marks"),
        ({"dancer": "Nobody"}, "no dancer"),
        ({"method": "uniform", "alpha": 3}, "no setting alpha"),
    ],
)
def test_mistakes_get_a_plain_message(settings, words):
    with pytest.raises(ms.MocapError, match=words):
        ms.summarize(shaken(), **settings)


def test_the_error_is_a_distance_of_joints():
    take = couple(8, 30)
    keys = ms.summarize(take, "uniform")
    assert keys.indices.tolist() == list(range(15, 240, 30))
    count, error = (each[10] for each in keys.error_curve)
    joints, fewer = poses(take, ms.clean(take)).reshape(len(take), -1, 3), keys.with_count(count)
    distances = np.linalg.norm(between_keys(joints, fewer.indices, np.arange(len(take))) - joints, axis=2)
    assert error == pytest.approx(distances.mean(), rel=1e-4)
    assert fewer.error == pytest.approx((distances.mean(), distances.max()), rel=1e-4)


@pytest.mark.parametrize("method", PAPER_METHODS)
@pytest.mark.parametrize("features", ["sae", "pca", "raw"])
def test_as_published_switches_our_additions_off_and_says_so(method, features):
    ours, theirs = (
        ms.summarize(shaken(), method, features=features, as_published=flag, count=12)
        for flag in (False, True)
    )
    assert {"mend", "smooth", "balance"} <= set(ours.provenance.parameters["additions"])
    recorded = theirs.provenance.parameters
    assert recorded["additions"] == [] and not any(recorded.get(name) for name in ADDITIONS)
    assert ours.indices.tolist() != theirs.indices.tolist()


def test_as_published_leaves_swaps_in():
    take = swapped(couple(8, 30), ["Leader:HandLeft"], ["Leader:FootRight"], 100, 240)
    assert ms.summarize(take, "smrs", features="pca").run.request.cleaned.swaps
    assert not ms.summarize(take, "smrs", features="pca", as_published=True).run.request.cleaned.swaps


def test_the_tree_holds_exactly_the_key_frames_shown():
    keys = ms.summarize(shaken(), "hsmrs", count=25)
    for shown in (keys, keys.with_count(3)):
        assert sorted(key for split in shown.tree for key in split.keys) == shown.indices.tolist()


def test_a_rare_short_action_in_a_long_take_gets_a_key_frame():
    take = eighty_markers(24_000, rare_at=15_000)
    keys = ms.summarize(take, "hsmrs", features="pca", count=40)
    assert ((keys.indices > 15_000) & (keys.indices < 15_120)).any()
    assert keys.provenance.parameters["every_nth_frame"] == 3
    assert ms.summarize(take, "hsmrs", features="pca", start=301, stop=302).indices.tolist() == [301]


def test_the_command_keeps_marks_and_shares_its_encoder(cli, tmp_path):
    take = couple(8, 30)
    np.savez(path := tmp_path / "take.npz", rate=take.rate, positions=take.positions, names=take.point_names)
    (marks := tmp_path / "marks.csv").write_text("index,label\n33,Cross leg\n", encoding="utf-8")
    command = ("summarize", path, "--method", "hsmrs", "--count", 6, "--keep", marks)
    status, table, _ = cli(*command, "--save-encoder", encoder := tmp_path / "encoder.npz")
    rows = list(csv.DictReader(io.StringIO(table)))
    assert (
        status == 0
        and len(rows) == 6
        and ("33", "Cross leg") in [(row["index"], row["label"]) for row in rows]
    )
    assert cli(*command, "--encoder", encoder)[:2] == (0, table)
    for clash in (("-o", marks), ("--save-encoder", path)):
        status, _, message = cli(*command, *clash)
        assert status == 2 and "never overwritten" in message


def test_the_signature_agrees_with_the_declared_parameters():
    signature = inspect.signature(ms.summarize).parameters
    declared = {each.name: each for method in METHODS.values() for each in method.parameters}
    assert set(signature) - {"take", "method", "keep", "corrections", "progress"} == set(declared)
    for name, parameter in declared.items():
        assert signature[name].default == (parameter.default if parameter in COMMON else None)
        assert re.search(rf"^(\w+, )*{name}(, \w+)* : ", inspect.getdoc(ms.summarize), re.MULTILINE), name
        # A keyword that did not reach the method would not be checked.
        method = next(each for each in METHODS.values() if parameter in each.parameters)
        with pytest.raises(MocapError, match=f"{name} must be"):
            ms.summarize(demo(20).recording, method.name, **{name: object()})


def test_key_frames_show_themselves_in_a_line():
    keys = ms.summarize(demo(20).recording, count=12)
    assert re.fullmatch(r"<KeyFrames: 12 of the 2400 frames of '.*', by auto>", repr(keys))
