"""Poses of takes other than the open one, read in the background, one take after another."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QObject, QRectF, QSizeF, Signal
from PySide6.QtGui import QPainter

import mocapsum_core as core
from mocapsum_app import theme
from mocapsum_app.session.moments import Moment
from mocapsum_app.session.session import Session
from mocapsum_app.views.storyboard.thumbnails import VIEWS, artist_for, paint_absence
from mocapsum_app.widgets.painting import fitted
from mocapsum_app.widgets.shapes import paint_shape
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.annotation_files import file_lanes
from mocapsum_core.figures.pose import View
from mocapsum_core.figures.sheet import Shape, Text
from mocapsum_core.project.model import Mark, Segment, shown_row
from mocapsum_core.readers.isolated import read_take_isolated
from mocapsum_core.recording import format_time
from mocapsum_core.takes import OpenTake, open_take
from mocapsum_core.util.progress import Progress

HEIGHT = 100.0
"""Shapes are made this high, and scaled to their cards."""
Key = tuple[Path | None, int, int, str, str]


@dataclass(frozen=True)
class Pose:
    """All that is kept of a take, so that a grid over many long takes holds little memory."""

    shape: Shape | None = None
    aspect: float = 1.0
    time: str = ""
    problem: str = ""
    """Why there is no shape."""

    def paint(self, painter: QPainter, area: QRectF) -> None:
        if self.shape is None:
            paint_absence(painter, area, QCoreApplication.translate("Storyboard", "not found"))
        elif isinstance(self.shape, Text):
            paint_absence(painter, area, self.shape.text)
        else:
            box = fitted(QSizeF(self.aspect, 1), area)
            painter.save()
            painter.setClipRect(area)
            painter.translate(box.topLeft())
            painter.scale(box.height() / HEIGHT, box.height() / HEIGHT)
            paint_shape(painter, self.shape)
            painter.restore()


def _key(moment: Moment) -> Key:
    return moment.file, moment.start, moment.stop, moment.label, moment.dancer


def _as_marked_now(example: Moment, take: OpenTake) -> Mark | Segment | None:
    """The nearest item with an example's label: the mark may have been moved, or the take exported again."""
    lanes = [lane for lane in (*take.project.open_lanes(), *file_lanes(take)) if lane.role != "suggestions"]
    alike = [item for lane in lanes for item in lane.standing() if item.label == example.label]
    return min(
        alike, key=lambda item: abs(item.start - example.start) + abs(item.stop - example.stop), default=None
    )


def _read_poses(
    read: Callable[..., OpenTake], moments: list[Moment], follow_marks: bool, view: View, progress: Progress
) -> list[Pose]:
    take = read(progress=progress, reader=read_take_isolated)
    recording = take.recording
    cleaned = core.clean(recording, take.project.corrections, progress)
    dancers = {dancer.name for dancer in recording.body.dancers}
    poses = []
    for moment in moments:
        item = _as_marked_now(moment, take) if follow_marks else moment
        if item is None:
            poses.append(Pose(problem=QCoreApplication.translate("Storyboard", "It is no longer marked.")))
            continue
        artist = artist_for(
            recording, cleaned, replace(view, dancer=item.dancer if item.dancer in dancers else "")
        )
        time = format_time(recording.clock.time_at(item.start), 1)
        poses.append(Pose(artist.shape(shown_row(item), 0, 0, HEIGHT), artist.aspect, time))
    return poses


class OtherTakes(QObject):
    changed = Signal()
    """More poses have arrived."""

    def __init__(self, session: Session, parent: QObject, follow_marks: bool) -> None:
        """With `follow_marks`, each moment stands for a mark or segment of its take, wherever that is now."""
        super().__init__(parent)
        self._session = session
        self._follow_marks = follow_marks
        self._job = f"other takes {id(self)}"
        self._wanted: list[Moment] = []
        self._poses: dict[Key, Pose] = {}
        self._view = VIEWS[session.overlays.view]
        theme.notifier.changed.connect(self._read_again)
        session.overlays.view_changed.connect(self._follow_view)

    def want(self, moments: Iterable[Moment]) -> None:
        """Read these, the first soonest, and forget all others."""
        self._wanted = [moment for moment in moments if moment.file]
        keys = set(map(_key, self._wanted))
        self._poses = {key: pose for key, pose in self._poses.items() if key in keys}
        if not self._session.jobs.is_running(self._job):
            self._read_next()

    def get(self, moment: Moment) -> Pose | None:
        """None until it has been read."""
        return self._poses.get(_key(moment))

    def _follow_view(self) -> None:
        if (view := VIEWS[self._session.overlays.view]) != self._view:
            self._view = view
            self._read_again()

    def _read_again(self) -> None:
        """Shapes hold the colours of the theme that they were made in."""
        self._poses = {}
        self._read_next()

    def _read_next(self) -> None:
        missing = [moment for moment in self._wanted if self.get(moment) is None]
        file = missing[0].file if missing else None
        if file is None:
            return
        moments = [moment for moment in missing if moment.file == file]
        study = self._session.folder.study
        entry = study.entry_of(file) if study else None
        read = entry.open if entry else partial(open_take, file)

        def done(poses: list[Pose]) -> None:
            self._poses.update(zip(map(_key, moments), poses, strict=True))
            self.changed.emit()
            self._read_next()

        def failed(error: MocapError) -> None:
            done([Pose(problem=str(error))] * len(moments))

        self._session.jobs.start(
            self.tr("Reading poses"),
            partial(_read_poses, read, moments, self._follow_marks, self._view),
            done,
            failed=failed,
            key=self._job,
            for_take=False,
            quiet=True,
        )
