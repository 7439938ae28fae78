"""What the demo's dancers do on each beat. Lengths are metres for a dancer 1.75 m tall."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from mocapsum_core.util.arrays import Array

BEAT_SECONDS = 0.66

Foot = tuple[float, float, float]
"""To the right along the circle, towards its centre, and off the floor."""


@dataclass(frozen=True)
class Step:
    """The pose that is reached on a beat, measured from where its figure began."""

    code: str
    name: str
    left: Foot
    right: Foot
    hips: tuple[float, float]
    """To the right, and towards the centre."""
    sink: float = 0.0
    twist: float = 0.0
    """Of the hips, in radians to the left."""
    lean: float = 0.0
    """Forward, in radians."""
    hands: float = 0.0
    """From -1, hanging, through 0, at the shoulders, to 1, overhead."""


@dataclass(frozen=True)
class Figure:
    name: str
    steps: tuple[Step, ...]
    travel: float
    """To the right, in one repetition."""


# fmt: off
SIRTOS = Figure("Sirtos", travel=0.46, steps=(
    Step("IP1", "Initial Posture 1", (-0.15, 0.13, 0), (0.15, 0, 0), (0, 0.06)),
    Step("CL", "Cross Leg", (0.31, 0.13, 0), (0.15, 0, 0), (0.23, 0.06), sink=0.03, twist=-0.4, hands=-0.1),
    Step("IP2", "Initial Posture 2", (0.31, 0.13, 0), (0.61, 0, 0), (0.46, 0.06)),
    Step("LLU", "Left Leg Up", (0.50, 0.26, 0.30), (0.61, 0, 0), (0.56, 0), twist=-0.15, lean=-0.05,
         hands=0.12),
    Step("IP3", "Initial Posture 3", (0.31, 0.13, 0), (0.61, 0, 0), (0.46, 0.06)),
    Step("RLU", "Right Leg Up", (0.31, 0.13, 0), (0.42, 0.39, 0.30), (0.36, 0.12), twist=0.15, lean=-0.05,
         hands=0.12),
))
TO_THE_CENTRE = Figure("To the centre", travel=0.0, steps=(
    Step("FW", "Forward", (-0.15, 0.13, 0), (0.13, 0.50, 0), (0, 0.31), sink=0.05, lean=0.1, hands=-0.2),
    Step("AH", "Arms High", (-0.10, 0.50, 0), (0.13, 0.50, 0), (0.01, 0.52), lean=-0.1, hands=1),
    Step("BK", "Back", (-0.10, 0.50, 0), (0.15, 0, 0), (0.02, 0.24), sink=0.05, hands=0.1),
    Step("DIP", "Dip", (-0.15, 0.13, 0), (0.15, 0, 0), (0, -0.02), sink=0.24, lean=0.4, hands=-0.9),
))
# fmt: on
FIGURES = (SIRTOS, TO_THE_CENTRE)
PROGRAMME = (SIRTOS,) * 4 + (TO_THE_CENTRE,) * 3


@dataclass(frozen=True)
class Score:
    """The dance beat by beat. It begins before the take and ends after it."""

    times: Array
    """(beats,) seconds"""
    steps: tuple[Step, ...]
    figures: tuple[str, ...]
    travelled: Array
    """(beats,) metres along the circle at which each beat's figure began."""


def write_score(seconds: float, random: np.random.Generator) -> Score:
    """The programme over and over, at a tempo that drifts by about a tenth."""
    count = int(seconds / (0.8 * BEAT_SECONDS)) + 6
    beats = [(step, SIRTOS.name, -SIRTOS.travel) for step in SIRTOS.steps[-2:]]
    travelled = 0.0
    for figure in cycle(PROGRAMME):
        beats += [(step, figure.name, travelled) for step in figure.steps]
        travelled += figure.travel
        if len(beats) >= count:
            break
    steps, figures, distances = zip(*beats, strict=True)
    number = np.arange(len(beats))
    slow, quick = random.uniform(0, 2 * np.pi, 2)
    drift = 0.09 * np.sin(number / 13 + slow) + 0.03 * np.sin(number / 3.7 + quick)
    times = np.cumsum(BEAT_SECONDS * (1 + drift + random.uniform(-0.025, 0.025, len(beats))))
    return Score(times - times[2] + 0.45 * BEAT_SECONDS, steps, figures, np.array(distances))
