"""The demo: a synthetic take, and the truth about it."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from mocapsum_core.demo.choreography import FIGURES, Score, write_score
from mocapsum_core.demo.performer import perform
from mocapsum_core.demo.skeleton import JOINTS, POINT_NAMES, demo_body
from mocapsum_core.errors import MocapError
from mocapsum_core.figures.colours import LABEL_COLOURS
from mocapsum_core.project.model import Lane, Mark, Segment
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.recording import Recording
from mocapsum_core.util.arrays import Array

AUTHOR = "synthetic"
NOISE_METRES = 0.0007
GAPS_A_SECOND = 0.4
LONGEST_GAP_SECONDS = 0.4

_STEPS = [step for figure in FIGURES for step in figure.steps]
VOCABULARY = tuple(
    Label(step.code, step.name, colour, str(number) if number < 10 else "")
    for number, (step, colour) in enumerate(zip(_STEPS, LABEL_COLOURS, strict=False), 1)
)


@dataclass(frozen=True)
class Demo:
    recording: Recording
    key_poses: Lane
    """A mark on every beat, labelled with its step."""
    figures: Lane
    """A segment for each run of one figure."""
    steps: Lane
    """A segment around each key pose, from half a beat before it to half a beat after."""


def make_demo(seconds: float = 60, rate: float = 120, seed: int = 0, occlusion: bool = True) -> Demo:
    """Two dancers in a line, +Z up, in metres: four times the six steps of the Sirtos, three times a
    figure of four steps, and so on. The seed sets the tempo, the dancers' variation, noise and gaps.
    """
    length = round(seconds * rate)
    if seconds <= 0 or length < 2:
        raise MocapError("The demo needs at least two frames.")
    random = np.random.default_rng(seed)
    score = write_score(seconds, random)
    dancers = perform(score, np.arange(length) / rate, random)
    positions = random.standard_normal((length, len(POINT_NAMES), 3), np.float32)
    positions *= NOISE_METRES
    for column, joint in enumerate(dancer.joints[name] for dancer in dancers for name in JOINTS):
        positions[:, column] += joint
    if occlusion:
        _occlude(positions, rate, random)
    return Demo(Recording(float(rate), positions, POINT_NAMES, demo_body()), *_truth(score, rate, length))


def _occlude(positions: Array, rate: float, random: np.random.Generator) -> None:
    """Short gaps, in the limbs that a partner or the other leg hides."""
    limbs = ("Elbow", "Wrist", "Hand", "Knee", "Ankle", "Foot")
    hidden = [column for column, name in enumerate(POINT_NAMES) if any(limb in name for limb in limbs)]
    for start in random.integers(1, len(positions), round(GAPS_A_SECOND * len(positions) / rate)):
        frames = 1 + int(random.uniform(0.1, 1) * LONGEST_GAP_SECONDS * rate)
        positions[start : start + frames, random.choice(hidden)] = np.nan


def _truth(score: Score, rate: float, length: int) -> tuple[Lane, Lane, Lane]:
    rows = np.round(score.times * rate).astype(int).tolist()
    inside = [beat for beat, row in enumerate(rows) if 0 <= row < length]
    edges = [0, *((rows[beat - 1] + rows[beat] + 1) // 2 for beat in inside[1:]), length]
    spans = dict(zip(inside, pairwise(edges), strict=False))

    def segment(beats: list[int], label: str) -> Segment:
        return Segment(spans[beats[0]][0], spans[beats[-1]][1], label=label, author=AUTHOR, origin="imported")

    poses = [
        Mark(rows[beat], label=score.steps[beat].code, author=AUTHOR, origin="imported") for beat in inside
    ]
    figures = [segment(list(beats), name) for name, beats in groupby(inside, score.figures.__getitem__)]
    steps = [segment([beat], score.steps[beat].code) for beat in inside]
    return (
        Lane(name="Synthetic key poses", author=AUTHOR, locked=True, marks=poses),
        Lane(name="Synthetic figures", kind="segments", author=AUTHOR, locked=True, segments=figures),
        Lane(name="Synthetic steps", kind="segments", author=AUTHOR, locked=True, segments=steps),
    )
