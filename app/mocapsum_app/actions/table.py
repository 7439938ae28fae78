"""The menus, as data. The shortcuts and their sheet come from this table too, and from `panels.py`.

Each core action has a key that is not a letter too, since letters do not fire on every keyboard layout.
"""

from PySide6.QtCore import QT_TRANSLATE_NOOP

from mocapsum_app.actions.aligning import ALIGNING
from mocapsum_app.actions.entries import Action, Submenu, WindowAction
from mocapsum_app.actions.measuring import MEASURING
from mocapsum_app.actions.repairing import REPAIRING
from mocapsum_app.actions.study import STUDY

LABEL_KEYS = "123456789"
LABEL_TITLE = QT_TRANSLATE_NOOP("Actions", "Mark with label {0}")

MENU_BAR = (
    Submenu(
        "file",
        QT_TRANSLATE_NOOP("Actions", "&File"),
        (
            WindowAction("open", QT_TRANSLATE_NOOP("Actions", "Open…"), "Ctrl+O", clears_error=True),
            WindowAction(
                "open_folder",
                QT_TRANSLATE_NOOP("Actions", "Open a folder of takes…"),
                "Ctrl+Shift+O",
                clears_error=True,
            ),
            WindowAction(
                "open_video", QT_TRANSLATE_NOOP("Actions", "Open a video to mark…"), clears_error=True
            ),
            Submenu("recent", QT_TRANSLATE_NOOP("Actions", "Recent takes")),
            WindowAction("open_demo", QT_TRANSLATE_NOOP("Actions", "Open the synthetic demo")),
            None,
            WindowAction("next_take", QT_TRANSLATE_NOOP("Actions", "Next take in the folder"), "Ctrl+PgDown"),
            WindowAction(
                "previous_take", QT_TRANSLATE_NOOP("Actions", "Previous take in the folder"), "Ctrl+PgUp"
            ),
            None,
            Action(
                "take_options",
                QT_TRANSLATE_NOOP("Actions", "How the take is read…"),
                clears_error=True,
            ),
            Action("attach_media", QT_TRANSLATE_NOOP("Actions", "Attach video or music…"), clears_error=True),
            None,
            Action(
                "import_lanes",
                QT_TRANSLATE_NOOP("Actions", "Import annotations…"),
                "Ctrl+I",
                clears_error=True,
            ),
            Action("import_events", QT_TRANSLATE_NOOP("Actions", "Import the take's own events")),
            Action("export", QT_TRANSLATE_NOOP("Actions", "Export…"), "Ctrl+E F12", clears_error=True),
            Action("make_handout", QT_TRANSLATE_NOOP("Actions", "Make a handout…"), clears_error=True),
            Action("make_clip", QT_TRANSLATE_NOOP("Actions", "Make a clip…"), clears_error=True),
            Action(
                "save_picture", QT_TRANSLATE_NOOP("Actions", "Save the view as a picture…"), clears_error=True
            ),
            None,
            Action("save_now", QT_TRANSLATE_NOOP("Actions", "Save now"), "Ctrl+S"),
            Action(
                "save_elsewhere",
                QT_TRANSLATE_NOOP("Actions", "Keep the project in another place…"),
                clears_error=True,
            ),
            None,
            WindowAction("quit", QT_TRANSLATE_NOOP("Actions", "Quit"), "Ctrl+Q"),
        ),
    ),
    Submenu(
        "edit",
        QT_TRANSLATE_NOOP("Actions", "&Edit"),
        (
            Action("undo", QT_TRANSLATE_NOOP("Actions", "Undo"), "Ctrl+Z Alt+Backspace"),
            Action("redo", QT_TRANSLATE_NOOP("Actions", "Redo"), "Ctrl+Shift+Z Ctrl+Y Alt+Shift+Backspace"),
            None,
            Action("select_all", QT_TRANSLATE_NOOP("Actions", "Select all, or all in the range"), "Ctrl+A"),
            WindowAction("deselect", QT_TRANSLATE_NOOP("Actions", "Select nothing; stop reviewing"), "Esc"),
            Action("delete", QT_TRANSLATE_NOOP("Actions", "Delete"), "Del Backspace"),
            Action("nudge_earlier", QT_TRANSLATE_NOOP("Actions", "Nudge earlier"), "Ctrl+Left ,"),
            Action("nudge_later", QT_TRANSLATE_NOOP("Actions", "Nudge later"), "Ctrl+Right ."),
            None,
            Action("edit_label", QT_TRANSLATE_NOOP("Actions", "Label…"), "F2"),
            Action(
                "rename_everywhere",
                QT_TRANSLATE_NOOP("Actions", "Rename this label in the whole lane…"),
                "Shift+F2",
            ),
            Action("edit_note", QT_TRANSLATE_NOOP("Actions", "Note…"), "N F3"),
            Action("assign_dancer", QT_TRANSLATE_NOOP("Actions", "Assign to a dancer…")),
            Action("edit_repetitions", QT_TRANSLATE_NOOP("Actions", "Repetitions and side…")),
            Action("copy_to_mine", QT_TRANSLATE_NOOP("Actions", "Copy to my lane"), "C Ctrl+Ins"),
            Action("copy_to_lane", QT_TRANSLATE_NOOP("Actions", "Copy to another lane…"), "Shift+C"),
            None,
            Action("split", QT_TRANSLATE_NOOP("Actions", "Split the segment"), "S F4"),
            Action("merge", QT_TRANSLATE_NOOP("Actions", "Merge segments"), "G Shift+F4"),
            None,
            WindowAction("set_annotator", QT_TRANSLATE_NOOP("Actions", "My name…")),
        ),
    ),
    Submenu(
        "view",
        QT_TRANSLATE_NOOP("Actions", "&View"),
        (
            Action("zoom_in", QT_TRANSLATE_NOOP("Actions", "Zoom in"), "= Ctrl+= Ctrl+Up"),
            Action("zoom_out", QT_TRANSLATE_NOOP("Actions", "Zoom out"), "- Ctrl+- Ctrl+Down"),
            Action(
                "zoom_to_fit", QT_TRANSLATE_NOOP("Actions", "Zoom to the range or the whole take"), "0 Ctrl+0"
            ),
            None,
            Action("view_front", QT_TRANSLATE_NOOP("Actions", "From the front"), "Ctrl+1"),
            Action("view_side", QT_TRANSLATE_NOOP("Actions", "From the side"), "Ctrl+2"),
            Action("view_top", QT_TRANSLATE_NOOP("Actions", "From above"), "Ctrl+3"),
            Action("view_reset", QT_TRANSLATE_NOOP("Actions", "Fit the dancers in view"), "Ctrl+4"),
            Action("follow", QT_TRANSLATE_NOOP("Actions", "Follow the dancers"), checkable=True),
            Action("trails", QT_TRANSLATE_NOOP("Actions", "Trails of hands and feet"), checkable=True),
            Action("footprints", QT_TRANSLATE_NOOP("Actions", "Footprints"), checkable=True),
            Action("onion_skin", QT_TRANSLATE_NOOP("Actions", "Poses just before and after"), checkable=True),
            Action("markers_only", QT_TRANSLATE_NOOP("Actions", "Markers only"), checkable=True),
            Submenu("dancers", QT_TRANSLATE_NOOP("Actions", "Dancers")),
            None,
            Action(
                "storyboard_page", QT_TRANSLATE_NOOP("Actions", "Storyboard page"), "B F7", checkable=True
            ),
            Action(
                "play_summary",
                QT_TRANSLATE_NOOP("Actions", "Play the key frames"),
                "Y Shift+F7",
                checkable=True,
            ),
            None,
            Submenu("panels", QT_TRANSLATE_NOOP("Actions", "Panels")),
            WindowAction("light_theme", QT_TRANSLATE_NOOP("Actions", "Light theme"), checkable=True),
            Action("reset_layout", QT_TRANSLATE_NOOP("Actions", "Reset the layout")),
        ),
    ),
    Submenu(
        "play",
        QT_TRANSLATE_NOOP("Actions", "&Play"),
        (
            Action("play", QT_TRANSLATE_NOOP("Actions", "Play or pause"), "Space"),
            Action("shuttle_back", QT_TRANSLATE_NOOP("Actions", "Rewind"), "J Alt+PgUp"),
            Action("shuttle_stop", QT_TRANSLATE_NOOP("Actions", "Stop"), "K"),
            Action("shuttle_forward", QT_TRANSLATE_NOOP("Actions", "Fast forward"), "L Alt+PgDown"),
            Action("slower", QT_TRANSLATE_NOOP("Actions", "Slower"), "Shift+Down"),
            Action("faster", QT_TRANSLATE_NOOP("Actions", "Faster"), "Shift+Up"),
            None,
            Action("previous_frame", QT_TRANSLATE_NOOP("Actions", "Back one frame"), "Left"),
            Action("next_frame", QT_TRANSLATE_NOOP("Actions", "On one frame"), "Right"),
            Action("previous_second", QT_TRANSLATE_NOOP("Actions", "Back one second"), "Shift+Left"),
            Action("next_second", QT_TRANSLATE_NOOP("Actions", "On one second"), "Shift+Right"),
            Action("go_to_start", QT_TRANSLATE_NOOP("Actions", "To the start"), "Home"),
            Action("go_to_end", QT_TRANSLATE_NOOP("Actions", "To the end"), "End"),
            Action("go_to", QT_TRANSLATE_NOOP("Actions", "Go to a frame or time…"), "Ctrl+G"),
            Action("previous_mark", QT_TRANSLATE_NOOP("Actions", "Previous mark"), "Alt+Left"),
            Action("next_mark", QT_TRANSLATE_NOOP("Actions", "Next mark"), "Alt+Right"),
            None,
            Action("range_in", QT_TRANSLATE_NOOP("Actions", "Start the range here"), "I Shift+Home"),
            Action("range_out", QT_TRANSLATE_NOOP("Actions", "End the range here"), "O Shift+End"),
            Action("clear_range", QT_TRANSLATE_NOOP("Actions", "Clear the range"), "Shift+X Shift+Del"),
            Action("loop", QT_TRANSLATE_NOOP("Actions", "Loop"), "Ctrl+L F11", checkable=True),
            Action("play_range", QT_TRANSLATE_NOOP("Actions", "Play the range"), "Shift+Space"),
        ),
    ),
    Submenu(
        "mark",
        QT_TRANSLATE_NOOP("Actions", "&Mark"),
        (
            Action("mark", QT_TRANSLATE_NOOP("Actions", "Mark"), "M Return Enter"),
            Submenu(
                "labels",
                QT_TRANSLATE_NOOP("Actions", "Mark with a label"),
                tuple(Action(f"label_{key}", LABEL_TITLE, key, title_argument=key) for key in LABEL_KEYS),
            ),
            Action(
                "segment_from_range",
                QT_TRANSLATE_NOOP("Actions", "Make the range a segment"),
                "Shift+M Shift+Return",
            ),
            Submenu(
                "vocabulary",
                QT_TRANSLATE_NOOP("Actions", "Choose the labels"),
                (
                    Action("edit_labels", QT_TRANSLATE_NOOP("Actions", "Edit the labels")),
                    Action("load_labels", QT_TRANSLATE_NOOP("Actions", "Load labels from a file…")),
                    Action("save_labels", QT_TRANSLATE_NOOP("Actions", "Save the labels to a file…")),
                    None,
                ),
            ),
            Submenu("snapping", QT_TRANSLATE_NOOP("Actions", "Snap marks to")),
            WindowAction("set_reaction", QT_TRANSLATE_NOOP("Actions", "My reaction time…")),
            None,
            Action(
                "propagate",
                QT_TRANSLATE_NOOP("Actions", "Find in every repetition"),
                "F F9",
                clears_warning=True,
            ),
            Action(
                "propagate_elsewhere",
                QT_TRANSLATE_NOOP("Actions", "Find in another take…"),
                clears_error=True,
            ),
            Action(
                "search",
                QT_TRANSLATE_NOOP("Actions", "Search the folder"),
                "Ctrl+F Shift+F3",
                clears_error=True,
            ),
            Action(
                "learn_marking",
                QT_TRANSLATE_NOOP("Actions", "Learn my marking"),
                "Ctrl+Shift+L Ctrl+F5",
                clears_error=True,
            ),
            None,
            Action("review_next", QT_TRANSLATE_NOOP("Actions", "Review the next"), "R F6"),
            Action(
                "review_previous", QT_TRANSLATE_NOOP("Actions", "Review the previous"), "Shift+R Shift+F6"
            ),
            Action("accept", QT_TRANSLATE_NOOP("Actions", "Accept into my lane"), "A PgDown"),
            Action("reject", QT_TRANSLATE_NOOP("Actions", "Reject"), "X PgUp"),
            Action(
                "accept_rest",
                QT_TRANSLATE_NOOP("Actions", "Accept all that are left"),
                "Shift+A Shift+PgDown",
            ),
            Action(
                "least_sure_first",
                QT_TRANSLATE_NOOP("Actions", "Review the least sure first"),
                checkable=True,
            ),
            Action(
                "review_most_doubtful",
                QT_TRANSLATE_NOOP("Actions", "Review the take that would teach it most"),
                "Ctrl+R Ctrl+F6",
            ),
            None,
            Action("tap_beat", QT_TRANSLATE_NOOP("Actions", "Tap a beat"), "T F10"),
            Action("tap_count_one", QT_TRANSLATE_NOOP("Actions", "Count 1 is here"), "Shift+T Shift+F9"),
            Action("halve_counts", QT_TRANSLATE_NOOP("Actions", "Count half as fast"), "[ Shift+F11"),
            Action("double_counts", QT_TRANSLATE_NOOP("Actions", "Count twice as fast"), "] Shift+F12"),
            Action("set_tempo", QT_TRANSLATE_NOOP("Actions", "Bar and tempo…")),
            Action("clear_beats", QT_TRANSLATE_NOOP("Actions", "Remove the beats")),
        ),
    ),
    Submenu(
        "lane",
        QT_TRANSLATE_NOOP("Actions", "&Lane"),
        (
            Action("previous_lane", QT_TRANSLATE_NOOP("Actions", "Previous lane"), "Up"),
            Action("next_lane", QT_TRANSLATE_NOOP("Actions", "Next lane"), "Down"),
            None,
            Action("new_marks_lane", QT_TRANSLATE_NOOP("Actions", "New lane of marks…")),
            Action("new_segments_lane", QT_TRANSLATE_NOOP("Actions", "New lane of segments…")),
            Action("rename_lane", QT_TRANSLATE_NOOP("Actions", "Rename the lane…")),
            Action("lock_lane", QT_TRANSLATE_NOOP("Actions", "Locked"), checkable=True),
            Action("lane_done", QT_TRANSLATE_NOOP("Actions", "I have finished this lane"), checkable=True),
            Action("raise_lane", QT_TRANSLATE_NOOP("Actions", "Move the lane up"), "Alt+Up"),
            Action("lower_lane", QT_TRANSLATE_NOOP("Actions", "Move the lane down"), "Alt+Down"),
            Action("hide_lane", QT_TRANSLATE_NOOP("Actions", "Hide the lane")),
            Action("show_lanes", QT_TRANSLATE_NOOP("Actions", "Show hidden lanes")),
            None,
            Action("delete_lane", QT_TRANSLATE_NOOP("Actions", "Delete the lane")),
        ),
    ),
    Submenu(
        "analyse",
        QT_TRANSLATE_NOOP("Actions", "&Analyse"),
        (
            Action("analyse", QT_TRANSLATE_NOOP("Actions", "Analyse"), "F5", clears_error=True),
            Action("summary_page", QT_TRANSLATE_NOOP("Actions", "Summary"), "U Shift+F5", checkable=True),
            Action("find_footfalls", QT_TRANSLATE_NOOP("Actions", "Find footfalls"), clears_error=True),
            Action(
                "find_counts", QT_TRANSLATE_NOOP("Actions", "Find the counts"), "Shift+B", clears_error=True
            ),
            WindowAction("cancel_jobs", QT_TRANSLATE_NOOP("Actions", "Cancel what is running"), "Shift+Esc"),
            None,
            Action("learn_patterns", QT_TRANSLATE_NOOP("Actions", "Learn from my corrections")),
            Action(
                "apply_elsewhere", QT_TRANSLATE_NOOP("Actions", "Apply to another take…"), clears_error=True
            ),
            Action(
                "save_model",
                QT_TRANSLATE_NOOP("Actions", "Save these patterns for other takes…"),
                clears_error=True,
            ),
            Action(
                "apply_model",
                QT_TRANSLATE_NOOP("Actions", "Apply saved patterns…"),
                clears_error=True,
                clears_warning=True,
            ),
            None,
            Action("analyse_range", QT_TRANSLATE_NOOP("Actions", "Analyse only the range")),
        ),
    ),
    Submenu(
        "comparing",
        QT_TRANSLATE_NOOP("Actions", "&Compare"),
        (
            Action(
                "compare_with_teacher",
                QT_TRANSLATE_NOOP("Actions", "Compare with a teacher…"),
                clears_error=True,
            ),
            *ALIGNING,
            None,
            *MEASURING,
            None,
            Action("compare", QT_TRANSLATE_NOOP("Actions", "Compare two lanes"), "Ctrl+D"),
            Action("next_disagreement", QT_TRANSLATE_NOOP("Actions", "Next disagreement"), "D F8"),
            Action(
                "previous_disagreement",
                QT_TRANSLATE_NOOP("Actions", "Previous disagreement"),
                "Shift+D Shift+F8",
            ),
            Action(
                "compare_methods", QT_TRANSLATE_NOOP("Actions", "Compare all methods…"), clears_error=True
            ),
        ),
    ),
    Submenu("study", QT_TRANSLATE_NOOP("Actions", "&Study"), STUDY),
    Submenu("repair", QT_TRANSLATE_NOOP("Actions", "&Repair"), REPAIRING),
    Submenu(
        "help",
        QT_TRANSLATE_NOOP("Actions", "&Help"),
        (
            WindowAction("manual", QT_TRANSLATE_NOOP("Actions", "Manual"), "Shift+F1"),
            WindowAction("shortcuts", QT_TRANSLATE_NOOP("Actions", "Keyboard shortcuts…"), "F1"),
            WindowAction("show_log", QT_TRANSLATE_NOOP("Actions", "Show the log")),
            WindowAction("about", QT_TRANSLATE_NOOP("Actions", "About mocapsum")),
        ),
    ),
)

# Each menu's groups of actions, with a separator between them.
CONTEXT_MENUS = {
    "item": (
        ("edit_label", "rename_everywhere", "edit_note", "assign_dancer", "edit_repetitions"),
        ("propagate", "search", "accept", "reject", "copy_to_mine", "copy_to_lane"),
        ("split", "merge", "delete"),
        ("make_clip",),
    ),
    "lane": (
        ("rename_lane", "lock_lane", "lane_done", "raise_lane", "lower_lane", "hide_lane", "show_lanes"),
        ("new_marks_lane", "new_segments_lane", "delete_lane"),
        ("export",),
    ),
    "capture": (
        ("range_in", "range_out", "clear_range", "search", "make_clip"),
        (
            "next_fault",
            "analyse_range",
            "trust_range",
            "distrust_range",
            "swap_markers",
            "ignore_marker",
            "clear_corrections",
        ),
        ("find_counts", "tap_count_one", "halve_counts", "double_counts", "set_tempo", "clear_beats"),
    ),
}
