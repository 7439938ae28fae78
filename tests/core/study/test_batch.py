import re
import shutil
import socket
import sys
from urllib.parse import unquote

import pandas as pd
import psutil
import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.features.autoencoder import load_encoder
from mocapsum_core.study import batch_take, workers
from mocapsum_core.study.workers import DIED, Workers
from mocapsum_core.util.progress import silent
from support import faults
from support.studies import (
    add_lanes,
    dance,
    make_folder,
    marks_by,
    marks_lane,
    saved_project,
    work_in_this_process,
)


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "takes", ["one", "Σάββατο/two #2"])


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.npz*")}


def test_a_batch_carries_on_past_a_bad_file_and_resumes(folder, tmp_path, cli):
    (folder / "bad.trc").write_text("PathFileType\tnonsense")
    (folder / "one.marks.csv").write_text("index\n5\n")
    (folder / "one.mp4").write_text("")
    inputs, out = set(folder.rglob("*")), tmp_path / "out"
    status, _, err = cli("batch", folder, "--out-dir", out, "--count", 7)
    assert status == 1 and [line.split(": ")[1] for line in err.splitlines()] == ["bad.trc"]
    assert set(folder.rglob("*")) == inputs and not ms.open_take(folder / "one.npz").project.lanes
    page = (out / "index.html").read_text(encoding="utf-8")
    links = [out / unquote(link) for link in re.findall(r'href="(\./[^"]+)"', page)]
    assert "bad.trc" in page and len(links) == 8 and all(link.exists() for link in links)
    keys, patterns = ms.open_take(out / "one.npz.mocapsum").project.lanes
    assert [mark.index for mark in keys.marks] == ms.summarize(dance().recording, count=7).indices.tolist()
    assert patterns.segments[-1].stop == 500
    index = pd.read_csv(out / "index.csv", index_col="take")
    assert index.key_frames["one.npz"] == 7 and index.problem.dropna().index.tolist() == ["bad.trc"]
    assert len(pd.read_csv(out / "index-patterns.csv")) == index.patterns.sum()
    assert [entry.state.analysed for entry in ms.Study(out).entries] == [True, True]

    (folder / "bad.trc").unlink()
    before = contents(out)
    status, said, _ = cli("batch", folder, "--out-dir", out, "--count", 7)
    assert (status, said.count("Up to date"), contents(out)) == (0, 2, before)


@pytest.mark.parametrize(("features", "redone"), [("sae", True), ("pca", False)])
def test_a_new_training_method_outdates_only_what_it_would_change(tmp_path, monkeypatch, features, redone):
    work_in_this_process(monkeypatch)
    study = ms.Study(make_folder(tmp_path / "takes", ["one"]))

    def up_to_date():
        outcome = ms.run_batch(study, tmp_path / "out", method="smrs", features=features)
        return outcome.results["one.npz"] == "Up to date."

    assert not up_to_date() and up_to_date()
    monkeypatch.setattr(batch_take, "TRAINING_VERSION", batch_take.TRAINING_VERSION + 1)
    assert up_to_date() != redone


def test_an_interrupted_batch_finishes_what_was_left(folder, monkeypatch):
    work_in_this_process(monkeypatch)

    def interrupt(done, stage):
        raise ms.Cancelled

    out = folder / "results"
    with pytest.raises(ms.Cancelled):
        ms.run_batch(ms.Study(folder), out, progress=interrupt)
    results = ms.run_batch(ms.Study(folder), out).results
    assert len(results) == 2 and list(results.values()).count("Up to date.") == 1
    # Killed between a project and its receipt, it still knows that project as its own.
    shutil.rmtree(out / batch_take.OUTPUT_MARK)
    assert ms.run_batch(ms.Study(folder), out, count=3).results["one.npz"].startswith("3 key frames")


def test_a_project_that_a_person_edited_is_never_replaced(folder, tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    out = tmp_path / "out"
    ms.run_batch(ms.Study(folder), out, count=5)
    project = out / "one.npz.mocapsum"
    take = ms.open_take(project)
    del take.project.lanes[0].marks[0]
    take.save()
    edited = project.read_bytes()
    results = ms.run_batch(ms.Study(folder), out, count=9).results
    assert project.read_bytes() == edited and "A person has edited" in results["one.npz"]
    assert len((out / "one.npz.keyframes.csv").read_text().splitlines()) == 1 + 4
    assert results["Σάββατο/two #2.npz"].startswith("9 key frames")
    project.write_text("{")
    assert "damaged" in ms.run_batch(ms.Study(folder), out).problems["one.npz"]
    assert project.read_text() == "{"


def test_in_place_only_its_own_untouched_lanes_are_replaced(folder, monkeypatch):
    work_in_this_process(monkeypatch)
    path = folder / "one.npz"
    add_lanes(path, marks_lane(3, author="Owner"), ms.summarize(dance().recording, count=2).to_lane("Tuned"))

    def run(count):
        ms.run_batch(ms.Study(folder), folder, ["one.npz"], count=count)
        return [len(lane.marks) for lane in saved_project(path).lanes if lane.kind == "marks"]

    assert (run(5), run(6)) == ([1, 2, 5], [1, 2, 6])
    take = ms.open_take(path)
    lane = take.project.lane_named("Key frames")
    lane.marks[0] = structs.replace(lane.marks[0], label="IP")
    take.save()
    assert run(7) == [1, 2, 6, 7]
    assert len(ms.Study(folder).entries) == 2


def test_one_model_and_one_encoder_are_applied_to_every_take(folder, tmp_path, cli, monkeypatch):
    work_in_this_process(monkeypatch)
    model, out = folder / "model.npz", tmp_path / "out"
    assert cli("study", "fit", folder, "-o", model, "--patterns", 2)[0] == 0
    assert cli("batch", folder, "--out-dir", out, "--model", model, "--count", 5)[0] == 0
    encoder = model.with_name("model.encoder.npz")
    assert load_encoder(encoder).joints
    for entry in ms.Study(out).entries:
        take = entry.open()
        _, paper, patterns = (lane for lane in take.project.lanes if lane.role == "computed")
        assert {segment.label for segment in patterns.segments} <= {"A", "B"}
        alone = ms.summarize(take.recording, "hsmrs", count=5, encoder=encoder)
        assert [mark.index for mark in paper.marks] == alone.indices.tolist()
    assert cli("study", "fit", folder, "-o", folder / "one.npz")[0] == 2


def test_marks_are_proposed_across_the_folder(tmp_path, cli):
    folder = make_folder(tmp_path)
    add_lanes(
        folder / "one.npz", marks_lane(*[(mark.index, mark.label) for mark in dance().key_poses.marks[1:7]])
    )
    for _ in range(2):
        assert cli("study", "propose", folder, "--from", "one.npz")[0] == 0
    (proposed,) = saved_project(folder / "two.npz").lanes
    result = ms.compare(dance(1).recording, dance(1).key_poses, proposed, 0.15)
    assert result["f1"].value > 0.7 and result["same_label"].value > 0.8
    assert ms.Study(folder).entries[1].state.to_review == len(proposed.standing())


def test_all_takes_are_exported_but_nothing_that_blind_mode_hides(folder, cli, monkeypatch):
    work_in_this_process(monkeypatch)
    add_lanes(folder / "one.npz", marks_lane(3, author="Annotator A"), marks_lane(44, author="Annotator B"))
    take = ms.open_take(folder / "one.npz")
    take.project.blind_for = "Annotator A"
    take.save()
    for suffix in ("csv", "npz"):
        status, said, _ = cli("study", "export", folder, "--out-dir", folder / "exports", "--format", suffix)
        assert status == 0 and "Nothing to export" in said
    text = (folder / "exports/one.npz.csv").read_text(encoding="utf-8")
    assert "Annotator A" in text and "Annotator B" not in text
    assert len(ms.Study(folder).entries) == 2
    assert "blind" in ms.run_batch(ms.Study(folder), folder / "results", ["one.npz"]).problems["one.npz"]
    assert marks_by(folder / "one.npz", "Annotator B") == [(44, "")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--jobs", 0], "at least one job"),
        (["--count", 0], "at least 1"),
        (["--count", 5, "--within", 0.03], "leave out count"),
        (["--model", "missing.npz"], "missing.npz"),
        (["--take", "three*"], "matches"),
    ],
)
def test_a_mistake_is_refused_before_any_work(folder, tmp_path, cli, arguments, cause):
    status, _, err = cli("batch", folder, "--out-dir", tmp_path / "out", *arguments)
    assert status == 2 and cause in err and not (tmp_path / "out").exists()


def test_a_dead_worker_costs_only_its_own_take(tmp_path):
    entries = ms.Study(make_folder(tmp_path, ["one", "two", "three", "z"])).entries
    results, problems = Workers(2).run(faults.die_on_two, entries, silent)
    assert list(results) == ["one.npz", "z.npz"]
    assert str(problems["two.npz"]) == DIED and "a bug" in str(problems["three.npz"])


@pytest.mark.parametrize("frozen", [False, True])
def test_each_worker_uses_one_thread(tmp_path, monkeypatch, frozen):
    for name in workers.ONE_THREAD:
        monkeypatch.setenv(name, "2")
    if frozen:
        # A bundle's workers are started as these are, but here through Python's own command line.
        monkeypatch.setattr(workers, "sys", type(sys)("bundle"))
        workers.sys.frozen = True
    entries = ms.Study(make_folder(tmp_path, ["one"])).entries
    assert Workers().run(faults.thread_counts, entries, silent) == ({"one.npz": {1}}, {})


def test_cancelling_ends_the_workers(tmp_path):
    started = tmp_path / "one.pid"

    def cancel(done, stage):
        if started.exists() and started.read_text():
            raise ms.Cancelled

    with pytest.raises(ms.Cancelled):
        Workers().run(faults.hang, ms.Study(make_folder(tmp_path, ["one"])).entries, cancel)
    assert not psutil.pid_exists(int(started.read_text()))


def test_a_dask_cluster_gives_the_same_results(folder, tmp_path, cli, monkeypatch):
    distributed = pytest.importorskip("distributed")
    import dask

    (folder / "bad.trc").write_text("PathFileType\tnonsense")
    settings = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "silence_logs": 100}
    settings["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster,
    ):
        address = cluster.scheduler_address
        status, _, err = cli("batch", folder, "--out-dir", tmp_path / "out", "--scheduler", address)
        entries = ms.Study(make_folder(tmp_path / "deadly", ["one", "two"])).entries
        results, problems = Workers(scheduler=address).run(faults.die_on_two, entries, silent)
    assert status == 1 and "bad.trc" in err
    keys = ms.open_take(tmp_path / "out/one.npz.mocapsum").project.lanes[0]
    assert [mark.index for mark in keys.marks] == ms.summarize(dance().recording).indices.tolist()
    assert (list(results), list(problems), str(problems["two.npz"])) == (["one.npz"], ["two.npz"], DIED)

    monkeypatch.setattr(workers, "CONNECT_S", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = cli("batch", folder, "--out-dir", tmp_path / "out", "--scheduler", address)
    assert status == 2 and "no Dask scheduler" in err
