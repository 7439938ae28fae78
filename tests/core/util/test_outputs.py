"""An output never destroys something else."""

import os
import shutil

import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.project.vocabulary import Label, write_vocabulary
from mocapsum_core.study.report import Report
from mocapsum_core.takes import open_take
from mocapsum_core.util.outputs import InTheWay, Output
from support import capture_files
from support.read_only import read_only
from support.studies import (
    add_lanes,
    make_folder,
    marks_lane,
    segments_lane,
    work_in_this_process,
    write_take,
)

PRECIOUS = b"frame,label\n10,Someone's work\n"
QUICK = ("--method", "uniform", "--count", 3)


@pytest.fixture
def take(tmp_path):
    path = write_take(tmp_path / "take.npz")
    add_lanes(path, marks_lane(10, 20, 30, author="Anna"))
    return path


@pytest.fixture
def study(tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    folder = make_folder(tmp_path / "study")
    for path in sorted(folder.iterdir()):
        add_lanes(path, marks_lane(10, 200, author="Anna"), marks_lane(11, 201, name="Ben's", author="Ben"))
    return folder


def precious(path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(PRECIOUS)
    return path


def names(folder, pattern="*"):
    return sorted(path.name for path in folder.glob(pattern))


def write_pages(output, *pages):
    paths = [output.path.with_name(name) for name in pages]
    with output.writing(paths) as scratch_for:
        for path in paths:
            scratch_for(path).write_text(f"{path.name} of {len(pages)}")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("take.marks.csv", ["summarize", *QUICK, "-o"]),
        ("other.trc", ["summarize", *QUICK, "-o"]),
        ("x.mocapsum", ["discover", "--save-model"]),
        ("found.csv", ["discover", "-o"]),
        ("found.csv", ["propagate", "--lane", "Marks", "-o"]),
        ("board.png", ["export", "-o"]),
    ],
)
def test_another_file_is_replaced_only_by_force(cli, take, name, arguments):
    target = precious(take.with_name(name))
    command, *options = arguments
    status, output, errors = cli(command, take, *options, target)
    assert (status, output, errors.count("\n"), target.read_bytes()) == (2, "", 1, PRECIOUS)
    assert name in errors
    assert "--force" in errors
    assert cli(command, take, *options, target, "--force")[0] == 0
    assert target.read_bytes() != PRECIOUS
    assert cli(command, take, *options, target)[0] == 0


@pytest.mark.parametrize(
    "options",
    [
        ["-o", "theirs.csv"],
        ["--save-encoder", "theirs.csv"],
        ["-o", "no/keys.csv"],
        ["-o", "keys.doc"],
        ["-o", "x" * 300 + ".csv"],
        ["-o", "x" * 300 + "/keys.csv"],
    ],
)
def test_a_refusal_comes_before_the_work(cli, take, monkeypatch, options):
    monkeypatch.chdir(take.parent)
    precious(take.with_name("theirs.csv"))
    monkeypatch.setattr("mocapsum_app.cli.summarize.summarize", lambda *_, **__: pytest.fail("it began"))
    assert cli("summarize", take, *options)[0] == 2


def test_a_command_runs_again_with_other_settings_until_a_person_edits_the_file(cli, take):
    target = take.with_name("keys.csv")
    target.touch()
    for count in (3, 5):
        assert cli("summarize", take, "--method", "uniform", "--count", count, "-o", target)[0] == 0
        assert len(target.read_text().splitlines()) == count + 1
    edited = target.read_text() + "99,99,1.98,Mine\n"
    target.write_text(edited)
    assert cli("summarize", take, *QUICK, "-o", target)[0] == 2
    assert target.read_text() == edited


def test_exported_marks_do_not_give_way_to_key_frames(cli, take):
    target = take.with_name("take.marks.csv")
    for _ in range(2):
        assert cli("export", take, "-o", target)[0] == 0
        assert len(target.read_text().splitlines()) == 4
    assert cli("summarize", take, *QUICK, "-o", target)[0] == 2
    recording = ms.load(take)
    with pytest.raises(InTheWay):
        ms.export(recording, ms.summarize(recording, "uniform", count=5).to_lane(), target)
    assert target.read_text().count("Anna") == 3


@pytest.mark.parametrize("correction", ["all moved", "renamed"])
def test_exported_marks_do_not_come_back_once_their_lane_is_corrected(cli, take, correction):
    target = take.with_name("take.marks.csv")
    assert cli("export", take, "--lane", "Anna", "-o", target)[0] == 0
    opened = open_take(take)
    lane = opened.project.lanes[0]
    if correction == "renamed":
        lane.name = "Steps"
    else:
        lane.marks = [structs.replace(mark, index=mark.index + 2) for mark in lane.marks]
    opened.save()
    table = cli("export", take)[1]
    assert len(table.splitlines()) == 4
    assert cli("export", take, "--lane", "Anna", "-o", target)[0] == 0
    assert target.read_text(encoding="utf-8-sig") == table


def test_exported_motion_is_safe_from_other_takes_and_once_it_has_marks(cli, take):
    other, poses = write_take(take.with_name("other.npz"), 1), take.with_name("poses.trc")
    assert cli("summarize", other, *QUICK, "-o", poses)[0] == 0
    assert cli("summarize", take, *QUICK, "-o", poses)[0] == 2
    assert cli("summarize", other, *QUICK, "-o", poses)[0] == 0
    add_lanes(poses, marks_lane(1))
    assert cli("summarize", other, *QUICK, "-o", poses)[0] == 2


def test_force_never_replaces_an_input(cli, take):
    marks = precious(take.with_name("take.marks.csv"))
    for arguments in (
        ["summarize", take, *QUICK, "-o", take],
        ["summarize", take, *QUICK, "--keep", "take.marks", "-o", marks],
        ["export", take, "-o", marks],
        ["propagate", take, "--lane", "take.marks", "-o", marks],
        ["discover", take, "--save-model", f"{take}.mocapsum"],
    ):
        status, _, errors = cli(*arguments, "--force")
        assert status == 2
        assert "never overwritten" in errors
    assert marks.read_bytes() == PRECIOUS


def test_the_second_dancers_file_is_guarded_too(cli, tmp_path):
    dancers = [tmp_path / "a.bvh", tmp_path / "b.bvh"]
    for seed, path in enumerate(dancers):
        path.write_text(capture_files.bvh(capture_files.bvh_motion(seed=seed)))
    second = precious(tmp_path / "salsa-2.bvh")
    status, _, errors = cli("export", *dancers, "--frame", 2, "-o", tmp_path / "salsa.bvh")
    assert (status, second.read_bytes(), names(tmp_path, "salsa*")) == (2, PRECIOUS, ["salsa-2.bvh"])
    assert "salsa-2.bvh" in errors


def test_clips_of_an_earlier_run_go_and_the_file_they_are_named_after_stays(take):
    recording, stem = ms.load(take), precious(take.with_name("clip.trc"))
    ms.export(recording, segments_lane((0, 9, "a"), (9, 20, "b")), stem, format="clips")
    ms.export(recording, segments_lane((0, 9, "c")), stem, format="clips")
    assert names(take.parent, "clip*") == ["clip.trc", "clip_1_c.trc"]
    assert stem.read_bytes() == PRECIOUS


def test_only_untouched_leftovers_that_are_no_inputs_go(tmp_path):
    write_pages(Output(tmp_path / "p", "pages"), "p", "p-2", "p-3", "p-4")
    precious(tmp_path / "p-3")
    precious(tmp_path / "p-5")
    write_pages(Output(tmp_path / "p", "pages", inputs=[tmp_path / "p-4"], force=True), "p")
    assert names(tmp_path) == ["p", "p-3", "p-4", "p-5"]


def test_a_failed_run_keeps_the_earlier_pages(tmp_path):
    output = Output(tmp_path / "p", "pages")
    write_pages(output, "p", "p-2")
    with pytest.raises(ZeroDivisionError):
        output.write_with(lambda scratch: 1 / 0)
    assert names(tmp_path) == ["p", "p-2"]


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    def write(scratch):
        scratch.write_text("result")
        precious(tmp_path / "p")

    with pytest.raises(InTheWay):
        Output(tmp_path / "p", "pages").write_with(write)
    assert (names(tmp_path), (tmp_path / "p").read_bytes()) == (["p"], PRECIOUS)


def test_an_output_is_written_where_no_record_can_be_kept(tmp_path, home):
    with read_only(home):
        Output(tmp_path / "p", "pages").write(b"result")
    assert (tmp_path / "p").read_bytes() == b"result"


@pytest.mark.parametrize("kind", ["model", "report", "vocabulary"])
def test_saving_from_python(take, kind):
    def save(path, **options):
        if kind == "model":
            ms.discover(ms.load(take)).model.save(path, **options)
        elif kind == "report":
            Report("Title", [], "Method", [], {}, ()).save(path, **options)
        else:
            write_vocabulary(path, [Label("A")], **options)

    target = precious(take.with_name("theirs.csv"))
    with pytest.raises(InTheWay):
        save(target)
    save(target, force=True)
    save(target)
    assert target.read_bytes() != PRECIOUS


@pytest.mark.parametrize(
    ("name", "arguments", "refused"),
    [
        ("out.csv", "study agreement study -o out.csv", 2),
        ("out.csv", "study table study --method uniform -o out.csv", 2),
        ("model.npz", "study fit study --no-encoder -o model.npz", 2),
        ("out/one.npz.csv", "study export study --out-dir out", 1),
        ("out/index.html", "batch study --method uniform --count 3 --out-dir out", 2),
        ("out/one.npz.patterns.csv", "batch study --method uniform --count 3 --out-dir out", 1),
    ],
)
def test_the_files_of_a_study(cli, study, monkeypatch, name, arguments, refused):
    monkeypatch.chdir(study.parent)
    target = precious(study.parent / name)
    status, _, errors = cli(*arguments.split())
    assert (status, target.read_bytes()) == (refused, PRECIOUS)
    assert "--force" in errors
    assert cli(*arguments.split(), "--force")[0] == 0
    assert target.read_bytes() != PRECIOUS
    assert cli(*arguments.split())[0] == 0


def test_a_fit_without_an_encoder_does_not_remove_someone_elses(study):
    encoder = precious(study.parent / "model.encoder.npz")
    with pytest.raises(InTheWay):
        ms.fit_model(ms.Study(study), study.parent / "model.npz", encoder=False)
    assert encoder.read_bytes() == PRECIOUS


@pytest.mark.parametrize("has_digests", [True, False])
def test_a_moved_batch_replaces_all_but_an_edited_table(study, has_digests):
    def batch(folder, count):
        return ms.run_batch(ms.Study(study), folder, method="uniform", count=count)

    batch(study.parent / "first", 3)
    out = (study.parent / "first").rename(study.parent / "moved")
    if not has_digests:
        shutil.rmtree(out / ".mocapsum-output" / "outputs")
        for table in out.glob("index*.csv"):
            table.unlink()  # the release without digests wrote none
    edited = precious(out / "two.npz.keyframes.csv")
    later = edited.stat().st_mtime + 60
    os.utime(edited, (later, later))
    outcome = batch(out, 4)
    assert outcome.results["one.npz"].startswith("4 key frames")
    assert (list(outcome.problems), outcome.in_the_way) == (["two.npz"], [edited])
    assert edited.read_bytes() == PRECIOUS
