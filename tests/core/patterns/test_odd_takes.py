"""What holds for every result, on seeded takes that are short, still, gappy, flat or oddly labelled."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from msgspec import structs

import mocapsum_core as ms
from mocapsum_core.demo.dance import make_demo
from mocapsum_core.project.settings import Beats, Corrections
from support.patterns import angle_take, cropped, flattened, silhouette_take

REFUSALS = ("too short", "too brief", "nothing to learn", "nothing to summarize", "Nobody was captured")


@cache
def whole_take(kind):
    if kind == "features":
        return angle_take("ABAC", seconds=5, rate=12)[0]
    if kind == "images":
        return silhouette_take("ABA", height=24)[0]
    take = make_demo(26, 50, occlusion=False).recording
    return flattened(take) if kind == "flat" else take


def some_span(random, length):
    start = int(random.integers(length))
    return start, start + 1 + int(random.random() ** 2 * (length - start))


def odd_take(random, kind):
    whole = whole_take(kind)
    length = max(int(len(whole) * random.random() ** random.choice([0.3, 3])), 1)
    rows = np.arange(length) + random.integers(len(whole) - length + 1)
    if random.random() < 0.3:
        start, stop = some_span(random, length)
        rows[start:stop] = rows[start]
    if kind == "images":
        return replace(whole, positions=whole.positions[rows], images=whole.images[rows])
    take = cropped(whole, rows)
    values = take.features if kind == "features" else take.positions
    for _ in range(random.choice([0, 0, 1, 4]) if length > 30 else 0):
        start, stop = some_span(random, length)
        values[start + 1 : min(stop, start + length // 5)] = np.nan
    return take


def odd_labels(random, length):
    edges = np.unique(random.integers(length + 20, size=random.choice([2, 4, 12]))).tolist()
    return [
        ms.Segment(start, stop, label=str(random.choice(["x", "y", "Z", ""])))
        for start, stop in pairwise(edges)
        if random.random() < 0.8
    ]


def odd_counts(random, take):
    """Some lie beyond the take, and some in an uneven bar."""
    grouping = [(1, 1, 1, 1), (3, 2, 2), (1,)][random.integers(3)]
    pulse = take.rate * random.choice([0.04, 0.2, 0.5, 2])
    lengths = np.resize(grouping, random.choice([1, 2, 9, 80]))
    rows = random.integers(len(take)) // 2 + (pulse * lengths.cumsum()).astype(int)
    return Beats(tuple(np.unique(rows).tolist()), grouping)


def edited(random, lane, length):
    """With segments renamed, deleted, moved and added."""
    kept = [
        structs.replace(each, label=str(random.choice([each.label, "A", ""])))
        for each in lane.segments
        if random.random() < 0.8
    ]
    edges = np.unique(random.integers(length + 1, size=2 * len(kept) + 2)).tolist()
    labels = [*(each.label for each in kept), "new"]
    moved = [
        ms.Segment(*rows, label=label) for *rows, label in zip(edges[::2], edges[1::2], labels, strict=False)
    ]
    return structs.replace(lane, segments=kept if random.random() < 0.5 else moved, edited=True)


def check_patterns(found, length):
    for segments in (found.segments, found.substates):
        edges = [0, *(edge for each in segments for edge in (each.start, each.stop)), length]
        assert edges == sorted(edges)
        assert all(each.start < each.stop for each in segments)
    assert {each.start for each in found.segments} <= {each.start for each in found.substates}
    assert {each.label for each in found.segments} <= set(found.model.labels)
    assert len(set(found.model.substate_labels)) == len(found.model.substate_labels)
    assert found.to_lane().segments == found.segments


def check_summary(summary, length):
    assert [each.label for each in summary.figures] == list(
        dict.fromkeys(each.label for each in summary.order)
    )
    for figure in summary.figures:
        assert figure.label
        assert figure.poses
        assert figure.times >= sum(each.label == figure.label for each in summary.order)
        assert all(figure.start <= pose.row < min(figure.stop, length) for pose in figure.poses)


def unless_refused(function, *arguments, **options):
    """Its result, which is reached with rising progress; None if the input gives it nothing to work on."""
    shares = []
    try:
        result = function(*arguments, progress=lambda done, stage: shares.append(done), **options)
    except ms.MocapError as error:
        if any(words in str(error) for words in REFUSALS):
            return None
        raise
    assert np.diff([0, *shares]).min() > -1e-9
    assert shares[-1] == 1
    return result


@pytest.mark.parametrize("seed", range(16))
def test_every_result_is_whole_and_can_be_regrouped_saved_and_summarized(seed, tmp_path):
    random = np.random.default_rng(seed)
    kind = ["points", "features", "flat", "images"][seed % 4]
    takes = [odd_take(random, kind) for _ in range(random.choice([1, 1, 2]))]
    take, length = takes[0], len(takes[0])
    corrections = Corrections(analysed=some_span(random, length) if random.random() < 0.25 else None)
    counts = odd_counts(random, take) if random.random() < 0.5 else None
    labels = [odd_labels(random, len(each)) for each in takes] if random.random() < 0.3 else None
    wanted = int(random.integers(1, 9)) if labels is None and random.random() < 0.3 else None
    options = {
        "level": str(random.choice(["actions", "actions", "steps"])),
        "variant": str(random.choice(["hierarchical", "hierarchical", "random-start", "flat"])),
        "corrections": [corrections, Corrections()][: len(takes)],
    }
    found = unless_refused(ms.discover, takes, patterns=wanted, labels=labels, counts=counts, **options)
    if found is None:
        return
    assert wanted in (None, found.pattern_count)
    assert len(found.structure.patterns) == found.pattern_count
    for count in range(1, found.max_patterns + 1):
        other = found.regrouped(count)
        assert other.pattern_count == count
        for each, own in zip(other.per_take, takes, strict=True):
            check_patterns(each, len(own))
        # A random start may leave a pattern one sample, which need not hold a frame of a slow take.
        if labels is None and options["variant"] != "random-start":
            assert len({part.label for each in other.per_take for part in each.segments}) == count

    other = found.regrouped(int(random.integers(found.max_patterns)) + 1)
    assert len(other.structure.patterns) == other.pattern_count
    other.model.save(tmp_path / "model.npz")
    check_patterns(unless_refused(ms.classify, takes[-1], tmp_path / "model.npz"), len(takes[-1]))

    for lane in (other.to_lane(), edited(random, found.to_lane(), length)):
        if random.random() < 0.3:
            corrections = Corrections(analysed=some_span(random, length))
        summary = unless_refused(ms.summarize_figures, take, lane, counts=counts, corrections=corrections)
        if summary:
            check_summary(summary, length)
