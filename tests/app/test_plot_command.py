import os
import subprocess
import sys
from pathlib import Path

import pytest

import mocapsum_core as ms
from mocapsum_app.cli.plot import command
from mocapsum_core.figures.plots.views import VIEWS
from support.pdfs import pdf_text
from support.studies import add_lanes, make_folder, marks_lane, segments_lane


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(make_folder(tmp_path / "takes"))
    add_lanes(
        "one.npz",
        marks_lane(*range(40, 460, 30), name="Anna"),
        segments_lane((20, 200, "Συρτός"), (200, 380, "Συρτός"), name="Figures"),
    )


def test_every_view_is_a_subcommand():
    assert set(command.commands) == set(VIEWS)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("model --labels Figures", "Συρτός"),
        ("dendrogram --patterns 2", "Cut into 2 patterns"),
        ("hierarchy --features pca --count 9 --frames 50 300", "Layer"),
        ("correlation --lane Anna", "Anna, n = 14"),
        ("correlation --method uniform --count 7", "Evenly spaced, n = 7"),
        ("reconstruction --at 100", "2.00 s"),
        ("measures --lane Anna -m left_knee_angle", "left knee"),
        ("repetitions --lane Figures --figure Συρτός -m left_knee_angle", "Συρτός, n = 2"),
        ("alignment --to two.npz --pin 100 100", "Pin"),
    ],
)
def test_each_view_follows_its_options(cli, arguments, words):
    status, _, errors = cli("plot", *arguments.split(), "one.npz", "-o", "view.pdf")
    assert status == 0, errors
    assert words in pdf_text("view.pdf")


def test_saved_models_are_drawn_on_another_take(cli):
    ms.discover("one.npz", labels="Figures").model.save("model.npz")
    assert cli("plot", "trajectory", "two.npz", "--model", "model.npz", "-o", "path.pdf")[0] == 0
    assert "Συρτός" in pdf_text("path.pdf")
    ms.fit_encoder("one.npz", seed=5).save("encoder.npz")
    for name, options in (("own.pdf", ()), ("saved.pdf", ("--encoder", "encoder.npz"))):
        assert cli("plot", "reconstruction", "two.npz", *options, "-o", name)[0] == 0
    assert pdf_text("own.pdf") != pdf_text("saved.pdf")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("model -o view.docx", "ends in .pdf, .svg or .png"),
        ("model -o nowhere/view.pdf", "no folder"),
        ("model --model m.npz --patterns 3 -o view.pdf", "--patterns is for finding patterns"),
        ("correlation --lane Anna --count 3 -o view.pdf", "--count is for picking key frames"),
        ("correlation --lane Figures -o view.pdf", "has no marks"),
        ("reconstruction --at 9999 -o view.pdf", "no frame 9999"),
        ("measures --frames 9 2 -o view.pdf", "not a range"),
    ],
)
def test_a_mistake_gives_one_sentence_and_no_file(cli, arguments, words):
    status, _, errors = cli("plot", *arguments.split(), "one.npz")
    assert status == 2 and words in errors and errors.count("\n") == 1
    assert not Path("view.pdf").exists()


def test_it_replaces_its_own_view_but_not_another(cli):
    assert cli("plot", "measures", "one.npz", "-m", "turn", "-o", "view.svg")[0] == 0
    assert cli("plot", "measures", "one.npz", "-m", "pelvis_height", "-o", "view.svg")[0] == 0
    assert "already exists" in cli("plot", "correlation", "one.npz", "-o", "view.svg")[2]


def test_it_needs_no_display_and_loads_no_qt_or_pyplot():
    script = (
        "import sys; from mocapsum_app.cli.main import run\n"
        "assert run('plot measures one.npz -m turn -o view.pdf'.split()) == 0\n"
        "assert not {'PySide6', 'matplotlib.pyplot', 'torch'} & set(sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
    assert "turn" in pdf_text("view.pdf")
