"""The pattern methods and their settings. Light to import."""

from mocapsum_core.util.methods import SEED, Method, Parameter

MOST_PATTERNS = 60

PATTERNS = Parameter(
    "patterns",
    int,
    None,
    "Patterns",
    "How many patterns; without it the method chooses.",
    minimum=1,
    maximum=MOST_PATTERNS,
)
LEVEL = Parameter(
    "level",
    str,
    "actions",
    "Level",
    "The actions or figures of a take (the default), or the steps within them.",
    choices=("actions", "steps"),
)
VARIANT = Parameter(
    "variant",
    str,
    "hierarchical",
    "Variant",
    "The model itself (the default), or a rival from the paper's Table 2: "
    "the same structure started at random, or a flat HMM of the same states.",
    choices=("hierarchical", "random-start", "flat"),
)

METHODS = {
    method.name: method
    for method in (
        Method(
            "auto",
            "Patterns",
            "Finds where the movement changes and what recurs, and learns a hierarchical HMM of it.",
            (PATTERNS, LEVEL, VARIANT, SEED),
        ),
        Method(
            "isomap",
            "Isomap patterns",
            "Samko, Marshall and Rosin's hierarchical HMM, built from Isomap and a Gaussian mixture.",
            (PATTERNS, LEVEL, VARIANT, SEED),
        ),
    )
}
