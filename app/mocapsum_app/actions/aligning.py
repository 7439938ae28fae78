"""The actions of two performances side by side."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.entries import Action, Submenu

ALIGNING: tuple[Action | Submenu | None, ...] = (
    Submenu(
        "align_with",
        QT_TRANSLATE_NOOP("Actions", "Side by side with"),
        (
            Action("align_take", QT_TRANSLATE_NOOP("Actions", "Another take…"), clears_error=True),
            Action(
                "align_folder_take", QT_TRANSLATE_NOOP("Actions", "A take of the folder…"), clears_error=True
            ),
            Action("align_dancer", QT_TRANSLATE_NOOP("Actions", "The other dancer"), clears_error=True),
            Action(
                "align_repetition", QT_TRANSLATE_NOOP("Actions", "Another repetition…"), clears_error=True
            ),
            None,
            Action("align_again", QT_TRANSLATE_NOOP("Actions", "The same as before"), clears_error=True),
        ),
    ),
    Action("overlay", QT_TRANSLATE_NOOP("Actions", "Overlay the two"), "V Ctrl+F7", checkable=True),
    Action("mirror_other", QT_TRANSLATE_NOOP("Actions", "Exchange the other's left and right")),
    Action("next_difference", QT_TRANSLATE_NOOP("Actions", "Next largest difference"), "W Ctrl+F8"),
    Action(
        "previous_difference", QT_TRANSLATE_NOOP("Actions", "Previous difference"), "Shift+W Ctrl+Shift+F8"
    ),
    Submenu(
        "pins",
        QT_TRANSLATE_NOOP("Actions", "Pins"),
        (
            Action("other_earlier", QT_TRANSLATE_NOOP("Actions", "The other back one frame"), "Alt+,"),
            Action("other_later", QT_TRANSLATE_NOOP("Actions", "The other on one frame"), "Alt+."),
            Action("pin", QT_TRANSLATE_NOOP("Actions", "Pin these two moments"), "P Ctrl+F9"),
            Action("unpin", QT_TRANSLATE_NOOP("Actions", "Remove the pin here"), "Shift+P Ctrl+Shift+F9"),
            Action("clear_pins", QT_TRANSLATE_NOOP("Actions", "Remove all my pins")),
        ),
    ),
    Submenu(
        "carry",
        QT_TRANSLATE_NOOP("Actions", "Carry marks across"),
        (
            Action("carry_here", QT_TRANSLATE_NOOP("Actions", "From the other to this one…")),
            Action("carry_there", QT_TRANSLATE_NOOP("Actions", "From this one to the other…")),
        ),
    ),
    Submenu(
        "save_alignment",
        QT_TRANSLATE_NOOP("Actions", "Save the differences"),
        (
            Action("save_differences", QT_TRANSLATE_NOOP("Actions", "As a table…"), clears_error=True),
            Action("plot_differences", QT_TRANSLATE_NOOP("Actions", "As a figure…"), clears_error=True),
        ),
    ),
    Action("close_alignment", QT_TRANSLATE_NOOP("Actions", "Close side by side")),
)
