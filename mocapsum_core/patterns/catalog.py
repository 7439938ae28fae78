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
    "Look for",
    "The actions or figures of a take (the default), or the steps within them.",
    choice_titles=("whole figures", "single steps"),
    choices=("actions", "steps"),
)
VARIANT = Parameter(
    "variant",
    str,
    "hierarchical",
    "Kind of model",
    "Keep the default, unless you are repeating the paper's Table 2. Its rivals there are "
    "the same model started at random, and a flat one with no steps inside its figures.",
    choice_titles=("figures made of steps", "rival: started at random", "rival: flat"),
    choices=("hierarchical", "random-start", "flat"),
)

METHODS = {
    method.name: method
    for method in (
        Method(
            "auto",
            "Patterns",
            "Finds where the movement changes and which figures come back, and names them A, B, C.",
            (PATTERNS, LEVEL, VARIANT, SEED),
        ),
        Method(
            "isomap",
            "Isomap patterns",
            "Groups poses that look alike, and learns their order. This is Samko, Marshall and Rosin's "
            "hierarchical hidden Markov model, built from Isomap and a Gaussian mixture.",
            (PATTERNS, LEVEL, VARIANT, SEED),
            plain_title="Patterns by pose",
        ),
    )
}
