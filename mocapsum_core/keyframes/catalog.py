"""The key-frame methods and their settings. Light to import; the first is the default."""

from collections.abc import Mapping

from mocapsum_core.errors import MocapError
from mocapsum_core.util.methods import SEED, Method, Parameter, Value, find_method

LOOSEST_M = 0.5
"""Under 1, so that a whole number of centimetres is never taken for metres."""


class _Metres(Parameter):
    def checked(self, value: object) -> Value:
        if isinstance(value, int | float) and LOOSEST_M < value <= 100 * LOOSEST_M:
            raise MocapError(f"{self.name} is in metres: for {value:g} cm, give {value / 100:g}.")
        return super().checked(value)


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
    "part",
    str,
    "all",
    "Body part",
    "Look at this part of the body alone.",
    ("all", "legs", "arms", "upper"),
    choice_titles=("whole body", "legs", "arms", "upper body"),
)
START = Parameter("start", int, None, "From row", "The first row to summarize, counted from 0.", minimum=0)
STOP = Parameter("stop", int, None, "Up to row", "The row just past the last to summarize.", minimum=1)

COMMON = (COUNT, DANCER, PART, START, STOP, SEED)

DISTINCT = Parameter(
    "distinct", bool, False, "Distinct poses", "Give each pose of a repeating dance only once."
)
PER_PATTERN = Parameter(
    "per_pattern", bool, False, "By pattern", "Give the distinct poses of each discovered pattern."
)

WITHIN = _Metres(
    "within",
    float,
    None,
    "Within (metres)",
    "The fewest key poses from which the animation keeps every joint within this many metres of the capture.",
    minimum=0.001,
    maximum=LOOSEST_M,
)

FEATURES = Parameter(
    "features",
    str,
    "sae",
    "Compare poses by",
    "A short description of each pose that a small neural network learns (a stacked auto-encoder), "
    "its principal components, or the joints' raw positions, speeds and accelerations.",
    ("sae", "pca", "raw"),
    choice_titles=("a learned description", "principal components", "the joints themselves"),
)
ENCODER = Parameter(
    "encoder",
    str,
    "",
    "Saved network",
    "The file of an auto-encoder that was trained earlier, to use instead of training one.",
)
AS_PUBLISHED = Parameter(
    "as_published",
    bool,
    False,
    "As published",
    "Run the method exactly as its paper describes it, without mocapsum's additions.",
)
ALPHA = Parameter(
    "alpha",
    float,
    5.0,
    "Detail",
    "A larger value keeps more poses. The paper calls this alpha.",
    minimum=1,
    maximum=1000,
)
ERROR = Parameter(
    "error",
    float,
    0.7,
    "Looseness",
    "Without a count, it stops adding poses once they miss only this share of the movement's spread.",
    minimum=0,
    maximum=1,
)
SHORTEST = Parameter(
    "shortest",
    float,
    0.2,
    "Shortest gap (s)",
    "No pose is added between two that are fewer seconds apart.",
    minimum=0,
    maximum=3600,
)

# Our own additions to the paper.
MEND = Parameter(
    "mend", bool, True, "Mend markers", "Undo swapped markers, and fill gaps from the rest of the limb."
)
SMOOTH = Parameter("smooth", bool, True, "Smooth", "Smooth the motion before taking speed and acceleration.")
BALANCE = Parameter("balance", bool, True, "Balance", "Give position, speed and acceleration equal weight.")
HEADING_FREE = Parameter(
    "heading_free", bool, False, "Ignore facing", "Treat a pose as the same whichever way the dancer faces."
)
SKIP_ENDS = Parameter(
    "skip_ends",
    bool,
    True,
    "No near neighbours",
    "Leave out a pose that comes right beside one already chosen.",
)
QUICK_START = Parameter(
    "quick_start",
    bool,
    True,
    "Quick start",
    "Kennard-Stone starts from the frame farthest from the mean, not from the two farthest apart.",
)
ADDITIONS = tuple(each.name for each in (MEND, SMOOTH, BALANCE, HEADING_FREE, SKIP_ENDS, QUICK_START))

_PAPER = (*COMMON, FEATURES, AS_PUBLISHED, MEND, SMOOTH, BALANCE, HEADING_FREE, ENCODER)

METHODS = {
    method.name: method
    for method in (
        Method(
            "auto",
            "Key frames",
            "The turning points and holds of the movement, the most important first.",
            (*COMMON, DISTINCT, PER_PATTERN, WITHIN),
        ),
        Method(
            "hsmrs",
            "H-SMRS",
            "Finds the few poses that best stand for all the others, then looks again between each two. "
            "This is the paper's hierarchical sparse modelling of representatives.",
            (*_PAPER, ALPHA, ERROR, SHORTEST, SKIP_ENDS),
            plain_title="Typical poses",
        ),
        Method(
            "smrs",
            "SMRS",
            "Finds the few poses that best stand for all the others, in one look at the whole take.",
            (*_PAPER, ALPHA),
            plain_title="Main poses",
        ),
        Method(
            "kennard-stone",
            "Kennard-Stone",
            "Each key frame is the one least like those before it.",
            (*_PAPER, QUICK_START),
            plain_title="Unlike poses",
        ),
        Method(
            "k-optics",
            "K-OPTICS",
            "Groups similar poses, and takes the most and the least usual of each group.",
            _PAPER,
            plain_title="Grouped poses",
        ),
        Method(
            "uniform",
            "Evenly spaced",
            "Takes poses at equal times, whatever the dance does. Any other method should do better.",
            COMMON,
        ),
    )
}
PAPER_METHODS = tuple(name for name, method in METHODS.items() if FEATURES in method.parameters)


def checked_settings(method: str, given: Mapping[str, object]) -> dict[str, Value]:
    """Every setting of the method. Refuses what would suit no take."""
    settings = find_method(METHODS, method).settings(given)
    for excluded in (COUNT, DISTINCT, PER_PATTERN) if settings.get("within") else ():
        if settings[excluded.name]:
            raise MocapError(f"With within, the distance decides the key poses: leave out {excluded.name}.")
    return settings


def lane_title(method: str, settings: Mapping[str, object]) -> str:
    """Keys to a distance have a lane of their own, so they and a summary never replace each other."""
    return "Animation keys" if settings.get("within") else METHODS[method].title
