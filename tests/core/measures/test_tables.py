"""The table of a lane, a figure's mean and spread, the lag between dancers, and the command."""

import io

import numpy as np
import pandas as pd
import pytest

import mocapsum_core as ms
from mocapsum_core.measures.repetitions import figures_of
from mocapsum_core.project.settings import Beats
from mocapsum_core.recording import Clock
from mocapsum_core.util.smoothing import smooth
from support.posing import RATE, TIMES, couple, posed, take_of, wave

KNEE = ["left_knee_angle"]


@pytest.fixture(scope="module")
def take():
    return take_of(posed(left_knee=wave(0, 90), turn=30 * TIMES))


def marks(*rows, **fields):
    return ms.Lane(name="Keys", marks=[ms.Mark(row, **fields) for row in rows])


def segments(*items):
    return ms.Lane(name="Figures", kind="segments", segments=list(items))


def wandering(seed, late=0.0):
    noise = smooth(np.random.default_rng(seed).normal(size=(len(TIMES) + 240, 1)), 6)[:, 0]
    return 60 + 50 * np.interp(TIMES - late, np.arange(len(noise)) / RATE - 2, noise)


def test_a_mark_has_its_value_interval_and_offset_from_the_beat(take):
    beats = Beats(tuple(range(0, 300, 30)))
    table = ms.measure(take, marks(30, 63, 147, 600, 9000), KNEE, beats=beats).to_dataframe()
    assert list(table.columns[:4]) == ["frame", "index", "time_s", "label"]
    expected = {
        "left_knee_angle_deg": [45, wave(0, 90)[63], wave(0, 90)[147], 0, np.nan],
        "interval_s": [0.55, 1.4, 7.55, 140, np.nan],
        "beat_offset_s": [0, 0.05, -0.05, np.nan, np.nan],
        "bar": [1, 1, 2, np.nan, np.nan],
        "count": [2, 3, 2, np.nan, np.nan],
    }
    for column, values in expected.items():
        assert table[column].tolist() == pytest.approx(values, abs=0.01, nan_ok=True), column


def test_an_interval_is_to_the_same_dancer_s_next_mark():
    lane = ms.Lane(
        name="Keys", marks=[ms.Mark(0, dancer="Ann"), ms.Mark(6, dancer="Bo"), ms.Mark(30, dancer="Ann")]
    )
    table = ms.measure(couple(posed(), posed()), lane, KNEE).to_dataframe()
    assert table["interval_s"].tolist() == pytest.approx([0.5, np.nan, np.nan], nan_ok=True)


def test_a_segment_has_its_mean_extremes_and_turn_unless_it_is_mostly_outside(take):
    lane = segments(ms.Segment(120, 240), ms.Segment(240, 271), ms.Segment(700, 800), ms.Segment(900, 950))
    table = ms.measure(take, lane, [*KNEE, "turn"]).to_dataframe()
    assert ",".join(table.columns[:7]) == "start_frame,end_frame,start_index,stop_index,start_s,end_s,label"
    assert table.iloc[0, -4:].tolist() == pytest.approx([45, 0, 90, 60], abs=0.05)
    assert table["left_knee_angle_max_deg"][1] == pytest.approx(45, abs=0.01)
    assert table.iloc[2:, -4:].isna().all(axis=None)


def test_an_empty_lane_and_a_take_of_pictures_give_tables_too(take):
    assert ms.measure(take, segments()).table().rows == ms.measure(take, marks()).table().rows == []
    pictures = ms.Recording(10, np.zeros((40, 0, 3)), images=np.zeros((40, 4, 4)))
    assert ms.measure(pictures, marks(5, 25)).to_dataframe()["interval_s"][0] == 2
    with pytest.raises(ms.MocapError, match="Nothing is measured"):
        ms.measure(pictures)


def test_repetitions_of_different_length_and_side_line_up():
    phase = np.interp(TIMES, [0, 2, 4, 7, 11], range(5))
    bend = (1 - np.cos(2 * np.pi * phase)) / 2 * np.array([80, 100, 80, 100, 0])[phase.astype(int)]
    is_mirrored = TIMES >= 7
    turn = np.interp(TIMES, [0, 2, 4, 7, 11], [0, 90, 180, 270, 180])
    take = take_of(posed(left_knee=bend * ~is_mirrored, right_knee=bend * is_mirrored, turn=turn))
    lane = segments(
        ms.Segment(0, 240, label="A", repeats=2),
        ms.Segment(240, 420, label="A"),
        ms.Segment(420, 660, label="A", mirrored=True),
    )
    knee, turning = ms.measure(take, lane, [*KNEE, "turn"]).profiles("A")
    assert (knee.starts.tolist(), knee.mirrored) == ([0, 120, 240, 420], 1)
    assert knee.mean[[0, 25, 50]] == pytest.approx([0, 45, 90], abs=0.05)
    assert knee.sd[50] == pytest.approx(np.std([80, 100, 80, 100], ddof=1), abs=0.05)
    assert turning.mean[100] == pytest.approx(90, abs=1)
    assert turning.sd.max() < 1


def test_a_cycle_runs_from_mark_to_mark_but_not_past_a_missing_one(take):
    (profile,) = ms.measure(take, marks(0, 120, 240, 480, 600, label="Down"), KNEE).profiles()
    assert profile.starts.tolist() == [0, 120, 480]
    assert profile.mean[50] == pytest.approx(90, abs=0.01)


@pytest.mark.parametrize(("late", "side", "sides"), [(0.12, "left", "same"), (-0.25, "right", "opposite")])
def test_a_lag_is_positive_where_the_partner_is_later(late, side, sides):
    take = couple(posed(left_knee=wandering(0)), posed(**{f"{side}_knee": wandering(0, late)}))
    (lag,) = ms.measure(take, None, ["ann_left_knee_angle"]).lags()
    assert (lag.dancer, lag.partner, lag.sides) == ("Ann", "Bo", sides)
    assert lag.lag_s == pytest.approx(late, abs=0.005)


def test_each_figure_has_its_own_lag():
    late = np.where(TIMES < 6, 0.1, -0.2)
    take = couple(posed(left_knee=wandering(1)), posed(left_knee=wandering(1, late)))
    lane = segments(ms.Segment(0, 330, label="A"), ms.Segment(390, 720, label="B"))
    lags = {lag.figure: lag.lag_s for lag in ms.measure(take, lane, KNEE).lags()}
    assert lags == pytest.approx({"A": 0.1, "B": -0.2}, abs=0.01)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(wandering(0), wandering(2)), (wave(0, 60, 1), wave(0, 60, 1, late=0.5)), (wandering(0), 30)],
    ids=["unrelated", "half a cycle either way", "still"],
)
def test_there_is_no_lag_without_a_clear_peak(ours, theirs):
    (lag,) = ms.measure(couple(posed(left_knee=ours), posed(left_knee=theirs)), None, KNEE).lags()
    assert lag.lag_s is None


def test_the_command(take, tmp_path, cli):
    path, keys, beats = tmp_path / "take.npz", tmp_path / "keys.csv", tmp_path / "beats.csv"
    np.savez(path, positions=take.positions, rate=RATE, names=take.point_names)
    keys.write_text("index,label\n60,=bent\n180,=bent\n300,=bent\n")
    beats.write_text("index\n54\n114\n174\n")

    def table(*options):
        status, printed, errors = cli("measure", path, *options)
        assert status == 0, errors
        return pd.read_csv(io.StringIO(printed))

    at_marks = table("--marks", keys, "--beats", beats, "-m", "left_knee_angle,head_height")
    assert at_marks.iloc[0, -3:].tolist() == pytest.approx([0.1, 90, 1.65], abs=0.01)
    assert at_marks["label"][0] == "'=bent"
    assert len(table()) == len(take)
    assert len(table("--marks", keys, "--repetitions", "-m", "turn")) == 101
    listed = table("--list", "-o", "-")
    assert len(table("--marks", keys, "-m", ",".join(listed["name"])).columns) == 9 + len(listed)
    for mistake in (["--lag"], ["--repetitions"], ["--marks", keys, "-o", keys, "--force"], ["-m", "tail"]):
        assert cli("measure", path, *mistake)[0] == 2


@pytest.mark.parametrize(("role", "starts"), [("computed", [0, 20, 90]), ("expert", [0, 20, 40, 90])])
def test_a_found_segment_of_uncounted_rounds_is_not_one_slow_repetition(role, starts):
    segments = [ms.Segment(0, 40, label="A", repeats=2), ms.Segment(40, 85, label="A")]
    lane = ms.Lane(name="Figures", role=role, segments=[*segments, ms.Segment(90, 112, label="A")])
    assert [each.start for each in figures_of(lane, Clock(30, 0, 120))["A"]] == starts
