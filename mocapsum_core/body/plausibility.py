"""Checks of a reading against the body, whatever the format. Samples are (frames, points, 3) in any unit."""

from collections.abc import Sequence

import numpy as np

from mocapsum_core.body.geometry import centres, diameters
from mocapsum_core.body.model import Body
from mocapsum_core.body.rigidity import Rigidity
from mocapsum_core.util.arrays import Array, nan_median

_NEAR = 0.35
"""Of the body's size: no marker is farther than this from all the others."""
_LARGEST_ANGLE = 360
_MOST_STRETCH = 0.6
"""Of a bone's length. Even joints tracked by one camera vary by less."""
_FEWEST_BONES = 4
_MOST_PEOPLE = 4
_ROWS_CHECKED = 400
_MOST_OUT_OF_TURN = 0.02
"""Of the rows. People who pass each other are in one place for a moment."""


def rides_on_body(sample: Array, suspects: Sequence[int], markers: Sequence[int]) -> list[int]:
    """Those of the `suspects` that stay among the `markers`, as a position does and an angle does not."""
    sizes = diameters(sample[:, markers]) if markers else ()
    if not len(sizes):
        return []
    reach = _NEAR * float(np.median(sizes))
    riders = []
    for point in suspects:
        apart = np.linalg.norm(sample[:, markers] - sample[:, [point]], axis=2)
        nearest = np.fmin.reduce(apart, axis=1)
        seen = np.isfinite(nearest)
        # Degrees among millimetres stay by the origin, where the feet may well be.
        by_origin = np.abs(sample[seen, point]).max(initial=0) < min(_LARGEST_ANGLE, reach / 2)
        if not by_origin and np.quantile(nearest[seen], 0.9) < reach:
            riders.append(point)
    return riders


def limbs_stretch(body: Body, rigidity: Rigidity) -> bool:
    """Whether most bones of the arms and legs fail to keep their length."""
    limbs = [bone for bone in body.bones if all(body.parts[end] in ("arms", "legs") for end in bone)]
    shares = [
        rigidity.stretch[bone] / rigidity.length[bone] for bone in limbs if 0 < rigidity.length[bone] < np.inf
    ]
    return len(shares) >= _FEWEST_BONES and float(np.median(shares)) > _MOST_STRETCH


def keeps_turns(positions: Array, people: int) -> bool:
    """Whether, all through the take, each row goes on from the one so many `people` before it."""
    places = centres(positions)
    to_own = np.linalg.norm(places[people:] - places[:-people], axis=1)
    to_last = np.linalg.norm(places[people:] - places[people - 1 : -1], axis=1)
    # Where a row is left out, everyone jumps to another's place.
    jumps = to_own > np.maximum(2 * to_last, nan_median(to_last) / 2)
    return not jumps.any() and float(np.mean(to_own > to_last)) < _MOST_OUT_OF_TURN


def people_in_turn(positions: Array) -> int:
    """How many people the rows take turns between: 1 where successive rows are successive moments."""
    start = max(len(positions) - _ROWS_CHECKED, 0) // 2
    rows = positions[start : start + _ROWS_CHECKED]
    if len(rows) < 4 * _MOST_PEOPLE or rows.shape[1] < 2:
        return 1
    places = centres(rows)
    size = nan_median(np.linalg.norm(rows - places[:, None], axis=2).ravel())

    def step(lag: int) -> float:
        return float(nan_median(np.linalg.norm(places[lag:] - places[:-lag], axis=1)))

    if not step(1) > size / 2:
        return 1
    return next((lag for lag in range(2, _MOST_PEOPLE + 1) if step(lag) < step(1) / 5), 1)
