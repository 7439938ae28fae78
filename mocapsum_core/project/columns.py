"""The columns with which every table of marks or segments begins."""

from mocapsum_core.project.model import Mark, Segment
from mocapsum_core.recording import Clock
from mocapsum_core.util.table import Cell

MARK_POSITION = ("frame", "index", "time_s")
SEGMENT_POSITION = ("start_frame", "end_frame", "start_index", "stop_index", "start_s", "end_s")
BEAT_COLUMNS = ("bar", "count")
TIME_DECIMALS = 6


def position_cells(clock: Clock, item: Mark | Segment) -> dict[str, Cell]:
    """An item's position, given in every way."""
    start, stop = int(item.start), int(item.stop)
    start_s = round(clock.time_at(start), TIME_DECIMALS)
    if isinstance(item, Mark):
        return dict(zip(MARK_POSITION, (clock.frame_at(start), start, start_s), strict=True))
    end_s = round(clock.time_at(stop), TIME_DECIMALS)
    position = (clock.frame_at(start), clock.frame_at(stop - 1), start, stop, start_s, end_s)
    return dict(zip(SEGMENT_POSITION, position, strict=True))
