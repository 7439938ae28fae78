"""The actions of a study: a folder of takes, and its annotators."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.entries import Action, Submenu, WindowAction

STUDY: tuple[Action | Submenu | None, ...] = (
    WindowAction("start_study", QT_TRANSLATE_NOOP("Actions", "Start or open a study…"), clears_error=True),
    None,
    Submenu(
        "folder_takes",
        QT_TRANSLATE_NOOP("Actions", "Takes"),
        (
            WindowAction("group", QT_TRANSLATE_NOOP("Actions", "Group the selected files as one take")),
            WindowAction("ungroup", QT_TRANSLATE_NOOP("Actions", "Ungroup")),
            WindowAction("add_tag", QT_TRANSLATE_NOOP("Actions", "Add a tag…")),
            WindowAction("tag_from_names", QT_TRANSLATE_NOOP("Actions", "Tags from file names…")),
            WindowAction(
                "share_labels",
                QT_TRANSLATE_NOOP("Actions", "Use this take's labels for the whole folder"),
            ),
            WindowAction("rescan", QT_TRANSLATE_NOOP("Actions", "Read the folder again")),
        ),
    ),
    Submenu(
        "folder_all",
        QT_TRANSLATE_NOOP("Actions", "All takes"),
        (
            WindowAction("batch", QT_TRANSLATE_NOOP("Actions", "Analyse all…")),
            WindowAction("fit", QT_TRANSLATE_NOOP("Actions", "Find the same patterns in all…")),
            WindowAction("propose", QT_TRANSLATE_NOOP("Actions", "Propose this lane's marks in the others…")),
            WindowAction("export_all", QT_TRANSLATE_NOOP("Actions", "Export all…")),
            WindowAction("table", QT_TRANSLATE_NOOP("Actions", "Score the methods against the annotators…")),
        ),
    ),
    Submenu(
        "folder_annotators",
        QT_TRANSLATE_NOOP("Actions", "Annotators"),
        (
            WindowAction("make_pack", QT_TRANSLATE_NOOP("Actions", "Make a pack for an annotator…")),
            WindowAction("collect", QT_TRANSLATE_NOOP("Actions", "Collect returned packs…")),
            WindowAction("agreement", QT_TRANSLATE_NOOP("Actions", "Measure their agreement…")),
            WindowAction("consensus", QT_TRANSLATE_NOOP("Actions", "Make a consensus…")),
        ),
    ),
)

FOLDER_MENUS = ("folder_takes", "folder_all", "folder_annotators")
"""The Folder panel has a button for each."""
