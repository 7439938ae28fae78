"""What a take is aligned with, and the user's pins, as a project keeps them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs

from mocapsum_core.project.linking import RowMap, match_rows
from mocapsum_core.project.model import Pairing, TakeLink, id_from
from mocapsum_core.recording import Recording

Pin = tuple[int, int]


def remembered(pairings: Sequence[Pairing], wanted: Pairing) -> Pairing:
    """The earlier pairing of the same two performances, with its pins, or else `wanted` with an id."""
    for earlier in reversed(pairings):
        if _parts(earlier) == _parts(wanted) and _is_same_other(earlier, wanted):
            return earlier
    names = [Path(path).name for path in wanted.other.paths] if wanted.other else []
    # Two copies of a project that choose the same performances then have one pairing, and their pins join.
    pairing_id = id_from(names, wanted.other and wanted.other.content_hash, _parts(wanted))
    while any(each.id == pairing_id for each in pairings):
        pairing_id = id_from(pairing_id)
    return structs.replace(wanted, id=pairing_id)


def _parts(pairing: Pairing) -> tuple[object, ...]:
    return pairing.dancer, pairing.to_dancer, pairing.rows, pairing.to_rows


def _is_same_other(first: Pairing, second: Pairing) -> bool:
    """It may have been moved, or exported again in its place."""
    if first.other is None or second.other is None:
        return first.other is second.other
    return first.other.content_hash == second.other.content_hash or first.other.paths == second.other.paths


def with_latest(pairings: Sequence[Pairing], latest: Pairing) -> tuple[Pairing, ...]:
    """`latest` comes last, in place of its earlier state."""
    return (*(each for each in pairings if each.id != latest.id), latest)


def moved_pairing(pairing: Pairing, ours: RowMap, theirs: RowMap) -> Pairing:
    """On the rows of another export of either take."""
    return structs.replace(
        pairing,
        rows=pairing.rows and ours.span(*pairing.rows),
        to_rows=pairing.to_rows and theirs.span(*pairing.to_rows),
        pins=tuple((ours.row(index), theirs.row(to_index)) for index, to_index in pairing.pins),
    )


def on_export(pairing: Pairing, other: Recording, link: TakeLink) -> Pairing:
    """On the other take as it is now, and without pins if that no longer holds the motion that was pinned."""
    assert pairing.other
    rows, evidence = match_rows(pairing.other, other)
    moved = moved_pairing(pairing, RowMap(), rows)
    return structs.replace(moved, other=link, pins=() if evidence == "none" else moved.pins)


def warnings_beside(first: Recording, other: Recording, notices: Iterable[str]) -> list[str]:
    """What to tell of the other take, under its name. What holds for both was said when the first opened."""
    own = [note for note in other.warnings if note not in first.warnings]
    return [f"{other.name}: {note}" for note in (*notices, *own)]


def turned_round(pairing: Pairing) -> Pairing:
    """As seen from the other performance. The link to the other take stays as it is."""
    return structs.replace(
        pairing,
        dancer=pairing.to_dancer,
        to_dancer=pairing.dancer,
        rows=pairing.to_rows,
        to_rows=pairing.rows,
        pins=tuple((to_index, index) for index, to_index in pairing.pins),
    )


def contradicted(pins: Iterable[Pin], pin: Pin) -> Pin | None:
    """The first of `pins` that is not in the same order with `pin` in both performances."""
    return next((other for other in pins if (other[0] - pin[0]) * (other[1] - pin[1]) <= 0), None)


def usable_pins(pins: Iterable[Pin], rows: tuple[int, int], to_rows: tuple[int, int]) -> list[Pin]:
    """Those within both ranges that contradict no earlier one, as another copy's pins may."""
    usable: list[Pin] = []
    for pin in pins:
        is_inside = rows[0] <= pin[0] < rows[1] and to_rows[0] <= pin[1] < to_rows[1]
        if is_inside and contradicted(usable, pin) is None:
            usable.append(pin)
    return usable
