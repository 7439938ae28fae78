"""Whatever a file holds, the result is a recording or a `MocapError`, in little memory."""

import io
import re
import tracemalloc
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mocapsum_core as ms
from mocapsum_core.readers.loading import looks_like_take, preview
from support import capture_files as files
from support.capture_files import NAMES, walker

pytestmark = pytest.mark.filterwarnings("error")

BVH = files.bvh(files.bvh_motion(3))
AMC = files.amc(files.bvh_motion(3)[:, :10])
TEXTS = {name: write(walker(3)) for name, write in files.POINT_FORMATS.items()} | {
    "take.bvh": BVH,
    "take.amc": AMC,
    "take.asf": files.ASF,
    "angles.csv": "time,knee,hip\n0,1,2\n0.1,3,4\n0.2,5,6\n",
    "kinect.csv": "".join(f"{33 * row}" + ",0.5,1.5,2.5,2" * 25 + "\n" for row in range(4)),
}
WORDS = st.sampled_from(
    [
        "",
        "0",
        "-1",
        "1e308",
        "1e-308",
        "nan",
        "inf",
        "9" * 30,
        "\n",
        "\t",
        ",",
        ";",
        '"',
        "}",
        "{",
        "é",
        ":",
        "[",
        "²",
    ]
)
PLACES = st.floats(0, 1, exclude_max=True)


def opens_or_is_refused(path):
    assert looks_like_take(path) in (True, False)
    assert isinstance(preview(path), str)
    try:
        take = ms.load(path)
    except ms.MocapError as error:
        assert str(error).endswith(".")
        return
    points = take.positions.shape[1]
    assert len(take) > 0 and take.rate > 0 and len(take.content_hash) == 32
    assert len(set(take.point_names)) == len(take.body.sides) == len(take.body.parts) == points
    assert take.positions.dtype == np.float32 and not np.isinf(take.positions).any()
    assert take.kind != "points" or (take.body.dancers and all(each.points for each in take.body.dancers))
    assert all(0 <= point < points for bone in take.body.bones for point in bone)


@pytest.mark.parametrize("name", TEXTS)
@given(changes=st.lists(st.tuples(PLACES, WORDS), max_size=4), kept=st.just(1) | PLACES)
def test_mutated_text(tmp_path, name, changes, kept):
    tokens = re.findall(r"[\w.+-]+|\W", TEXTS[name])
    for place, word in changes:
        tokens[int(place**2 * len(tokens))] = word
    text = "".join(tokens)
    (tmp_path / "take.asf").write_text(files.ASF)
    (tmp_path / "take.amc").write_text(AMC)
    (tmp_path / name).write_bytes(text[: int(kept * len(text))].encode())
    opens_or_is_refused(tmp_path / name.replace(".asf", ".amc"))


@pytest.fixture(scope="module")
def binaries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binaries")
    np.savez(folder / "plain.npz", rate=30, positions=walker(2), names=NAMES, frames=[4, 5])
    np.savez_compressed(folder / "packed.npz", rate=30, features=np.eye(9))
    files.write_c3d(folder / "take.c3d", walker(4), events=[(0, 0.1, "Left", "Step")])
    return folder


def mutated(source, folder, changes, kept):
    content = bytearray(source.read_bytes())
    for place, byte in changes:
        content[int(place**3 * len(content))] = byte
    (folder / source.name).write_bytes(content[: int(kept * len(content))])
    return folder / source.name


BYTES = {"changes": st.lists(st.tuples(PLACES, st.integers(0, 255)), max_size=6), "kept": st.just(1) | PLACES}


@pytest.mark.parametrize("name", ["plain.npz", "packed.npz", "take.c3d"])
@given(**BYTES)
def test_mutated_binaries(binaries, tmp_path, name, changes, kept):
    opens_or_is_refused(mutated(binaries / name, tmp_path, changes, kept))


def archive(shape, zeros=0):
    header, content = io.BytesIO(), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("positions.npy", header.getvalue() + bytes(zeros))
    return content.getvalue()


MANY = [f"M{number}" for number in range(1001)]
END_SITES = "ROOT a\n{\nCHANNELS 1 Xposition\n" + "End Site\n{\n}\n" * 900 + "}\nMOTION\nFrame Time: 0.001\n"
HOSTILE = {
    "frames.bvh": lambda: BVH.replace("Frames: 3", "Frames: 4000000000"),
    "deep.bvh": lambda: "HIERARCHY\nROOT a\n{\n" + "JOINT a\n{\n" * 100_000,
    "swelling.bvh": lambda: END_SITES + "1\n" * 100_000,
    "frames.trc": lambda: files.trc(walker(3)).replace("30\t30\t3\t", "30\t30\t4000000000\t"),
    "swelling.trc": lambda: files.trc(np.ones((1, 1000, 3)), MANY[:-1]) + "1\n" * 400_000,
    "frames.tsv": lambda: files.qualisys(walker(3)).replace("FRAMES\t3", "FRAMES\t4000000000"),
    "points.csv": lambda: files.table(np.ones((2, 1001, 3)), MANY),
    "line.csv": lambda: "1," * 3_000_000,
    "hours.csv": lambda: "time,a\n" + "".join(f"{50 * row},1\n" for row in range(800)),
    "frames.npz": lambda: archive((4_000_000_000, 80, 3)),
    "bomb.npz": lambda: archive((120_000, 80, 3), zeros=120_000 * 960),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_what_is_past_a_limit_is_refused_in_little_memory(tmp_path, name):
    content = HOSTILE[name]()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    tracemalloc.start()
    try:
        with pytest.raises(ms.MocapError, match="limit"):
            ms.load(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_a_c3d_that_claims_billions_of_frames(tmp_path):
    path = files.write_c3d(tmp_path / "take.c3d", walker(3), parameters={"POINT:LONG_FRAMES": [4e9]})
    with pytest.raises(ms.MocapError, match="4,000,000,000 frames"):
        ms.load(path)
