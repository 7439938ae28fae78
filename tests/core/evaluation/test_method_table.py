import inspect
import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import mocapsum_core as ms
from mocapsum_core.evaluation.pooling import interval
from mocapsum_core.evaluation.trials import ComparisonSettings
from mocapsum_core.keyframes.catalog import METHODS
from support.studies import add_lanes, dance, marks_lane, row_of, write_take


@pytest.fixture
def path(tmp_path):
    path = write_take(tmp_path / "take.npz")
    add_lanes(path, marks_lane(100, 200, 300, name="Mine"))
    (tmp_path / "keys.csv").write_text("index,lane\n102,first\n260,first\n100,second\n")
    return path


def test_the_interval_of_a_mean_is_students():
    values = np.array([0.4, 0.7, 0.5, 0.65])
    ends = interval(np.stack([values, np.ones(4)], 1), lambda total: total[..., 0] / total[..., 1])
    assert ends == approx(stats.t.interval(0.95, 3, values.mean(), stats.sem(values)))
    assert interval(np.ones((1, 2)), np.sum) == (None, None)


def test_all_methods_are_scored_at_one_count_as_compare_scores_them():
    take, poses = dance().recording, dance().key_poses
    matching, _, coverage, shifts, improvement, extremes, _ = ms.compare_methods(take, poses, count=12)
    assert len({row[0] for row in matching.rows}) == len(METHODS)
    assert len(matching.rows) == len(coverage.rows) == len(extremes.rows) == 14
    title, direct = METHODS["hsmrs"].title, {}
    for features in ("sae", "raw"):
        result = ms.compare(take, poses, ms.summarize(take, "hsmrs", features=features, count=12).to_lane())
        direct[features] = result["key_to_mark_s"].value
        assert row_of(matching, title, features)["F1"] == approx(result["f1"].value)
        assert row_of(extremes, title, features)["Largest"] == approx(result["key_to_mark_max_s"].value)
    assert [row_of(shifts, title)[key] for key in ("With SAE", "Without SAE")] == approx([*direct.values()])
    assert row_of(improvement, title)["Improvement (%)"] == approx(100 * (1 - direct["sae"] / direct["raw"]))


def test_the_signature_has_every_comparison_setting_with_its_default():
    parameters = inspect.signature(ms.compare_methods).parameters
    assert {name: parameters[name].default for name in vars(ComparisonSettings())} == vars(
        ComparisonSettings()
    )


def test_results_show_themselves_in_a_line():
    take, poses = dance().recording, dance().key_poses
    result = ms.compare(take, poses, poses)
    assert "f1 1.000" in repr(result)
    for each in (result, result["f1"], result.correlation, result.table()):
        assert len(repr(each)) < 120


def test_without_marks_damage_is_judged_by_stability_and_rebuilding():
    settings = {"methods": ["uniform", "kennard-stone"], "features": ["raw"]}
    coverage, damage = ms.compare_methods(dance().recording, damage=True, **settings)
    assert row_of(coverage, METHODS["uniform"].title)["Rebuild error / even"] == approx(1)
    assert "F1: clean" not in damage.columns
    assert 0 < row_of(damage, "raw")["Stability"] < 1


def test_the_command_takes_lanes_and_files(cli, path):
    keys = f"{path.with_name('keys.csv')}#first"
    status, out, _ = cli(
        "compare", path, "--reference", "Mine", "--candidate", keys, "--tolerance", 0.1, "--json"
    )
    result = json.loads(out)
    assert (status, result["pairs"], result["f1"]) == (0, [[100, 102]], approx(0.4))
    status, out, _ = cli("compare", path, "--reference", "Mine", "--candidate", keys)
    assert "Chance" in out and "1 matched" in out
    status, out, _ = cli("compare", path, "--reference", "Mine", "--methods", "--method", "uniform", "--json")
    assert json.loads(out)[0]["title"] == "Agreement with the marks"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--reference", "Mine"], "--candidate"),
        (["--reference", "Mine", "--candidate", "Yours"], "no lane 'Yours'"),
        (["--reference", "Mine", "--candidate", "keys.csv"], "choose one"),
        (["--reference", "Mine", "--candidate", "Mine", "--seed", 0], "only with --methods"),
        (["--methods", "--keys-per-mark", 0], "a mark"),
    ],
)
def test_a_mistake_gets_one_sentence(cli, path, monkeypatch, arguments, cause):
    monkeypatch.chdir(path.parent)
    status, out, err = cli("compare", path, *arguments)
    assert (status, out) == (2, "") and cause in err.splitlines()[-1]
