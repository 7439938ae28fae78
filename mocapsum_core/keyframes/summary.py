"""The one way in to every key-frame method."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.keyframes import published, uniform
from mocapsum_core.keyframes.auto import selection as auto
from mocapsum_core.keyframes.catalog import ADDITIONS, METHODS
from mocapsum_core.keyframes.request import Request, Selection
from mocapsum_core.keyframes.result import KeyFrames, Run
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.methods import find_method
from mocapsum_core.util.progress import Progress, portion, silent

SELECTORS: dict[str, Callable[[Request], Selection]] = {
    "auto": auto.select,
    "hsmrs": published.select_hsmrs,
    "smrs": published.select_smrs,
    "kennard-stone": published.select_kennard_stone,
    "k-optics": published.select_k_optics,
    "uniform": uniform.select,
}
CLEANING_SHARE = 0.25


def summarize(
    take: Recording,
    method: str = "auto",
    *,
    corrections: Corrections = NO_CORRECTIONS,
    keep: Iterable[int] = (),
    progress: Progress = silent,
    **settings: object,
) -> KeyFrames:
    """Pick key frames. `settings` are those that `keyframes.catalog.METHODS[method]` declares.

    The rows in `keep` stay key frames and are part of `count`; the method fills in around them.
    """
    given = {
        name: os.fspath(each) if isinstance(each, os.PathLike) else each for name, each in settings.items()
    }
    checked = find_method(METHODS, method).settings(given)
    if checked.get("as_published"):
        checked |= {name: False for name in ADDITIONS if name in checked}
    kept = tuple(sorted({int(row) for row in keep}))
    if outside := [row for row in kept if not take.clock.holds(row)]:
        raise MocapError(f"Row {outside[0]} cannot be kept: the take has rows 0 to {len(take) - 1}.")
    cleaned = clean(take, corrections, portion(progress, 0, CLEANING_SHARE), bool(checked.get("mend", True)))
    chosen_points(take, cleaned, str(checked["dancer"]), str(checked["part"]))
    usable = np.zeros(len(take), bool)
    rows = slice(checked["start"], checked["stop"])
    usable[rows] = cleaned.usable_for(str(checked["dancer"]))[rows]
    if not usable.any():
        raise MocapError("There is no usable frame in the range to summarize.")
    start, last = np.flatnonzero(usable)[[0, -1]].tolist()
    request = Request(take, cleaned, corrections, checked, kept, usable, start, last + 1)
    _check_count(request)
    selection = SELECTORS[method](replace(request, progress=portion(progress, CLEANING_SHARE, 1)))
    progress(1.0, "Done")
    return KeyFrames(Run(method, request, selection), request.count)


def _check_count(request: Request) -> None:
    count, kept = request.count, len(request.keep)
    if count is not None and count < kept:
        raise MocapError(f"{kept} marks are to be kept, so the count cannot be {count}.")
    if count is not None and count > (most := kept + len(request.free_rows)):
        raise MocapError(f"There are only {most} usable frames, so there cannot be {count} key frames.")
