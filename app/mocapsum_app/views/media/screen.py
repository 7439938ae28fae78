"""The picture of a video, or a sentence in its place."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mocapsum_app import theme
from mocapsum_app.widgets.painting import fitted, paint_message

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QVideoFrame


class Screen(QWidget):
    def __init__(self) -> None:
        super().__init__(minimumHeight=90)
        self.setAccessibleName(self.tr("Video"))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.message = ""
        self.frame: QVideoFrame | None = None

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def show_frame(self, frame: "QVideoFrame") -> None:
        self.frame = frame
        self.message = ""
        self.update()

    def show_message(self, message: str) -> None:
        if self.frame is not None or message != self.message:
            self.frame = None
            self.message = message
            self.setAccessibleDescription(message)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        image = None
        if self.frame is not None:
            from mocapsum_app.views.media.frames import image_of

            # Converted only now, so that frames which are never shown cost nothing.
            image = image_of(self.frame, self.size() * self.devicePixelRatioF())
        with QPainter(self) as painter:
            if image is None or image.isNull():
                paint_message(painter, self.rect(), self.message)
                return
            painter.fillRect(self.rect(), QColor(theme.colours().stage))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(image.size(), QRectF(self.rect())), image)
