"""Arrays, pictures, several files as one take, options, layouts and `mocapsum info`."""

import json

import numpy as np
import pytest
from PIL import Image

import mocapsum_core as ms
from mocapsum_core.errors import Cancelled, MissingOption, NotOneTake
from mocapsum_core.project.settings import BodyLayout, LoadOptions
from mocapsum_core.readers.layout import forget_layout, layout_of, remember_layout
from mocapsum_core.readers.loading import looks_like_take
from mocapsum_core.recording import format_time
from support import capture_files as files
from support.capture_files import NAMES, walker


@pytest.fixture
def npz(tmp_path):
    def write(name="take.npz", rate=30, **arrays):
        np.savez_compressed(tmp_path / name, rate=rate, **arrays)
        return tmp_path / name

    return write


def test_arrays(npz):
    metres = walker(8).astype(np.float32)
    metres[2, 1] = 0
    take = ms.load(npz(positions=np.asfortranarray(metres), names=NAMES, first_frame=725, up_axis="+Y"))
    np.testing.assert_array_equal(take.positions, metres)
    assert (take.first_frame, take.up_axis, take.point_names) == (725, "+Y", tuple(NAMES))
    assert ms.load(npz(features=np.arange(12).reshape(4, 3))).features[3, 2] == 11
    assert ms.load(npz(images=np.ones((4, 6, 5), bool))).images.shape == (4, 6, 5)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"positions": np.ones((4, 3))}, r"shape \(4, 3\)"),
        ({"positions": np.array([[[{}] * 3]])}, "not plain numbers"),
        ({"positions": walker(2), "names": ["one"]}, "1 names for 18"),
        ({"positions": walker(2) * np.nan}, "No point"),
        ({"features": np.ones((2, 2)), "rate": "fast"}, "rate .* not one number"),
        ({"poses": walker(2)}, "no array called positions"),
    ],
)
def test_wrong_arrays_are_refused(npz, arrays, cause):
    with pytest.raises(ms.MocapError, match=cause):
        ms.load(npz(**arrays))


def test_a_folder_of_pictures(tmp_path):
    for number in (10, 2, 1):
        Image.new("RGB", (600, 300), (number,) * 3).save(tmp_path / f"frame{number}.png")
    assert looks_like_take(tmp_path)
    with pytest.raises(MissingOption, match="--rate"):
        ms.load(tmp_path)
    images = ms.load(tmp_path, rate=25).images
    assert (images.shape, images[:, 0, 0].tolist()) == ((3, 100, 200), [1, 2, 10])
    Image.new("L", (5, 5)).save(tmp_path / "frame11.png")
    with pytest.raises(ms.MocapError, match=r"frame11\.png is not 600 × 300"):
        ms.load(tmp_path, rate=25)


@pytest.mark.parametrize(
    ("name", "ground", "figure", "dtype"),
    [
        ("black on clear.png", (0, 0, 0, 0), (0, 0, 0, 255), np.uint8),
        ("white on clear.png", (255, 255, 255, 0), (255, 255, 255, 255), np.uint8),
        ("16-bit mask.png", 0, 1, np.uint16),
        ("probabilities.tif", 0.1, 0.9, np.float32),
    ],
)
def test_a_silhouette_stands_out_however_it_is_stored(name, ground, figure, dtype, tmp_path):
    pixels = np.full((8, 8, *np.shape(ground)), ground, dtype)
    pixels[2:6, 3:5] = figure
    for number in (1, 2):
        Image.fromarray(pixels).save(tmp_path / f"{number} {name}")
    picture = ms.load(tmp_path, rate=25).images[1]
    assert np.argwhere(picture != picture[0, 0]).tolist() == [[y, x] for y in range(2, 6) for x in (3, 4)]


def test_a_file_a_dancer_on_the_axes_of_the_first(npz, tmp_path):
    partner = walker(8, seed=1, place=(2, 0))
    (tmp_path / "b.trc").write_text(files.trc(partner[..., [0, 2, 1]] * [1, 1, -1]))
    take = ms.load(npz(positions=walker(8), names=NAMES, first_frame=1), tmp_path / "b.trc")
    assert [dancer.name for dancer in take.body.dancers] == ["A", "B"]
    assert take.point_names == tuple(f"{dancer}:{name}" for dancer in "AB" for name in NAMES)
    assert len(take.body.bones) == 2 * len(files.BONES)
    np.testing.assert_allclose(take.positions[:, take.body.dancers[1].points], partner, atol=1e-6)


@pytest.mark.parametrize("other", [{"positions": walker(9)}, {"positions": walker(8), "rate": 60}])
def test_files_that_are_not_one_take(npz, other):
    with pytest.raises(NotOneTake, match="mocapsum batch"):
        ms.load(npz(positions=walker(8)), npz("other.npz", **other))


def test_options_overrule_the_file(tmp_path):
    path = tmp_path / "take.trc"
    path.write_text(files.trc(walker(4)))
    take = ms.load(path, rate=100, units="Centimetres", up="-y")
    assert (take.rate, take.units, take.up_axis) == (100, "cm", "-Y")
    np.testing.assert_allclose(take.positions, 10 * walker(4), atol=1e-5)
    for option, value in {"rate": float("nan"), "units": "cubits", "up": "W", "skeleton": "mine"}.items():
        with pytest.raises(MissingOption, match=f"--{option}"):
            ms.load(path, **{option: value})


def test_a_unit_that_the_body_disproves_is_overruled(tmp_path):
    (tmp_path / "take.trc").write_text(files.trc(walker(4) / 1000))
    take = ms.load(tmp_path / "take.trc")
    assert take.units == "m"
    assert "says its unit is mm" in take.warnings[0]


def test_progress_rises_and_can_cancel(npz):
    path, shares = npz(positions=walker(8)), []
    ms.load(path, path, progress=lambda done, stage: shares.append(done))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.5 < shares[-1] <= 1

    def cancel(done, stage):
        raise Cancelled

    with pytest.raises(Cancelled):
        ms.load(path, progress=cancel)


def test_a_layout_overrules_and_is_kept_for_the_next_take(npz):
    first, second = (
        npz(positions=walker(8), names=NAMES),
        npz("next.npz", positions=walker(9, 1), names=NAMES),
    )
    found = ms.load(first)
    assert ms.load(first, layout=layout_of(found.body, found.point_names)).body == found.body
    layout = BodyLayout({"Anna": tuple(NAMES[1:])}, {"Belt": ("Hips",)}, (("Head", "Neck"), ("Head", "Hat")))
    own = ms.load(first, layout=layout).body
    assert (own.dancers[0].name, own.props[0].points, own.bones) == ("Anna", (0,), ((3, 2),))
    remember_layout(found.point_names, layout)
    assert ms.load(second).body == own
    assert ms.load(second).warnings == ("Left out of the analysis by the saved bones and subjects: Hips.",)
    forget_layout(found.point_names)
    assert ms.load(second).body == found.body


def test_info(npz, cli):
    metres = walker(60)
    metres[:6] = np.nan
    path = npz(positions=metres, names=NAMES, first_frame=725)
    take = ms.open_take(path)
    take.project.lanes = [
        ms.Lane(name="Mine", author="A", marks=[ms.Mark(index=3)]),
        ms.Lane(name="Theirs", author="B"),
    ]
    take.project.blind_for = "A"
    take.save()
    status, output, _ = cli("info", path, "--json")
    facts = json.loads(output)
    assert (status, facts["frames"], facts["last_frame"], facts["up_axis"]) == (0, 60, 784, "+Z")
    assert [(lane["name"], lane["count"]) for lane in facts["lanes"]] == [("Mine", 1)]
    output = cli("info", path)[1]
    assert all(text in output for text in ("60 (725 to 784)", "0:02.00", "10.00%", "Mine: 1 marks"))
    assert "Channels    2" in cli("info", npz("angles.npz", features=np.eye(2)))[1]
    assert cli("info", path.with_name("absent.c3d"))[0] == 2


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"),
    [(-0.001, 2, "0:00.00"), (-61.5, 1, "-1:01.5"), (59.999, 2, "1:00.00"), (5, 0, "0:05")],
)
def test_times_are_shown_as_minutes_and_seconds(seconds, decimals, text):
    assert format_time(seconds, decimals) == text


def test_a_marked_table_that_was_taken_for_features_still_opens(tmp_path):
    path = tmp_path / "joints.csv"
    headings = ",".join(f"{name}_{axis}" for name in NAMES for axis in "012")
    np.savetxt(path, walker(60).reshape(60, -1), "%.4f", ",", header=headings, comments="")
    with pytest.raises(ms.MissingOption, match="--columns"):
        ms.open_take(path, options=LoadOptions(rate=30))
    marked = ms.open_take(path, options=LoadOptions(rate=30, columns="named-features"))
    marked.project.lanes.append(ms.Lane(name="Marks", marks=[ms.Mark(20)]))
    marked.project.options = LoadOptions(rate=30)  # as release 0.1.0 saved it
    marked.save()
    again = ms.open_take(path)
    assert (again.recording.kind, again.project.lanes[0].marks[0].index) == ("features", 20)
    assert "plain features" in again.notices[0]
