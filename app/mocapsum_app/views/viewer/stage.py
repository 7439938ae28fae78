"""The main picture of the window: whichever view suits the open take."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from mocapsum_app.session.session import Session
from mocapsum_app.views.media.screen import Screen
from mocapsum_app.views.viewer.captions import Names, Remark
from mocapsum_app.views.viewer.channel_views import ChannelView
from mocapsum_app.views.viewer.figure_view import FigureView
from mocapsum_app.widgets.basic import boxed, column, row
from mocapsum_core.figures.stills import Skeletons


class Stage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Viewer"))
        self.setMinimumSize(240, 160)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._session = session
        self.figures = FigureView(session)
        self.channels = ChannelView(session)
        self.video = Screen()
        self.other_video = Screen()
        self.other_video.setAccessibleName(self.tr("The other performance's video"))
        self.other_video.hide()
        self._videos = boxed(row(self.video, self.other_video, spacing=0))
        self.names, self.remark = Names(session), Remark(session)
        self._pages = QStackedLayout()
        self.setLayout(column(self.names, self._pages, self.remark, spacing=0))
        self._pages.addWidget(self.channels)
        self._pages.addWidget(self.figures)
        self._pages.addWidget(self._videos)
        session.playback.moved.connect(self._show_frame)
        session.side_by_side.changed.connect(self._show_other)
        session.side_by_side.look_changed.connect(self._show_other_frame)
        session.take_changed.connect(self._show_take)
        self._show_take()

    def sizeHint(self) -> QSize:
        return QSize(900, 480)

    def set_view(self, view: str) -> None:
        """`front`, `side`, `top` or `reset`."""
        self.figures.set_view(view)

    def set_option(self, name: str, on: bool) -> None:
        """`follow`, `trails`, `footprints`, `onion_skin` or `markers_only`."""
        self.figures.set_option(name, on)

    def set_dancer_hidden(self, name: str, hidden: bool) -> None:
        """Every dancer of a newly opened take is shown."""
        if hidden:
            self.figures.hidden.add(name)
        else:
            self.figures.hidden.discard(name)
        self._session.overlays.set_view(self._session.overlays.view, self.figures.hidden)
        self.figures.redraw()
        self.video.update()

    def picture(self) -> QImage:
        return self.grab().toImage()

    def _show_take(self) -> None:
        self.figures.show_take()
        self.channels.show_take()
        take = self._session.recording
        self.video.show_message("")
        if take and take.video:
            skeletons = Skeletons(take, take.video)
            self.video.lines_at = partial(skeletons.lines, shown=lambda name: name not in self.figures.hidden)
            self._pages.setCurrentWidget(self._videos)
        else:
            self._pages.setCurrentWidget(self.figures if self.figures.model else self.channels)

    def _show_frame(self, index: int) -> None:
        take = self._session.recording
        if take and take.video:
            self.video.show_frame(take.video, index)
            self._show_other_frame()

    def _show_other(self) -> None:
        shown = self._session.side_by_side.shown
        self.other_video.show_message("")
        self.other_video.setVisible(bool(shown and shown.alignment.ours.take.video))
        if shown and (film := shown.alignment.theirs.take.video):
            theirs = shown.alignment.theirs
            skeletons = Skeletons(theirs.take, film)
            self.other_video.lines_at = partial(skeletons.lines, shown=lambda name: name in theirs.dancers)
        self._show_other_frame()

    def _show_other_frame(self) -> None:
        beside = self._session.side_by_side
        if beside.shown is None or self.other_video.isHidden():
            return
        film, to_index = beside.shown.alignment.theirs.take.video, beside.to_index
        if film is None:
            self.other_video.show_message(self.tr("{0} has no video to show.").format(beside.shown.names[1]))
        elif to_index is None:
            self.other_video.show_message(self.tr("No counterpart"))
        else:
            self.other_video.show_frame(film, to_index)
