"""The actions that mend a faulty capture."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.entries import Action, Submenu

REPAIRING: tuple[Action | Submenu | None, ...] = (
    Action("next_fault", QT_TRANSLATE_NOOP("Actions", "Next fault in the capture"), "E"),
    None,
    Action("swap_markers", QT_TRANSLATE_NOOP("Actions", "Swap two markers…")),
    Action("ignore_marker", QT_TRANSLATE_NOOP("Actions", "Ignore a marker…")),
    Action("correct_body", QT_TRANSLATE_NOOP("Actions", "Bones and dancers…"), clears_error=True),
    None,
    Action("trust_range", QT_TRANSLATE_NOOP("Actions", "Trust the range as captured")),
    Action("distrust_range", QT_TRANSLATE_NOOP("Actions", "Leave the range out as faulty")),
    None,
    Action("clear_corrections", QT_TRANSLATE_NOOP("Actions", "Remove my repairs, or those in the range")),
)
