"""The one way in to every key-frame method."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mocapsum_core.cleaning.pipeline import NO_CORRECTIONS, clean
from mocapsum_core.errors import MocapError
from mocapsum_core.features.kinematics import chosen_points
from mocapsum_core.features.motion import describe_motion
from mocapsum_core.keyframes import published, uniform
from mocapsum_core.keyframes.auto import selection as auto
from mocapsum_core.keyframes.catalog import ADDITIONS, METHODS, PAPER_METHODS, checked_settings
from mocapsum_core.keyframes.request import Request, Selection
from mocapsum_core.keyframes.result import KeyFrames, MethodRun
from mocapsum_core.keyframes.waits import without_waits
from mocapsum_core.keyframes.within import selection as reduction
from mocapsum_core.project.model import Mark
from mocapsum_core.project.settings import Corrections
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, portion, silent

SELECTORS: dict[str, Callable[[Request], Selection]] = {
    "auto": auto.select,
    "hsmrs": published.select_hsmrs,
    "smrs": published.select_smrs,
    "kennard-stone": published.select_kennard_stone,
    "k-optics": published.select_k_optics,
    "uniform": uniform.select,
}
SETTINGS = tuple(parameter.name for method in METHODS.values() for parameter in method.parameters)
"""Each is a keyword of `summarize`."""
CLEANING_SHARE = 0.25


def summarize(
    take: Recording,
    method: str = "auto",
    *,
    count: int | None = None,
    keep: Iterable[int | Mark] = (),
    dancer: str = "",
    part: str = "all",
    start: int | None = None,
    stop: int | None = None,
    seed: int = 0,
    distinct: bool | None = None,
    per_pattern: bool | None = None,
    within: float | None = None,
    features: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    alpha: float | None = None,
    error: float | None = None,
    shortest: float | None = None,
    as_published: bool | None = None,
    mend: bool | None = None,
    smooth: bool | None = None,
    balance: bool | None = None,
    heading_free: bool | None = None,
    skip_ends: bool | None = None,
    quick_start: bool | None = None,
    corrections: Corrections = NO_CORRECTIONS,
    progress: Progress = silent,
) -> KeyFrames:
    """Pick the key frames of a take.

    The settings from `distinct` to `quick_start` belong to some methods only. None stands for the default,
    and any other value is refused by a method that does not have the setting.

    Parameters
    ----------
    take : Recording
    method : {"auto", "hsmrs", "smrs", "kennard-stone", "k-optics", "uniform"}
        The turning points and holds of the movement, one of the paper's four methods, or even spacing.
    count : int, optional
        Exactly this many key frames. Without it the method chooses.
    keep : iterable of int or Mark
        Rows or marks that stay key frames and are part of `count`. The method fills in around them, and
        marks keep their labels.
    dancer : str
        Look at this dancer alone.
    part : {"all", "legs", "arms", "upper"}
        Look at this part of the body alone.
    start, stop : int, optional
        The first row to summarize, counted from 0, and the row just past the last. Without them or an
        analysed range, the standing about before and after the dance is left out, except by "uniform".
    seed : int
        Seeds every random choice.
    distinct : bool, default False
        For "auto": give each pose of a repeating dance only once.
    per_pattern : bool, default False
        For "auto": give the distinct poses of each discovered pattern.
    within : float, optional
        For "auto", in place of `count`: the fewest key poses from which the animation keeps every joint
        within this many metres of the capture, from 0.001 to 0.5. The first and last rows are among them, and
        the distance also holds on the way to a row of `keep` that lies outside the range.
    features : {"sae", "pca", "raw"}, default "sae"
        What the paper's methods look at: the auto-encoder's code, principal components or raw kinematics.
    encoder : path, optional
        A saved auto-encoder to use instead of training one.
    alpha : float, default 5
        For "smrs" and "hsmrs": a larger value keeps more representatives.
    error : float, default 0.7
        For "hsmrs" without a count: stop when the rebuild error is this share of the features' spread.
    shortest : float, default 0.2
        For "hsmrs": split no interval of fewer seconds.
    as_published : bool, default False
        For the paper's methods: switch off all six additions below, and keep the standing about.
    mend : bool, default True
        Undo swapped markers, and fill gaps from the rest of the limb.
    smooth : bool, default True
        Smooth the motion before taking speed and acceleration.
    balance : bool, default True
        Give position, speed and acceleration equal weight.
    heading_free : bool, default False
        Treat a pose as the same whichever way the dancer faces.
    skip_ends : bool, default True
        For "hsmrs": ignore representatives that hug an interval's ends.
    quick_start : bool, default True
        For "kennard-stone": start from the frame farthest from the mean, not from the two farthest apart.
    corrections : Corrections, optional
        A project's corrections to the cleaning of the take, and its analysed range.
    progress : callable, optional
        Called with the share done and the stage.

    Returns
    -------
    KeyFrames
        Their rows, ranks and labels. `KeyFrames.with_count` gives another count without a new run.
    """
    arguments = locals()
    given = {name: arguments[name] for name in SETTINGS}
    if isinstance(encoder, os.PathLike):
        given["encoder"] = os.fspath(encoder)
    settings = checked_settings(method, given)
    if as_published:
        settings |= {name: False for name in ADDITIONS if name in settings}
    keep = list(keep)
    kept_rows = [each.index if isinstance(each, Mark) else each for each in keep]
    kept_labels = {each.index: each.label for each in keep if isinstance(each, Mark) and each.label}
    request = _request(take, settings, kept_rows, corrections, progress)
    _check_count(request)
    if method in PAPER_METHODS and not as_published:
        request = without_waits(request, describe_motion(take, corrections, portion(request.progress, 0, 0)))
    select = SELECTORS[method] if within is None else reduction.select
    selection = select(request)
    progress(1.0, "Done")
    run = MethodRun(method, replace(request, progress=silent), selection, kept_labels)
    return KeyFrames(run, request.count)


def _request(
    take: Recording,
    settings: Mapping[str, Any],
    keep: Iterable[int],
    corrections: Corrections,
    progress: Progress,
) -> Request:
    """Clean the take, and find the rows that may be key frames."""
    kept = tuple(sorted({int(row) for row in keep}))
    for row in kept:
        if not take.clock.holds(row):
            raise MocapError(f"Row {row} cannot be kept: the take has rows 0 to {len(take) - 1}.")
    cleaned = clean(take, corrections, portion(progress, 0, CLEANING_SHARE), settings.get("mend", True))
    chosen_points(take, cleaned, settings["dancer"], settings["part"])  # refuses what the take does not have
    usable = np.zeros(len(take), bool)
    rows = slice(settings["start"], settings["stop"])
    usable[rows] = cleaned.usable_for(settings["dancer"])[rows]
    if not usable.any():
        raise MocapError("There is no usable frame in the range to summarize.")
    first, last = np.flatnonzero(usable)[[0, -1]].tolist()
    rest = portion(progress, CLEANING_SHARE, 1)
    return Request(take, cleaned, corrections, settings, kept, usable, first, last + 1, rest)


def _check_count(request: Request) -> None:
    if request.count is None:
        return
    kept = len(request.keep)
    if request.count < kept:
        raise MocapError(f"{kept} marks are to be kept, so the count cannot be {request.count}.")
    most = kept + len(request.free_rows)
    if request.count > most:
        raise MocapError(
            f"There are only {most} usable frames, so there cannot be {request.count} key frames."
        )
