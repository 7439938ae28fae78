"""Totals, notes and further sections beneath a table are no frames."""

import numpy as np
import pandas as pd
import pytest

from mocapsum_core.readers import numbers, plain_rows
from support.capture_files import NAMES
from support.layouts import COUPLE, ONE, OTHER, PEOPLE, in_turn, loader, long, said, same, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


TABLES = {
    "SLEAP": lambda: in_turn(
        *(wide(own, "{}.{}", track=who, frame_idx=range(24)) for who, own in PEOPLE.items())
    ),
    "no track": lambda: wide(track="", frame_idx=range(24)),
    "long": long,
    "point first": lambda: long().iloc[:, [1, 0, 2, 3, 4]],
    "no clock": lambda: long().drop(columns="frame"),
    "wide": lambda: wide(time=np.arange(24) / 30),
}
FOOTERS = {
    "Total": lambda width: "Total," + ",7" * (width - 2),
    "Mean": lambda width: "\nMean" + ",11" * (width - 1) + "\nMax" + ",23" * (width - 1) + "\n",
    "Checked by Ann": lambda width: "Checked by Ann\n",
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("footer", FOOTERS)
@pytest.mark.parametrize("form", TABLES)
def test_a_footer_is_left_out_and_named(load, monkeypatch, form, footer, is_large):
    table = TABLES[form]()
    clean = load(table)
    if is_large:
        monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    if is_large and form != "no track":  # blank names are always read with care
        monkeypatch.delattr(numbers, "RowParser")
    take = load(table.to_csv(index=False) + FOOTERS[footer](table.shape[1]))
    assert (take.content_hash, take.point_names) == (clean.content_hash, clean.point_names)
    assert f"are left out: “{footer}”" in said(take)


def test_a_subtotal_among_the_rows_lends_nobody_its_name(load):
    table = wide(track="", frame=range(24))
    take = load(pd.concat([table[:9], table[:1].assign(track="Subtotal", frame=np.nan), table[9:]]))
    same(take, ONE)
    assert take.point_names == tuple(NAMES)
    assert "left out: Subtotal" in said(take)


def test_a_dancer_called_max_is_no_summary(load):
    same(
        load(in_turn(wide(ONE, person="Min", frame=range(24)), wide(OTHER, person="Max", frame=range(24)))),
        COUPLE,
    )


@pytest.mark.parametrize("piece", [500, 2**18])
def test_the_quick_way_stops_at_another_section(load, monkeypatch, piece):
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    monkeypatch.setattr(plain_rows, "_PIECE", piece)
    monkeypatch.setattr(plain_rows, "_FOOTER", 500)
    monkeypatch.delattr(numbers, "RowParser")
    text = "Trajectories\n30\n,," + ",,,".join(NAMES) + "\nFrame,Sub Frame" + ",X,Y,Z" * 18 + "\n"
    text += wide(frame=range(24), sub=0).to_csv(index=False, header=False)
    same(load(text + "\nJoints\n30\n,,Knee\nFrame,Sub Frame,RX\n" + "1,0,3\n" * 500), ONE)
