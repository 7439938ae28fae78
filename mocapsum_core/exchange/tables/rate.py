"""The rate of the take that one of our own tables was exported from."""

from collections.abc import Sequence

from mocapsum_core.exchange.tables.headers import Unit, position_of
from mocapsum_core.project.columns import TIME_DECIMALS
from mocapsum_core.readers.capture import MAX_FRAME_NUMBER, RATES, plain_rate
from mocapsum_core.recording import Clock
from mocapsum_core.util.cells import parse_number

_UNITS: tuple[Unit, ...] = ("frame", "index", "s")
_ROWS_EXAMINED = 2000
_TIME_ERROR = 10.0**-TIME_DECIMALS


def clock_at_other_rate(header: Sequence[str], rows: Sequence[Sequence[str]], take: Clock) -> Clock | None:
    """The table's own clock, if every row's index and time agree on a rate that is not the take's."""
    positions = _positions(header, rows[:_ROWS_EXAMINED])
    if not positions:
        return None
    frame, index, seconds = max(positions, key=lambda position: position[2])
    if seconds <= 0 or not abs(frame - index) < MAX_FRAME_NUMBER:
        return None
    if not RATES[0] <= index / seconds <= RATES[1] or not abs(index) < MAX_FRAME_NUMBER:
        return None
    if abs(take.time_at(index) - seconds) <= 1 / take.rate:
        return None
    rate = plain_rate(index / seconds, index / seconds**2 * _TIME_ERROR)
    # A time that was typed roughly does not show a rate.
    is_usual = abs(rate - round(rate)) < 1e-9 or abs(rate * 1.001 - round(rate)) < 1e-9
    if not is_usual or any(abs(row / rate - time) > _TIME_ERROR for _, row, time in positions):
        return None
    return Clock(rate, round(frame - index), round(take.duration * rate))


def _positions(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[list[float]]:
    """The frame, index and seconds of each row that gives all three."""
    columns = [
        (position.unit, place)
        for place, heading in enumerate(header)
        if (position := position_of(heading)) and position.edge == "start"
    ]
    positions = []
    for row in rows:
        # A table of marks and segments has two sets of columns, and a row fills one of them.
        numbers = {
            unit: parse_number(row[place]) for unit, place in columns if place < len(row) and row[place]
        }
        given = [number for unit in _UNITS if (number := numbers.get(unit)) is not None]
        if len(given) == len(_UNITS):
            positions.append(given)
    return positions
