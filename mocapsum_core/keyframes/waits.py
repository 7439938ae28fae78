"""Keeping key frames out of the standing about before and after a dance."""

from dataclasses import replace

import numpy as np

from mocapsum_core.features.activity import dancing_range
from mocapsum_core.features.motion import Motion
from mocapsum_core.keyframes.request import Request


def without_waits(request: Request, motion: Motion) -> Request:
    """The request narrowed to the dancing, unless it names a range or asks for more frames than that has."""
    if request.settings["start"] is not None or request.settings["stop"] is not None:
        return request
    dancing = slice(*dancing_range(motion))
    usable = np.zeros_like(request.usable)
    usable[dancing] = request.usable[dancing]
    if not usable.any():
        return request
    first, last = np.flatnonzero(usable)[[0, -1]].tolist()
    narrowed = replace(request, usable=usable, start=first, stop=last + 1)
    has_room = len(request.keep) + len(narrowed.free_rows) >= (request.count or 0)
    return narrowed if has_room else request
