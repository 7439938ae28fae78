"""The settings that every key-frame method has."""

from mocapsum_core.util.methods import SEED, Parameter

COUNT = Parameter(
    "count",
    int,
    None,
    "Key frames",
    "Exactly this many key frames; without it the method chooses.",
    minimum=1,
)
DANCER = Parameter("dancer", str, "", "Dancer", "Look at this dancer alone.")
PART = Parameter(
    "part", str, "all", "Body part", "Look at this part of the body alone.", ("all", "legs", "arms", "upper")
)
START = Parameter("start", int, None, "From row", "The first row to summarize, counted from 0.", minimum=0)
STOP = Parameter("stop", int, None, "Up to row", "The row just past the last to summarize.", minimum=1)

COMMON = (COUNT, DANCER, PART, START, STOP, SEED)
