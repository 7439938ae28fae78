"""Small tables of one or two walkers, in the usual layouts."""

import numpy as np
import pandas as pd

import mocapsum_core as ms
from support.capture_files import NAMES, walker

ONE, OTHER = walker(24), walker(24, 1) + np.array([1.5, 0, 0])
PEOPLE = {"Ann": ONE, "Bo": OTHER}
COUPLE = np.concatenate([ONE, OTHER], axis=1)


def loader(tmp_path):
    """What saves a table as take.csv and opens it."""

    def write_and_load(table, rate=30, **options):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "take.csv").write_text(text, encoding="utf-8")
        return ms.load(tmp_path / "take.csv", rate=rate, **options)

    return write_and_load


def wide(metres=ONE, heading="{}_{}", names=NAMES, **lead):
    headings = [heading.format(name, axis) for name in names for axis in "xyz"[: metres.shape[2]]]
    values = pd.DataFrame(metres.reshape(len(metres), -1), columns=headings)
    return pd.concat([pd.DataFrame(lead), values], axis=1)


def long(metres=ONE, frame="frame", point="joint", names=NAMES, **more):
    keys = {frame: np.repeat(range(len(metres)), len(names)), point: list(names) * len(metres)}
    return pd.DataFrame(keys | more | dict(zip("xyz", metres.reshape(-1, 3).T, strict=True)))


def in_turn(*tables):
    return pd.concat(tables).sort_index(kind="stable")


def said(take):
    return " ".join(take.warnings)


def same(take, metres):
    np.testing.assert_allclose(take.positions, metres, atol=1e-5)
