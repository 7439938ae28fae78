"""Generated takes of known actions, and scores against them."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from mocapsum_core.project.model import Segment
from mocapsum_core.recording import Recording
from support import marker_takes

CHANNELS = 9

feature_take = partial(marker_takes.feature_take, prefix="angle")


def angle_take(programme="ABAC", seconds=8, rate=30, seed=0):
    """Joint angles of one periodic action a letter, at a wandering tempo, and its true segments."""
    random = np.random.default_rng(seed)
    pieces, segments = [], []
    for letter, length in zip(programme, np.broadcast_to(seconds, len(programme)), strict=True):
        own = np.random.default_rng(ord(letter))
        count, start = round(length * rate), sum(map(len, pieces))
        tempo = own.uniform(0.7, 1.3) * (1 + 0.05 * np.sin(np.arange(count) / rate + random.uniform(0, 6)))
        phase = 2 * np.pi * np.cumsum(tempo)[:, None] / rate
        pieces.append(
            own.normal(0, 15, CHANNELS)
            + own.uniform(3, 20, CHANNELS) * np.sin(phase + own.uniform(0, 6, CHANNELS))
        )
        segments.append(Segment(start, start + count, label=letter))
    values = np.concatenate(pieces)
    return feature_take(values + random.normal(0, 0.5, values.shape), rate), segments


def silhouette_take(programme="ABA", height=48, seed=0):
    """A figure that waves one arm (A) or squats (B), four seconds each, and its true segments."""
    random = np.random.default_rng(seed)
    down, across = np.mgrid[:height, :height] / height
    images, segments = [], []
    for letter in programme:
        segments.append(Segment(len(images), len(images) + 100, label=letter))
        for wave in np.sin(np.arange(100) / 4 + random.uniform(0, 6)):
            top = 0.3 + 0.15 * wave if letter == "B" else 0.15
            figure = (np.abs(across - 0.5) < (0.12 if letter == "B" else 0.07)) & (down > top) & (down < 0.9)
            if letter == "A":
                figure |= (np.abs(down - 0.35 - (across - 0.5) * wave) < 0.05) & (
                    np.abs(across - 0.65) < 0.15
                )
            images.append(figure)
    return Recording(25.0, np.zeros((len(images), 0, 3), np.float32), images=255 * np.uint8(images)), segments


def cropped(take, rows):
    return replace(
        take, positions=take.positions[rows], features=None if take.features is None else take.features[rows]
    )


def flattened(take):
    """A take whose up axis is Z, as 2D keypoints."""
    positions = take.positions[..., [1, 2, 0]] * np.float32([1, 1, 0])
    return replace(take, positions=positions, up_axis="+Y", body=replace(take.body, is_flat=True))


def row_labels(segments):
    return np.repeat(
        [segment.label for segment in segments], [segment.stop - segment.start for segment in segments]
    )


def agreement(found, truth):
    """The share of rows with the very same label."""
    return (row_labels(found) == row_labels(truth)).mean()


def matched_accuracy(found, truth):
    """The share of rows that are right once patterns are matched one to one with the true labels."""
    rows, columns = (np.unique(row_labels(each), return_inverse=True)[1] for each in (found, truth))
    overlap = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(overlap, (rows, columns), 1)
    return overlap[linear_sum_assignment(overlap, maximize=True)].sum() / len(rows)


def spelled(patterns):
    return "".join(segment.label for segment in patterns.segments)


def spans(segments):
    return [(segment.start, segment.stop, segment.label) for segment in segments]


def to_the_other_side(take, rows):
    """The positions of these rows in a mirror, each point under its partner's name."""
    other = {"Left": "Right", "Right": "Left"}
    names = take.point_names
    partners = [
        next((name.replace(side, other[side]) for side in other if side in name), name) for name in names
    ]
    return take.positions[rows][:, [names.index(name) for name in partners]] * np.float32([1, -1, 1])


def danced_to_both_sides(demo):
    """The demo's first two figures and then, after a break in the capture, the first to the other side."""
    take = demo.recording
    sirtos, centre = (slice(each.start, each.stop) for each in demo.figures.segments[:2])
    unseen = np.full_like(take.positions[: round(take.rate)], np.nan)
    both = [take.positions[sirtos], take.positions[centre], unseen, to_the_other_side(take, sirtos)]
    return replace(take, positions=np.concatenate(both))
