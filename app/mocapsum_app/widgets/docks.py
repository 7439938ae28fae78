"""Panels that are made, and their modules imported, only when they are first shown."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QWidget

from mocapsum_app.widgets.basic import column, configured

Content = TypeVar("Content", bound=QWidget)


class Lazy(QWidget, Generic[Content]):
    def __init__(self, make: Callable[[], Content]) -> None:
        super().__init__()
        self._make = make
        self._layout = column()
        self.made: Content | None = None
        self.setLayout(self._layout)

    @property
    def content(self) -> Content:
        if self.made is None:
            self.made = self._make()
            self._layout.addWidget(self.made)
            self.made.show()
        return self.made

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()


def dock(name: str, title: str, content: QWidget, bare: bool = False) -> QDockWidget:
    """A `bare` dock has no title bar, and stays where it is."""
    made = configured(QDockWidget(title), objectName=name, accessibleName=title)
    made.setWidget(content)
    if bare:
        made.setTitleBarWidget(QWidget())
        made.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
    return made
