"""The quick way through a large table gives what the careful way does."""

import csv
import re

import numpy as np
import pytest

import mocapsum_core as ms
from mocapsum_core.readers import numbers
from support.layouts import ONE, loader, long, wide


@pytest.fixture
def load(tmp_path):
    return loader(tmp_path)


CHANGES = {
    "none": lambda text: text,
    "Windows": lambda text: "\ufeffTitle\r\n\r\n" + text.replace("\n", "\r\n"),
    "empty cells": lambda text: text.replace("\n9,", "\n,,,,\n9,", 1),
    "cut": lambda text: text[: text.rindex(",") - 9],
    "a placeholder": lambda text: text[: text.rindex(",")] + ",1e33\n",
    "a point called NA": lambda text: text.replace("Head,", "NA,"),
    "a word": lambda text: text[:-3] + "oops\n",
    "a NUL": lambda text: text[:-3] + "\x005\n",
    "a long first row": lambda text: re.sub(r"(\n.*)", r"\g<1>" + "0" * 3000, text, count=1),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("table", [wide, long])
def test_the_quick_way_through_a_large_file_gives_the_same(load, monkeypatch, table, change):
    def outcome():
        try:
            take = load(CHANGES[change](table().to_csv(index=False)))
        except ms.MocapError as error:
            return str(error)
        return take.content_hash, take.point_names, take.warnings

    careful = outcome()
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    if change in ("none", "Windows", "a long first row"):
        monkeypatch.delattr(numbers, "RowParser")
    assert outcome() == careful


@pytest.mark.parametrize(
    "dialect",
    [
        {"sep": ";", "decimal": ","},
        {"quoting": csv.QUOTE_ALL},
        {"quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": "\t", "encoding": "utf-16", "lineterminator": "\r\n"},
    ],
)
def test_a_spreadsheets_large_table_goes_the_quick_way(load, tmp_path, monkeypatch, dialect):
    table = long(person="Zoë").round(4)
    table.loc[40, ["x", "y", "z"]] = np.nan
    clean = load(table)
    table.to_csv(tmp_path / "saved.csv", index=False, **dialect)
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    monkeypatch.delattr(numbers, "RowParser")
    saved = ms.load(tmp_path / "saved.csv", rate=30)
    assert (saved.content_hash, saved.point_names) == (clean.content_hash, clean.point_names)


def test_stray_quotes_in_a_large_table_swallow_no_rows(load, monkeypatch):
    monkeypatch.setattr(numbers, "_LARGE_FILE", 0)
    text = wide(frame=range(24)).assign(note=["a"] * 3 + ["<", "b", ">"] + ["a"] * 18).to_csv(index=False)
    take = load(text.replace("<", '"').replace(">", 'c"'))
    np.testing.assert_allclose(take.positions, ONE, atol=1e-5)
