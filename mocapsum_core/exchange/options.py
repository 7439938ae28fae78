"""The options of the export formats. Each is also a keyword of `export` and an option of the command."""

from dataclasses import replace

from mocapsum_core.exchange.tables.xlsx_file import MOST_PICTURES
from mocapsum_core.util.methods import Parameter

CLEANED = Parameter("cleaned", bool, False, "Repaired", "Fill gaps and mend swapped markers first.")
EVERY_FRAME = Parameter(
    "every_frame", bool, False, "Every frame", "Keep all of the motion, with the marks only as labels."
)
PACKED = Parameter(
    "packed",
    bool,
    False,
    "Poses back to back",
    "In BVH, one pose to a frame, without the frames between them.",
)
REPLACE_EVENTS = Parameter(
    "replace_events",
    bool,
    False,
    "Replace events",
    "Leave out the C3D file's own events that are in none of the lanes.",
)
SEEN_FROM = (
    Parameter(
        "side",
        str,
        "front",
        "Seen from",
        "A class follows its teacher from behind, or as in a mirror.",
        ("front", "behind", "mirror"),
        choice_titles=("the front", "behind", "a mirror"),
    ),
    Parameter(
        "turn", float, 20.0, "Turn", "Degrees to one side; 90 is a profile.", minimum=-180, maximum=180
    ),
)
DRAWN_CLEANED = replace(CLEANED, default=True)
DANCER = Parameter("dancer", str, None, "Dancer", "Draw only this dancer.")
LOOK = (
    DANCER,
    Parameter(
        "camera",
        str,
        "follow",
        "Camera",
        "Turn with a single dancer, or stay fixed. Several dancers are always seen from one place.",
        ("follow", "fixed"),
        choice_titles=("turns with the dancer", "stays fixed"),
    ),
    *SEEN_FROM,
    DRAWN_CLEANED,
)
TITLE = Parameter("title", str, None, "Title", "Stands in place of the take's name.")
LAYOUT = (
    Parameter("per_row", int, None, "Poses in a row", "Fewer are drawn larger.", minimum=1, maximum=12),
    TITLE,
)
BARE = Parameter("bare", bool, False, "Poses alone", "No title, legend or margins, for a figure in a paper.")
DPI = Parameter("dpi", int, 200, "Resolution", "Dots an inch, for PNG.", minimum=36, maximum=600)
PICTURES = Parameter(
    "pictures",
    bool,
    False,
    "Pictures",
    f"A picture of each pose in its row, for up to {MOST_PICTURES:,} rows.",
)
MEDIA = Parameter(
    "media",
    str,
    None,
    "Line up with",
    "The attached file that ELAN's times refer to, or none; the first by default.",
)
SPREAD = Parameter(
    "spread",
    str,
    "none",
    "Spread marks",
    "Which frames take a mark's label, beside its own.",
    ("none", "nearest", "until-next"),
    choice_titles=("no others", "the nearest", "all until the next mark"),
)
REFERENCE = Parameter(
    "reference", str, None, "Reference lane", "The lane that the others are scored against."
)
