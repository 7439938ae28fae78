"""Sorting a lane's items into groups that ought to look alike."""

from collections.abc import Sequence

import numpy as np

from mocapsum_app.views.storyboard.cards import Card
from mocapsum_core.cleaning.pipeline import Cleaned
from mocapsum_core.features.kinematics import poses
from mocapsum_core.project.model import Lane, shown_row
from mocapsum_core.recording import Recording
from mocapsum_core.util.progress import Progress, paced

Groups = dict[str, list[Card]]
"""In order of first appearance; the name is empty for items that belong nowhere."""


def by_label(items: Sequence[Card]) -> Groups:
    groups: Groups = {}
    for item in items:
        groups.setdefault(item.label, []).append(item)
    return groups


def by_segment(items: Sequence[Card], lane: Lane) -> Groups:
    """By the label of the segment of `lane` in which each item lies."""
    segments = lane.standing()
    rows = [shown_row(item) for item in items]
    places = np.searchsorted([segment.start for segment in segments], rows, side="right") - 1
    groups: Groups = {}
    for item, row, place in zip(items, rows, places.tolist(), strict=True):
        inside = place >= 0 and row < segments[place].stop
        groups.setdefault(segments[place].label if inside else "", []).append(item)
    return groups


def oddness(take: Recording, cleaned: Cleaned, groups: Groups, progress: Progress) -> dict[str, float]:
    """By item id: how far its pose lies from the median pose of its group, whichever way the dancer faces."""
    alike: dict[tuple[str, str], list[Card]] = {}
    for name, items in groups.items():
        for item in items:
            alike.setdefault((name, item.dancer if item.dancer in cleaned.dancers else ""), []).append(item)
    scores: dict[str, float] = {}
    for (_, dancer), items in paced(list(alike.items()), progress, ""):
        rows = np.clip([shown_row(item) for item in items], 0, len(take) - 1)
        vectors = poses(take, cleaned, dancer, heading_free=True, rows=rows)
        distances = np.sqrt(((vectors - np.median(vectors, 0)) ** 2).mean(1))
        scores.update(zip((item.id for item in items), distances.tolist(), strict=True))
    return scores
