"""Scores for each take, paired tests, bias, the timing kappa and their files, on synthetic marks."""

import io
import threading
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import cohen_kappa_score

import mocapsum_core as ms
from mocapsum_app.cli.main import run
from support.studies import (
    RATE,
    add_lanes,
    make_folder,
    marks_lane,
    row_of,
    saved_project,
    work_in_this_process,
    write_take,
)

BEATS = np.arange(50, 451, 50)


@pytest.fixture
def folder(tmp_path):
    """Bo is 3 frames after Ann in one take and 4 in the other, and Cy agrees with Ann."""
    folder = make_folder(tmp_path / "study")
    for name, late in (("one", 3), ("two", 4)):
        rows = {"Ann": BEATS, "Bo": BEATS + late, "$C_y$ <b>": BEATS[:-1]}
        add_lanes(folder / f"{name}.npz", *(marks_lane(*rows[who], name=who, author=who) for who in rows))
    return folder


def test_without_a_tolerance_the_timing_kappa_is_cohens_and_congers(tmp_path):
    path = write_take(tmp_path / "study" / "short.npz", rows=slice(0, 150))
    random = np.random.default_rng(0)
    marked = (random.random(150) < 0.2) ^ (random.random((3, 150)) < [[0.02], [0.1], [0.2]])
    for name, flags in zip("ABC", marked, strict=True):
        add_lanes(path, marks_lane(*np.flatnonzero(flags), name=name, author=name, done=True))
    kappas = ms.agreement(ms.Study(path.parent), tolerance=0).tables[2]
    cohens = [cohen_kappa_score(*pair) for pair in combinations(marked, 2)]
    assert kappas.to_dataframe().timing_kappa.tolist() == approx(cohens)
    # Conger's kappa: the mean agreement of all pairs, against that expected from each one's own rate.
    observed = np.mean([np.mean(one == other) for one, other in combinations(marked, 2)])
    expected = np.mean([p * q + (1 - p) * (1 - q) for p, q in combinations(marked.mean(1), 2)])
    assert row_of(kappas, "Overall")["Timing kappa"] == approx((observed - expected) / (1 - expected))
    assert "The timing kappa of the 3 annotators is" in kappas.note


def test_where_chance_matches_everything_there_is_no_kappa(tmp_path):
    path = write_take(tmp_path / "study" / "one.npz")
    add_lanes(path, marks_lane(100, author="Ann"), marks_lane(300, author="Bo"))
    report = ms.agreement(ms.Study(path.parent), tolerance=60)
    assert "There is no timing kappa" in report.tables[2].note and report.chart.png


def test_bias_has_a_sign_and_a_tendency_only_where_the_takes_show_one(folder):
    study = ms.Study(folder)
    late = row_of(ms.agreement(study).tables[3], "Bo")
    assert (late["Bias (s)"], late["Tendency"]) == (approx(3.5 / RATE), "unclear")
    for name in ("three", "four"):
        add_lanes(
            write_take(folder / f"{name}.npz", len(name)),
            marks_lane(*BEATS, name="ann", author="ann"),
            marks_lane(*BEATS + 3, name="Bo", author="Bo"),
        )
    biases = ms.agreement(ms.Study(folder)).tables[3]
    assert [row[-1] for row in biases.rows[1:]] == ["early", "late"]
    assert "Tendency" not in ms.agreement(study, ["one.npz"]).tables[3].columns


def test_agreement_is_saved_as_tidy_files_a_page_and_a_figure(folder):
    outputs = [word for suffix in ("csv", "html", "svg") for word in ("-o", str(folder / f"a.{suffix}"))]
    assert run(["study", "agreement", str(folder), *outputs]) == 0
    tables = {path.stem: pd.read_csv(path) for path in folder.glob("a*.csv")}
    names = ("by-pair-overall", "by-take", "timing-kappa", "timing-kappa-overall", "bias", "notes")
    assert set(tables) == {"a", *(f"a-{name}" for name in names)}
    assert len(tables["a"]) == 3 and tables["a"].marks.sum() == tables["a-by-pair-overall"].marks[0]
    for suffix in ("html", "svg"):
        text = (folder / f"a.{suffix}").read_text(encoding="utf-8")
        assert "$C_y$ &lt;b&gt;</text>" in text and "<b>" not in text
    assert len(ms.Study(folder).entries) == 2


def test_agreement_prints_nothing_but_csv_for_a_pipe(folder, cli):
    status, printed, _ = cli("study", "agreement", folder, "-o", "-")
    assert status == 0 and pd.read_csv(io.StringIO(printed)).takes.tolist() == [2, 2, 2]


def test_tables_of_a_take_are_no_takes_but_features_with_like_headings_are(folder, cli):
    one = folder / "one.npz"
    commands = [
        ("measure", one),
        ("measure", one, "--list"),
        ("measure", one, "--lane", "Ann"),
        ("measure", one, "--lane", "Ann", "--repetitions"),
        ("align", one, "--to", folder / "two.npz"),
        ("align", one, "--to", folder / "two.npz", "--differences"),
        ("compare", one, "--reference", "Ann", "--candidate", "Bo"),
    ]
    for number, command in enumerate(commands):
        assert cli(*command, "-o", folder / f"{number}.csv")[0] == 0
    (folder / "knees.csv").write_text("take,time,left,right\na,0,10,20\na,0.1,11,21\n")
    assert [entry.name for entry in ms.Study(folder).entries] == ["knees.csv", "one.npz", "two.npz"]


def test_one_name_stands_for_a_list_of_one(folder):
    study = ms.Study(folder)
    study.tag(folder / "one.npz", {"dance": "Sirtos"})
    assert study.select("dance=Sirtos") == [study.entry_of(str(folder / "one.npz"))]
    with pytest.raises(ms.MocapError):
        study.select(3)


def test_no_table_replaces_the_takes_annotation_file(folder, cli):
    marks = folder / "one.marks.csv"
    marks.write_text("index\n70\n")
    status, _, error = cli("measure", folder / "one.npz", "-o", marks, "--force")
    assert status == 2 and "is an input" in error and marks.read_text() == "index\n70\n"


def test_methods_are_scored_take_by_take_and_tested_in_pairs(tmp_path, monkeypatch):
    work_in_this_process(monkeypatch)
    folder = tmp_path / "study"
    hits = np.array([9, 8, 8, 6, 5, 3])
    for seed, count in enumerate(hits):
        path = write_take(folder / f"{seed}.npz", rows=slice(0, 500 - seed))
        add_lanes(path, marks_lane(*BEATS[:count], *BEATS[count:] + 20, author="Ann"))
    study = ms.Study(folder)
    study.tag(["0.npz", "1.npz"], {"dance": "Sirtos"})
    methods = [("Late", lambda take, count: BEATS + 20), ("Beats", lambda take, count: BEATS)]
    report = ms.study_table(study, by="dance", methods=methods, count=9)
    report.save(folder / "table.csv")
    ms.save_tables(study.table(), folder / "status.csv")
    assert len(ms.Study(folder).entries) == len(hits)
    pooled, *_, tests, by_take = report.tables
    assert set(pooled.to_dataframe().dance) == {"Sirtos", "(untagged)"}
    assert set(pooled.to_dataframe(totals=True).dance) == {"All"}
    scores = by_take.to_dataframe().pivot(index="take", columns="method", values="f1")
    assert scores.Beats.tolist() == approx(hits / 9)
    expected = stats.ttest_rel(scores.Beats, scores.Late)
    row = row_of(tests, "Beats")
    assert (row["Against"], row["Wins"], row["Losses"]) == ("Late", 5, 1)
    assert (row["t"], row["p"], row["p: Holm"]) == approx((*expected, expected.pvalue))

    few = ms.study_table(study, ["dance=Sirtos"], methods=methods, count=9).tables[-2]
    assert row_of(few, "Beats")["p"] is None and "it needs 6 takes, and there are 2" in few.note


def test_a_selector_runs_in_a_worker_or_is_refused_at_once(folder):
    study = ms.Study(folder)
    mine = ("Mine", lambda take, count: BEATS)
    report = ms.study_table(study, ["one.npz"], reference="Ann", methods=[mine], count=9, jobs=1)
    assert row_of(report.tables[0], "Mine")["F1"] == 1
    lock = threading.Lock()
    with pytest.raises(ms.MocapError, match="“Held” cannot be sent to another process"):
        ms.study_table(study, methods=[("Held", lambda take, count: lock)])


def test_a_lane_is_finished_and_reopened_from_the_command_line(folder, capsys):
    take = folder / "one.npz"

    def finished():
        return [lane.name for lane in saved_project(take).lanes if lane.done]

    assert run(["finish", str(take)]) == 2 and "Say which lane" in capsys.readouterr().err
    assert run(["finish", str(take), "--lane", "ann"]) == 0 and finished() == ["Ann"]
    assert ms.Study(folder).table().to_dataframe().finished.tolist() == [1, 0]
    assert run(["finish", str(take), "--lane", "Ann", "--reopen"]) == 0 and finished() == []


def test_finishing_takes_in_an_annotation_file_and_ends_blindness(tmp_path):
    take = write_take(tmp_path / "study" / "one.npz")
    take.with_name("one.marks.csv").write_text("index\n70\n")
    for _ in range(2):
        assert run(["finish", str(take)]) == 0
        assert [(len(lane.marks), lane.done) for lane in saved_project(take).lanes] == [(1, True)]
    ms.make_pack(ms.Study(take.parent), "Bo", tmp_path / "pack")
    theirs = tmp_path / "pack" / "one.npz"
    assert saved_project(theirs).is_blind
    assert run(["finish", str(theirs), "--lane", "Bo"]) == 0 and not saved_project(theirs).is_blind


def test_compare_writes_its_table_but_never_over_a_lanes_file(folder, tmp_path):
    keys = tmp_path / "keys.csv"
    keys.write_text("index\n50\n")
    command = ["compare", str(folder / "one.npz"), "--reference", "Ann", "--candidate", str(keys), "-o"]
    assert run([*command, str(keys), "--force"]) == 2 and keys.read_text() == "index\n50\n"
    assert run([*command, str(tmp_path / "scores.csv")]) == 0
    assert pd.read_csv(tmp_path / "scores.csv", index_col="figure").value["recall"] == approx(1 / 9)
