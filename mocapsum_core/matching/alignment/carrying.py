"""Marks and segments of one take, carried to the same moments of another."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import structs

from mocapsum_core.project.model import Mark, Segment, new_id
from mocapsum_core.util.arrays import Array

SOURCE = "align"

_SPELLINGS = {"left": "right", "Left": "Right", "LEFT": "RIGHT"}
_OTHER_SIDE = _SPELLINGS | {right: left for left, right in _SPELLINGS.items()}
_SIDE_WORD = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(_OTHER_SIDE)})(?![^\W\d_])")


def names_a_side(label: str) -> bool:
    return bool(_SIDE_WORD.search(label))


def carried(
    items: Iterable[Mark | Segment], to_positions: Array, dancers: Mapping[str, str], mirrored: bool
) -> list[Mark | Segment]:
    """Those of the `dancers` (ours to theirs) of which at least half has a counterpart."""
    kept: list[Mark | Segment] = []
    for item in items:
        first = max(item.start, 0)
        matched = first + np.flatnonzero(np.isfinite(to_positions[first : max(item.stop, 0)]))
        if item.dancer not in dancers or 2 * len(matched) < item.stop - item.start:
            continue
        moved: Mark | Segment
        if isinstance(item, Mark):
            moved = structs.replace(item, index=round(to_positions[item.index]), rank=None, disputed=False)
        else:
            moved = _moved_segment(item.resized(int(matched[0]), int(matched[-1]) + 1), to_positions)
            # Several of our rows may share one of theirs, but segments never overlap.
            moved = structs.replace(moved, start=max(moved.start, kept[-1].stop if kept else 0))
        if moved.start < moved.stop:
            kept.append(_as_suggestion(_to_other_side(moved) if mirrored else moved, dancers[item.dancer]))
    return kept


def _moved_segment(segment: Segment, to_positions: Array) -> Segment:
    """It ends where the next row's counterpart begins, so that neighbours stay neighbours."""
    last, *following = np.rint(to_positions[segment.stop - 1 : segment.stop + 1])
    stop = int(np.nanmax([last + 1, *following]))
    return structs.replace(segment, start=round(to_positions[segment.start]), stop=stop)


def _to_other_side(item: Mark | Segment) -> Mark | Segment:
    if names_a_side(item.label):
        return structs.replace(item, label=_SIDE_WORD.sub(lambda word: _OTHER_SIDE[word[0]], item.label))
    if isinstance(item, Segment):
        return structs.replace(item, mirrored=None if item.mirrored else True)
    return item


def _as_suggestion(item: Mark | Segment, dancer: str) -> Mark | Segment:
    return structs.replace(
        item,
        id=new_id(),
        dancer=dancer,
        origin="computed",
        source=SOURCE,
        author="",
        verdict="",
        confidence=None,
    )
