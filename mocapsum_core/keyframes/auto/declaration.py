"""The default method's settings. Light to import."""

from mocapsum_core.keyframes.parameters import COMMON
from mocapsum_core.util.methods import Method, Parameter

METHOD = Method(
    "auto",
    "Key frames",
    "The turning points and holds of the movement, the most important first.",
    (
        *COMMON,
        Parameter(
            "distinct", bool, False, "Distinct poses", "Give each pose of a repeating dance only once."
        ),
        Parameter(
            "per_pattern", bool, False, "By pattern", "Give the distinct poses of each discovered pattern."
        ),
    ),
)
