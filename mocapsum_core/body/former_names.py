"""Finding points by the names under which release 0.1.0 saved them.

It could take the numbers of a cluster's markers for the tags of dancers, and so called `RFT1, RFT2` either
`RFT, RFT (2)` or `A:RFT, B:RFT`. It also left a tracker's landmarks numbered, as in `L11`.
Projects, layouts and models still hold such names.
"""

import re
from collections.abc import Iterator, Sequence

from mocapsum_core.body.marker_sets import marker_sets
from mocapsum_core.body.names import letter, unique, without_subject
from mocapsum_core.body.subjects import tag_readings

_NUMBERED = re.compile(r"(?P<dancer>.*:)?\D*(?P<number>\d{1,4})")


def current_names(saved: Sequence[str], names: Sequence[str]) -> list[str]:
    """For each `saved` name, that point's name among `names`. One that is not found stays as it is."""
    lost = set(saved) - set(names)
    if not lost:
        return list(saved)
    tables = (dict(zip(former, names, strict=True)) for former in former_names(names))
    best = max((*tables, _by_number(lost, names)), key=lambda table: len(lost & table.keys()))
    return [best.get(name, name) if name in lost else name for name in saved]


def _by_number(lost: set[str], names: Sequence[str]) -> dict[str, str]:
    """The numbered ones among the `lost` names, if the points now have the names of a known order."""
    bare = {without_subject(name) for name in names}
    order = next((each.order for each in marker_sets().values() if bare == set(each.order)), ())
    numbered = [found for name in lost if (found := _NUMBERED.fullmatch(name))]
    numbers = {int(found["number"]) for found in numbered}
    # Trackers count from 0, unless the last number shows otherwise.
    by_number = dict(enumerate(order, start=int(len(order) in numbers)))
    now = {found[0]: (found["dancer"] or "") + by_number.get(int(found["number"]), "") for found in numbered}
    return {old: new for old, new in now.items() if new in names}


def former_names(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each way in which these points may have been named."""
    bare = [without_subject(name) for name in names]
    prefixes = [name.removesuffix(own) for name, own in zip(names, bare, strict=True)]
    subjects: dict[str, list[int]] = {}
    for point, prefix in enumerate(prefixes):
        subjects.setdefault(prefix, []).append(point)
    for readings in zip(*(tag_readings(bare, points) for points in subjects.values()), strict=True):
        tagged = sorted(item for reading in readings for item in reading.items())
        tags = list(dict.fromkeys(tag for _, (tag, _) in tagged))
        if len(tags) > 1:
            yield unique(prefixes[point] + rest for point, (_, rest) in tagged)
            yield unique(f"{letter(tags.index(tag))}:{rest}" for _, (tag, rest) in tagged)
