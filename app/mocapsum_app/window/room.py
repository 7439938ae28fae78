"""How the window's room is shared out. What the panels do not need goes to the dancers."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from mocapsum_app.views.timeline.timeline import Timeline

ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical
SIDE_WIDTH, VIDEO_WIDTH = 330, 360
TIMELINE_SHARE = 0.42
"""New lanes make the timeline grow, up to this much of the window."""
SLACK = 4
"""The row of buttons over the lanes changes its height a little, which must not bring a scroll bar."""
DANCERS_WIDTH, DANCERS_HEIGHT = 400, 400
"""With the storyboard under them. Only the user's own dragging, or a tiny window, leaves them less."""


class Room(QObject):
    """`sides` are the docks that take turns at the right edge, and `centre` holds the dancers."""

    def __init__(
        self,
        window: QMainWindow,
        centre: QWidget,
        timeline: Timeline,
        bottom: QDockWidget,
        sides: Sequence[QDockWidget],
        video: QDockWidget,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._centre = centre
        self._timeline = timeline
        self._bottom = bottom
        self._sides = sides
        self._video = video
        self._lanes_height = 0
        self._grown_to = 0
        """The height that the timeline was last given for its lanes."""
        self.side_width = SIDE_WIDTH
        """As the user last dragged it."""
        self._video_width: int | None = None
        """As the user last dragged it, if they have."""
        self._user_set_height = False
        self._sizes_at_press: tuple[int, int, int] | None = None
        self._frame = (0, 0)
        """The window's height, and the top of the centre, which a notice pushes down."""
        window.installEventFilter(self)
        centre.installEventFilter(self)
        for each in (video, *sides):
            each.toggleViewAction().toggled.connect(self._restore_widths_soon)
            each.topLevelChanged.connect(self._restore_widths_soon)

    def start(self, side_width: int) -> None:
        """Share out the room of a window that has just been arranged."""
        self.side_width = side_width
        self._video_width = None
        self._user_set_height = False
        self._restore_widths()
        # The docks have their sizes only once the window has been laid out.
        QTimer.singleShot(0, self, self._start_timeline)

    def _start_timeline(self) -> None:
        self._lanes_height = 0
        self.follow_lanes()
        self._yield_to_dancers()

    def widen(self, panel: QDockWidget, width: int) -> None:
        """Give a panel that has just opened this width, as far as the dancers can spare it."""
        if layout := self._window.layout():
            layout.activate()
        spare = panel.width() + self._centre.width() - DANCERS_WIDTH
        self._window.resizeDocks([panel], [min(width, spare)], ACROSS)

    def follow_lanes(self) -> None:
        wanted = self._timeline.wanted_height()
        if wanted > self._lanes_height and self._height_for_lanes() > self._bottom.height():
            self._fit_timeline()
        self._lanes_height = wanted

    def fit_timeline_anew(self) -> None:
        """Give back the room that the last take's lanes took, unless the user has set the height since."""
        if self._bottom.height() == self._grown_to:
            self._fit_timeline()
        self._lanes_height = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize:
            self._note_resize()
        # The window itself handles the dragging of the lines between its docks.
        elif kind == QEvent.Type.MouseButtonPress:
            self._sizes_at_press = self._side().width(), self._video.width(), self._bottom.height()
        elif kind == QEvent.Type.MouseButtonRelease and self._sizes_at_press:
            self._note_drag(*self._sizes_at_press)
            self._sizes_at_press = None
        return False

    def _note_drag(self, side_width: int, video_width: int, timeline_height: int) -> None:
        if self._side().width() != side_width:
            self.side_width = self._side().width()
        if self._video.width() != video_width:
            self._video_width = self._video.width()
        if self._bottom.height() != timeline_height:
            self._user_set_height = True

    def _note_resize(self) -> None:
        frame = self._window.height(), self._centre.mapTo(self._window, QPoint()).y()
        if frame != self._frame:
            self._frame = frame
            QTimer.singleShot(0, self, self._yield_to_dancers)

    def _side(self) -> QDockWidget:
        """The one of `sides` that is in front."""
        docked = (each for each in self._sides if not each.isFloating())
        return next((each for each in docked if not each.visibleRegion().isEmpty()), self._sides[0])

    def _restore_widths_soon(self) -> None:
        QTimer.singleShot(0, self, self._restore_widths)

    def _restore_widths(self) -> None:
        """Qt would give the video's room to its neighbour, the side panel, and take it from there too."""
        side = self._side()
        shared = self._centre.width() + self._video.width() + side.width() - self.side_width
        fitting = max(min(VIDEO_WIDTH, shared - DANCERS_WIDTH), self._video.minimumSizeHint().width())
        widths = {self._video: self._video_width or fitting, side: self.side_width}
        docked = [each for each in widths if each.isVisible() and not each.isFloating()]
        self._window.resizeDocks(docked, [widths[each] for each in docked], ACROSS)

    def _yield_to_dancers(self) -> None:
        if (
            self._centre.isVisible()
            and not self._user_set_height
            and self._bottom.height() > self._spare_height()
        ):
            self._fit_timeline()

    def _spare_height(self) -> int:
        """The most that the timeline can have and leave the dancers theirs."""
        least = min(DANCERS_HEIGHT, int(self._window.height() * (1 - TIMELINE_SHARE)))
        return self._bottom.height() + self._centre.height() - least

    def _height_for_lanes(self) -> int:
        height = self._bottom.height() + self._timeline.wanted_height() - self._timeline.height() + SLACK
        most = min(int(self._window.height() * TIMELINE_SHARE), self._spare_height())
        return max(min(height, most), self._bottom.minimumSizeHint().height())

    def _fit_timeline(self) -> None:
        self._grown_to = self._height_for_lanes()
        self._window.resizeDocks([self._bottom], [self._grown_to], DOWN)
