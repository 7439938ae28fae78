"""A sentence for each action whose title cannot say all. Menus and buttons show it as a tooltip."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

HINTS = {
    "start_handout": QT_TRANSLATE_NOOP(
        "Hints", "A page to print, with each figure's poses, steps and counts."
    ),
    "start_clip": QT_TRANSLATE_NOOP(
        "Hints", "A short video for a phone, with the counts and steps written in."
    ),
    "start_comparison": QT_TRANSLATE_NOOP(
        "Hints", "Play a student beside a teacher, and see where they differ."
    ),
    "open_video": QT_TRANSLATE_NOOP("Hints", "Mark poses and figures in a video, with no motion capture."),
    "start_learning": QT_TRANSLATE_NOOP(
        "Hints", "Mark a few takes yourself, and get suggestions for the rest."
    ),
    "start_study": QT_TRANSLATE_NOOP("Hints", "Have several people mark the same takes, and compare them."),
    "take_options": QT_TRANSLATE_NOOP(
        "Hints", "Correct the frame rate, the units, which way is up, or a table's columns."
    ),
    "attach_media": QT_TRANSLATE_NOOP("Hints", "Play a video or a piece of music in step with the dancers."),
    "import_lanes": QT_TRANSLATE_NOOP(
        "Hints", "Bring in marks and segments from ELAN, a spreadsheet or another project."
    ),
    "import_events": QT_TRANSLATE_NOOP(
        "Hints", "Some capture files hold moments that were noted in the studio. This makes a lane of them."
    ),
    "export": QT_TRANSLATE_NOOP(
        "Hints", "Save lanes as a table, a storyboard, an animation or a file for another program."
    ),
    "make_handout": QT_TRANSLATE_NOOP(
        "Hints", "Finds the figures, and saves a page to print with their poses, steps and counts."
    ),
    "make_clip": QT_TRANSLATE_NOOP(
        "Hints", "A short video for a phone: of the selected segments, the range or the whole take."
    ),
    "save_now": QT_TRANSLATE_NOOP("Hints", "Your work is also saved by itself, moments after every change."),
    "edit_repetitions": QT_TRANSLATE_NOOP(
        "Hints", "Say how often a segment's figure is danced, and to which side."
    ),
    "set_annotator": QT_TRANSLATE_NOOP(
        "Hints", "It is kept with each mark, so that others can tell whose it is."
    ),
    "follow": QT_TRANSLATE_NOOP("Hints", "The camera travels with them over the floor."),
    "footprints": QT_TRANSLATE_NOOP(
        "Hints", "Shows the last steps on the floor, once the footfalls have been found."
    ),
    "onion_skin": QT_TRANSLATE_NOOP(
        "Hints", "Faint copies show where the movement comes from and where it goes."
    ),
    "markers_only": QT_TRANSLATE_NOOP(
        "Hints", "Shows the captured points without the bodies, to check them for faults."
    ),
    "storyboard_page": QT_TRANSLATE_NOOP("Hints", "All the poses of the current lane, as cards."),
    "play_summary": QT_TRANSLATE_NOOP(
        "Hints", "Plays the dance rebuilt from this lane's poses alone, beside the original."
    ),
    "play": QT_TRANSLATE_NOOP("Hints", "Start the take, or hold it still."),
    "shuttle_back": QT_TRANSLATE_NOOP("Hints", "Plays backwards, faster with each press."),
    "shuttle_forward": QT_TRANSLATE_NOOP("Hints", "Plays faster with each press."),
    "previous_frame": QT_TRANSLATE_NOOP("Hints", "Step to the frame before this one."),
    "next_frame": QT_TRANSLATE_NOOP("Hints", "Step to the frame after this one."),
    "go_to_start": QT_TRANSLATE_NOOP("Hints", "Jump to the first frame."),
    "go_to_end": QT_TRANSLATE_NOOP("Hints", "Jump to the last frame."),
    "range_in": QT_TRANSLATE_NOOP(
        "Hints", "The range is the stretch of the take that you loop, export or repair."
    ),
    "loop": QT_TRANSLATE_NOOP("Hints", "Play the range, or the whole take, again and again."),
    "mark": QT_TRANSLATE_NOOP("Hints", "Keep this moment as a key pose in your own lane."),
    "segment_from_range": QT_TRANSLATE_NOOP(
        "Hints", "A segment is a stretch with a label, such as one figure."
    ),
    "set_reaction": QT_TRANSLATE_NOOP(
        "Hints", "Marks that you make while the take plays are put this much earlier."
    ),
    "propagate": QT_TRANSLATE_NOOP(
        "Hints", "Suggests your marks again wherever the same movement comes back."
    ),
    "search": QT_TRANSLATE_NOOP(
        "Hints", "Looks for the selected pose or the range in every take of the folder."
    ),
    "learn_marking": QT_TRANSLATE_NOOP(
        "Hints", "Learns from the takes that you have marked, and suggests marks in the folder's other takes."
    ),
    "review_next": QT_TRANSLATE_NOOP(
        "Hints", "Go through the suggestions one by one, accepting or rejecting each."
    ),
    "review_most_doubtful": QT_TRANSLATE_NOOP(
        "Hints",
        "Opens the take whose suggestions are least sure. Correcting it helps the next learning most.",
    ),
    "tap_beat": QT_TRANSLATE_NOOP("Hints", "Press in time with the music while the take plays."),
    "new_marks_lane": QT_TRANSLATE_NOOP(
        "Hints", "A lane is a row of the timeline. Marks are single moments."
    ),
    "new_segments_lane": QT_TRANSLATE_NOOP(
        "Hints", "A lane is a row of the timeline. Segments are stretches, such as figures."
    ),
    "lock_lane": QT_TRANSLATE_NOOP("Hints", "Nothing in a locked lane can be changed by accident."),
    "lane_done": QT_TRANSLATE_NOOP(
        "Hints", "Says that nothing is missing from it, for studies and for learning."
    ),
    "analyse": QT_TRANSLATE_NOOP(
        "Hints",
        "Finds the key poses, the footfalls, the counts and the figures, and puts them on the timeline.",
    ),
    "summary_page": QT_TRANSLATE_NOOP(
        "Hints", "The dance on one page: each figure once, and the order in which they come."
    ),
    "find_footfalls": QT_TRANSLATE_NOOP("Hints", "Finds when each foot lands and lifts."),
    "find_counts": QT_TRANSLATE_NOOP("Hints", "Finds the beat in the music, or else in the movement."),
    "find_steps": QT_TRANSLATE_NOOP("Hints", "Divides each figure into its steps, in a lane of their own."),
    "learn_patterns": QT_TRANSLATE_NOOP(
        "Hints", "Correct or rename a few figures, and the rest of the take follows your examples."
    ),
    "apply_elsewhere": QT_TRANSLATE_NOOP(
        "Hints", "Looks for the same figures, under the same names, in another recording."
    ),
    "apply_model": QT_TRANSLATE_NOOP(
        "Hints", "Uses a file of patterns, or of someone's learned marking, on this take."
    ),
    "analyse_range": QT_TRANSLATE_NOOP(
        "Hints", "Leaves out what comes before and after, such as walking on and off."
    ),
    "compare_with_teacher": QT_TRANSLATE_NOOP(
        "Hints", "Plays a teacher's take beside this one, and shows where they differ."
    ),
    "overlay": QT_TRANSLATE_NOOP("Hints", "Draws both dancers in one place instead of side by side."),
    "mirror_other": QT_TRANSLATE_NOOP("Hints", "For a dancer who follows the other as in a mirror."),
    "pin": QT_TRANSLATE_NOOP(
        "Hints", "Where the two are out of step, move the other to the right moment and pin it there."
    ),
    "compare": QT_TRANSLATE_NOOP("Hints", "Shows where two people, or a person and a method, marked alike."),
    "compare_methods": QT_TRANSLATE_NOOP(
        "Hints", "Scores every way of finding key frames against your own marks."
    ),
    "next_fault": QT_TRANSLATE_NOOP("Hints", "Goes to the next lost marker, swapped pair or unusable frame."),
    "swap_markers": QT_TRANSLATE_NOOP(
        "Hints", "For two markers that have each other's names. You click them in the picture."
    ),
    "ignore_marker": QT_TRANSLATE_NOOP(
        "Hints", "For a marker that fell off or jumps about. You click it in the picture."
    ),
    "correct_body": QT_TRANSLATE_NOOP(
        "Hints", "Say which points belong to which dancer, and how they are joined."
    ),
    "trust_range": QT_TRANSLATE_NOOP("Hints", "Uses these frames even where they looked faulty."),
    "distrust_range": QT_TRANSLATE_NOOP("Hints", "No key frame is chosen from these frames."),
    "summary_to_lane": QT_TRANSLATE_NOOP(
        "Hints", "Makes a lane of these poses, which you can edit and export."
    ),
    "save_handout": QT_TRANSLATE_NOOP(
        "Hints", "A page to print, with each figure's poses, steps and counts."
    ),
    "make_summary_clip": QT_TRANSLATE_NOOP("Hints", "A short video for a phone that shows each figure once."),
    "group": QT_TRANSLATE_NOOP("Hints", "For a couple that was recorded in one file for each dancer."),
    "add_tag": QT_TRANSLATE_NOOP("Hints", "Such as costume=heavy. Results can then be grouped by it."),
    "batch": QT_TRANSLATE_NOOP(
        "Hints", "Finds key frames and figures in every take, and writes tables and storyboards."
    ),
    "fit": QT_TRANSLATE_NOOP(
        "Hints", "Gives a figure the same name in every take. It can also save a learned marking."
    ),
    "make_pack": QT_TRANSLATE_NOOP(
        "Hints", "A folder to give to one person, with the takes and labels but nobody else's marks."
    ),
    "collect": QT_TRANSLATE_NOOP("Hints", "Brings the annotators' marks back into this folder."),
    "agreement": QT_TRANSLATE_NOOP(
        "Hints", "Says how closely the annotators' marks match, in time and in label."
    ),
    "consensus": QT_TRANSLATE_NOOP(
        "Hints", "Makes a lane of what the annotators agree on, and lists what they dispute."
    ),
    "table": QT_TRANSLATE_NOOP(
        "Hints", "Makes a table for a paper, with a row for each way of finding key frames."
    ),
}
