"""The export formats as a list, under what each is for."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from mocapsum_app import theme
from mocapsum_app.widgets.basic import tooltip
from mocapsum_core.exchange.formats import FORMATS, Format, formats_by_purpose
from mocapsum_core.recording import Recording

NAME = Qt.ItemDataRole.UserRole
INDENT = "    "
MARGINS = 32
SPACING = 3


class FormatList(QListWidget):
    """A format that cannot hold the take is dimmed. It can still be chosen, to read why."""

    def __init__(self, take: Recording) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Format"))
        self.setSpacing(SPACING)
        self._items: dict[str, QListWidgetItem] = {}
        for purpose, formats in formats_by_purpose().items():
            self._add_heading(purpose.value)
            for each in formats:
                self._add_format(each, take)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.ensurePolished()
        self.setFixedWidth(self.sizeHintForColumn(0) + MARGINS)

    @property
    def chosen(self) -> Format:
        return FORMATS[self.currentItem().data(NAME)]

    def choose(self, name: str) -> None:
        self.setCurrentItem(self._items[name])

    def _add_heading(self, text: str) -> None:
        heading = QListWidgetItem(text, self)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setForeground(QColor(theme.colours().accent))
        bold = self.font()
        bold.setBold(True)
        heading.setFont(bold)

    def _add_format(self, format: Format, take: Recording) -> None:
        item = self._items[format.name] = QListWidgetItem(INDENT + format.title, self)
        item.setData(NAME, format.name)
        item.setToolTip(tooltip(format.help))
        reasons = [format.unavailable(take, suffix) for suffix in format.suffixes]
        if all(reasons):
            item.setForeground(theme.tinted(theme.colours().muted, 0.6))
            item.setToolTip(tooltip(reasons[0]))
