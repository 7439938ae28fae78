"""The options that only a clip has."""

from mocapsum_core.util.methods import Parameter

SUBJECT = (
    Parameter("summary", bool, False, "The Summary", "A clip of each figure once."),
    Parameter("figure", str, None, "One figure", "A clip of this figure's typical repetition."),
    Parameter(
        "segment",
        int,
        None,
        "One segment",
        "Only the lane's segment of this number, counted from 1.",
        minimum=1,
    ),
)
PLAYING = (
    Parameter("speed", float, 1.0, "Speed", "0.5 is half as fast.", minimum=0.25, maximum=2),
    Parameter("loops", int, 1, "Loops", "How often each part of a clip plays.", minimum=1, maximum=100),
)
CONTENTS = (
    Parameter("counts", bool, True, "Counts", "Show the count in a clip."),
    Parameter("labels", bool, True, "Labels", "Show the lanes' labels in a clip."),
    Parameter("footprints", bool, True, "Footprints", "Show the latest steps on a clip's floor."),
    Parameter("music", str, None, "Music", "The attached file that is heard in an MP4, or none."),
    Parameter(
        "beside",
        str,
        None,
        "Beside it",
        "video: the attached video. other: the performance last aligned with. Or another take's file.",
    ),
    Parameter("shape", str, None, "Shape", "Of a clip's picture.", ("wide", "square", "tall")),
    Parameter(
        "size",
        int,
        None,
        "Size",
        "Pixels along a clip's shorter side: 720 for MP4 and 360 for GIF.",
        minimum=144,
        maximum=1080,
    ),
)
