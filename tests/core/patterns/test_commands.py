"""`mocapsum discover` and `classify`."""

import csv
import io

import numpy as np
import pytest

from support.patterns import angle_take


def write_take(folder, name, programme, seed=0):
    take, truth = angle_take(programme, seconds=6, seed=seed)
    np.savez(folder / f"{name}.npz", rate=take.rate, features=take.features)
    lines = [f"{each.start},{each.stop},figure {each.label}\n" for each in truth]
    (folder / f"{name}.csv").write_text("start_index,stop_index,label\n" + "".join(lines), encoding="utf-8")


def labels_in(text):
    return [row["label"] for row in csv.DictReader(io.StringIO(text))]


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_take(tmp_path, "one", "ABA")
    write_take(tmp_path, "two", "CBA", seed=1)


def test_discover_prints_the_actions(cli):
    status, out, _ = cli("discover", "one.npz")
    assert (status, labels_in(out)) == (0, ["A", "B", "A"])


def test_a_model_of_two_labelled_takes_classifies_in_the_users_words(cli, tmp_path):
    write_take(tmp_path, "new", "BCA", seed=2)
    learning = "discover one.npz --labels one.csv --also two.npz --labels two.csv --save-model model.npz"
    assert cli(*learning.split())[0] == 0
    assert cli("classify", "new.npz", "--model", "model.npz", "-o", "found.csv")[0] == 0
    assert labels_in((tmp_path / "found.csv").read_text("utf-8-sig")) == ["figure B", "figure C", "figure A"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("discover one.npz --save-model one.npz", "never overwritten"),
        ("discover one.npz --also two.npz --save-model two.npz", "never overwritten"),
        ("discover one.npz --labels one.csv -o one.csv", "never overwritten"),
        ("discover one.npz --save-model both.csv -o both.csv", "same file"),
        ("discover one.npz --labels one.csv --labels two.csv", "once a take"),
        ("discover one.npz --patterns 0", "at least 1"),
        ("classify one.npz --model two.npz", "not a model"),
    ],
)
def test_a_mistake_is_one_sentence_and_changes_no_file(cli, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, error = cli(*line.split())
    assert (status, out) == (2, "")
    assert message in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_take_of_unseen_actions_gives_an_empty_table_and_a_warning(cli, tmp_path):
    write_take(tmp_path, "new", "XY")
    assert cli("discover", "one.npz", "--labels", "one.csv", "--save-model", "model.npz")[0] == 0
    status, out, err = cli("classify", "new.npz", "--model", "model.npz")
    assert (status, labels_in(out)) == (0, [])
    assert "start_index" in out
    assert "Nothing in new.npz was recognised" in err
