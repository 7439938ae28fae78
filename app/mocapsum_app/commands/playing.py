"""Playing, stepping, and the range between the in and out points."""

import re
from bisect import bisect_left, bisect_right
from math import copysign

from mocapsum_app.commands.base import Commands
from mocapsum_app.session.playback import SPEEDS
from mocapsum_app.session.selection import is_drawn
from mocapsum_app.widgets import asking
from mocapsum_core.errors import MocapError
from mocapsum_core.project.model import item_order, item_start

FRAME_OR_TIME = re.compile(r"(-?\d{1,12})|(\d{1,6}):(\d\d?(?:[.,]\d*)?)")


class Playing(Commands):
    def play(self) -> None:
        if self.playback.playing:
            self.playback.pause()
        else:
            self.playback.play(abs(self.playback.speed))

    def shuttle_back(self) -> None:
        self._shuttle(-1)

    def shuttle_forward(self) -> None:
        self._shuttle(1)

    def shuttle_stop(self) -> None:
        self.playback.pause()
        self.playback.set_speed(1.0)

    def slower(self) -> None:
        self._shift_speed(-1)

    def faster(self) -> None:
        self._shift_speed(1)

    def previous_frame(self) -> None:
        self.playback.step(-1)

    def next_frame(self) -> None:
        self.playback.step(1)

    def previous_second(self) -> None:
        self.playback.seek(self.playback.index - self.playback.clock.index_at_time(1))

    def next_second(self) -> None:
        self.playback.seek(self.playback.index + self.playback.clock.index_at_time(1))

    def go_to_start(self) -> None:
        self.playback.seek(0)

    def go_to_end(self) -> None:
        self.playback.seek(self.playback.clock.length - 1)

    def go_to(self) -> None:
        clock = self.playback.clock
        question = self.tr("A frame number, or a time such as 1:05.20:")
        text = asking.text(self.window, self.tr("Go to"), question, str(clock.frame_at(self.playback.index)))
        if not text:
            return
        place = FRAME_OR_TIME.fullmatch(text)
        if place is None:
            raise MocapError(
                self.tr("“{0}” is neither a frame number nor a time such as 1:05.20.").format(text)
            )
        frame, minutes, seconds = place.groups()
        if frame:
            row = clock.index_of_frame(int(frame))
        else:
            row = clock.index_at_time(60 * int(minutes) + float(seconds.replace(",", ".")))
        self.playback.pause_at(row)

    def previous_mark(self) -> None:
        self._go_to_mark(-1)

    def next_mark(self) -> None:
        self._go_to_mark(1)

    def range_in(self) -> None:
        index = self.playback.index
        _, stop = self.playback.range or (0, 0)
        self.playback.set_range((index, stop if stop > index else self.playback.clock.length))

    def range_out(self) -> None:
        index = self.playback.index
        start, _ = self.playback.range or (0, 0)
        self.playback.set_range((start if start <= index else 0, index + 1))

    def clear_range(self) -> None:
        self.playback.set_range(None)

    def loop(self, looping: bool) -> None:
        self.playback.set_looping(looping)

    def play_range(self) -> None:
        self.playback.play_span(self.range, self.playback.looping)

    def _shuttle(self, direction: int) -> None:
        if self.playback.playing and self.playback.speed * direction > 0:
            self._shift_speed(1)
        else:
            self.playback.play(float(direction))

    def _shift_speed(self, steps: int) -> None:
        place = min(max(SPEEDS.index(abs(self.playback.speed)) + steps, 0), len(SPEEDS) - 1)
        self.playback.set_speed(copysign(SPEEDS[place], self.playback.speed))

    def _go_to_mark(self, direction: int) -> None:
        lane = self.lane
        index = self.playback.index
        # From a selected mark, its id counts too, so that two dancers' marks on one frame are both reached.
        selected = self.selection.items
        if selected and selected[0].start == index:
            before = bisect_left(lane.items, item_order(selected[0]), key=item_order)
            after = bisect_right(lane.items, item_order(selected[0]), key=item_order)
        else:
            before = bisect_left(lane.items, index, key=item_start)
            after = bisect_right(lane.items, index, key=item_start)
        places = range(after, len(lane.items)) if direction > 0 else reversed(range(before))
        for item in (lane.items[place] for place in places):
            if is_drawn(lane, item):
                self.selection.select(lane, [item])
                self.playback.pause_at(item.start)
                return
