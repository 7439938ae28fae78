"""The actions that the buttons and menus of panels offer. Like any action, each can be given keys."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.entries import Action, Submenu, WindowAction

PANELS = (
    Submenu(
        "first_screen",
        QT_TRANSLATE_NOOP("Actions", "First screen"),
        (
            WindowAction("start_handout", QT_TRANSLATE_NOOP("Actions", "Make a handout"), clears_error=True),
            WindowAction("start_clip", QT_TRANSLATE_NOOP("Actions", "Make a clip"), clears_error=True),
            WindowAction(
                "start_comparison", QT_TRANSLATE_NOOP("Actions", "Compare with a teacher"), clears_error=True
            ),
            WindowAction(
                "start_learning", QT_TRANSLATE_NOOP("Actions", "Learn my marking"), clears_error=True
            ),
        ),
    ),
    Submenu(
        "analyse_panel",
        QT_TRANSLATE_NOOP("Actions", "Analyse panel"),
        (
            Action("run_key_frame_method", QT_TRANSLATE_NOOP("Actions", "Run the chosen key-frame method")),
            Action("run_pattern_method", QT_TRANSLATE_NOOP("Actions", "Run the chosen pattern method")),
            Action("find_steps", QT_TRANSLATE_NOOP("Actions", "Find the steps")),
        ),
    ),
    Submenu(
        "summary_panel",
        QT_TRANSLATE_NOOP("Actions", "Summary page"),
        (
            Action("save_summary", QT_TRANSLATE_NOOP("Actions", "Save the Summary as…"), clears_error=True),
            Action("save_handout", QT_TRANSLATE_NOOP("Actions", "Save a handout…"), clears_error=True),
            Action(
                "make_summary_clip",
                QT_TRANSLATE_NOOP("Actions", "Make a clip of the Summary…"),
                clears_error=True,
            ),
            Action("summary_to_lane", QT_TRANSLATE_NOOP("Actions", "Put the Summary on the timeline")),
        ),
    ),
    Submenu(
        "labels_panel",
        QT_TRANSLATE_NOOP("Actions", "Labels panel"),
        (
            Action("add_label", QT_TRANSLATE_NOOP("Actions", "Add a label…")),
            Action("remove_label", QT_TRANSLATE_NOOP("Actions", "Remove the label")),
            Action("colour_label", QT_TRANSLATE_NOOP("Actions", "Colour the label…")),
        ),
    ),
    Submenu(
        "compare_panel",
        QT_TRANSLATE_NOOP("Actions", "Compare panel"),
        (
            Action("clear_comparison", QT_TRANSLATE_NOOP("Actions", "Clear the comparison")),
            Action("comparison_tables", QT_TRANSLATE_NOOP("Actions", "Tables…")),
        ),
    ),
    Submenu(
        "media_panel",
        QT_TRANSLATE_NOOP("Actions", "Video and music panel"),
        (
            Action("locate_media", QT_TRANSLATE_NOOP("Actions", "Locate…")),
            Action("remove_media", QT_TRANSLATE_NOOP("Actions", "Remove this file from the project")),
        ),
    ),
    Submenu(
        "folder_panel",
        QT_TRANSLATE_NOOP("Actions", "Folder panel"),
        (
            Action("keep_dispute", QT_TRANSLATE_NOOP("Actions", "Keep the disputed mark")),
            Action("drop_dispute", QT_TRANSLATE_NOOP("Actions", "Drop the disputed mark")),
            Action("next_disputed_take", QT_TRANSLATE_NOOP("Actions", "Next take with disputes")),
        ),
    ),
)
