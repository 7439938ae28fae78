"""Labels, buttons and layouts, made the same way everywhere."""

from collections.abc import Callable
from html import escape
from typing import Literal, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from mocapsum_core.body.names import dancer_title
from mocapsum_core.recording import Recording

Tone = Literal["", "muted", "warning", "bad", "heading", "title"]
Widget = TypeVar("Widget", bound=QWidget)
STRETCH = None
Child = QWidget | QLayout | None


def configured(widget: Widget, **properties: object) -> Widget:
    """Set Qt properties by name. Constructors take them too, but their type stubs omit inherited ones."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def label(text: str = "", tone: Tone = "", wrap: bool = True) -> QLabel:
    """A label that shows users' text as it is, never as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("tone", tone)
    return made


def set_tone(target: QLabel, tone: Tone) -> None:
    if target.property("tone") != tone:
        target.setProperty("tone", tone)
        target.style().polish(target)


def tooltip(text: str) -> str:
    """Tooltips guess at markup, so users' text is escaped."""
    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>"


def menu_text(text: str) -> str:
    """Users' text on a button or in a menu, where & would mark a mnemonic."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], primary: bool = False) -> QPushButton:
    # A click leaves the focus alone, so that Space still plays afterwards.
    made = configured(QPushButton(text), autoDefault=False, focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setProperty("primary", primary)
    made.clicked.connect(lambda: clicked())
    return made


def menu_button(menu: QMenu) -> QPushButton:
    """A button that opens a menu, and bears its title."""
    made = configured(QPushButton(menu.title()), autoDefault=False, focusPolicy=Qt.FocusPolicy.TabFocus)
    made.setMenu(menu)

    def forget_hover() -> None:
        """A button is not told that the pointer left while its menu was open, and would stay lit."""
        made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        made.update()

    menu.aboutToHide.connect(forget_hover)
    return made


def slider(name: str, **properties: object) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    return configured(made, accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus, **properties)


def choice(name: str) -> QComboBox:
    """A drop-down list that long entries do not widen."""
    made = configured(
        QComboBox(), accessibleName=name, minimumContentsLength=8, focusPolicy=Qt.FocusPolicy.TabFocus
    )
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return made


def offer(box: QComboBox, entries: list[tuple[str, object]]) -> None:
    """Fill a drop-down list with (text, value) pairs, keeping the chosen value if it is still there."""
    if entries == [(box.itemText(row), box.itemData(row)) for row in range(box.count())]:
        return
    chosen = box.currentData()
    with QSignalBlocker(box):
        box.clear()
        for text, value in entries:
            box.addItem(text, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))


def offer_dancers(box: QComboBox, take: Recording | None, nobody_in_particular: str) -> None:
    """The take's dancers by name, if it has several, after an entry whose value is empty."""
    entries: list[tuple[str, object]] = [(nobody_in_particular, "")]
    if take is not None and len(take.body.dancers) > 1:
        entries += [(dancer_title(dancer.name), dancer.name) for dancer in take.body.dancers]
    offer(box, entries)


def check_box(text: str) -> QCheckBox:
    return configured(QCheckBox(text), focusPolicy=Qt.FocusPolicy.TabFocus)


def tool_button(name: str, text: str = "") -> QToolButton:
    return configured(QToolButton(), text=text, accessibleName=name, focusPolicy=Qt.FocusPolicy.TabFocus)


def _filled(layout: QBoxLayout, children: tuple[Child, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for child in children:
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QWidget):
            layout.addWidget(child)
        else:
            layout.addLayout(child)
    return layout


def row(*children: Child, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), children, margin, spacing)


def column(*children: Child, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), children, margin, spacing)


def named_rows(*fields: QWidget) -> QFormLayout:
    """Each field beside its accessible name."""
    form = QFormLayout()
    for field in fields:
        form.addRow(field.accessibleName(), field)
    return form


def boxed(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = configured(QScrollArea(), widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def folded(title: str, content: QWidget) -> QWidget:
    """`content` behind a heading that opens it."""
    opener = configured(tool_button(title, title), checkable=True, arrowType=Qt.ArrowType.RightArrow)
    opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    opener.setProperty("fold", True)
    opener.toggled.connect(content.setVisible)
    opener.toggled.connect(
        lambda on: opener.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow)
    )
    content.hide()
    return boxed(column(opener, content))
