"""The actions of measuring the body."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.entries import Action, Submenu

MEASURING: tuple[Action | Submenu | None, ...] = (
    Action("show_measures", QT_TRANSLATE_NOOP("Actions", "Measure angles, heights and distances"), "Ctrl+M"),
    Action("save_measures", QT_TRANSLATE_NOOP("Actions", "Save this lane's measures as…"), clears_error=True),
    Action("clear_measures", QT_TRANSLATE_NOOP("Actions", "Remove the measures' curves")),
)
