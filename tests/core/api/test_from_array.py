import numpy as np
import pandas as pd
import pytest

import mocapsum_core as ms
from support.studies import RATE, dance

POSITIONS, NAMES = dance().recording.positions, dance().recording.point_names
NOISE = np.random.default_rng(0).random((60, 8, 6))


@pytest.mark.parametrize(
    ("key", "values", "names"),
    [
        ("positions", POSITIONS, NAMES),
        ("positions", 1000 * POSITIONS.astype(float), None),
        ("positions", POSITIONS[:40].tolist(), NAMES),
        ("positions", (300 * POSITIONS[..., ::2]).astype(int), NAMES),
        ("features", NOISE[:, 0], list("abcdef")),
        ("images", NOISE > 0.5, None),
    ],
    ids=["float32", "millimetres", "lists", "pixels", "features", "images"],
)
def test_it_is_the_take_of_an_npz(key, values, names, tmp_path):
    np.savez(tmp_path / "a.npz", **{key: values}, rate=RATE, **({"names": names} if names else {}))
    read = ms.load(tmp_path / "a.npz")
    made = ms.from_array(values, RATE, names, kind=read.kind)
    for name in ("content_hash", "body", "up_axis", "units", "point_names", "feature_names", "clock"):
        assert getattr(made, name) == getattr(read, name)
    assert made.warnings == tuple(each.replace("a.npz", "<array>") for each in read.warnings)


def test_a_takes_dataframe_gives_the_take_again():
    take = ms.from_array(POSITIONS, RATE, NAMES)
    table = take.to_dataframe()
    assert ms.from_array(table, RATE).content_hash == take.content_hash
    capitals = table.rename(columns=lambda name: name.replace("_x", "_X"))
    assert ms.from_array(capitals, RATE).content_hash == take.content_hash
    part = ms.from_array(table[100:].drop(index=110), RATE)
    assert (part.first_frame, len(part)) == (100, len(take) - 100)
    assert np.isnan(part.positions[10]).all()


def test_flat_rows_need_names_and_features_keep_their_columns():
    rows = POSITIONS.reshape(len(POSITIONS), -1)
    assert np.array_equal(ms.from_array(pd.DataFrame(rows), RATE, NAMES).positions, POSITIONS)
    table = pd.DataFrame(NOISE[:, 0, :2], columns=["knee", "hip"])
    take = ms.from_array(table, RATE, kind="features")
    assert list(take.to_dataframe().columns) == ["frame", "index", "time_s", "knee", "hip"]


def test_masked_values_are_missing_and_the_array_is_copied():
    values = POSITIONS.copy()
    take = ms.from_array(values, RATE, NAMES)
    masked = np.ma.array(values)
    masked[7, 3] = np.ma.masked
    assert np.isnan(ms.from_array(masked, RATE, NAMES).positions[7, 3]).all()
    values[:] = 0
    assert np.array_equal(take.positions, POSITIONS)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((NOISE[:, 0], RATE), 'kind="features"'),
        ((POSITIONS.transpose(1, 2, 0), RATE), r"shape \(42, 3, 500\)"),
        (([[[1, 2, 3]], [[1, 2]]], RATE), "equal length"),
        ((pd.DataFrame({"a_x": [1.0]}), RATE), "no column a_y"),
        ((POSITIONS, RATE, NAMES[:3]), "3 names for 42"),
        ((POSITIONS, 0), "frame rate"),
    ],
)
def test_what_is_no_take_is_refused(arguments, words):
    with pytest.raises(ms.MocapError, match=words):
        ms.from_array(*arguments)


@pytest.mark.parametrize("suffix", [".csv", ".eaf", ".c3d", ".png", ".html"])
def test_a_take_without_a_file_is_exported(suffix, tmp_path):
    take = ms.from_array(POSITIONS, RATE, NAMES)
    (written,) = ms.export(take, ms.summarize(take, count=3), tmp_path / f"keys{suffix}")
    assert written.stat().st_size
