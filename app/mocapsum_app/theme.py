"""The dark and light themes. Views paint with `colours()` and repaint on `notifier.changed`."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    name: str
    window: str
    base: str
    """Behind the timeline, lists and fields."""
    raised: str
    """Buttons and cards."""
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    playhead: str
    good: str
    warning: str
    bad: str
    stage: str
    """Behind the dancers."""


DARK = Colours(
    "dark", window="#1f232a", base="#171a1f", raised="#2c323b", border="#3a414c", text="#e4e8ee",
    muted="#97a1af", accent="#4aa3e8", on_accent="#0b1520", playhead="#ff6b5e", good="#35c29a",
    warning="#f0b13c", bad="#f07a5a", stage="#14171c",
)  # fmt: skip
LIGHT = Colours(
    "light", window="#eef0f3", base="#ffffff", raised="#e0e4ea", border="#c2c8d1", text="#1c2128",
    muted="#5a6472", accent="#1468b3", on_accent="#ffffff", playhead="#d8372a", good="#0a7d5c",
    warning="#8f5a00", bad="#c2401c", stage="#f7f8fa",
)  # fmt: skip


class _Notifier(QObject):
    changed = Signal()
    current = DARK


notifier = _Notifier()


def colours() -> Colours:
    return notifier.current


def tinted(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


@cache
def _icon_font() -> Any:
    """qtawesome's Material Design font alone: its `icon` function would load a dozen."""
    import qtawesome

    fonts = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(fonts.glob(f"materialdesignicons6*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, names))


def icon(name: str) -> QIcon:
    """A Material Design icon, such as `play`, in the theme's text colour."""
    found: QIcon = _icon_font().icon(f"mdi6.{name}", color=colours().text, color_disabled=colours().border)
    return found


def apply_theme(theme: Colours) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    notifier.current = theme
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.base, (role.Base,)),
        (theme.window, (role.AlternateBase,)),
        (theme.raised, (role.ToolTipBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, tinted(theme.muted, 0.6))
    application.setPalette(palette)
    resources = files("mocapsum_resources")
    sheet = resources.joinpath("theme.qss").read_text(encoding="utf-8")
    icons = Path(str(resources / "icons")).as_posix()
    application.setStyleSheet(Template(sheet).substitute(asdict(theme), icons=icons))
    notifier.changed.emit()
