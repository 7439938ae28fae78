"""The manual, read without a network."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QKeyEvent, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

import mocapsum_resources
from mocapsum_app import theme
from mocapsum_app.widgets.asking import Dialog
from mocapsum_app.widgets.basic import STRETCH, button, configured, row

PAGE_WIDTH = 860
PICTURE_WIDTH = 760
PARAGRAPH_GAP = 8


def contents_page() -> Path:
    """A wheel or a bundle carries the manual among its resources; a checkout has it in `docs`."""
    resources = Path(mocapsum_resources.__file__).parent
    packaged = resources / "manual"
    return (packaged if packaged.is_dir() else resources.parents[1] / "docs") / "README.md"


def anchor_of(heading: str) -> str:
    """As GitHub makes it, which is how the pages link to each other's sections."""
    kept = (letter for letter in heading.lower() if letter.isalnum() or letter in " -_")
    return "".join(kept).replace(" ", "-")


class Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.document().setDocumentMargin(18)
        self.anchorClicked.connect(self.follow)
        self.sourceChanged.connect(self._lay_out)
        # Links keep the colour that they had when the page was read.
        theme.notifier.changed.connect(self.reload)

    def follow(self, link: QUrl) -> None:
        """Pages open here; anything else goes to the program that the desktop has for it."""
        target = self.source().resolved(link)
        if target.isLocalFile() and target.path().endswith(".md"):
            self.setSource(target)
        else:
            QDesktopServices.openUrl(target)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        found = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not isinstance(found, QByteArray):
            return found
        # Qt shows a picture pixel for pixel, and a screenshot is wider than the page.
        picture = QImage.fromData(found)
        ratio = self.devicePixelRatioF()
        width = round(min(picture.width(), PICTURE_WIDTH) * ratio)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture

    def _lay_out(self, source: QUrl) -> None:
        """Qt's Markdown has no room around headings or in tables, and no anchors."""
        # As one change, since Qt leaves paragraphs undrawn if a page changes while it is being laid out.
        change = QTextCursor(self.document())
        change.beginEditBlock()
        block = self.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                cursor = QTextCursor(block)
                spacing = block.blockFormat()
                spacing.setTopMargin(2 * PARAGRAPH_GAP)
                spacing.setBottomMargin(PARAGRAPH_GAP)
                cursor.setBlockFormat(spacing)
                cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
                letter = cursor.charFormat()
                letter.setAnchor(True)
                letter.setAnchorNames([anchor_of(block.text())])
                cursor.setCharFormat(letter)
            block = block.next()
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderBrush(QColor(theme.colours().muted))
                table.setFormat(look)
        self.document().markContentsDirty(0, self.document().characterCount())
        change.endEditBlock()
        self.scrollToAnchor(source.fragment())


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        self.pages = Pages()
        tools = row()
        super().__init__(parent, "", tools, self.pages, accept=None)
        self.setWindowTitle(self.tr("Manual"))
        self.pages.setAccessibleName(self.windowTitle())
        back = configured(button(self.tr("Back"), self.pages.backward), enabled=False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        find = self.tr("Find on this page")
        self.search = configured(QLineEdit(), placeholderText=find, accessibleName=find)
        self.search.returnPressed.connect(self._find)
        tools.addLayout(row(back, button(self.tr("Contents"), self.pages.home), STRETCH, self.search))
        self.pages.setSource(QUrl.fromLocalFile(contents_page()))
        self.resize(PAGE_WIDTH, parent.height() * 9 // 10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in the search field would otherwise press Close as well.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _find(self) -> None:
        """The next place, and after the last one the first."""
        if not self.pages.find(self.search.text()):
            self.pages.moveCursor(QTextCursor.MoveOperation.Start)
            self.pages.find(self.search.text())
