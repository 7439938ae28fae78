"""How discovered figures and steps are named among other words, where a bare letter would say little."""

import re

_FIGURE = re.compile("[A-Z]")
_STEP = re.compile("[A-Z][0-9]+′?")
"""A mirrored step has a prime."""


def figure_title(label: str) -> str:
    """Such as "Figure B". A name that someone gave stands."""
    return f"Figure {label}" if _FIGURE.fullmatch(label) else label


def step_title(label: str) -> str:
    """Such as "step B2". A name that someone gave stands."""
    return f"step {label}" if _STEP.fullmatch(label) else label
