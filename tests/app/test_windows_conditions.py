"""The command line under the conditions of Windows, recreated here."""

import json
import os
import subprocess
import sys

import pytest

from support.studies import add_lanes, make_folder, marks_lane, write_take

GREEK = "Συρτός"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["info", f"{GREEK}.npz"], 0),
        (["export", f"{GREEK}.npz"], 0),
        (["demo", "--write", GREEK], 0),
        (["info", f"{GREEK}.c3d"], 2),
    ],
)
def test_greek_passes_through_a_western_pipe(tmp_path, arguments, status):
    add_lanes(write_take(tmp_path / f"{GREEK}.npz"), marks_lane((5, GREEK)))
    done = subprocess.run(
        [sys.executable, "-m", "mocapsum_app.cli", *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=False,
    )
    assert done.returncode == status
    assert GREEK in (done.stderr if status else done.stdout).decode()


def test_workers_and_the_reading_child_run_without_standard_streams(tmp_path):
    folder = make_folder(tmp_path / "study", ["one"])
    add_lanes(folder / "one.npz", marks_lane(5))
    # Every Python process that starts with this folder on its path loses its streams.
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.stdin = sys.stdout = sys.stderr = None\n")
    script = (
        "import pathlib, sys\n"
        "assert sys.stderr is None\n"
        "from mocapsum_core.readers import isolated\n"
        "isolated.SMALL_BYTES = 0\n"
        "assert len(isolated.read_take_isolated([pathlib.Path('study/one.npz')])) == 500\n"
        "from mocapsum_app.cli.main import run\n"
        "sys.exit(run(['study', 'export', 'study', '--out-dir', 'out']))\n"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *filter(None, sys.path)])}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "out" / "one.npz.csv").exists()


def test_wildcards_name_files_and_leave_other_patterns_alone(cli, tmp_path, monkeypatch):
    folder = make_folder(tmp_path / "[2024]", ["salsa_a", "salsa_b"])
    status, output, _ = cli("info", folder / "salsa_?.npz", "--json")
    assert (status, json.loads(output)["files"]) == (0, [str(folder / f"salsa_{each}.npz") for each in "ab"])
    assert "tango*" in cli("info", folder / "tango*")[2]
    monkeypatch.chdir(folder)
    assert cli("study", "tag", ".", "dance=Salsa", "--take", "salsa*")[1].count("Salsa") == 2
